#pragma once

#include "backend/reference/prices.h"

namespace backsweep::reference {

/// `direction` is 1 to buy and -1 to sell.
inline double slipped(const TradingRules& rules, double price, double direction) {
  return price * (1 + direction * rules.slippage_pct / 100) + direction * rules.slippage_ticks * rules.tick;
}

inline double fee_of(const TradingRules& rules, const Bar& bar, double units, double price, bool is_maker) {
  const double percent = is_maker ? rules.maker_fee_pct.value_or(rules.fee_pct) : rules.fee_pct;
  const double fee = percent / 100 * units * price * rules.point_value + rules.fee_per_unit * units * bar.adjustment +
                     rules.fee_per_order;
  return rules.min_fee ? std::max(fee, *rules.min_fee) : fee;
}

/// The most units whose value and fee fit in `cash`, before lots.
inline double units_within(const TradingRules& rules, const Bar& bar, double cash, double price) {
  const double value = price * rules.point_value;
  const double units =
      (cash - rules.fee_per_order) / (value * (1 + rules.fee_pct / 100) + rules.fee_per_unit * bar.adjustment);
  return rules.min_fee ? std::min(units, (cash - *rules.min_fee) / value) : units;
}

}  // namespace backsweep::reference
