#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace backsweep {

enum class Fill : std::uint8_t { kNextOpen, kClose };

/// After a stop, a target or `max_bars`: enter again while the condition holds, or only once it has been false.
enum class Reentry : std::uint8_t { kLevel, kFresh };

/// How the bar in which a stop entry fills may hit the new stop: by its whole range, or only by its close.
enum class EntryBar : std::uint8_t { kWorst, kClose };

/// How orders fill and what they cost. See docs/trading.md.
struct TradingRules {
  Fill fill = Fill::kNextOpen;
  double fee_pct = 0;
  double round_trip_fee_pct = 0;
  double slippage_pct = 0;
  double borrow_pct = 0;
  double maintenance_pct = 0;
  Reentry reentry = Reentry::kLevel;
  EntryBar entry_bar = EntryBar::kWorst;
  bool flat_at_session_end = false;
  double periods_per_year = 0;  ///< 0 works it out from the dates.

  std::optional<double> cash;  ///< The starting equity. Without it that is kDefaultCash, and the curve starts at 1.
  double point_value = 1;
  double lot = 0;   ///< 0 leaves units fractional.
  double tick = 0;  ///< 0 leaves levels as they are.
  double slippage_ticks = 0;
  double limit_through_ticks = 0;
  std::optional<double> maker_fee_pct;
  double fee_per_unit = 0;
  double fee_per_order = 0;
  std::optional<double> min_fee;
  double interest_pct = 0;

  static constexpr double kDefaultCash = 100'000;
  double starting_cash() const { return cash.value_or(kDefaultCash); }
};

enum class Side : std::int8_t { kShort = -1, kFlat = 0, kLong = 1 };

enum class ExitReason : std::uint8_t {
  kSignal,
  kStopLoss,
  kTrailingStop,
  kTakeProfit,
  kMaxBars,
  kSessionEnd,
  kLiquidation,
  kDelisted,
};

enum class Verb : std::uint8_t { kBuy, kSell, kShort, kCover, kHold };
enum class OrderKind : std::uint8_t { kMarket, kStop, kLimit };

/// One closed trade, from flat to flat or to a reversal. Percentages are of the sum of its entries' values, and its two
/// prices are the means over its entries and over its exits.
struct Trade {
  Side side = Side::kFlat;
  ExitReason reason = ExitReason::kSignal;
  bool touched_both = false;  ///< The exit bar reached the stop and the target, so the stop was assumed first.
  std::int32_t entry_bar = 0;
  std::int32_t exit_bar = 0;
  double entry_price = 0;  ///< Slippage included, as in `exit_price`.
  double exit_price = 0;
  double pnl_pct = 0;       ///< Net of every cost.
  double size = 0;          ///< Share of equity.
  double exit_level = 0;    ///< The stop or target that ended the trade; NaN for other reasons.
  double fees_pct = 0;      ///< Both fees and the round-trip fee.
  double slippage_pct = 0;  ///< Already inside the two prices.
  double carry_pct = 0;     ///< Funding and borrow; negative when received.
  /// How far the price went against the trade, from the entry price; 0 or more. It counts the exit price and every
  /// bar that the trade was held through whole; of a bar entered inside, only the close.
  double worst_excursion_pct = 0;
  double best_excursion_pct = 0;  ///< Likewise, in its favour.
  double units = 0;               ///< Of all its entries.
  double profit = 0;              ///< In money, net of every cost.
  std::int32_t symbol = 0;        ///< In a portfolio, its position in the universe.
  /// In a Pine script, the positions of its two orders' ids among the script's; otherwise -1.
  std::int32_t entry_id = -1, exit_id = -1;
};

enum class Moment : std::uint8_t { kOpen, kInside, kClose };

/// One fill. A reversal is two.
struct FilledOrder {
  std::int32_t bar = 0;
  Moment moment = Moment::kOpen;  ///< Of the bar, or under `magnify` of the finer one.
  bool is_entry = false;
  double units = 0;  ///< Negative for a sale.
  double price = 0;  ///< Slippage included.
  double fee = 0;    ///< In money; negative for a rebate.
  std::int32_t symbol = 0;
  std::int32_t id = -1;  ///< As in Trade.
};

/// What is held after the last bar.
struct OpenPosition {
  Side side = Side::kFlat;
  std::int32_t entry_bar = 0;
  double units = 0;        ///< Above 0 on either side.
  double entry_price = 0;  ///< The mean fill price of those units.
  double last_price = 0;
  double profit = 0;  ///< Of the trade so far in money, at that price, before the costs of an exit.
};

/// An order that stands for the bar after the last.
struct NextOrder {
  Verb verb = Verb::kBuy;
  OrderKind kind = OrderKind::kMarket;
  ExitReason reason = ExitReason::kSignal;  ///< What a trade that it ends would give.
  std::int32_t line = 0;                    ///< Of its statement; 0 for an output's order, and for liquidation.
  double level = 0;                         ///< Rounded to the tick; NaN at the market.
  /// Signed for a `hold`, and NaN for an exit of a share. The `size` output's are worked out at the fill, so here they
  /// are those of a fill at the level, or else at the last close.
  double units = 0;
  double share = 0;      ///< Of the units held when it fills; NaN where it has units.
  std::int32_t id = -1;  ///< As in Trade.
};

/// What became of a portfolio's entries that it could not take in full.
struct Admissions {
  std::int64_t no_slot = 0;  ///< Decisions of a symbol that lost its entries to `max_positions`.
  std::int64_t no_room = 0;  ///< Entries that `max_size` cut to nothing.
  std::int64_t cut = 0;      ///< Entries that it made smaller.

  bool operator==(const Admissions&) const = default;
};

/// Counts of what a trader should be told about a run.
struct Notices {
  std::int64_t skipped_no_room = 0;     ///< Entries whose exit had no distance or no bars, or lay on the wrong side.
  std::int64_t skipped_liquidated = 0;  ///< Entries that would have begun at their liquidation price.
  std::int64_t skipped_no_size = 0;     ///< Entries whose size was zero, negative or not finite.
  std::int64_t touched_both = 0;        ///< Exits on a bar that reached both the stop and the target.
  std::int64_t entry_bar_stops = 0;     ///< Stop entries stopped by their own bar's range, which may have come first.

  // These are counted only for strategies and options that need the account.
  std::int64_t skipped_under_lot = 0;  ///< Entries whose amount did not reach one lot, or did not cover the fee.
  std::int64_t skipped_bad_value = 0;  ///< Order statements whose level or amount, from the data, made no sense.
  std::int64_t repeated_entries = 0;   ///< Market adds, on the bar after an entry, that left leverage above 1.5.
  std::int64_t fills = 0;
  std::int64_t order_mattered = 0;  ///< Bars, other than `touched_both`, that touched orders on both sides of the open.
  /// Runs of whose profit a quarter or more came from trades with a limit that the price touched and did not pass.
  std::int64_t profit_from_touches = 0;
  std::int64_t delisted = 0;  ///< A portfolio's trades that ended with their symbol's data.

  // These are counted only for Pine scripts.
  std::int64_t script_errors = 0;     ///< Runs that met `runtime.error` or a limit, and traded no further.
  std::int64_t skipped_no_funds = 0;  ///< Entries for which the margin did not suffice.
  std::int64_t trailed_in_bar = 0;    ///< Exits by a trailing stop that the same bar had moved, along its assumed path.

  /// Every count, in the order in which checkpoints keep them.
  static constexpr auto members() {
    return std::array{&Notices::skipped_no_room,   &Notices::skipped_liquidated,  &Notices::skipped_no_size,
                      &Notices::touched_both,      &Notices::entry_bar_stops,     &Notices::skipped_under_lot,
                      &Notices::skipped_bad_value, &Notices::repeated_entries,    &Notices::fills,
                      &Notices::order_mattered,    &Notices::profit_from_touches, &Notices::delisted,
                      &Notices::script_errors,     &Notices::skipped_no_funds,    &Notices::trailed_in_bar};
  }

  constexpr Notices& operator+=(const Notices& other) {
    for (const auto count : members()) this->*count += other.*count;
    return *this;
  }
  bool operator==(const Notices&) const = default;
};

}  // namespace backsweep
