#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "trading/account/orders.h"
#include "trading/account/request.h"
#include "trading/dealings.h"

namespace backsweep::trading::account {

/// As FilledOrder.
struct FillSteps {
  Number bar, moment;
  bool is_entry;
  Number units, price, fee, symbol;
  Number id = -1;
};

/// As Trade.
struct TradeSteps {
  Number side, reason;
  Flag touched_both;
  Number entry_bar, exit_bar, entry_price, exit_price, pnl_pct, size, exit_level, fees_pct, slippage_pct, carry_pct;
  Number worst_excursion_pct, best_excursion_pct, units, profit, symbol;
  Number entry_id = -1, exit_id = -1;
};

/// As NextOrder.
struct NextOrderSteps {
  Number verb, kind, reason, line, level, units, share;
  Number id = -1;
};

/// As OpenPosition.
struct PositionSteps {
  Number side, entry_bar, units, entry_price, last_price, profit;
};

/// Writes all that one run does to its memory, if that is wanted, as a kind and its numbers for each entry.
class Log {
 public:
  Log(bool is_wanted, const RunConstants<Number>& constants) : is_wanted_(is_wanted), constants_(constants) {}

  void add(const FillSteps& fill);
  void add(const TradeSteps& trade);
  void add(const PositionSteps& open, Number symbol);
  void add(const NextOrderSteps& next, Number symbol);
  void add(const Order& next, Number units, Number symbol);
  void add(const FixedExits& next, Flag was_decided, Number symbol);
  /// As Admissions.
  void add_admissions(Number no_slot, Number no_room, Number cut);
  void add_equity(Number equity);

  /// The memory that it takes at most.
  static std::size_t size_for(int bars, std::int64_t fills, std::int64_t trades, std::size_t entries_at_the_end);
  static void read(std::span<const double> memory, Trace& trace);

 private:
  enum class Entry : std::uint8_t { kNone, kEquity, kFill, kTrade, kPosition, kOrder, kExits, kAdmissions };

  void append(Entry entry, std::initializer_list<Number> numbers);

  bool is_wanted_;
  const RunConstants<Number>& constants_;
  Variable<double> used_;
};

}  // namespace backsweep::trading::account
