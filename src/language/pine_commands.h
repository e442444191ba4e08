#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "language/program.h"

// What a Pine script tells its broker, and what it may read back. It is plain data, for every back end.

namespace backsweep::pine {

/// An index into `Program::pine_values`.
using Slot = int;
inline constexpr Slot kNoSlot = -1;

/// A number that a call may leave out, or give as `na` at some bars.
struct Argument {
  Slot value = kNoSlot;
  Slot is_given = kNoSlot;  ///< A condition. Where it fails, the value is finite and means nothing.

  bool may_be_given() const { return value != kNoSlot; }
};

/// An index into `Commands::names`.
using Name = int;
inline constexpr Name kNoName = -1;

enum class Call : std::uint8_t { kEntry, kOrder, kExit, kClose, kCloseAll, kCancel, kCancelAll };

/// What the fill of an order does to the others of its group.
enum class Oca : std::uint8_t { kNone, kCancel, kReduce };

/// One call of `strategy.entry` or the like. A call whose id or direction varies is one command for each.
struct Command {
  Call call = Call::kEntry;
  int line = 0;
  Slot when = kNoSlot;
  Name id = kNoName;
  Side side = Side::kFlat;    ///< Of a kEntry or kOrder.
  Name from_entry = kNoName;  ///< Of a kExit; without it, every entry.
  Name oca_name = kNoName;
  Oca oca = Oca::kNone;
  Slot immediately = kNoSlot;  ///< A condition, of a kClose or kCloseAll.
  Argument qty, qty_percent, limit, stop;
  Argument profit, loss, trail_points, trail_offset;  ///< In ticks.
  Argument trail_price;

  bool opens() const { return call == Call::kEntry || call == Call::kOrder; }
  bool closes() const { return call == Call::kClose || call == Call::kCloseAll; }
  bool may_rest() const { return limit.may_be_given() || stop.may_be_given(); }
};

/// Of what the price meets at one level, these go first. Within a kind, the script's order counts.
enum class Turn : std::uint8_t {
  kMarket,
  kExitThatBuys,
  kStopThatBuys,
  kExitThatSells,
  kStopThatSells,
  kExitByLimit,
  kLimit,
  kActivation,
  kRuin,
};

enum class Quantity : std::uint8_t { kUnits, kCash, kPercentOfEquity };

/// The arguments of `strategy(...)` that TradingRules has no place for. The others become options.
struct Declaration {
  int pyramiding = 1;  ///< The entries that may be open on one side; at least 1.
  Quantity default_quantity = Quantity::kUnits;
  double default_amount = 1;
  double margin_long_pct = 0;  ///< 0 asks for no funds.
  double margin_short_pct = 0;
  bool closes_any = false;      ///< An exit closes its own entry, and not the oldest.
  bool closes_replace = false;  ///< Before version 6, the closes of one id are one order.
};

/// The `strategy.risk` rules. Each is constant in a row.
struct Risk {
  /// A loss that ends trading.
  struct Loss {
    Argument amount;
    bool is_percent = false;
  };

  Slot allows_long = kNoSlot;  ///< A condition, like the next. Absent, that side is allowed.
  Slot allows_short = kNoSlot;
  Argument max_position_size, max_intraday_filled_orders, max_cons_loss_days;
  Loss max_drawdown, max_intraday_loss;
};

struct Commands {
  Declaration declaration;
  Risk risk;
  std::vector<Command> calls;  ///< In the order in which a bar runs them.
  std::vector<std::string> names;
  /// A condition: the script meets `runtime.error`, or passes a limit on loops or history. See Notices::script_errors.
  Slot fails = kNoSlot;
};

/// What a kAccount reads in a Pine script, as the `strategy.` value of that name, at a close and before its commands.
/// Its first operand, if it has one, is the close, whose scale it takes. What Pine leaves `na` may be any finite
/// number.
enum class Reading : std::uint8_t {
  kPositionSize = static_cast<int>(AccountValue::kOpenPositions) + 1,
  kPositionAvgPrice,
  kPositionEntryName,  ///< A Name.
  kInitialCapital,
  kEquity,
  kOpenProfit,
  kNetProfit,
  kGrossProfit,
  kGrossLoss,
  kOpenTrades,
  kClosedTrades,
  kWinTrades,
  kLossTrades,
  kEvenTrades,
  kMaxDrawdown,
  kMaxRunup,
  kMaxContractsHeldLong,
  kMaxContractsHeldShort,
  kIsTrading,  ///< No script's own: 1 from the first bar of the run's window on, and 0 before.
  /// A TradeField follows each of these two, and the second operand is the trade's number from 0.
  kOfOpenTrade = 64,
  kOfClosedTrade = 96,
};

/// An open trade has those up to kMaxDrawdown.
enum class TradeField : std::uint8_t {
  kEntryId,  ///< A Name, like kExitId.
  kEntryPrice,
  kEntryBar,
  kEntryTime,  ///< That bar's opening time in milliseconds, like kExitTime.
  kSize,       ///< Negative for a short.
  kProfit,
  kCommission,
  kMaxRunup,
  kMaxDrawdown,
  kExitId,
  kExitPrice,
  kExitBar,
  kExitTime,
};

constexpr int index_of(Reading list, TradeField field) { return static_cast<int>(list) + static_cast<int>(field); }

/// A run remembers so many of its latest closed trades. The script fails where it reads an older one.
inline constexpr int kRememberedTrades = 128;
/// An entry past so many open trades is skipped, and the script fails.
inline constexpr int kMostOpenTrades = 1'000;
/// An order for more is skipped, so that no sum of money overflows.
inline constexpr double kMostUnits = 1e100;
/// Less than this share of an order's or a position's units is left over only by rounding.
inline constexpr double kDust = 1e-9;
/// A level within this share of a tick lies on it. It is no decimal, or a price times 0.9931 could lie on its very
/// edge, where rounding errors would choose the tick.
inline constexpr double kOnTick = 1.0 / 9973;
/// Margin may exceed equity by this share of itself.
inline constexpr double kMarginSlack = 1e-11;
/// A margin call closes so many times the units that it must.
inline constexpr double kMarginCallFactor = 4;
/// Without lots, it counts those in this share of the position. Otherwise each call would triple the rounding errors.
inline constexpr double kMarginCallStep = 1e-6;

/// Stop and limit entries are held to `pyramiding` only when they are placed, so each id may add one more.
inline int most_open_entries(const Commands& commands) {
  std::int64_t most = 1;
  for (const Side side : {Side::kLong, Side::kShort}) {
    std::map<Name, bool> may_rest;
    for (const Command& each : commands.calls) {
      if (each.call == Call::kOrder) return kMostOpenTrades;
      if (each.call == Call::kEntry && each.side == side) may_rest[each.id] |= each.may_rest();
    }
    const auto more = may_rest.size() > 1 ? std::ranges::count(std::views::values(may_rest), true) : 0;
    most = std::max<std::int64_t>(most, commands.declaration.pyramiding + more);
  }
  return static_cast<int>(std::min<std::int64_t>(most, kMostOpenTrades));
}

}  // namespace backsweep::pine
