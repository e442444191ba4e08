#pragma once

#include "trading/account/pine/script.h"

namespace backsweep::trading::account::emulator {

/// While prices stay between a floor and a ceiling, nothing can fill. Each bar that is run sets them, and the commands
/// that follow only bring them nearer. They just skip work, so they cannot change a result.
class Bounds {
 public:
  void reset(Number floor, Number ceiling) {
    floor_ = floor;
    ceiling_ = ceiling;
  }

  /// `direction` is that in which the price must move to meet the level, which may be NaN.
  void add(Flag applies, Number level, Number direction) {
    if (!(applies && direction > 0).is(false))
      ceiling_ = min(either(applies && direction > 0, level, kNever), ceiling_);
    if (!(applies && direction < 0).is(false)) floor_ = max(either(applies && direction < 0, level, -kNever), floor_);
  }
  void wake(Flag condition = true) { ceiling_ = either(condition, -kNever, ceiling_); }

  Flag are_met(Number low, Number high, double margin) const {
    return exceeds_by_at_most(low, floor_, margin) || exceeds_by_at_most(ceiling_, high, margin);
  }

 private:
  Variable<double> floor_ = -kNever, ceiling_ = kNever;
};

}  // namespace backsweep::trading::account::emulator
