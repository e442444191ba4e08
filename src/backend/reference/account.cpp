#include "backend/reference/account.h"

#include <utility>

#include "trading/outcome.h"

namespace backsweep::reference {

double Account::open_profit(double price) const {
  return position_ ? position_->booked + signed_units() * rules_.point_value * (price - position_->entry_price) : 0;
}

double Account::equity_at(double price) const {
  if (!position_) return purse_.money;
  return purse_.money + position_->booked + signed_units() * rules_.point_value * (price - position_->entry_price);
}

// Solves equity_at(price) = maintenance * units * point value * price.
double Account::liquidation_price() const {
  const double per_point = position_->units * rules_.point_value, cash = equity_at(0);
  if (std::abs(cash) <= kTieBand * per_point * std::abs(position_->entry_price)) return 0;
  return cash / (per_point * (rules_.maintenance_pct / 100 - sign(position_->side)));
}

void Account::pay_carry(const Bar& bar, const Bar& before, double funding, int days) {
  if (!position_) return;
  Position& held = *position_;
  const double borrow = held.side == Side::kShort ? rules_.borrow_pct / 100 * days / 365 : 0;
  const double funded = funding * held.units - before.funding * std::exchange(held.units_from_close, 0);
  const double due = (sign(held.side) * funded + borrow * held.units) * bar.open * rules_.point_value;
  held.carry += due;
  held.booked -= due;
}

// `direction` is 1 to buy and -1 to sell.
double Account::filled_price(const Quote& quote, double direction) const {
  return quote.order.kind == OrderKind::kLimit ? quote.price : slipped(rules_, quote.price, direction);
}

double Account::fee_for(const Quote& quote, double units, double price) const {
  return fee_of(rules_, quote.bar, units, price,
                quote.order.kind == OrderKind::kLimit && quote.moment == Moment::kInside);
}

// Whether each exit of a new trade lies clear of its fill, on the proper side.
bool Account::has_room(const Bar& bar) const {
  const Position& held = *position_;
  const auto is_clear = [&](const std::optional<Offset>& offset, double direction) {
    if (!offset) return true;
    const double level = offset->level(held.first_fill, direction);
    return std::isfinite(level) && !bar.reaches(held.first_fill, level, direction);
  };
  const double ahead = sign(held.side);
  return is_clear(held.exits.stop_loss, -ahead) && is_clear(held.exits.trailing_stop, -ahead) &&
         is_clear(held.exits.take_profit, ahead) && held.exits.max_bars.value_or(1) > kTieBand;
}

void Account::record_fill(const Quote& quote, FilledOrder fill) {
  Position& held = *position_;
  const double direction = quote.order.direction();
  held.fees += fill.fee;
  held.slippage += std::abs(fill.units * (fill.price - quote.price)) * rules_.point_value;
  held.has_touched_limit |= quote.order.kind == OrderKind::kLimit && quote.moment == Moment::kInside &&
                            quote.bar.reaches(quote.price, quote.bar.furthest(direction), direction);
  held.see(fill.price);
  if (purse_.last_equity > 0)
    history_.turnover += std::abs(fill.units * fill.price) * rules_.point_value / purse_.last_equity;
  history_.fees += fill.fee * purse_.denomination.value();
  fill.bar = quote.bar.time;
  fill.symbol = symbol_.value_or(0);
  fill.moment = quote.moment;
  history_.fills.push_back(fill);
  ++history_.notices.fills;
}

bool Account::enter(const Quote& quote, Side side, double units, const FixedExits& exits) {
  const Bar& bar = quote.bar;
  const double price = filled_price(quote, sign(side));
  if (quote.order.size) units = bar.in_lots(units_for(*quote.order.size * equity_at(price), price, bar), rules_.lot);
  if (!(units > 0) || !std::isfinite(units)) {
    const bool is_too_small = quote.order.had_an_amount && std::isfinite(units);
    ++(is_too_small ? history_.notices.skipped_under_lot : history_.notices.skipped_no_size);
    return false;
  }

  const std::optional<Position> before = position_;
  if (!position_) {
    const int first_close = bar.number + (quote.moment == Moment::kClose ? 1 : 0);
    position_ = Position{.side = side,
                         .entry_bar = bar.number,
                         .entry_time = bar.time,
                         .entry_price = price,
                         .start_equity = is_alone() ? purse_.money : purse_.last_equity,
                         .exits = exits,
                         .last_bar = first_close + std::max(1.0, std::nearbyint(exits.max_bars.value_or(HUGE_VAL))) - 1,
                         .first_fill = price,
                         .best_price = price,
                         .lowest_seen = price,
                         .highest_seen = price};
  }
  Position& held = *position_;
  const double fee = fee_for(quote, units, price);
  held.units += units;
  held.entry_price += (price - held.entry_price) * units / held.units;
  held.booked -= fee;
  const bool lacks_room = !before && !has_room(bar);
  const bool is_liquidated =
      is_alone() && (bar.reaches(price, liquidation_price(), -sign(side)) || equity_at(quote.price) <= 0);
  if (lacks_room || is_liquidated) {
    ++(lacks_room ? history_.notices.skipped_no_room : history_.notices.skipped_liquidated);
    position_ = before;
    return false;
  }

  const bool repeats = before && before->last_entry_bar + 1 == bar.number && quote.order.kind == OrderKind::kMarket &&
                       quote.order.verb != Verb::kHold;
  const double equity = is_alone() ? equity_at(price) : purse_.last_equity;
  if (repeats && held.units * std::abs(price) * rules_.point_value > kPiledUpLeverage * equity) {
    ++history_.notices.repeated_entries;
  }
  ++held.entries;
  held.last_fill = price;
  held.last_entry_bar = bar.number;
  held.entered += units;
  held.entered_prices += units * price;
  held.entered_value += units * std::abs(price) * rules_.point_value;
  held.entry_fees += fee;
  if (quote.moment == Moment::kClose) held.units_from_close += units;
  record_fill(quote, {.is_entry = true, .units = sign(side) * units, .price = price, .fee = fee});
  return true;
}

void Account::exit(const Quote& quote, double units, ExitReason reason) {
  Position& held = *position_;
  const double ahead = sign(held.side), price = filled_price(quote, -ahead);
  const double fee =
      fee_for(quote, units, price) + rules_.round_trip_fee_pct / 100 * units * held.entry_price * rules_.point_value;
  // What stays pays for this bar at the next open.
  const double funded = quote.moment == Moment::kClose ? std::min(units, held.units - held.units_from_close) : 0;
  const double funding = ahead * quote.bar.funding * funded * quote.price * rules_.point_value;
  held.carry += funding;
  held.booked += ahead * units * rules_.point_value * (price - held.entry_price) - fee - funding;
  held.exited_prices += units * price;
  held.units -= units;
  held.units_from_close = std::min(held.units_from_close, held.units);
  record_fill(quote, {.units = -ahead * units, .price = price, .fee = fee});
  held.units > 0 ? void(++held.partial_exits) : close_trade(quote, reason);
}

void Account::close_trade(const Quote& quote, ExitReason reason) {
  const Position held = *std::exchange(position_, std::nullopt);
  const double net = std::abs(held.booked) <= kTieBand * held.entered_value ? 0 : held.booked;
  const double entry_price = held.entered_prices / held.entered;
  const auto percent = [&](double money) { return held.entered_value > 0 ? 100 * money / held.entered_value : 0; };
  const double fall = percent((entry_price - held.lowest_seen) * held.entered * rules_.point_value);
  const double rise = percent((held.highest_seen - entry_price) * held.entered * rules_.point_value);
  const bool is_long = held.side == Side::kLong;
  history_.trades.push_back({.side = held.side,
                             .reason = reason,
                             .entry_bar = held.entry_time,
                             .exit_bar = quote.bar.time,
                             .entry_price = entry_price,
                             .exit_price = held.exited_prices / held.entered,
                             .pnl_pct = percent(net),
                             .size = (held.entered_value + held.entry_fees) / held.start_equity,
                             .exit_level = is_exit(quote.order.verb) ? quote.order.level : kNone,
                             .fees_pct = percent(held.fees),
                             .slippage_pct = percent(held.slippage),
                             .carry_pct = percent(held.carry),
                             .worst_excursion_pct = std::max(0.0, is_long ? fall : rise),
                             .best_excursion_pct = std::max(0.0, is_long ? rise : fall),
                             .units = held.entered,
                             .profit = net * purse_.denomination.value(),
                             .symbol = symbol_.value_or(0)});
  last_profit_ = net;
  if (held.has_touched_limit) purse_.profit_from_touches += history_.trades.back().profit;
  ++closed_trades_;
  double& money = purse_.money;
  money += net;
  if (!is_alone()) return;
  purse_.is_ruined = money <= kTieBand * held.start_equity;
  if (purse_.is_ruined) money = 0;
  if (purse_.is_ruined || (money >= kLeastMoney && money <= 1 / kLeastMoney)) return;
  const double factor = money < kLeastMoney ? kMoneyStep : 1 / kMoneyStep;
  money *= factor;
  purse_.last_equity *= factor;
  purse_.denomination = purse_.denomination * (1 / factor);
}

}  // namespace backsweep::reference
