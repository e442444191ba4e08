#include "backend/reference/admission.h"

#include <set>

namespace backsweep::reference {

Claim::Claim(const Trader& trader, std::vector<Order>& orders) : rules_(trader.rules()), bar_(trader.bar()) {
  const std::optional<Position>& held = trader.account().position();
  if (!held) return;
  side_ = held->side;
  after_exits_ = held->units;
  for (const Order& order : orders) {
    if (order.verb == exit_of(side_) && order.kind == OrderKind::kMarket)
      after_exits_ -= order.units_closed(after_exits_, bar_, rules_.lot);
  }
  kept_ = after_exits_;
  bool enters_other_side = false;
  for (const Order& order : orders) {
    if (order.verb == Verb::kHold) {
      kept_ = std::min({kept_, base_of(order), std::abs(order.units)});
      enters_other_side |= order.units * sign(side_) < 0;
    } else if (is_entry(order.verb) && side_of(order.verb) != side_) {
      if (order.kind == OrderKind::kMarket) kept_ = 0;
      enters_other_side = true;
    }
  }
  keeps_slot_ = kept_ > 0 || enters_other_side;
  if (kept_ == 0) std::erase_if(orders, [&](const Order& order) { return order.verb == entry_of(side_); });
}

double Claim::units_of(const Order& order) const {
  if (is_exit(order.verb) || !std::isfinite(order.units)) return 0;
  if (is_entry(order.verb)) return order.units;
  const double more = std::abs(order.units) - base_of(order);
  return more > kTieBand * base_of(order) ? more : 0;
}

void Claim::cut(Order& order, double units) const {
  order.units = order.verb == Verb::kHold ? std::copysign(base_of(order) + units, order.units) : units;
}

void Admission::count(const Claim& claim, std::span<const Order> waiting) {
  bool has_slot = claim.keeps_slot();
  taken_ += claim.kept_value();
  for (const Order& order : waiting) {
    if (claim.units_of(order) == 0) continue;
    has_slot = true;
    taken_ += claim.units_of(order) * claim.unit_value(order);
  }
  slots_ += has_slot ? 1 : 0;
}

void Admission::admit(const Trader& trader, const Claim& claim, const Limits& limits, std::vector<Order>& orders) {
  const bool has_slot = claim.keeps_slot() || has_free_slot(limits);
  const std::optional<Position>& held = trader.account().position();
  std::set<Side> may_hold{held ? held->side : Side::kFlat};
  for (const Order& order : orders) {
    if (has_slot && claim.units_of(order) > 0)
      may_hold.insert(order.verb != Verb::kHold ? side_of(order.verb) : order.units > 0 ? Side::kLong : Side::kShort);
  }
  bool asks = false, enters = false;
  for (auto order = orders.begin(); order != orders.end();) {
    const double asked = claim.units_of(*order), value = claim.unit_value(*order), most = room(limits) + band(limits);
    double units = has_slot ? asked : 0;
    if (units > 0 && units * value > most) {
      // A whole lot that ties with the room fits.
      const double lot = trader.rules().lot;
      units = trader.bar().in_lots(std::max(0.0, lot > 0 ? most : room(limits)) / value, lot);
      if (units < kLeastShareAdmitted * asked * (1 - kTieBand)) units = 0;
      ++(units > 0 ? counts_.cut : counts_.no_room);
    }
    asks |= asked > 0;
    enters |= units > 0;
    if (units > 0) taken_ += units * value;
    if (units < asked) claim.cut(*order, units);
    // An entry of no units still closes an opposite position, even one that this decision opens.
    const bool is_lost = asked > 0 && units == 0 && is_entry(order->verb) &&
                         !may_hold.contains(order->verb == Verb::kBuy ? Side::kShort : Side::kLong);
    order = is_lost ? orders.erase(order) : order + 1;
  }
  counts_.no_slot += asks && !has_slot ? 1 : 0;
  slots_ += enters && !claim.keeps_slot() ? 1 : 0;
}

}  // namespace backsweep::reference
