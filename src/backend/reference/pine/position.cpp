#include "backend/reference/pine/position.h"

#include <utility>

namespace backsweep::reference::emulator {
namespace {

/// Takes `units` from a list of lots or holdings, and calls `taken` with each part.
template <class Item, class Taken>
void take(std::vector<Item>& items, double units, double dust, const Target& target, const Taken& taken) {
  for (std::size_t at = target.first; at < items.size() && units > dust; ++at) {
    if (target.id != kNoName && items[at].id != target.id) continue;
    Item part = items[at];
    if (units < part.units - dust) part.units = units;
    items[at].units -= part.units;
    units -= part.units;
    taken(part);
  }
  std::erase_if(items, [](const Item& item) { return item.units == 0; });
}

}  // namespace

double Position::units() const {
  double sum = 0;
  for (const Lot& lot : lots_) sum += lot.units;
  return sum;
}

double Position::average_price() const {
  double sum = 0;
  for (const Lot& lot : lots_) sum += lot.units * lot.price;
  return sum / units();
}

double Position::open_costs() const {
  double sum = 0;
  for (const Lot& lot : lots_) sum += lot.units * (lot.fee + lot.carry);
  return sum;
}

double Position::equity_at(double price) const {
  return is_held() ? purse_.money - open_costs() + per_point() * (price - average_price()) : purse_.money;
}

std::optional<OpenPosition> Position::open_position(double close) const {
  if (!is_held()) return std::nullopt;
  const double profit = per_point() * (close - average_price()) - open_costs();
  return OpenPosition{side_, lots_.front().bar, units(), average_price(), close, profit};
}

void Position::pay_carry(const Bar& bar, const Bar& before, double funding, int days) {
  purse_.money += equity_at(0) * (rules_.interest_pct / 100 * days / 365);
  const double borrow = side_ == Side::kShort ? rules_.borrow_pct / 100 * days / 365 : 0;
  for (Lot& lot : lots_) {
    const double funded = funding - (std::exchange(lot.is_from_close, false) ? before.funding : 0);
    lot.carry += (sign(side_) * funded + borrow) * bar.open * rules_.point_value;
  }
}

void Position::see(double price) {
  for (Lot& lot : lots_) {
    lot.lowest_seen = std::min(lot.lowest_seen, price);
    lot.highest_seen = std::max(lot.highest_seen, price);
  }
  if (is_held()) weigh_equity(price);
}

void Position::weigh_equity(double price) {
  max_drawdown_ = std::max(max_drawdown_, most_money_ - equity_at(price));
  max_runup_ = std::max(max_runup_, equity_at(price) - least_money_);
}

void Position::record_fill(const Deal& deal, bool is_entry, double units, double fee) {
  if (purse_.last_equity > 0)
    history_.turnover += std::abs(units * deal.price) * rules_.point_value / purse_.last_equity;
  history_.fees += fee;
  history_.fills.push_back({deal.bar.time, deal.moment, is_entry, units, deal.price, fee, 0, deal.id});
  ++history_.notices.fills;
}

void Position::open(const Deal& deal, Side side, double units, double born) {
  const Lot lot{.id = deal.id,
                .bar = deal.bar.number,
                .units = units,
                .price = deal.price,
                .fee = deal.fee,
                .slippage = std::abs(deal.price - deal.quoted) * rules_.point_value,
                .start_equity = equity_at(deal.quoted),
                .lowest_seen = deal.price,
                .highest_seen = deal.price,
                .is_from_close = deal.moment == Moment::kClose,
                .is_only_touched = deal.is_only_touched};
  side_ = side;
  lots_.push_back(lot);
  holdings_.push_back({deal.id, born, units, deal.price, units});
  most_held_[side] = std::max(most_held_[side], this->units());
  record_fill(deal, true, sign(side) * units, deal.fee * units);
}

void Position::close(const Deal& deal, double units, const Target& target) {
  const double dust = kDust * units;
  double closed = 0, fees = 0;
  take(holdings_, units, dust, target, [](const Holding& /*part*/) {});
  if (holdings_.empty()) units = HUGE_VAL;
  take(lots_, units, dust, script_.commands.declaration.closes_any ? target : Target(), [&](const Lot& part) {
    closed += part.units;
    fees += close_lot(deal, part);
  });
  record_fill(deal, false, -sign(side_) * closed, fees);
  most_money_ = std::max(most_money_, purse_.money);
  least_money_ = std::min(least_money_, purse_.money);
  if (lots_.empty()) {
    holdings_.clear();
    side_ = Side::kFlat;
  }
  weigh_equity(deal.quoted);
}

// Returns the exit's fee.
double Position::close_lot(const Deal& deal, Lot lot) {
  const double ahead = sign(side_), point = rules_.point_value;
  const double exit_fee = deal.fee + rules_.round_trip_fee_pct / 100 * lot.price * point;
  // What stays pays for this bar at the next open.
  if (deal.moment == Moment::kClose && !lot.is_from_close) lot.carry += ahead * deal.bar.funding * deal.quoted * point;
  lot.lowest_seen = std::min(lot.lowest_seen, deal.price);
  lot.highest_seen = std::max(lot.highest_seen, deal.price);
  const double value = std::abs(lot.price) * point, fees = lot.fee + exit_fee;
  const double gain = ahead * (deal.price - lot.price) * point - fees - lot.carry;
  const double net = std::abs(gain) <= kTieBand * value ? 0 : gain, profit = net * lot.units;
  const auto percent = [&](double money) { return value > 0 ? 100 * money / value : 0; };
  const double fall = percent((lot.price - lot.lowest_seen) * point);
  const double rise = percent((lot.highest_seen - lot.price) * point);
  history_.trades.push_back({.side = side_,
                             .reason = deal.reason,
                             .entry_bar = lot.bar,
                             .exit_bar = deal.bar.time,
                             .entry_price = lot.price,
                             .exit_price = deal.price,
                             .pnl_pct = percent(net),
                             .size = lot.units * (value + lot.fee) / lot.start_equity,
                             .exit_level = deal.level,
                             .fees_pct = percent(fees),
                             .slippage_pct = percent(lot.slippage + std::abs(deal.price - deal.quoted) * point),
                             .carry_pct = percent(lot.carry),
                             .worst_excursion_pct = ahead > 0 ? fall : rise,
                             .best_excursion_pct = ahead > 0 ? rise : fall,
                             .units = lot.units,
                             .profit = profit,
                             .entry_id = lot.id,
                             .exit_id = deal.id});
  purse_.money += profit;
  if (lot.is_only_touched || deal.is_only_touched) purse_.profit_from_touches += profit;
  (profit > 0 ? gross_profit_ : gross_loss_) += std::abs(profit);
  wins_ += profit > 0 ? 1 : 0;
  losses_ += profit < 0 ? 1 : 0;
  remembered_.push_back({lot, side_, deal.id, deal.bar.number, deal.price, profit, fees * lot.units});
  if (remembered_.size() > pine::kRememberedTrades) remembered_.pop_front();
  return exit_fee * lot.units;
}

}  // namespace backsweep::reference::emulator
