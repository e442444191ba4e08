#pragma once

#include <array>
#include <string>

#include "support/random.h"

namespace backsweep::test {

/// What a strategy may assume of the market that it will run on.
struct Setting {
  /// Timeframes at each depth of nesting, as in "5m|15m". Each is a multiple of all those before.
  std::array<std::string, 3> frames;
  int bars = 0;
  double price = 100;
  double lot = 0;  ///< A usual number of units. Above 0, the strategy places orders or reads the account.
  double point_value = 1;
  bool is_in_points = false;  ///< Prices may be negative, so no amount may be a value.
  bool is_portfolio = false;  ///< With symbols A, B and C at least, and a table of members.
  bool is_quick = false;      ///< A portfolio that a quick route can take.
};

/// A strategy with a small grid, drawn from the whole language. It may read volume, `score` and the symbol `other`.
std::string random_strategy(Random& random, const Setting& setting);

}  // namespace backsweep::test
