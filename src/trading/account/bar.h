#pragma once

#include "backsweep/trading.h"
#include "core/tie.h"
#include "language/program.h"
#include "plan/step/recorder.h"

// This folder writes the account's rules as steps, around those of a strategy's decisions. See plan/step/recorder.h.

namespace backsweep::trading::account {

using plan::recorded::Flag;
using plan::recorded::Number;
using plan::recorded::Variable;

inline constexpr std::array kSides{Side::kLong, Side::kShort};
inline constexpr double kNever = std::numeric_limits<double>::infinity();
inline constexpr double kNoLevel = std::numeric_limits<double>::quiet_NaN();

inline Number count_of(Flag holds) { return either(holds, 1, 0); }

/// A bar that orders meet: one of those traded, or one of the finer ones inside it.
struct Bar {
  Number number;  ///< Of the traded bar.
  Number open, high, low, close;
  Number funding;     ///< Settled after its open, up to its close.
  Number adjustment;  ///< Shares as traded, for each unit.
  Number least_band;  ///< Where prices may pass 0, their own size says nothing of their rounding.

  Number furthest(double direction) const { return direction > 0 ? high : low; }
  Number band_at(Number price) const { return widened(least_band, price, kTieBand); }

  /// Whether a finite price ties with `level` or lies past it: above for a `direction` of 1, below for -1.
  Flag reaches(Number price, Number level, Number direction) const {
    if (direction.is(1)) return exceeds_by_at_most(level, price, band_at(price));
    if (direction.is(-1)) return exceeds_by_at_most(price, level, band_at(price));
    return direction * (level - price) <= band_at(price);
  }

  /// The same for two levels, of which either may be infinite.
  Flag is_no_nearer(Number level, Number other, double direction) const {
    const Number band = band_at(min(abs(level), abs(other)));
    return direction > 0 ? exceeds_by_at_most(other, level, band) : exceeds_by_at_most(level, other, band);
  }

  /// The first multiple of `tick` at or past `level`.
  Number on_tick(Number level, double tick, double direction) const {
    if (tick == 0) return level;
    const Number before = direction * floor(direction * level / tick);
    return either(reaches(before * tick, level, direction), before, before + direction) * tick;
  }

  /// Units of 0 or more, rounded down to whole lots.
  Number in_lots(Number units, double lot) const {
    return lot == 0 ? units : floor(units * adjustment / lot * (1 + kTieBand)) * lot / adjustment;
  }
};

}  // namespace backsweep::trading::account
