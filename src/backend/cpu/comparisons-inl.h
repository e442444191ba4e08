// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_COMPARISONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_COMPARISONS_INL_H
#undef BACKSWEEP_CPU_COMPARISONS_INL_H
#else
#define BACKSWEEP_CPU_COMPARISONS_INL_H
#endif

#include "backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

template <class Test>
HWY_INLINE std::uint64_t word_where(std::ptrdiff_t first, Test test) {
  std::uint64_t word = 0;
#pragma GCC unroll 16
  for (int bit = 0; bit < 64; bit += kLanes) word |= bits_of(test(first + bit)) << bit;
  return word;
}

// A column that many comparisons read gets a sketch: its values as floats, and after them their largest magnitude.
// Sketches settle nearly every word with half the loads; a word that they leave in doubt is compared in full.

using FloatTag = hn::CappedTag<float, 2 * kMaxLanes>;
using BitsTag = hn::RebindToSigned<FloatTag>;
inline constexpr int kFloatLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

/// As integers, magnitudes keep their order, and a NaN is the largest.
HWY_INLINE hn::Vec<BitsTag> magnitude_bits(hn::Vec<FloatTag> values) { return hn::BitCast(BitsTag(), hn::Abs(values)); }

inline void sketch(const double* column, float* out, int count) {
  const hn::Rebind<float, Tag> narrow;
#pragma GCC unroll 4
  for (std::ptrdiff_t i = 0; i < count; i += kLanes)
    hn::StoreU(hn::DemoteTo(narrow, load(column + i)), narrow, out + i);
  auto largest = hn::Zero(BitsTag());
#pragma GCC unroll 4
  for (std::ptrdiff_t i = 0; i < count; i += kFloatLanes)
    largest = hn::Max(largest, magnitude_bits(hn::LoadU(FloatTag(), out + i)));
  out[count] = std::bit_cast<float>(hn::GetLane(hn::MaxOfLanes(BitsTag(), largest)));
}

/// Sets `below` to where a is under b. Returns whether all 64 are further apart than `margin`.
HWY_INLINE bool compare_sketches(const float* a, const float* b, hn::Vec<BitsTag> margin, std::uint64_t& below) {
  auto nearest = hn::Set(BitsTag(), std::numeric_limits<std::int32_t>::max());
  below = 0;
#pragma GCC unroll 16
  for (int i = 0; i < 64; i += kFloatLanes) {
    const auto gap = hn::Sub(hn::LoadU(FloatTag(), a + i), hn::LoadU(FloatTag(), b + i));
    nearest = hn::Min(nearest, magnitude_bits(gap));
    below |= sign_bits(FloatTag(), gap) << i;
  }
  return hn::AllTrue(BitsTag(), hn::Gt(nearest, margin));
}

/// The same in f64.
HWY_INLINE bool compare_values(const double* a, const double* b, Vec margin, std::uint64_t& below) {
  Lanes all_apart = hn::Eq(splat(0), splat(0));
  below = 0;
#pragma GCC unroll 16
  for (int i = 0; i < 64; i += kLanes) {
    const Vec gap = hn::Sub(load(a + i), load(b + i));
    all_apart = hn::And(all_apart, hn::Gt(hn::Abs(gap), margin));
    below |= sign_bits(Tag(), gap) << i;
  }
  return hn::AllTrue(Tag(), all_apart);
}

/// No less than the tie band at any bar of the tile.
inline double widest_band(const Step& step, int count) {
  double widest = step.node->k[0];
  for (int i = 2; i < 4 && step.in[i] != nullptr; ++i) {
    const float sketched = step.sketches[i] == nullptr ? 0 : step.sketches[i][count];
    const double largest = std::isnormal(sketched) ? 2.0 * sketched : largest_magnitude(step.in[i], count);
    widest = std::isnan(largest) ? HUGE_VAL : std::max(widest, step.node->k[i - 1] * largest);
  }
  return widest;
}

inline std::uint64_t not_tied(const Step& step, std::ptrdiff_t first) {
  const std::array<double, 4>& k = step.node->k;
  return word_where(first, [&](std::ptrdiff_t bar) HWY_ATTR {
    Vec band = splat(k[0]);
    if (step.in[2] != nullptr) band = hn::Max(band, hn::Mul(splat(k[1]), hn::Abs(load(step.in[2] + bar))));
    if (step.in[3] != nullptr) band = hn::Max(band, hn::Mul(splat(k[2]), hn::Abs(load(step.in[3] + bar))));
    return hn::Gt(hn::Abs(hn::Sub(load(step.in[0] + bar), load(step.in[1] + bar))), band);
  });
}

// Ties are rare, so a word first takes only the signs, and its bands are worked out if it may have one.
inline void compare(const Step& step, const Tile& tile) {
  const double *a = step.in[0], *b = step.in[1];
  const float *a_sketch = step.sketches[0], *b_sketch = step.sketches[1];
  std::uint64_t *above = step.planes[0], *below = step.planes[1];
  const std::ptrdiff_t count = tile.count;
  const double band = widest_band(step, tile.count);
  // Twice the floats' rounding and the band, and their underflow.
  const double margin = a_sketch == nullptr || b_sketch == nullptr
                            ? HUGE_VAL
                            : 0x1p-23 * (double{a_sketch[count]} + b_sketch[count]) + 2 * band + 0x1p-120;
  const bool is_sketched = margin < 0x1p100;
  const auto margin_bits = magnitude_bits(hn::Set(FloatTag(), is_sketched ? static_cast<float>(margin) : 0));
  for (std::ptrdiff_t word = 0; word < count / 64; ++word) {
    const std::ptrdiff_t first = word * 64;
    std::uint64_t negative = 0;
    const bool is_clear =
        (is_sketched && compare_sketches(a_sketch + first, b_sketch + first, margin_bits, negative)) ||
        compare_values(a + first, b + first, splat(band), negative);
    const std::uint64_t apart = is_clear ? ~std::uint64_t{0} : not_tied(step, first);
    above[word] = apart & ~negative;
    below[word] = apart & negative;
  }
}

inline void still(const Step& step, const Tile& tile) {
  const double *x = step.in[0], *band = step.in[1];
  const auto ties = [&](std::ptrdiff_t i)
                        HWY_ATTR { return hn::Le(hn::Abs(hn::Sub(load(x + i), load(x + i - 1))), load(band + i)); };
  for (int word = 0; word < tile.count / 64; ++word) {
    Lanes any = ties(word * 64);
#pragma GCC unroll 16
    for (int bit = kLanes; bit < 64; bit += kLanes) any = hn::Or(any, ties(word * 64 + bit));
    step.planes[0][word] = hn::AllFalse(Tag(), any) ? 0 : word_where(word * 64, ties);
  }
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
