#pragma once

#include <cstdint>
#include <vector>

#include "backsweep/trading.h"
#include "language/program.h"
#include "market/timeline.h"

namespace backsweep::plan {

/// Whether each symbol must decide at each of its bars, since one decision leaves something to the next.
bool decides_at_every_bar(const Program& program, const TradingRules& rules);

/// The times at which a portfolio may place orders. One that rebalances at `month_end` needs its values at no others.
class DecisionTimes {
 public:
  DecisionTimes(const Program& program, const TradingRules& rules, const Timeline& calendar);

  bool are_all() const { return times_.size() + 1 == counts_before_.size(); }
  bool are_few() const { return 4 * times_.size() < counts_before_.size(); }
  const std::vector<std::int32_t>& times() const { return times_; }
  /// By time, and one more: how many are earlier.
  const std::vector<std::int32_t>& counts_before() const { return counts_before_; }

 private:
  std::vector<std::int32_t> times_;
  std::vector<std::int32_t> counts_before_{0};
};

}  // namespace backsweep::plan
