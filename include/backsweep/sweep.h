#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/error.h"
#include "backsweep/metrics.h"
#include "backsweep/options.h"
#include "backsweep/results.h"
#include "backsweep/strategy.h"

namespace backsweep {

/// The most points, before `require`, of a grid that is swept whole.
inline constexpr std::uint64_t kMaxSweepPoints = 10'000'000'000;
/// The most rows that a result holds. A `Selection::sink` takes any number.
inline constexpr std::uint64_t kMaxResultRows = 100'000'000;

// A strategy with a `portfolio(...)` statement trades all the symbols of the data on one account. Any other takes one.

/// A checked strategy with its data and options, to be called any number of times. It keeps its back end, with any GPU
/// context and buffers, between calls. Calls from several threads take turns.
class PreparedSweep {
 public:
  /// Throws InputError.
  PreparedSweep(const Strategy& strategy, const PriceData& data, const Options& options = {});
  PreparedSweep(PreparedSweep&& other) noexcept;
  PreparedSweep& operator=(PreparedSweep&& other) noexcept;
  ~PreparedSweep();

  /// The grid's axes as declared, with `Options::params` applied.
  const std::vector<Parameter>& parameters() const;
  /// As in a SweepResult.
  std::optional<TradingRules> rules() const;

  /// How many points of the grid meet the strategy's requirements. It runs none of them, and is worked out once.
  std::uint64_t combinations(const Monitor& monitor = {});

  /// Runs every combination of the grid that meets the strategy's requirements.
  SweepResult sweep(const Selection& selection = {}, const Monitor& monitor = {});

  /// Runs the rows of `table` that meet the requirements; they need not lie on the grid. It has a column for each
  /// parameter, but may leave out those with a single value. A common start stays the grid's. A label that the grid
  /// lacks, or a Pine input's value beyond the grid's, makes this call compile the strategy again.
  SweepResult sweep_chosen(const std::vector<Column>& table, const Selection& selection = {},
                           const Monitor& monitor = {});

  /// Runs one combination. `values` may be left empty if the grid has only one. A label is its position in
  /// `parameters()`.
  RunResult run(const std::map<std::string, double>& values = {}, const RunSelection& selection = {},
                const Monitor& monitor = {});
  /// The same for a table of one row.
  RunResult run_chosen(const std::vector<Column>& row, const RunSelection& selection = {}, const Monitor& monitor = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

SweepResult sweep(const Strategy& strategy, const PriceData& data, const Options& options = {},
                  const Selection& selection = {}, const Monitor& monitor = {});

/// The whole sweep's result, from that of each of its shards in any order. `selection` is the one that they ran with;
/// its `shard` is not read. Throws InputError if a shard is missing, doubled or plainly of another sweep.
SweepResult merge_shards(std::vector<SweepResult> shards, const Selection& selection = {});

/// `options.params` must leave one combination.
RunResult run(const Strategy& strategy, const PriceData& data, const Options& options = {},
              const RunSelection& selection = {}, const Monitor& monitor = {});

/// Each parameter that the expression uses must have one value. Several symbols are taken as a portfolio's.
Evaluation evaluate(std::string_view expression, const PriceData& data, const EvaluateOptions& options = {});

/// Such as "0.1.0".
std::string_view version();

}  // namespace backsweep
