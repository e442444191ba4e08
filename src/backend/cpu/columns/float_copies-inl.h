// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_FLOAT_COPIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_FLOAT_COPIES_INL_H
#undef BACKSWEEP_CPU_FLOAT_COPIES_INL_H
#else
#define BACKSWEEP_CPU_FLOAT_COPIES_INL_H
#endif

#include <numeric>

#include "backend/cpu/columns/windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

// A column that many comparisons read is copied to floats, with the extremes of each half of a word.
//
// An average that nothing else reads is only estimated, as the difference of two running totals. Its column is computed
// for the few tiles in which a comparison is too close for the estimate to decide.

using FloatTag = hn::CappedTag<float, 2 * kMaxLanes>;
using Floats = hn::Vec<FloatTag>;
inline constexpr int kFloatLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

#if HWY_TARGET == HWY_SCALAR
template <class ValueAt>
HWY_INLINE Floats floats_at(std::ptrdiff_t bar, ValueAt value_at) {
  return hn::DemoteTo(FloatTag(), value_at(bar));
}

HWY_INLINE std::array<float, 2> largest_of_both(Floats a, Floats b) { return {hn::GetLane(a), hn::GetLane(b)}; }
#else
template <class ValueAt>
HWY_INLINE Floats floats_at(std::ptrdiff_t bar, ValueAt value_at) {
  const hn::Half<FloatTag> half;
  return hn::Combine(FloatTag(), hn::DemoteTo(half, value_at(bar + kLanes)), hn::DemoteTo(half, value_at(bar)));
}

/// The largest of the even lanes, and of the odd ones.
template <class AnyTag>
HWY_INLINE std::array<float, 2> largest_of_pairs(AnyTag /*tag*/, hn::Vec<AnyTag> pairs) {
  if constexpr (hn::MaxLanes(AnyTag()) > 2) {
    const hn::Half<AnyTag> half;
    return largest_of_pairs(half, hn::Max(hn::LowerHalf(half, pairs), hn::UpperHalf(half, pairs)));
  } else {
    return {hn::GetLane(pairs), hn::ExtractLane(pairs, 1)};
  }
}

/// The largest lane of each, in half the steps of one after the other.
HWY_INLINE std::array<float, 2> largest_of_both(Floats a, Floats b) {
  const FloatTag tag;
  return largest_of_pairs(tag, hn::Max(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)));
}
#endif

template <class ValueAt>
HWY_INLINE void fill_float_copy(const FloatCopy& out, int count, ValueAt value_at) {
  const FloatTag tag;
  float *const values = out.values, *const highs = out.highs, *const lows = out.lows;
  Floats largest = hn::Zero(tag), nan_unless_finite = hn::Zero(tag);
  for (std::ptrdiff_t half = 0; half < count / kHalfBars; ++half) {
    const auto copy = [&](int bar) HWY_ATTR {
      const Floats floats = floats_at(half * kHalfBars + bar, value_at);
      hn::StoreU(floats, tag, values + half * kHalfBars + bar);
      return floats;
    };
    Floats high = copy(0), low = high, sum = high;
#pragma GCC unroll 8
    for (int bar = kFloatLanes; bar < kHalfBars; bar += kFloatLanes) {
      const Floats more = copy(bar);
      high = hn::Max(high, more);
      low = hn::Min(low, more);
      sum = hn::Add(sum, more);
    }
    const auto [highest, negated_lowest] = largest_of_both(high, hn::Neg(low));
    highs[half] = highest;
    lows[half] = -negated_lowest;
    largest = hn::Max(largest, hn::Max(high, hn::Neg(low)));
    nan_unless_finite = hn::Add(nan_unless_finite, hn::Mul(sum, hn::Zero(tag)));
  }
  *out.largest = hn::GetLane(hn::MaxOfLanes(tag, largest)) + hn::GetLane(hn::SumOfLanes(tag, nan_unless_finite));
}

inline void copy_to_floats(const double* column, FloatCopy& out, int count) {
  fill_float_copy(out, count, [=](std::ptrdiff_t bar) HWY_ATTR { return load(column + bar); });
  out.estimated = nullptr;
}

/// Adds up the partial sums into their second column. After the tile comes the most by which a difference of two totals
/// can miss the window's own sum.
inline void running_totals(const BoundNode& partials, const Tile& tile) {
  const std::ptrdiff_t first = -partials.history, end = tile.count;
  const double *const x = partials.in[0], *const groups = partials.out;
  double* const totals = partials.second;
  std::array<double, kLanes> before{};
  std::partial_sum(x + first - kLanes, x + first, before.begin());
  Vec total = load(before.data()), largest = hn::Abs(load(x + first - kLanes));
  for (std::ptrdiff_t bar = first; bar < end; bar += kLanes) {
    store(total = hn::Add(total, load(groups + bar)), totals + bar);
    largest = hn::Max(largest, hn::Abs(load(x + bar)));
  }
  // Each total has so many additions, each off by 2^-53 of so many values. The rest allows for the window's own.
  const auto bars = static_cast<double>(end - first + kLanes);
  totals[end] = 0x1p-50 * bars * bars * hn::GetLane(hn::MaxOfLanes(Tag(), largest));
}

/// Of an average, a vector at a time.
class Estimate {
 public:
  HWY_INLINE explicit Estimate(const BoundNode& average)
      : totals_(average.second), older_totals_(totals_ - average.node->n), per_bar_(1.0 / average.node->n) {}

  HWY_INLINE Vec operator()(std::ptrdiff_t bar) const {
    return hn::Mul(hn::Sub(load(totals_ + bar), load(older_totals_ + bar)), splat(per_bar_));
  }
  double error(const Tile& tile) const { return totals_[tile.count] * per_bar_; }

 private:
  const double *totals_, *older_totals_;
  double per_bar_;
};

inline void estimate_average(const BoundNode& average, const Tile& tile) {
  FloatCopy& copy = *average.float_copies[0];
  // A flat window's average is its newest value, which the totals do not give.
  std::uint64_t flat = 0;
  for (int word = 0; word < tile.count / 64; ++word) flat |= average.masks[0][word];
  if (flat == 0) {
    const Estimate estimate(average);
    fill_float_copy(copy, tile.count, estimate);
    copy.estimated = &average;
    // Comparisons allow for twice the floats' rounding.
    if (estimate.error(tile) < 0x1p-25 * *copy.largest) return;
  }
  window(average, tile);
  copy_to_floats(average.out, copy, tile.count);
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
