#pragma once

#include <limits>
#include <optional>

#include "backend/reference/prices.h"
#include "language/program.h"

namespace backsweep::reference {

inline constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

/// An order that waits for the next bar, or a level of the position that acts as one.
struct Order {
  Verb verb = Verb::kBuy;
  OrderKind kind = OrderKind::kMarket;
  ExitReason reason = ExitReason::kSignal;
  int line = 0;
  double level = kNone;
  double units = kNone;
  double share = kNone;
  std::optional<double> size;  ///< Of the `size` output, which becomes units only at the fill.
  bool had_an_amount = false;  ///< Before lots and fees took their share.
  int number = -1;             ///< Among the orders of its decision.

  /// The way that the price must move to fill it.
  double direction() const { return buys(verb) == (kind == OrderKind::kStop) ? 1 : -1; }
  /// Of an exit.
  double units_closed(double held, const Bar& bar, double lot) const {
    const double asked = std::isnan(share) ? units : share * held;
    return asked >= held * (1 - kTieBand) ? held : bar.in_lots(asked, lot);
  }
};

constexpr Verb entry_of(Side side) { return side == Side::kLong ? Verb::kBuy : Verb::kShort; }
constexpr Verb exit_of(Side side) { return side == Side::kLong ? Verb::kSell : Verb::kCover; }

/// An exit of the whole position.
inline Order whole_exit(Side side, OrderKind kind, ExitReason reason, double level = kNone) {
  return {.verb = exit_of(side), .kind = kind, .reason = reason, .level = level, .share = 1};
}

/// A stop or a target as the strategy gave it.
struct Offset {
  double amount = 0;
  Unit unit = Unit::kPercent;

  /// The level that it puts in `direction` from `price`.
  double level(double price, double direction) const {
    if (unit == Unit::kPrice) return amount;
    return unit == Unit::kDistance ? price + direction * amount : price * (1 + direction * amount / 100);
  }
};

/// The exits that a decision gives to a trade which one of its orders opens.
struct FixedExits {
  std::optional<Offset> stop_loss;
  std::optional<Offset> take_profit;
  std::optional<Offset> trailing_stop;
  std::optional<double> max_bars;
};

}  // namespace backsweep::reference
