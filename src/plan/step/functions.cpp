#include "plan/step/functions.h"

#include <limits>
#include <numbers>

namespace backsweep::plan {
namespace {

// The first part ends in zeros, so that its product with an exponent is exact.
constexpr double kLogTwoHead = 0x1.62e42feep-1, kLogTwoTail = 0x1.a39ef35793c76p-33;

/// Writes steps whose second operand may be a plain number.
class Formula {
 public:
  explicit Formula(StepWriter& writer) : writer_(writer) {}

  StepId operator()(StepOp op, StepId a) const { return writer_.apply(op, a); }
  template <class A, class B>
  StepId operator()(StepOp op, A a, B b) const {
    const StepId first = step(a);
    return writer_.apply(op, first, step(b));
  }

  template <class A, class B>
  StepId is_above(A a, B b) const {
    const StepId first = step(a), second = step(b);
    return writer_.apply(StepOp::kGreater, first, second, step(0.0));
  }

  template <class A, class B>
  StepId either(StepId condition, A a, B b) const {
    const StepId first = step(a);
    return writer_.apply(StepOp::kSelect, first, step(b), condition);
  }

  /// The sum of `coefficient(i)` times x to the i, for i from 1 to `terms`.
  template <class Coefficient>
  StepId series(StepId x, int terms, Coefficient coefficient) const {
    StepId sum = (*this)(StepOp::kMultiply, x, coefficient(terms));
    for (int term = terms - 1; term >= 1; --term)
      sum = (*this)(StepOp::kMultiply, (*this)(StepOp::kAdd, sum, coefficient(term)), x);
    return sum;
  }

  /// NaN stays so.
  StepId clamped(StepId x, double least, double most) const {
    return (*this)(StepOp::kMin, most, (*this)(StepOp::kMax, least, x));
  }
  StepId nearest_whole(StepId x) const { return (*this)(StepOp::kFloor, (*this)(StepOp::kAdd, x, 0.5)); }
  StepId less_times(StepId x, StepId count, double unit) const {
    return (*this)(StepOp::kSubtract, x, (*this)(StepOp::kMultiply, count, unit));
  }
  StepId remainder(StepId x, double power_of_two) const {
    return less_times(x, (*this)(StepOp::kFloor, (*this)(StepOp::kMultiply, x, 1 / power_of_two)), power_of_two);
  }
  StepId negated_if(StepId condition, StepId x) const {
    return (*this)(StepOp::kMultiply, x, either(condition, -1.0, 1.0));
  }

 private:
  static StepId step(StepId id) { return id; }
  StepId step(double value) const { return writer_.literal(value); }

  StepWriter& writer_;
};

double over_factorial(int n) {
  double factorial = 1;
  for (int factor = 2; factor <= n; ++factor) factorial *= factor;
  return 1 / factorial;
}

double alternating(int term) { return term % 2 == 0 ? 1 : -1; }

// The sine of `size`, which is not negative, and so many further quarter turns.
StepId turned_sine(const Formula& f, StepId size, double quarters) {
  using enum StepOp;
  // The first two parts of a quarter turn have at most 25 bits, and so have exact products with either half of a count.
  constexpr double kHead = 0x1.921fb5p0, kMiddle = 0x4442d1p-48, kTail = 0x8469898cc51701b8p-112;
  constexpr int kTerms = 8;
  const StepId count = f.nearest_whole(f(kMultiply, size, 2 / std::numbers::pi));
  const StepId low = f.remainder(count, 0x1p26), high = f(kSubtract, count, low);
  StepId rest = size;
  for (const double part : {kHead, kMiddle}) rest = f.less_times(f.less_times(rest, high, part), low, part);
  rest = f.clamped(f.less_times(rest, count, kTail), -1, 1);

  const StepId square = f(kMultiply, rest, rest);
  const StepId odd = f.series(square, kTerms, [](int i) { return alternating(i) * over_factorial(2 * i + 1); });
  const StepId even = f.series(square, kTerms, [](int i) { return alternating(i) * over_factorial(2 * i); });
  const StepId of_sine = f(kAdd, rest, f(kMultiply, rest, odd)), of_cosine = f(kAdd, even, 1.0);
  const StepId quadrant = f.remainder(f(kAdd, low, quarters), 4);
  const StepId result = f.either(f.is_above(f.remainder(quadrant, 2), 0.0), of_cosine, of_sine);
  return f.negated_if(f.is_above(quadrant, 1.0), result);
}

}  // namespace

// With x = 2^e (1 + g) and s = g / (2 + g), log(1 + g) is 2s + 2s^3/3 + 2s^5/5 ..., and 2s is g - s g.
StepId logarithm(StepWriter& writer, StepId x) {
  using enum StepOp;
  constexpr int kTerms = 11;
  const Formula f(writer);
  const StepId is_tiny = f.is_above(std::numeric_limits<double>::min(), x);
  const StepId normal = f(kMultiply, x, f.either(is_tiny, 0x1p54, 1.0)), fraction = f(kFraction, normal);
  const StepId is_high = f.is_above(fraction, std::numbers::sqrt2);
  const StepId g = f(kSubtract, f(kMultiply, fraction, f.either(is_high, 0.5, 1.0)), 1.0);
  StepId exponent = f(kExponent, normal);
  exponent = f(kAdd, exponent, f.either(is_high, 1.0, 0.0));
  exponent = f(kSubtract, exponent, f.either(is_tiny, 54.0, 0.0));

  const StepId s = f(kDivide, g, f(kAdd, g, 2.0));
  const StepId series = f.series(f(kMultiply, s, s), kTerms, [](int i) { return 2.0 / (2 * i + 1); });
  const StepId small = f.less_times(f(kMultiply, s, f(kSubtract, g, series)), exponent, kLogTwoTail);
  const StepId large = f(kMultiply, exponent, kLogTwoHead), result = f(kAdd, large, f(kSubtract, g, small));
  return f.either(f.is_above(x, std::numeric_limits<double>::max()), x, result);
}

// With x = k log(2) + r, it is 2^k (1 + r + r^2/2 ...). That power comes in two halves, which are always normal.
StepId exponential(StepWriter& writer, StepId x) {
  using enum StepOp;
  constexpr int kTerms = 12;
  const Formula f(writer);
  const StepId bounded = f.clamped(x, -750, 750), k = f.nearest_whole(f(kMultiply, bounded, std::numbers::log2e));
  const StepId r = f.less_times(f.less_times(bounded, k, kLogTwoHead), k, kLogTwoTail);
  const StepId series = f.series(r, kTerms, [](int i) { return over_factorial(i + 1); });
  StepId result = f(kAdd, f(kAdd, r, f(kMultiply, r, series)), 1.0);
  const StepId half = f(kFloor, f(kMultiply, k, 0.5));
  for (const StepId part : {half, f(kSubtract, k, half)}) result = f(kMultiply, result, f(kPowerOfTwo, part));
  return result;
}

StepId power(StepWriter& writer, StepId base, StepId exponent) {
  return exponential(writer, writer.apply(StepOp::kMultiply, exponent, logarithm(writer, base)));
}

StepId sine(StepWriter& writer, StepId angle) {
  const Formula f(writer);
  const StepId of_size = turned_sine(f, f(StepOp::kAbs, angle), 0);
  return f.negated_if(f.is_above(0.0, angle), of_size);
}

StepId cosine(StepWriter& writer, StepId angle) {
  const Formula f(writer);
  return turned_sine(f, f(StepOp::kAbs, angle), 1);
}

// The angle is measured from the nearest eighth of a turn, where its tangent t is small: t - t^3/3 + t^5/5 ...
StepId arc_tangent(StepWriter& writer, StepId x) {
  using enum StepOp;
  constexpr int kTerms = 20;
  const Formula f(writer);
  const StepId size = f(kAbs, x), is_slanted = f.is_above(size, std::numbers::sqrt2 - 1);
  const StepId is_steep = f.is_above(size, std::numbers::sqrt2 + 1);
  const StepId rise = f.either(is_steep, -1.0, f.either(is_slanted, f(kSubtract, size, 1.0), size));
  const StepId t = f(kDivide, rise, f.either(is_steep, size, f.either(is_slanted, f(kAdd, size, 1.0), 1.0)));
  const StepId series = f.series(f(kMultiply, t, t), kTerms, [](int i) { return alternating(i) / (2 * i + 1); });
  const StepId from = f.either(is_steep, std::numbers::pi / 2, f.either(is_slanted, std::numbers::pi / 4, 0.0));
  const StepId result = f(kAdd, from, f(kAdd, t, f(kMultiply, t, series)));
  return f.negated_if(f.is_above(0.0, x), result);
}

}  // namespace backsweep::plan
