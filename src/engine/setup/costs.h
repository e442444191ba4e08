#pragma once

#include <algorithm>

#include "engine/setup/setup.h"

namespace backsweep {

/// Whether a fee, slippage or borrow is charged. A rebate is no cost.
inline bool has_costs(const TradingRules& rules) {
  return std::max({rules.fee_pct, rules.round_trip_fee_pct, rules.slippage_pct, rules.borrow_pct, rules.slippage_ticks,
                   rules.maker_fee_pct.value_or(0), rules.fee_per_unit, rules.fee_per_order,
                   rules.min_fee.value_or(0)}) > 0;
}

/// Likewise, for any symbol.
inline bool has_costs(const TradingRules& rules, const Setup& setup) {
  const auto has_own = [&](const Listing& symbol) { return has_costs(rules_for(rules, symbol.instrument)); };
  return setup.joint() != nullptr ? std::ranges::any_of(setup.joint()->symbols(), has_own) : has_costs(rules);
}

/// Twice each of those, with the percentages of a fill kept below 100.
inline TradingRules with_doubled_costs(TradingRules rules) {
  const auto double_percent = [](double& percent) { percent = std::min(2 * percent, std::max(percent, 99.0)); };
  for (double* percent : {&rules.fee_pct, &rules.round_trip_fee_pct, &rules.slippage_pct}) double_percent(*percent);
  if (rules.maker_fee_pct > 0) double_percent(*rules.maker_fee_pct);
  for (double* cost : {&rules.borrow_pct, &rules.slippage_ticks, &rules.fee_per_unit, &rules.fee_per_order}) *cost *= 2;
  if (rules.min_fee) *rules.min_fee *= 2;
  return rules;
}

}  // namespace backsweep
