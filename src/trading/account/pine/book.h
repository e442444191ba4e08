#pragma once

#include "trading/account/pine/exits.h"
#include "trading/account/pine/repeats.h"

namespace backsweep::trading::account::emulator {

/// The unfilled calls of `strategy.entry`, `order`, `close` and `close_all`, by row of Layout::orders. A condition is 1
/// or 0.
struct Waiting {
  Waiting(const Script& script, const Position& position, Recording& recording);

  Flag is_market(Number row) const { return has_limit[row] <= 0 && has_stop[row] <= 0; }

  Sheet sheet;
  Cells &stands, &place, &id, &line, &group, &is_entry, &is_close, &is_immediate;
  Cells& target;  ///< As in Target.
  Cells& born;    ///< The Script::time_of the call that began it.
  Cells& side;    ///< 1 if it buys.
  Cells &has_limit, &has_stop, &limit, &stop;
  Cells& amount;    ///< 0 for a reversal that only closes.
  Cells& is_money;  ///< The amount becomes units at the fill.
  Cells& extra;     ///< Further units: those that it was to reverse, less what its group has filled.
  Cells& reverses;  ///< Whatever is held on the other side when it fills.
};

/// Turns a script's commands into orders, which wait until they fill or are replaced or cancelled.
class Book {
 public:
  Book(const Script& script, Position& position, Score& score, Bounds& bounds, Recording& recording)
      : script_(script),
        position_(position),
        score_(score),
        bounds_(bounds),
        orders_(script, position, recording),
        exits_(script, position, bounds, recording),
        repeats_(script) {}

  Waiting& orders() { return orders_; }
  Exits& exits() { return exits_; }

  /// Whether the call may change what outlasts the next open. Otherwise it only makes or cancels a market order.
  bool may_last(const Command& call) const;
  /// Whether a call that cannot last may do anything, as the first of its close to do so.
  Flag may_act(const Command& call) const;
  void run(const Command& call, Flag decides, const Bar& bar);
  /// Once the orders of the last close have met a bar.
  void end_bar();

  void clear();
  /// Cancels or reduces the rest of the group of an order that has filled.
  void tell_group(Number group, Number place, Number units);
  /// The Holdings::born of what that row would open now. If it reverses its own id, the exits so far are the old
  /// side's.
  Number birth_of(Number row) const;
  /// Exits end with their position, but for those of an entry that is yet to fill.
  void end_exits();

 private:
  Flag is_idle(const Command& call, Number signed_units, Number entries) const;
  Number units_of(const Command& close, const std::function<Number(Number index)>& each) const;
  void place(const Command& call, const Bar& bar);
  void write(const Command& call, bool is_market, Flag stood, Flag repeats, const Bar& bar);
  Flag size(const Command& call, bool is_market, Flag would_reverse, const Bar& bar, Number& amount);
  void place_close(const Command& call, const Bar& bar);
  void place_exit(const Command& call, const Bar& bar);
  void cancel(const Command& call);
  void expect_nothing();
  void expect(Number side, Number units);

  const Script& script_;
  Position& position_;
  Score& score_;
  Bounds& bounds_;
  Waiting orders_;
  Exits exits_;
  Repeats repeats_;
  // The position once the market orders that this close has placed so far have filled.
  Variable<double> expected_units_, expected_entries_;
};

}  // namespace backsweep::trading::account::emulator
