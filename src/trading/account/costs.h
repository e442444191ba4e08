#pragma once

#include "trading/account/bar.h"

namespace backsweep::trading::account {

/// `direction` is 1 to buy and -1 to sell.
inline Number slipped(const TradingRules& rules, const Bar& bar, Number price, Number direction) {
  return price * (1 + direction * (rules.slippage_pct / 100)) + direction * (rules.slippage_ticks * bar.tick);
}

inline Number fee_of(const TradingRules& rules, const Bar& bar, Number units, Number price, Flag is_maker) {
  const Number share = either(is_maker, rules.maker_fee_pct.value_or(rules.fee_pct) / 100, rules.fee_pct / 100);
  const Number fee =
      share * units * price * bar.point_value + bar.fee_per_unit * units * bar.adjustment + rules.fee_per_order;
  return rules.min_fee ? max(*rules.min_fee, fee) : fee;
}

/// The most units whose value and fee fit in `cash`, before lots.
inline Number units_within(const TradingRules& rules, const Bar& bar, Number cash, Number price) {
  const Number value = price * bar.point_value;
  const Number most =
      (cash - rules.fee_per_order) / (value * (1 + rules.fee_pct / 100) + bar.fee_per_unit * bar.adjustment);
  return rules.min_fee ? min((cash - *rules.min_fee) / value, most) : most;
}

}  // namespace backsweep::trading::account
