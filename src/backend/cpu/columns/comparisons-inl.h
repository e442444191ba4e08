// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_COMPARISONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_COMPARISONS_INL_H
#undef BACKSWEEP_CPU_COMPARISONS_INL_H
#else
#define BACKSWEEP_CPU_COMPARISONS_INL_H
#endif

#include "backend/cpu/columns/float_copies-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

// Most halves of a word are settled by the extremes of two float copies, and nearly all the rest by the floats. A word
// still in doubt is compared in f64.

/// Sets `below` to where a is under b. Returns whether all of half a word's bars are further apart than `margin`.
HWY_INLINE bool compare_floats(const float* a, const float* b, Floats margin, std::uint32_t& below) {
  Floats gaps[kHalfBars / kFloatLanes];
  Floats nearest = margin;
#pragma GCC unroll 16
  for (int i = 0; i < kHalfBars / kFloatLanes; ++i) {
    gaps[i] = hn::Sub(hn::LoadU(FloatTag(), a + i * kFloatLanes), hn::LoadU(FloatTag(), b + i * kFloatLanes));
    nearest = i == 0 ? hn::Abs(gaps[i]) : hn::Min(nearest, hn::Abs(gaps[i]));
  }
#if HWY_TARGET == HWY_AVX2
  // Narrowing keeps each sign, and one instruction reads all 32. Narrowing also mixes their order.
  const auto words = [&](int i) HWY_ATTR {
    return _mm256_packs_epi32(_mm256_castps_si256(gaps[i].raw), _mm256_castps_si256(gaps[i + 1].raw));
  };
  below = _mm256_movemask_epi8(
      _mm256_permutevar8x32_epi32(_mm256_packs_epi16(words(0), words(2)), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
#else
  below = 0;
#pragma GCC unroll 16
  for (int i = 0; i < kHalfBars / kFloatLanes; ++i) below |= sign_bits(FloatTag(), gaps[i]) << i * kFloatLanes;
#endif
  return hn::AllTrue(FloatTag(), hn::Gt(nearest, margin));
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
HWY_INLINE double widest_band(const BoundNode& bound, int count) {
  double widest = bound.node->k[0];
#pragma GCC unroll 2
  for (int i = 2; i < 4; ++i) {
    if (bound.in[i] == nullptr) break;
    const float largest_float = bound.float_copies[i] == nullptr ? HUGE_VALF : *bound.float_copies[i]->largest;
    // This allows for the floats' rounding and their underflow.
    const double largest =
        std::isfinite(largest_float) ? 2.0 * largest_float + 0x1p-125 : largest_magnitude(bound.in[i], count);
    widest = std::isnan(largest) ? HUGE_VAL : std::max(widest, bound.node->k[i - 1] * largest);
  }
  return widest;
}

/// A word's values of a comparison's two operands.
using WordOperands = std::array<const double*, 2>;

HWY_INLINE WordOperands operands_in(const BoundNode& bound, std::ptrdiff_t word) {
  return {bound.in[0] + (bound.is_threshold[0] ? 0 : word * 64), bound.in[1] + (bound.is_threshold[1] ? 0 : word * 64)};
}

/// Where the operands are further apart than the tie band and `more`.
inline std::uint64_t not_tied(const BoundNode& bound, std::ptrdiff_t word, WordOperands operands, double more) {
  const std::array<double, 4>& k = bound.node->k;
  return word_where(0, [&](std::ptrdiff_t at) HWY_ATTR {
    const std::ptrdiff_t bar = word * 64 + at;
    Vec band = splat(k[0]);
    if (bound.in[2] != nullptr) band = hn::Max(band, hn::Mul(splat(k[1]), hn::Abs(load(bound.in[2] + bar))));
    if (bound.in[3] != nullptr) band = hn::Max(band, hn::Mul(splat(k[2]), hn::Abs(load(bound.in[3] + bar))));
    return hn::Gt(hn::Abs(hn::Sub(load(operands[0] + at), load(operands[1] + at))), hn::Add(band, splat(more)));
  });
}

/// Writes a word of the planes from operands whose gap may be off by `error`. Returns false, having written nothing,
/// if that leaves a bar in doubt.
HWY_INLINE bool compare_within(const BoundNode& bound, std::ptrdiff_t word, WordOperands operands, double widest,
                               double error) {
  std::uint64_t negative = 0, apart = ~std::uint64_t{0};
  // Ties are rare, so a word first takes only the signs, and its bands are worked out if it may have one.
  if (!compare_values(operands[0], operands[1], splat(widest + error), negative)) {
    apart = not_tied(bound, word, operands, error);
    if (error != 0 && apart != not_tied(bound, word, operands, -error)) return false;
  }
  bound.planes[0][word] = apart & ~negative;
  bound.planes[1][word] = apart & negative;
  return true;
}

/// The average whose estimate stands for an operand's column, if any.
HWY_INLINE const BoundNode* estimated(const BoundNode& bound, int operand) {
  return bound.float_copies[operand] == nullptr ? nullptr : bound.float_copies[operand]->estimated;
}

/// Returns false if the estimates cannot decide the word. Their columns have then been computed.
inline bool compare_estimates(const BoundNode& bound, const Tile& tile, std::ptrdiff_t word, double widest) {
  std::array<std::array<double, 64>, 2> estimates;
  WordOperands operands = operands_in(bound, word);
  double error = 0x1p-50 * widest;  // A gap at the band's edge rounds too.
  for (const int operand : {0, 1}) {
    if (estimated(bound, operand) == nullptr) continue;
    const Estimate estimate(*estimated(bound, operand));
    fill_tile(estimates[operand].data(), 64, [&](std::ptrdiff_t at) HWY_ATTR { return estimate(word * 64 + at); });
    operands[operand] = estimates[operand].data();
    error += estimate.error();
  }
  if (compare_within(bound, word, operands, widest, error)) return true;
  for (const int operand : {0, 1}) {
    if (estimated(bound, operand) != nullptr) window(*std::exchange(bound.float_copies[operand]->estimated, {}), tile);
  }
  return false;
}

HWY_INLINE void compare_word(const BoundNode& bound, const Tile& tile, std::ptrdiff_t word, double widest) {
  const bool has_estimates = estimated(bound, 0) != nullptr || estimated(bound, 1) != nullptr;
  if (has_estimates && compare_estimates(bound, tile, word, widest)) return;
  compare_within(bound, word, operands_in(bound, word), widest, 0);
}

/// Of up to 64 halves of words from `first`.
HWY_INLINE void compare_float_copies(const BoundNode& bound, const Tile& tile, std::ptrdiff_t first, int halves,
                                     float margin, double widest) {
  const FloatTag tag;
  const FloatCopy a = *bound.float_copies[0], b = *bound.float_copies[1];
  using Half __attribute__((may_alias)) = std::uint32_t;
  Half* const above = reinterpret_cast<Half*>(bound.planes[0]) + first;
  Half* const below = reinterpret_cast<Half*>(bound.planes[1]) + first;
  const Floats margins = hn::Set(tag, margin);
  std::uint64_t settled = 0;
#pragma GCC unroll 2
  for (std::ptrdiff_t half = 0; half < halves; half += kFloatLanes) {
    // A lane of such a mask is the half of a word that it stands for.
    const auto clears = [&](const FloatCopy& upper, const FloatCopy& lower, Half* out) HWY_ATTR {
      const Floats gap = hn::Sub(hn::LoadU(tag, upper.lows + first + half), hn::LoadU(tag, lower.highs + first + half));
      const auto is_clear = hn::Gt(gap, margins);

      const Floats lanes = hn::VecFromMask(tag, is_clear);
      std::memcpy(out + half, &lanes, kFloatLanes * sizeof(Half));
      return is_clear;
    };
    settled |= bits_of(tag, hn::Or(clears(a, b, above), clears(b, a, below))) << half;
  }
  std::uint64_t in_doubt = 0;
  const float *const a_values = a.values + first * kHalfBars, *const b_values = b.values + first * kHalfBars;
  for (const std::size_t half : BitsOf{~settled & ~std::uint64_t{0} >> (64 - halves)}) {
    std::uint32_t negative = 0;
    const bool is_clear = compare_floats(a_values + half * kHalfBars, b_values + half * kHalfBars, margins, negative);
    above[half] = ~negative;
    below[half] = negative;
    if (!is_clear) [[unlikely]]
      in_doubt |= std::uint64_t{1} << half / 2;
  }
  for (const std::size_t word : BitsOf{in_doubt})
    compare_word(bound, tile, first / 2 + static_cast<std::ptrdiff_t>(word), widest);
}

/// The other operand, number `copied`, has a float copy.
HWY_INLINE void compare_with_threshold(const BoundNode& bound, const Tile& tile, int copied, float margin,
                                       double widest) {
  std::array<float, kHalfBars> threshold;
  threshold.fill(static_cast<float>(*bound.in[1 - copied]));
  const float* const values = bound.float_copies[copied]->values;
  std::uint64_t *above = bound.planes[copied], *below = bound.planes[1 - copied];
  for (std::ptrdiff_t word = 0; word < tile.count / 64; ++word) {
    std::array<std::uint32_t, 2> negative{};
    const auto compare_half = [&](int half) HWY_ATTR {
      return compare_floats(values + word * 64 + half * kHalfBars, threshold.data(), hn::Set(FloatTag(), margin),
                            negative[half]);
    };
    const bool is_first_clear = compare_half(0), is_clear = compare_half(1) && is_first_clear;
    below[word] = negative[0] | std::uint64_t{negative[1]} << kHalfBars;
    above[word] = ~below[word];
    if (!is_clear) [[unlikely]]
      compare_word(bound, tile, word, widest);
  }
}

inline void compare(const BoundNode& bound, const Tile& tile) {
  const int words = tile.count / 64;
  const double widest = widest_band(bound, tile.count);
  const auto largest = [&](int operand) -> double {
    if (bound.is_threshold[operand]) return std::abs(*bound.in[operand]);
    return bound.float_copies[operand] != nullptr ? *bound.float_copies[operand]->largest : HUGE_VAL;
  };
  // Twice the floats' rounding and the band, and their underflow.
  const double margin = 0x1p-23 * (largest(0) + largest(1)) + 2 * widest + 0x1p-120;
  if (margin < 0x1p100 && bound.is_threshold[0] != bound.is_threshold[1])
    return compare_with_threshold(bound, tile, bound.is_threshold[0] ? 1 : 0, static_cast<float>(margin), widest);
  if (margin < 0x1p100 && !bound.is_threshold[0]) {
    for (int first = 0; first < 2 * words; first += 64)
      compare_float_copies(bound, tile, first, std::min(64, 2 * words - first), static_cast<float>(margin), widest);
    return;
  }
  for (int word = 0; word < words; ++word) compare_word(bound, tile, word, widest);
}

inline void still(const BoundNode& bound, const Tile& tile) {
  const double *x = bound.in[0], *band = bound.in[1];
  const auto ties = [&](std::ptrdiff_t i)
                        HWY_ATTR { return hn::Le(hn::Abs(hn::Sub(load(x + i), load(x + i - 1))), load(band + i)); };
  for (int word = 0; word < tile.count / 64; ++word) {
    Lanes any = ties(word * 64);
#pragma GCC unroll 16
    for (int bit = kLanes; bit < 64; bit += kLanes) any = hn::Or(any, ties(word * 64 + bit));
    bound.planes[0][word] = hn::AllFalse(Tag(), any) ? 0 : word_where(word * 64, ties);
  }
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
