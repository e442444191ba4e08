#include "trading/account/portfolio/admission.h"

namespace backsweep::trading::account {

Claim::Claim(const Account& account, const Bar& bar, std::vector<Order>& orders)
    : account_(account), bar_(bar), after_exits_(account.units()) {
  for (const Order& order : orders) {
    if (!is_exit(order.verb) || !order.is_market()) continue;
    const Number asked = order.units_asked(after_exits_);
    const Flag is_whole = order.is_whole_exit() || asked >= after_exits_ * (1 - kTieBand);
    const Number left = either(is_whole, 0, after_exits_ - bar.in_lots(asked));
    after_exits_ = either(order.stands && account.holds(order.side()), left, after_exits_);
  }
  kept_ = after_exits_;
  Flag enters_other_side = false;
  for (const Order& order : orders) {
    if (order.verb == Verb::kHold) {
      kept_ = either(order.stands && account.is_held(), min(min(kept_, base_of(order)), abs(order.amount)), kept_);
      enters_other_side =
          enters_other_side || (order.stands && account.is_held() && order.amount * account.ahead() < 0);
    } else if (is_entry(order.verb)) {
      kept_ = either(order.is_market() && order.stands && opposes(order), 0, kept_);
      enters_other_side = enters_other_side || (order.stands && opposes(order));
    }
  }
  keeps_slot_ = kept_ > 0 || enters_other_side;
  for (Order& order : orders) {
    // The outputs never add.
    if (is_entry(order.verb) && order.line > 0)
      order.stands = order.stands && !(account.holds(order.side()) && kept_ <= 0);
  }
}

Number Claim::units_of(const Order& order) const {
  if (is_exit(order.verb)) return 0;
  const Flag counts = order.stands && is_finite(order.amount);
  if (is_entry(order.verb)) return either(counts, order.amount, 0);
  const Number more = abs(order.amount) - base_of(order);
  return either(counts && more > kTieBand * base_of(order), more, 0);
}

Flag Claim::enters(const std::vector<Order>& orders, Side side) const {
  Flag enters = false;
  for (const Order& order : orders) {
    if (order.verb == Verb::kHold) {
      enters = enters || (units_of(order) > 0 && (side == Side::kLong ? order.amount > 0 : order.amount < 0));
    } else if (order.side() == side) {
      enters = enters || units_of(order) > 0;
    }
  }
  return enters;
}

void Claim::cut(Order& order, Flag is_cut, Number units, Flag may_oppose) const {
  if (order.verb == Verb::kHold) {
    const Number held = base_of(order) + units;
    order.amount = either(is_cut, either(order.amount < 0, -held, held), order.amount);
    return;
  }
  order.amount = either(is_cut, units, order.amount);
  // An entry of no units still closes an opposite position, even one that this decision opens.
  order.stands = order.stands && !(is_cut && units <= 0 && !opposes(order) && !may_oppose);
}

void Admission::begin() {
  slots_ = 0.0;
  taken_ = 0.0;
}

void Admission::count(const Claim& claim, const std::vector<Order>& orders, Flag are_earlier) {
  slots_ += count_of(claim.keeps_slot());
  taken_ += claim.kept_value();
  when(are_earlier, [&] {
    Flag waits = false;
    for (const Order& order : orders) {
      const Number units = claim.units_of(order);
      waits = waits || units > 0;
      taken_ += either(units > 0, units * claim.unit_value(order), 0);
    }
    slots_ += count_of(waits && !claim.keeps_slot());
  });
}

Flag Admission::has_free_slot(const Limits& limits) const {
  return portfolio_.max_positions == kNoExpr || slots_ <= limits.max_positions * (1 + kTieBand) - 1;
}

Flag Admission::is_open(const Limits& limits) const {
  return has_free_slot(limits) && (!has_max_size() || room(limits) > band(limits));
}

void Admission::admit(const Claim& claim, const Limits& limits, std::vector<Order>& orders) {
  const Flag has_slot = claim.keeps_slot() || has_free_slot(limits);
  const Flag may_buy = has_max_size() && has_slot && claim.enters(orders, Side::kLong);
  const Flag may_short = has_max_size() && has_slot && claim.enters(orders, Side::kShort);
  Flag asks = false, enters = false;
  for (Order& order : orders) {
    const Number asked = claim.units_of(order), value = claim.unit_value(order);
    if (asked.is(0)) continue;
    Number units = either(has_slot, asked, 0);
    if (has_max_size()) {
      const Number most = room(limits) + band(limits);
      // A whole lot that ties with the room fits.
      const Number fitted = claim.bar().in_lots(max(either(claim.bar().lot > 0, most, room(limits)), 0) / value);
      const Flag is_too_large = units > 0 && units * value > most;
      units = either(is_too_large, either(fitted < kLeastShareAdmitted * asked * (1 - kTieBand), 0, fitted), units);
      cut_ += count_of(is_too_large && units > 0);
      no_room_ += count_of(is_too_large && !(units > 0));
      taken_ += either(units > 0, units * value, 0);
    }
    asks = asks || asked > 0;
    enters = enters || units > 0;
    claim.cut(order, units < asked, units, order.verb == Verb::kBuy ? may_short : may_buy);
  }
  no_slot_ += count_of(asks && !has_slot);
  slots_ += count_of(enters && !claim.keeps_slot());
}

}  // namespace backsweep::trading::account
