#pragma once

#include "trading/account/pine/filler.h"

namespace backsweep::trading::account::emulator {

/// Takes the price along the path that TradingView assumes inside a bar. Each turn of a loop finds the nearest levels,
/// moves to the first that the rest of the path meets, and acts on it.
class Matcher {
 public:
  Matcher(const Script& script, Position& position, Book& book, Guard& guard, Bounds& bounds, const Purse& purse,
          Score& score)
      : script_(script),
        position_(position),
        book_(book),
        guard_(guard),
        bounds_(bounds),
        purse_(purse),
        score_(score) {}

  /// It leaves the bounds set. `time` is as in Deal.
  void run(const Bar& bar, Number time);
  /// The orders that do not wait for the next open.
  void fill_at_close(const Bar& bar, Number time, Flag must_end_flat);

 private:
  /// How far along its path a bar is.
  struct Cursor {
    Variable<double> price;
    Variable<double> passed;  ///< Of the three prices after the open.
    Variable<bool> is_inside, is_at_a_price = true;
    // What this turn has come to.
    Variable<bool> rises, falls;
  };

  Flag is_short_of_margin(Number price) const;
  Number check_account(const Bar& bar, Number price);
  Flag walk(const Bar& bar, const Neighbours& next, Cursor& cursor);
  void bound(const Neighbours& next);

  const Script& script_;
  Position& position_;
  Book& book_;
  Guard& guard_;
  Bounds& bounds_;
  const Purse& purse_;
  Score& score_;
};

}  // namespace backsweep::trading::account::emulator
