#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "backend/backend.h"

namespace backsweep::reference {

/// A number of 0 or more that rounds like a double but has no limit of range, so that ratios of equity stay accurate
/// however far it has shrunk. It starts as 1.
class Equity {
 public:
  Equity operator*(double growth) const {
    Equity product;
    int shift = 0;
    product.fraction_ = std::frexp(fraction_ * growth, &shift);
    product.exponent_ = exponent_ + shift;
    return product;
  }
  double operator/(const Equity& other) const {
    constexpr std::int64_t kPastAnyDouble = 10'000;
    const std::int64_t shift = std::clamp(exponent_ - other.exponent_, -kPastAnyDouble, kPastAnyDouble);
    return std::ldexp(fraction_ / other.fraction_, static_cast<int>(shift));
  }

  bool is_zero() const { return fraction_ == 0; }
  double value() const { return *this / Equity(); }
  double log() const { return std::log(fraction_) + static_cast<double>(exponent_) * std::numbers::ln2; }

 private:
  double fraction_ = 1;
  std::int64_t exponent_ = 0;
};

/// All that one combination did in one window.
struct History : Dealings {
  std::vector<Equity> equity;  ///< At each close.
  int closes_held = 0;
  double fees = 0;
  double turnover = 0;  ///< The fills' values, each over the equity at the close before.
  double peak_leverage = 0;
  Notices notices;
};

/// Is told where a symbol stands after each of its own bars.
using BarObserver = std::function<void(int symbol, int bar, const Ending& ending)>;

}  // namespace backsweep::reference
