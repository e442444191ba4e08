// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_ELEMENTWISE_INL_H
#undef BACKSWEEP_CPU_ELEMENTWISE_INL_H
#else
#define BACKSWEEP_CPU_ELEMENTWISE_INL_H
#endif

#include "backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

// kLinear and kLargest: `join` folds one to three scaled columns and a constant.
template <class Scaled, class Join>
HWY_INLINE void combine(const BoundNode& bound, int count, Scaled scaled, Join join) {
  const double *a = bound.in[0], *b = bound.in[1], *c = bound.in[2];
  const std::array<double, 4>& k = bound.node->k;
  const Vec ka = splat(k[0]), kb = splat(k[1]), kc = splat(k[2]), constant = splat(k[3]);
  const auto one = [&](std::ptrdiff_t i) HWY_ATTR { return scaled(ka, load(a + i)); };
  const auto two = [&](std::ptrdiff_t i) HWY_ATTR { return join(one(i), scaled(kb, load(b + i))); };
  const auto three = [&](std::ptrdiff_t i) HWY_ATTR { return join(two(i), scaled(kc, load(c + i))); };
  const auto write = [&](auto terms) HWY_ATTR {
    fill_tile(bound.out, count, [&](std::ptrdiff_t i) HWY_ATTR { return join(terms(i), constant); });
  };
  b == nullptr ? write(one) : c == nullptr ? write(two) : write(three);
}

template <class ValueAt, class OtherwiseAt>
HWY_INLINE void choose(const BoundNode& bound, int count, ValueAt value_at, OtherwiseAt otherwise_at) {
  for (int word = 0; word < count / 64; ++word)
    fill_word(bound.out, word * 64, bound.masks[0][word], value_at, otherwise_at);
}

inline void elementwise(const BoundNode& bound, const Tile& tile) {
  using plan::Kind;
  const double *a = bound.in[0], *b = bound.in[1];
  const auto at_a = [a](std::ptrdiff_t i) HWY_ATTR { return load(a + i); };
  const auto at_b = [b](std::ptrdiff_t i) HWY_ATTR { return load(b + i); };
  const auto write = [&](auto value_at) HWY_ATTR { fill_tile(bound.out, tile.count, value_at); };
  const auto each = [&](double (*function)(double)) { std::transform(a, a + tile.count, bound.out, function); };
  const Vec constant = splat(bound.node->k[0]);
  switch (bound.node->kind) {
    case Kind::kFill: return write([&](std::ptrdiff_t) HWY_ATTR { return constant; });
    case Kind::kLinear:
      return combine(
          bound, tile.count, [](Vec k, Vec x) HWY_ATTR { return hn::Mul(k, x); },
          [](Vec x, Vec y) HWY_ATTR { return hn::Add(x, y); });
    case Kind::kLargest:
      return combine(
          bound, tile.count, [](Vec k, Vec x) HWY_ATTR { return hn::Mul(k, hn::Abs(x)); },
          [](Vec x, Vec y) HWY_ATTR { return hn::Max(x, y); });
    case Kind::kMultiply: return write([&](std::ptrdiff_t i) HWY_ATTR { return hn::Mul(at_a(i), at_b(i)); });
    case Kind::kMin: return write([&](std::ptrdiff_t i) HWY_ATTR { return hn::Min(at_a(i), at_b(i)); });
    case Kind::kMax: return write([&](std::ptrdiff_t i) HWY_ATTR { return hn::Max(at_a(i), at_b(i)); });
    case Kind::kSqrt: return write([&](std::ptrdiff_t i) HWY_ATTR { return hn::Sqrt(at_a(i)); });
    case Kind::kFloor: return write([&](std::ptrdiff_t i) HWY_ATTR { return hn::Floor(at_a(i)); });
    case Kind::kLag: return write([from = a - bound.node->n](std::ptrdiff_t i) HWY_ATTR { return load(from + i); });
    case Kind::kSelect: return choose(bound, tile.count, at_a, at_b);
    case Kind::kDivide:
      return choose(
          bound, tile.count, [&](std::ptrdiff_t i) HWY_ATTR { return hn::Div(at_a(i), at_b(i)); },
          [](std::ptrdiff_t) HWY_ATTR { return splat(0); });
    case Kind::kPow:
      std::transform(a, a + tile.count, b, bound.out, [](double x, double y) { return std::pow(x, y); });
      return;
    case Kind::kExp: return each([](double x) { return std::exp(x); });
    case Kind::kSin: return each([](double x) { return std::sin(x); });
    case Kind::kCos: return each([](double x) { return std::cos(x); });
    case Kind::kAtan: return each([](double x) { return std::atan(x); });
    default: return each([](double x) { return std::log(x); });
  }
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
