#pragma once

#include <optional>

#include "backsweep/research.h"
#include "research/evidence.h"

namespace backsweep::research {

inline constexpr const char* kLateTest = "one bar late";

/// What a verdict needs beyond the Evidence.
struct Circumstances {
  StressTest own;
  StressTest held;  ///< Its name is as in RunResult::benchmark.
  DailyRecord::Alpha alpha;
  bool has_costs = false;
  std::optional<StressTest> without_interest;  ///< An audited row's, if cash earns any.
  std::optional<double> profit_of_trades;      ///< A walk-forward's, likewise.
  double luck_of_alpha = 0;     ///< The least that the chance of luck can be, whatever shuffled markets say.
  bool are_rows_idler = false;  ///< On those markets, so that `luck_of_alpha` counts each independent trial.
  bool needs_shuffles = false;  ///< A walk-forward has none, and too few losses for its alpha to be trusted.
};

StressTest stress_test(const std::string& name, const Outcome& outcome);

/// These set `is_real` and `verdict` from the numbers, and an audit's `caveats`.
void set_verdict(Audit& audit, const Circumstances& known);
void set_verdict(WalkForwardResult& result, std::size_t days, const Circumstances& known);

}  // namespace backsweep::research
