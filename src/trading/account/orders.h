#pragma once

#include <vector>

#include "language/program.h"
#include "trading/account/bar.h"

namespace backsweep::trading::account {

/// An order that a close may place, or a level of the position that acts as one. What kind it is, is known while
/// recording; whether it stands, and its numbers, are steps.
struct Order {
  Verb verb = Verb::kBuy;
  OrderKind kind = OrderKind::kMarket;
  ExitReason reason = ExitReason::kSignal;
  /// kUnits or kShare. Only the `size` output has kSize, since it becomes units at the fill.
  Amount unit = Amount::kUnits;
  int line = 0;
  bool is_of_position = false;
  int number = 0;  ///< Among all that may stand.

  Flag stands;
  Number level = kNoLevel;
  Number unrounded_level = kNoLevel;
  Number amount;
  Flag had_an_amount;  ///< Before lots and fees took their share.

  Side side() const { return side_of(verb); }
  bool is_market() const { return kind == OrderKind::kMarket; }
  bool is_whole_exit() const { return unit == Amount::kShare && amount.is(1); }
  /// The way that the price must move to fill it.
  double direction() const { return buys(verb) == (kind == OrderKind::kStop) ? 1 : -1; }

  /// Of an exit.
  Number units_asked(Number held) const { return unit == Amount::kShare ? amount * held : amount; }

  Order& at(Number price, const Bar& bar) {
    unrounded_level = price;
    level = bar.on_tick(price, direction());
    return *this;
  }
};

inline Order whole_exit(Side side, OrderKind kind, ExitReason reason, Flag stands) {
  return {.verb = side == Side::kLong ? Verb::kSell : Verb::kCover,
          .kind = kind,
          .reason = reason,
          .unit = Amount::kShare,
          .stands = stands,
          .amount = 1};
}

inline Flag any_stands(const std::vector<Order>& orders) {
  Flag any = false;
  for (const Order& order : orders) any = any || order.stands;
  return any;
}

/// A stop or a target as the strategy gave it.
struct Offset {
  Flag is_on;  ///< The same at every bar.
  Number amount;
  Unit unit = Unit::kPercent;

  /// The level that it puts in `direction` from `price`.
  Number level(Number price, Number direction) const {
    if (unit == Unit::kPrice) return amount;
    return unit == Unit::kDistance ? price + direction * amount : price * (1 + direction * amount / 100);
  }
};

/// The exits that this close gives to a trade which one of its orders opens.
struct FixedExits {
  Offset stop_loss;
  Offset take_profit;
  Offset trailing_stop;
  Flag has_max_bars;
  Number max_bars;
};

}  // namespace backsweep::trading::account
