#include "backend/reference/formulas.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "core/tie.h"

namespace backsweep::reference {
namespace {

bool is_equal(Scaled a, Scaled b) { return std::abs(a.value - b.value) <= kTieBand * std::max(a.scale, b.scale); }

Scaled condition(bool holds) { return {holds ? 1.0 : 0.0, 0}; }

Scaled multiply(Operand a, Operand b) {
  const double from_a = a.is_constant ? 0 : a.scale * std::abs(b.value);
  const double from_b = b.is_constant ? 0 : b.scale * std::abs(a.value);
  return {a.value * b.value, std::max(from_a, from_b)};
}

Scaled divide(Operand a, Operand b) {
  if (is_equal(b, {})) return {};
  const double quotient = a.value / b.value;
  const double from_b = b.is_constant ? 0 : std::abs(quotient) * b.scale;
  return {quotient, std::max(a.scale, from_b) / std::abs(b.value)};
}

// A constant counts only where it is returned, so that a far bound, as in min(x, 1e9), does not widen the ties.
double scale_of_choice(Operand choice, bool is_returned) {
  return !choice.is_constant || is_returned ? choice.scale : 0;
}

Scaled choose(double value, Operand a, bool returns_a, Operand b, bool returns_b) {
  return {value, std::max(scale_of_choice(a, returns_a), scale_of_choice(b, returns_b))};
}

Scaled square_root(Scaled a) {
  if (!is_greater(a, {})) return {};
  const double root = std::sqrt(a.value);
  return {root, a.scale / root};
}

Scaled logarithm(Scaled a) {
  if (!is_greater(a, {})) return {};
  const double result = std::log(a.value);
  return {result, std::max(a.scale / a.value, std::abs(result))};
}

Scaled round_down(Scaled a) {
  const double nearest = std::floor(a.value + 0.5);
  const double result = is_equal(a, {nearest, std::abs(nearest)}) ? nearest : std::floor(a.value);
  return {result, std::abs(result)};
}

Scaled power(Scaled a, Operand b) {
  if (is_equal(a, {})) return is_equal(b, {}) ? Scaled{1, 1} : Scaled{};
  const Scaled whole = round_down(b);
  if (a.value < 0 && !is_equal(b, whole)) return {};
  const double result = std::pow(a.value, a.value < 0 ? whole.value : b.value);
  const double from_a = std::abs(b.value * a.scale / a.value);
  const double from_b = b.is_constant ? 0 : b.scale * std::abs(std::log(std::abs(a.value)));
  return {result, std::abs(result) * std::max({1.0, from_a, from_b})};
}

Scaled at_least_its_size(double value, double scale) { return {value, std::max(std::abs(value), scale)}; }

template <typename Term>
double sum_of(std::span<const Scaled> window, const Term& term) {
  return std::transform_reduce(window.begin(), window.end(), 0.0, std::plus{}, term);
}

bool is_flat(std::span<const Scaled> window) {
  for (std::size_t at = window.size() - 1; at > 0; --at) {
    if (!is_equal(window[at], {window[at - 1].value, 0})) return false;
  }
  return true;
}

// Sums distances from the newest value, so that large prices lose no digits.
double average_or_deviation(Op op, std::span<const Scaled> window) {
  const auto n = static_cast<double>(window.size());
  const double newest = window.back().value;
  if (is_flat(window)) return op == Op::kSma || op == Op::kWma ? newest : 0;
  if (op == Op::kWma) {
    const auto weighted = [&](const Scaled& x) {
      return static_cast<double>(&x - window.data() + 1) * (x.value - newest);
    };
    return newest + sum_of(window, weighted) / (n * (n + 1) / 2);
  }
  const double mean = sum_of(window, [&](Scaled x) { return x.value - newest; }) / n;
  if (op == Op::kSma) return newest + mean;
  const auto distance = [&](Scaled x) { return std::abs(x.value - newest - mean); };
  if (op == Op::kMeanDeviation) return sum_of(window, distance) / n;
  return std::sqrt(sum_of(window, [&](Scaled x) { return distance(x) * distance(x); }) / n);
}

}  // namespace

bool is_greater(Scaled a, Scaled b) { return a.value - b.value > kTieBand * std::max(a.scale, b.scale); }

Scaled bar_by_bar(Op op, Operand a, Operand b, Operand c) {
  switch (op) {
    case Op::kNegate: return {-a.value, a.scale};
    case Op::kAdd: return {a.value + b.value, std::max(a.scale, b.scale)};
    case Op::kSubtract: return {a.value - b.value, std::max(a.scale, b.scale)};
    case Op::kMultiply: return multiply(a, b);
    case Op::kDivide: return divide(a, b);
    case Op::kAbs: return {std::abs(a.value), a.scale};
    case Op::kMin: return choose(std::min(a.value, b.value), a, is_greater(b, a), b, is_greater(a, b));
    case Op::kMax: return choose(std::max(a.value, b.value), a, is_greater(a, b), b, is_greater(b, a));
    case Op::kSqrt: return square_root(a);
    case Op::kLog: return logarithm(a);
    case Op::kFloor: return round_down(a);
    case Op::kExp: return {std::exp(a.value), std::exp(a.value) * std::max(1.0, a.scale)};
    case Op::kPow: return power(a, b);
    case Op::kSin: return at_least_its_size(std::sin(a.value), std::max(a.scale, std::abs(a.value)));
    case Op::kCos: return at_least_its_size(std::cos(a.value), std::max(a.scale, std::abs(a.value)));
    case Op::kAtan: return at_least_its_size(std::atan(a.value), a.scale / (1 + a.value * a.value));
    case Op::kIf: return choose(a.value != 0 ? b.value : c.value, b, a.value != 0, c, a.value == 0);
    case Op::kGreater: return condition(is_greater(a, b));
    case Op::kEqual: return condition(is_equal(a, b));
    case Op::kNot: return condition(a.value == 0);
    case Op::kAnd: return condition(a.value != 0 && b.value != 0);
    case Op::kOr: return condition(a.value != 0 || b.value != 0);
    default: throw std::logic_error("not a bar-by-bar operation");
  }
}

double over_window(Op op, std::span<const Scaled> window) {
  const auto by_value = [](Scaled a, Scaled b) { return a.value < b.value; };
  switch (op) {
    case Op::kSum: return sum_of(window, [](Scaled x) { return x.value; });
    case Op::kHighest: return std::max_element(window.begin(), window.end(), by_value)->value;
    case Op::kLowest: return std::min_element(window.begin(), window.end(), by_value)->value;
    default: return average_or_deviation(op, window);
  }
}

}  // namespace backsweep::reference
