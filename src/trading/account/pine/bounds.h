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

  /// `ahead` is the level times the direction in which the price must move to meet it. It may be NaN.
  void add(Flag applies, Number ahead, Number direction) {
    if (is_absent(ahead)) return;
    ceiling_ = either(applies && direction > 0, min(ahead, ceiling_), ceiling_);
    floor_ = either(applies && direction < 0, max(-ahead, floor_), floor_);
  }
  void wake(Flag condition = true) { ceiling_ = either(condition, -kNever, ceiling_); }

  Flag are_met(Number low, Number high, double margin) const {
    return exceeds_by_at_most(low, floor_, margin) || exceeds_by_at_most(ceiling_, high, margin);
  }

 private:
  Variable<double> floor_ = -kNever, ceiling_ = kNever;
};

}  // namespace backsweep::trading::account::emulator
