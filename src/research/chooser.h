#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/study.h"
#include "engine/select/filter.h"
#include "engine/select/objective.h"
#include "engine/setup/setup.h"
#include "research/plateau.h"

namespace backsweep::research {

inline constexpr std::uint64_t kWorstRank = std::numeric_limits<std::uint64_t>::max();

/// Finds the row that a sweep with this `where` and `sort` puts first; with no `sort`, by Sharpe.
class Chooser {
 public:
  /// Throws InputError. The setup must outlive it.
  Chooser(const Setup& setup, const Selection& selection, const Search& search);

  /// The sort's, or Sharpe, which is also what a plateau is made of.
  const Objective& objective() const { return objective_; }
  bool is_plateau() const { return is_plateau_; }
  Needs needs() const;

  /// Returns the row's rank by `objective`, if it passes `where`.
  std::optional<std::uint64_t> add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome);
  /// Once every row is added: the parameters of the best, if any passed.
  std::optional<std::vector<double>> finish();
  /// After `finish`: what the best row was ranked by, be it a metric, an expression or a plateau's score. It is NaN if
  /// no row has a value.
  double best_value() const { return best_value_; }
  /// After `finish`, if `is_plateau`.
  const Plateaus& plateaus() const { return plateaus_; }

 private:
  /// Returns the value's rank.
  std::uint64_t consider(std::uint64_t index, double value);

  const Setup& setup_;
  Filter filter_;
  bool is_plateau_;
  Objective objective_{Metric::kSharpe};
  std::optional<std::uint64_t> best_;
  double best_value_ = std::numeric_limits<double>::quiet_NaN();
  std::uint64_t best_rank_ = kWorstRank;
  std::vector<double> sharpes_;  ///< For a plateau, by index in the grid, as are the flags.
  std::vector<bool> was_run_, passes_;
  Plateaus plateaus_;
};

}  // namespace backsweep::research
