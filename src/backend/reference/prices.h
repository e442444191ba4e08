#pragma once

#include <algorithm>
#include <cmath>

#include "backsweep/trading.h"
#include "core/tie.h"
#include "language/program.h"

namespace backsweep::reference {

/// A bar that orders meet: one of those traded, or one of the finer ones inside it.
struct Bar {
  int number = 0;  ///< Of the traded bar.
  int time = 0;    ///< The same in the joint calendar.
  double open = 0, high = 0, low = 0, close = 0;
  double funding = 0;     ///< Settled after its open, up to its close.
  double adjustment = 1;  ///< Shares as traded, for each unit.
  double least_band = 0;  ///< Where prices may pass 0, their own size says nothing of their rounding.

  double furthest(double direction) const { return direction > 0 ? high : low; }

  /// Whether `price` ties with `level` or lies past it: above for a `direction` of 1, below for -1.
  bool reaches(double price, double level, double direction) const {
    // Where the two tie they have one magnitude. Taking the smaller keeps an infinite level out of reach.
    return direction * (level - price) <= std::max(least_band, kTieBand * std::min(std::abs(price), std::abs(level)));
  }

  /// The first multiple of `tick` at or past `level`.
  double on_tick(double level, double tick, double direction) const {
    if (tick == 0) return level;
    const double before = direction * std::floor(direction * level / tick);
    return (reaches(before * tick, level, direction) ? before : before + direction) * tick;
  }

  /// Units of 0 or more, rounded down to whole lots.
  double in_lots(double units, double lot) const {
    if (lot == 0) return units;
    return std::floor(units * adjustment / lot * (1 + kTieBand)) * lot / adjustment;
  }
};

}  // namespace backsweep::reference
