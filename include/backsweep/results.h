#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/options.h"
#include "backsweep/parity.h"
#include "backsweep/portfolio.h"
#include "backsweep/standing.h"
#include "backsweep/time.h"
#include "backsweep/trading.h"

namespace backsweep {

/// The bars that were traded, after sessions, merging and the bounds of time.
struct Period {
  std::size_t bars = 0;
  Time first_time = 0;
  Time last_time = 0;

  bool operator==(const Period&) const = default;
};

/// What a sweep's warnings are made from, beside its notices.
struct Findings {
  std::uint64_t never_ready = 0;  ///< Combinations whose warm-up outlasts the bars.
  bool has_late_start = false;    ///< Some combination's warm-up ends after trading begins.
  bool has_trades = false;

  constexpr Findings& operator+=(const Findings& other) {
    never_ready += other.never_ready;
    has_late_start |= other.has_late_start;
    has_trades |= other.has_trades;
    return *this;
  }
};

/// What `merge_shards` needs of a shard beyond its rows and counts.
struct ShardPart {
  Shard shard;
  std::uint64_t whole_combinations = 0;  ///< Of all the shards together.
  std::vector<std::uint64_t> ranks;      ///< Of sorted rows, by the sort's metric, shown or not. The least is best.
  Findings findings;
};

/// A row for each combination that was kept, held by column. A metric that would divide by zero is NaN.
struct SweepResult {
  std::vector<Column> parameters;    ///< As declared.
  std::vector<Column> metrics;       ///< As asked for.
  std::vector<std::uint64_t> index;  ///< Each row's place in the grid before `require`, or in the caller's table.

  std::uint64_t combinations = 0;  ///< That were run.
  std::uint64_t matched = 0;       ///< That passed `where`.
  std::uint64_t verified = 0;      ///< That were rerun on the reference.
  std::uint64_t resumed = 0;       ///< Backtests that came from a checkpoint.
  Period period;
  std::optional<Time> common_start;    ///< The `from` that `common_start` stood for.
  std::string backend;                 ///< Such as "cpu (AVX2, 16 threads)".
  std::string backend_reason;          ///< Why BackendKind::kAuto chose it; empty if it was asked for by name.
  std::optional<ParityReport> parity;  ///< Of the rows rerun in f64, under Precision::kF32.
  Notices notices;                     ///< Summed over every combination that was run.
  std::vector<std::string> warnings;
  std::optional<ShardPart> part;  ///< Under Selection::shard.
  /// Of a Pine script: those that were used, from its declaration, the prices and the options. Of several symbols, the
  /// first's.
  std::optional<TradingRules> rules;

  std::size_t rows() const { return index.size(); }
  /// A metric's or else a parameter's values. Throws InputError if there is no such column.
  const std::vector<double>& column(std::string_view name) const;
};

/// Which figures of a Trade are shown: its percentages of price, its units and profit, or both.
enum class TradeFigures : std::uint8_t { kPercent, kMoney, kBoth };

/// The growth of equity on each day that has bars, as a fraction. Sharpe and Sortino are made of these.
struct DailyReturns {
  std::vector<Time> date;  ///< As midnights in UTC. A session is dated by its end.
  std::vector<double> strategy;
  std::vector<double> buy_and_hold;
};

/// What the `buy_and_hold` fields of a result hold, where no Options::benchmark names it.
inline constexpr std::string_view kBuyAndHold = "buy-and-hold";
inline constexpr std::string_view kEqualWeight = "equal weight";

/// One combination in full.
struct RunResult {
  SweepResult row;            ///< The same bits as in a sweep.
  std::vector<Trade> trades;  ///< Their bar numbers are positions in `time`.
  std::vector<Time> time;
  std::vector<double> equity;  ///< At each close, from `start_equity`.
  /// Long from the first bar, with the same fill and costs, and never closed. It holds all the equity, in fractions of
  /// a lot if need be, or one unit where prices may be negative. For a portfolio it is an equal weight of the symbols,
  /// rebalanced monthly, and with Options::benchmark it is that symbol.
  std::vector<Column> buy_and_hold_metrics;
  std::vector<double> buy_and_hold_equity;
  /// Both again from the first decision, so that neither counts the warm-up. Absent if there is none to leave out.
  struct AfterWarmUp {
    Time from = 0;
    std::vector<Column> metrics;
    std::vector<Column> buy_and_hold_metrics;
  };
  std::optional<AfterWarmUp> after_warm_up;

  std::vector<FilledOrder> fills;  ///< Their bar numbers are positions in `time`, as is the open position's.
  Standing standing;
  DailyReturns returns;
  double start_equity = 1;  ///< Or TradingRules::cash, if that is given.
  /// kMoney where prices may be negative, and kBoth if the strategy, an option or a metric uses the account.
  TradeFigures figures = TradeFigures::kPercent;

  std::string benchmark{kBuyAndHold};  ///< Names what the `buy_and_hold` fields hold.
  /// A portfolio's names, by the `symbol` of a trade, a fill or a holding. Empty for one symbol by itself.
  std::vector<std::string> symbols;
  std::optional<PortfolioResult> portfolio;
  std::vector<std::string> order_ids;  ///< A Pine script's, by the ids of a trade or a fill.
};

/// An expression at each bar: NaN where it is undefined, and 1 or 0 for a condition.
struct Evaluation {
  std::vector<Time> time;
  std::vector<double> values;
  std::string backend;
  std::vector<std::string> warnings;
  /// For a portfolio, a time comes once for each symbol that has a bar then. This is its position in `symbols`.
  std::vector<std::int32_t> symbol;
  std::vector<std::string> symbols;
};

/// As in the files of trades, fills and orders: "long", "stop_loss", "buy", "limit", "open".
std::string_view name_of(Side side);
std::string_view name_of(ExitReason reason);
std::string_view name_of(Verb verb);
std::string_view name_of(OrderKind kind);
std::string_view name_of(Moment moment);

}  // namespace backsweep
