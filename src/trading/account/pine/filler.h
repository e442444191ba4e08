#pragma once

#include "trading/account/pine/guard.h"
#include "trading/account/pine/scan.h"

namespace backsweep::trading::account::emulator {

/// Where the price has met a trigger, or the broker closes units for its own reasons.
struct Meeting {
  const Bar& bar;
  Number time;  ///< As in Deal.
  bool is_at_close = false;
  Flag is_inside;
  Number price;
  Trigger trigger;
  Number direction;     ///< In which the price met it.
  Number forced_units;  ///< Above 0 in place of a trigger.
  Flag has_closed;      ///< A `strategy.close` has filled, among the same close's orders.
};

/// Works out what an order that the price has met comes to, and fills it. Each row fills its own, so the steps are
/// recorded once for all. Returns whether it was a `strategy.close` that filled.
Flag fill(const Script& script, Position& position, Book& book, Guard& guard, const Purse& purse, Score& score,
          const Meeting& at);

}  // namespace backsweep::trading::account::emulator
