#include "plan/powers.h"

#include <cmath>

#include "plan/scales.h"

namespace backsweep::plan {
namespace {

/// What a negative base or one of 0 asks of its exponent.
struct Exponent {
  NodeId whole = kNoNode;  ///< Rounded down.
  Mask is_whole;
  Mask is_odd;
  Mask is_zero;
};

Exponent exponent_of(const Builder& builder, const Value& value) {
  if (value.is_known()) {
    const auto mask = [](bool holds) { return holds ? Mask::always() : Mask(); };
    const folding::Scaled own{value.number.constant, value.scale.constant}, whole = folding::round_down(own);
    return {builder.fill(whole.value), mask(std::abs(own.value - whole.value) <= folding::band(own, whole)),
            mask(std::fmod(whole.value, 2) != 0), mask(folding::ties_zero(own))};
  }
  const Value whole = floored(builder, value);
  const NodeId half = builder.column(builder.times(whole.number, 0.5));
  return {builder.column(whole.number), equal(builder, value, whole),
          builder.above(half, builder.apply(Kind::kFloor, half), {}), equal(builder, value, {})};
}

// Squares and roots are the commonest, and one operation rounds them correctly.
NodeId raised(const Builder& builder, NodeId size, NodeId exponent) {
  const Node node = builder.graph()[exponent];
  if (node.kind == Kind::kFill && node.k[0] == 2) return builder.apply(Kind::kMultiply, size, size);
  if (node.kind == Kind::kFill && node.k[0] == 0.5) return builder.apply(Kind::kSqrt, size);
  return builder.apply(Kind::kPow, size, exponent);
}

}  // namespace

Value exponential(const Builder& builder, const Value& a) {
  const NodeId result = builder.apply(Kind::kExp, builder.column(a.number));
  return {Linear::of(result), scale_times(builder, builder.larger(Scale::fixed(1), a.scale), result)};
}

Value power(const Builder& builder, const Value& base, const Value& exponent) {
  const Exponent own = exponent_of(builder, exponent);
  const NodeId x = builder.column(base.number), y = builder.column(exponent.number), zero = builder.fill(0);
  const Mask is_negative = builder.above(zero, x, {}), is_zero = equal(builder, base, {});
  const Mask is_valid = builder.both(~is_zero, builder.either(~is_negative, own.is_whole));
  const NodeId size = builder.column(Scale::of(x));
  const NodeId magnitude = raised(builder, size, builder.select(builder.both(is_negative, own.is_whole), own.whole, y));
  const NodeId negated = builder.column(builder.times(Linear::of(magnitude), -1));
  const NodeId valid = builder.select(builder.both(is_negative, own.is_odd), negated, magnitude);
  const NodeId result = builder.select(is_valid, valid, builder.as_number(builder.both(is_zero, own.is_zero)));

  Scale spread = builder.larger(Scale::fixed(1), scale_times(builder, scale_over(builder, base.scale, x, is_valid), y));
  if (!exponent.is_constant) {
    const NodeId logarithm = builder.select(is_valid, builder.apply(Kind::kLog, size), zero);
    spread = builder.larger(spread, scale_times(builder, exponent.scale, logarithm));
  }
  return {Linear::of(result), scale_times(builder, spread, result)};
}

Value wave(const Builder& builder, Kind kind, const Value& angle) {
  const NodeId x = builder.column(angle.number), result = builder.apply(kind, x);
  return {Linear::of(result), builder.larger(builder.larger(angle.scale, Scale::of(x)), Scale::of(result))};
}

Value arc_tangent(const Builder& builder, const Value& a) {
  const NodeId x = builder.column(a.number), result = builder.apply(Kind::kAtan, x);
  const Linear flattening = builder.plus(Linear::of(builder.apply(Kind::kMultiply, x, x)), Linear::fixed(1));
  const Scale spread = scale_over(builder, a.scale, builder.column(flattening), Mask::always());
  return {Linear::of(result), builder.larger(spread, Scale::of(result))};
}

}  // namespace backsweep::plan
