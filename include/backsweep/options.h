#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/market.h"
#include "backsweep/parameter.h"
#include "backsweep/precision.h"
#include "backsweep/price_data.h"
#include "backsweep/strategy.h"
#include "backsweep/time.h"
#include "backsweep/trading.h"

// Fields are named after the command line's options, which docs/commands.md explains.

namespace backsweep {

/// A rule that is off its default replaces what a Pine script declares. These make it do so at its default too.
struct Overrides {
  bool fill = false;
  bool fee = false;       ///< `fee_pct`, `fee_per_unit` and `fee_per_order`, as one.
  bool slippage = false;  ///< `slippage_pct` and `slippage_ticks`, likewise.
  bool limit_through_ticks = false;
  bool tick = false;  ///< Otherwise the prices show it.
};

enum class BackendKind : std::uint8_t { kAuto, kReference, kCpu, kCuda, kOpenCl };

/// What decides a row's numbers, and where they are computed.
struct Options {
  std::vector<Parameter> params;  ///< Each replaces the values that the strategy declares.
  TradingRules trading;
  MarketOptions market;
  std::optional<Time> from;  ///< Inclusive.
  std::optional<Time> to;    ///< Exclusive.
  bool common_start = false;
  int delay = 0;
  BackendKind backend = BackendKind::kAuto;
  int threads = 0;  ///< 0 is one for each core.
  Precision precision = Precision::kAuto;
  /// Is bought and held for comparison, in place of the data's own symbol or an equal weight of a portfolio's.
  std::optional<Symbol> benchmark;
  Overrides overrides;
  std::string device;  ///< DeviceReport ids of one back end, parted by commas. Empty: the fastest GPUs.
};

inline constexpr std::uint64_t kVerifyAll = std::numeric_limits<std::uint64_t>::max();

/// One of `count` parts of a sweep, each with about as many combinations. See docs/large-sweeps.md.
struct Shard {
  static constexpr std::uint64_t kMaxCount = 1'000'000;

  std::uint64_t number = 1;  ///< From 1.
  std::uint64_t count = 1;
  /// The shards' rows, one shard after another, are in the whole sweep's order. If false, a grid is cut where the least
  /// shared work is lost, whatever order its parameters are declared in, and `merge_shards` restores the order.
  bool in_order = true;
};

/// Some of a sweep's rows, as in SweepResult. They last only as long as the call that is handed them.
struct RowBatch {
  std::span<const Column> parameters;
  std::span<const Column> metrics;
  std::span<const std::uint64_t> index;
  std::string_view symbol;  ///< Under `sweep_symbols`.
};

/// Called in the rows' order, on the caller's thread, and at least once. An exception of its own passes through.
using RowSink = std::function<void(const RowBatch&)>;

/// Which rows and columns a sweep returns, how many it checks, and where it keeps its progress.
struct Selection {
  std::vector<std::string> metrics;  ///< Empty: the default eight.
  std::string where;                 ///< Such as "trades >= 30 and fast < 20".
  std::string sort;                  ///< A metric, best first. Empty: the grid's order, or with `top`, "sharpe".
  std::uint64_t top = 0;             ///< 0 keeps every row.
  std::uint64_t verify = 0;          ///< Rows to rerun on the reference back end, or kVerifyAll.
  std::optional<Shard> shard;        ///< Runs only this part.
  std::string checkpoint;            ///< A file that records progress, from which the same call goes on.
  RowSink sink;                      ///< Takes unsorted rows as they come, in place of the result.
};

/// The part of a Selection that means something for one row.
struct RunSelection {
  std::vector<std::string> metrics;
  bool verify = false;
  bool holdings = true;  ///< Lists a portfolio's, which can take much memory.
};

/// An expression makes no trades, so `trading`, `common_start` and `delay` have no bearing on it.
struct EvaluateOptions : Options {
  std::optional<Strategy> strategy;  ///< Lends its names.
};

enum class Stage : std::uint8_t { kCheckingGrid, kSweeping, kVerifying, kAuditing, kShuffling };

struct Status {
  Stage stage = Stage::kSweeping;
  double done = 0;  ///< Combinations, fractions included.
  double total = 0;
  double resumed = 0;  ///< The part of `done` that came from a checkpoint, and so took no time.
  std::string note;    ///< What a long stage is expected to cost. Show it once.
};

/// Hears of progress as a stage starts and then about 20 times a second, from any thread but one call at a time.
/// Returning false stops the work, which then throws Cancelled. An exception of its own passes through.
using Monitor = std::function<bool(const Status&)>;

/// These read the command line's spelling, such as "fast=5..30", "src=close,hl2" or "next-open", and throw InputError.
Parameter parse_parameter(std::string_view text);
BackendKind parse_backend(std::string_view text);
Precision parse_precision(std::string_view text);
Shard parse_shard(std::string_view text);
Fill parse_fill(std::string_view text);
Reentry parse_reentry(std::string_view text);
EntryBar parse_entry_bar(std::string_view text);

}  // namespace backsweep
