#pragma once

#include <algorithm>
#include <cmath>

#include "core/tie.h"

// Arithmetic on constants, with their tie scales.

namespace backsweep::folding {

/// Longer than any data, and short enough that adding a bar number cannot overflow.
inline constexpr int kLongestWindow = 1'000'000'001;

struct Scaled {
  double value = 0;
  double scale = 0;
};

inline Scaled exact(double value) { return {value, std::abs(value)}; }
inline Scaled truth(bool holds) { return {holds ? 1.0 : 0.0, 0}; }
inline double band(Scaled a, Scaled b) { return kTieBand * std::max(a.scale, b.scale); }
inline bool ties_zero(Scaled a) { return std::abs(a.value) <= kTieBand * a.scale && std::isfinite(a.value); }
inline bool is_positive(Scaled a) { return a.value > 0 && !ties_zero(a); }

// Half to even, for a value that is not negative. Adding 2^52 leaves no bits for a fraction, and calls no library.
inline double round_length(double value) {
  constexpr double kNoFraction = 0x1p52;
  return std::min<double>(value, kLongestWindow) + kNoFraction - kNoFraction;
}

inline Scaled quotient(Scaled a, Scaled b) {
  if (ties_zero(b)) return {};
  const double value = a.value / b.value;
  return {value, std::max(a.scale, std::abs(value) * b.scale) / std::abs(b.value)};
}

inline Scaled square_root(Scaled a) {
  if (!is_positive(a)) return {};
  const double root = std::sqrt(a.value);
  return {root, a.scale / root};
}

inline Scaled logarithm(Scaled a) {
  if (!is_positive(a)) return {};
  const double value = std::log(a.value);
  return {value, std::max(a.scale / a.value, std::abs(value))};
}

inline Scaled round_down(Scaled a) {
  const Scaled nearest = exact(std::floor(a.value + 0.5));
  return std::abs(a.value - nearest.value) <= band(a, nearest) ? nearest : exact(std::floor(a.value));
}

inline Scaled exponential(Scaled a) {
  const double value = std::exp(a.value);
  return {value, value * std::max(1.0, a.scale)};
}

inline Scaled power(Scaled a, Scaled b) {
  if (ties_zero(a)) return exact(ties_zero(b) ? 1 : 0);
  const Scaled whole = round_down(b);
  const bool is_whole = std::abs(b.value - whole.value) <= band(b, whole);
  if (a.value < 0 && !is_whole) return {};
  const double value = std::pow(a.value, a.value < 0 ? whole.value : b.value), size = std::abs(a.value);
  return {value,
          std::abs(value) * std::max({1.0, std::abs(b.value) * a.scale / size, b.scale * std::abs(std::log(size))})};
}

/// A sine or cosine, which moves no faster than its angle.
inline Scaled wave(double value, Scaled angle) { return {value, std::max(std::abs(value), angle.scale)}; }

inline Scaled arc_tangent(Scaled a) {
  const double value = std::atan(a.value);
  return {value, std::max(std::abs(value), a.scale / (1 + a.value * a.value))};
}

}  // namespace backsweep::folding
