#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backsweep/study.h"
#include "engine/run/sweeper.h"
#include "research/search.h"

namespace backsweep::research {

inline constexpr const char* kLateTest = "one bar late";

/// Hears of every trial of a sweep, keeping only its sums by block of days, and then judges the best.
class Auditor {
 public:
  /// Throws InputError for too few days or too many trials.
  Auditor(const Setup& setup, const Outlook& outlook, std::uint64_t prior_trials);

  void add(const BatchResult& batch);
  /// `delayed` is the setup with one more bar of delay, or null if the strategy cannot be delayed.
  Audit judge(std::span<const double> best, const Setup* delayed, Sweeper& sweeper, const Monitor& monitor) const;

 private:
  void deflate(const Trace& best, Audit& audit) const;

  const Setup& setup_;
  Window window_;
  std::uint64_t prior_trials_;
  std::span<const Day> days_;
  std::vector<BlockSums> blocks_;
  double sharpe_count_ = 0, sharpe_mean_ = 0, sharpe_squares_ = 0;  ///< Welford's sums, over the trials that have one.
};

/// Sets `is_real`, `verdict` and `caveats` from the numbers. `without_interest` is the best row's, if cash earns any.
void pronounce(Audit& audit, bool has_costs, const std::optional<StressTest>& without_interest);

}  // namespace backsweep::research
