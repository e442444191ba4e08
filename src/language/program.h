#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/trading.h"
#include "core/series.h"
#include "language/operation.h"

namespace backsweep {

using ExprId = std::int32_t;
inline constexpr ExprId kNoExpr = -1;

struct Expr {
  Op op = Op::kLiteral;
  std::array<ExprId, 3> args{kNoExpr, kNoExpr, kNoExpr};
  double value = 0;
  int index = 0;
  bool is_condition = false;
  bool is_constant = false;  ///< Made of literals and parameters by bar-by-bar operations alone.
  /// Its scale follows a price's or a column's, which also bounds its magnitude. True of a series other than the clock;
  /// of kNegate, kAbs, kAdd, kSubtract, kMin, kMax and kIf of anchored values and constants; of an anchored value times
  /// or over a constant; of a lag, window or timeframe of one; and of kPrev with an anchored seed.
  bool is_anchored = false;
  std::uint64_t parameters = 0;  ///< A bit for each parameter that it depends on, through cycles too.
  bool reads_account = false;    ///< Depends on a kAccount, through cycles too.
  int group = -1;                ///< The recursive group that it is a member of.
  int stage = 0;                 ///< How many cross-sections deep it is.
  ExprId loop = kNoExpr;         ///< The innermost kLoop from turn to turn of which it may change.

  /// Whether one symbol's own data cannot give it, in a portfolio.
  bool is_joint() const { return needs_portfolio(op) || (op == Op::kSeries && series::is_period_flag(index)); }
};

/// Expressions that depend on each other through `prev` or a loop. A `prev` in no cycle is a group of its own.
/// Members are the consecutive ids from `begin` up to `end`.
struct Group {
  ExprId begin = 0;
  ExprId end = 0;
  std::vector<ExprId> inputs;  ///< Operands of members that are not members, seeds included.
};

/// Its variables take their `first` values. Then, for as long as its kLoop holds, the body is worked out and they all
/// take their `next` ones at once. It runs at its first result, which comes after all that it reads. It lies in one
/// group.
struct Loop {
  std::vector<ExprId> variables;  ///< The kLoop, and then each kLoopValue.
  std::vector<ExprId> body;       ///< Bar-by-bar operations, kRecall, kAccount and the results of loops inside it.
  std::vector<ExprId> results;
};

enum class Output : std::uint8_t {
  kLong,
  kShort,
  kExitLong,
  kExitShort,
  kSize,
  kMaxBars,
  kStopLoss,
  kTakeProfit,
  kTrailingStop,
  kEntryPrice,
  kExitStopLong,
  kExitStopShort,
  kExitLimitLong,
  kExitLimitShort,
};

enum class OutputKind : std::uint8_t {
  kCondition,
  kEntry,       ///< A number that is read with the order.
  kFixedExit,   ///< Likewise, but a factor of 0 switches it off.
  kMovingExit,  ///< A level for the next bar, which such a factor also switches off.
};

struct OutputInfo {
  Output output;
  OutputKind kind;

  constexpr bool is_exit() const { return kind == OutputKind::kFixedExit || kind == OutputKind::kMovingExit; }
};

/// In the order of `Output`.
inline constexpr std::array kOutputs{
    OutputInfo{Output::kLong, OutputKind::kCondition},
    OutputInfo{Output::kShort, OutputKind::kCondition},
    OutputInfo{Output::kExitLong, OutputKind::kCondition},
    OutputInfo{Output::kExitShort, OutputKind::kCondition},
    OutputInfo{Output::kSize, OutputKind::kEntry},
    OutputInfo{Output::kMaxBars, OutputKind::kFixedExit},
    OutputInfo{Output::kStopLoss, OutputKind::kFixedExit},
    OutputInfo{Output::kTakeProfit, OutputKind::kFixedExit},
    OutputInfo{Output::kTrailingStop, OutputKind::kFixedExit},
    OutputInfo{Output::kEntryPrice, OutputKind::kEntry},
    OutputInfo{Output::kExitStopLong, OutputKind::kMovingExit},
    OutputInfo{Output::kExitStopShort, OutputKind::kMovingExit},
    OutputInfo{Output::kExitLimitLong, OutputKind::kMovingExit},
    OutputInfo{Output::kExitLimitShort, OutputKind::kMovingExit},
};
inline constexpr std::size_t kOutputCount = kOutputs.size();

constexpr const OutputInfo& info(Output output) { return kOutputs[static_cast<std::size_t>(output)]; }

enum class Unit : std::uint8_t { kPercent, kDistance, kPrice };

/// What a kAccount reads. The three prices have the close as their operand, for its scale and for when nothing is held.
enum class AccountValue : std::uint8_t {
  kEntryPrice,
  kLastFill,
  kBestPrice,
  kPosition,
  kBarsHeld,
  kEntries,
  kPartialExits,
  kEquity,
  kClosedTrades,
  kLastProfit,
  kTradesToday,
  kOpenPositions,
};
constexpr bool is_price(AccountValue value) { return value <= AccountValue::kBestPrice; }

enum class Amount : std::uint8_t { kUnits, kCash, kSize, kShare };
std::string_view name_of(Amount unit);

constexpr bool is_exit(Verb verb) { return verb == Verb::kSell || verb == Verb::kCover; }
constexpr bool is_entry(Verb verb) { return verb == Verb::kBuy || verb == Verb::kShort; }
/// The side that it opens or closes; flat for a `hold`, which may do so to either.
constexpr Side side_of(Verb verb) {
  return verb == Verb::kHold ? Side::kFlat : verb <= Verb::kSell ? Side::kLong : Side::kShort;
}

constexpr bool buys(Verb verb) { return verb == Verb::kBuy || verb == Verb::kCover; }
constexpr Side opposite(Side side) { return static_cast<Side>(-static_cast<int>(side)); }
/// 1 for a long and -1 for a short, so that one formula serves both.
constexpr double sign(Side side) { return static_cast<double>(side); }
constexpr Output by_side(Side side, Output for_long, Output for_short) {
  return side == Side::kLong ? for_long : for_short;
}

/// Such as `when c: buy(units = 1, limit = low)`. A missing condition or amount is given its default.
struct OrderStatement {
  Verb verb = Verb::kBuy;
  OrderKind kind = OrderKind::kMarket;
  Amount unit = Amount::kSize;
  int line = 0;
  ExprId when = kNoExpr;
  ExprId amount = kNoExpr;
  ExprId level = kNoExpr;  ///< Absent at the market.
};

/// The arguments of `portfolio(...)`. Each may be absent.
struct PortfolioStatement {
  ExprId max_positions = kNoExpr;
  ExprId max_size = kNoExpr;
  ExprId score = kNoExpr;

  bool has_limits() const { return max_positions != kNoExpr || max_size != kNoExpr; }
};

/// Where each expression was written; only messages need it.
struct Places;

namespace pine {
struct Commands;
}

/// A checked strategy, with every `def` substituted. It holds only what its outputs and requirements use.
struct Program {
  /// Operands come before their users, but for the first operand of a kPrev in a cycle or a loop's variable.
  std::vector<Expr> exprs;
  std::vector<Group> groups;
  std::map<ExprId, Loop> loops;         ///< By their kLoop.
  std::vector<std::string> parameters;  ///< Names, as declared; at most 64.
  std::vector<ExprId> requirements;     ///< Constant conditions.

  std::array<ExprId, kOutputCount> outputs{};  ///< kNoExpr where the strategy has none.
  Unit stop_loss_unit = Unit::kPercent;
  Unit take_profit_unit = Unit::kPercent;
  Unit trailing_stop_unit = Unit::kPercent;
  OrderKind entry_order = OrderKind::kMarket;
  std::vector<OrderStatement> orders;
  std::optional<PortfolioStatement> portfolio;
  /// Only a Pine script has these, and it has no outputs or order statements. Its values are defined from the first
  /// bar.
  std::shared_ptr<const pine::Commands> pine;
  std::vector<ExprId> pine_values;
  ExprId shown = kNoExpr;  ///< The expression that `eval` was asked for.

  std::vector<std::string> warnings;
  std::shared_ptr<const Places> places;

  ExprId output(Output which) const { return outputs[static_cast<std::size_t>(which)]; }

  bool has(OutputKind kind) const {
    return std::ranges::any_of(
        kOutputs, [&](const OutputInfo& each) { return each.kind == kind && output(each.output) != kNoExpr; });
  }

  /// Whether an output or a statement may open that side.
  bool can_open(Side side) const;
  bool reads(AccountValue value) const;
  bool reads_account() const { return std::ranges::any_of(exprs, &Expr::reads_account); }
  /// Whether its trades may differ so in size that only money can weigh them.
  bool counts_in_money() const { return !orders.empty() || portfolio || pine; }
  /// The outputs, each order's condition, amount and level, the portfolio's arguments and the `pine_values`. kNoExpr
  /// stands for those that are absent.
  std::vector<ExprId> decisions() const;

  /// Throws InputError: `message` at the place where the user wrote, or called, that expression.
  [[noreturn]] void fail(ExprId id, std::string_view message) const;
};

/// The numbers of its group from which a `prev`'s name is computed within a bar, and the name itself, operands first.
/// Empty for a condition, or a `prev` in no cycle.
std::vector<ExprId> members_under(const Program& program, ExprId prev);

/// The name that defines `which` in this program, with its unit: "stop_loss_pct".
std::string_view output_name(const Program& program, Output which);

/// A line for each expression, such as "%2 = sma %0 %1", then the groups, requirements and outputs.
std::string to_string(const Program& program);

}  // namespace backsweep
