#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/options.h"
#include "backsweep/results.h"
#include "engine/checkpoint/record.h"
#include "engine/select/filter.h"
#include "engine/select/objective.h"
#include "trading/outcome.h"

namespace backsweep {

/// The columns that a selection shows after the parameters: its metrics or the usual ones, and an expression that it
/// sorts by.
std::vector<std::string> shown_names(const Selection& selection, const MetricMenu& menu);

/// Keeps the rows and columns that a Selection asks for, as they come. Equal rows stay in the order they came.
class Collector {
 public:
  /// Throws InputError.
  Collector(const Selection& selection, const MetricMenu& menu);

  /// Of the metrics that are shown, sorted or filtered.
  Needs needs() const;
  bool needs_curve() const { return needs().curve; }
  /// What makes a row the best: the sort, or else Sharpe where it is computed, or else the first metric.
  Objective ranking() const;

  /// The metrics that are shown, as columns of one value. With no `parameters`, an expression of them is empty.
  std::vector<Column> shown(const Outcome& outcome, std::span<const double> parameters = {}) const;

  /// Makes room for a sweep of this many. Throws InputError if it would keep more than kMaxResultRows.
  void expect(std::uint64_t combinations);
  /// Returns whether the row passes `where`.
  bool add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome);
  /// If so, the next two can stand for `add`.
  bool keeps_every_row() const { return top_ == 0 && filter_.is_empty(); }
  /// Returns the place of the first.
  std::size_t add_places(std::size_t rows, int threads);
  /// Any thread may call it.
  void put(std::size_t place, std::uint64_t index, std::span<const double> parameters, const Outcome& outcome);
  /// Hands the rows to the selection's sink once they are many. Those of a small sweep thus wait for its checks.
  void pass_on_if_full();
  /// Writes the rows that it has kept since the last call, or reads such rows.
  void carry(CheckpointRecord& record);
  /// The columns, `index` and `matched`. With a sink, the rows are those still to be passed on.
  SweepResult finish() &&;

 private:
  struct Ranked {
    std::uint64_t rank;
    std::size_t row;
    bool operator<(const Ranked& other) const { return rank != other.rank ? rank < other.rank : row < other.row; }
  };

  void drop_worst();
  void keep(std::span<const Ranked> order);
  std::vector<Ranked> ranked() const;

  std::optional<Objective> sort_;
  std::vector<Objective> metrics_;
  Filter filter_;
  std::uint64_t top_;
  RowSink sink_;
  SweepResult kept_;                        ///< In the order they came.
  std::size_t carried_ = 0;                 ///< The first so many of them are in a record.
  std::vector<std::uint64_t> ranks_;        ///< Of the kept rows, when sorting.
  std::optional<std::uint64_t> worst_top_;  ///< The rank that a row must beat, once `top_` rows are held.
};

}  // namespace backsweep
