#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backsweep/study.h"
#include "research/permutation.h"
#include "research/search.h"

namespace backsweep::research {

class DailyRecord;

/// Hears of every trial of a sweep, keeping only its Sharpe and its sums by block of days, and then judges the best.
class Auditor {
 public:
  /// Throws InputError for too few days or too many trials. `workers` may be null.
  Auditor(const Setup& setup, const Selection& selection, const Preview& preview, const StudyOptions& plan,
          Checkpoint* checkpoint, Workers* workers);

  std::uint64_t usual_sweeps() const { return permuter_.usual_markets(); }
  void add(const BatchResult& batch);
  /// `delayed` is the setup with one more bar of delay.
  Audit judge(std::span<const double> best, const Setup& delayed, Backend& backend, const Monitor& monitor) const;

 private:
  void deflate(const DailyRecord& best, Audit& audit) const;

  const Setup& setup_;
  const Selection& selection_;
  const StudyOptions& plan_;
  Window window_;
  Permuter permuter_;
  Stopwatch stopwatch_;
  std::vector<BlockSums> blocks_;
  std::vector<double> sharpes_;
  double trades_ = 0, exposure_ = 0;
};

}  // namespace backsweep::research
