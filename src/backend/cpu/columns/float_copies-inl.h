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
// An average that nothing else reads is only estimated, from two running totals, with a bound on the error. Its column
// is computed for a tile that has a flat window or too wide a bound, or a gap within the bound of the tie band's edge.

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

/// Adds up the partial sums into their second column.
inline void running_totals(const BoundNode& partials, const Tile& tile) {
  const std::ptrdiff_t first = -partials.history, end = tile.count;
  const double *const x = partials.in[0], *const groups = partials.out, centre = x[0];
  double* const totals = partials.second;
  std::array<double, kLanes> before{};
  store(hn::Sub(load(x + first - kLanes), splat(centre)), before.data());
  std::partial_sum(before.begin(), before.end(), before.begin());
  Vec total = load(before.data()), magnitudes = splat(0), tops = hn::Abs(load(x + first - kLanes));
  for (std::ptrdiff_t bar = first; bar < end; bar += kLanes) {
    total = hn::Add(total, hn::Sub(load(groups + bar), splat(centre * kLanes)));
    store(total, totals + bar);
    magnitudes = hn::Add(magnitudes, hn::Abs(total));
    tops = hn::Max(tops, hn::Abs(load(x + bar)));
  }
  // Each result is off by up to 2^-53 of itself. A total's are its lane's totals so far, and their groups' partial
  // sums, which for each bar come to less than kLanes / 2 + 3 values. The first total's count as two more groups.
  const double largest = hn::GetLane(hn::MaxOfLanes(Tag(), tops));
  const double in_groups = static_cast<double>(end - first + 2 * kLanes) * (kLanes / 2.0 + 3) * largest;
  *partials.totals_summary = {centre, largest,
                              2 * 0x1p-53 * (hn::GetLane(hn::MaxOfLanes(Tag(), magnitudes)) + in_groups)};
}

/// Of an average, a vector at a time.
class Estimate {
 public:
  HWY_INLINE explicit Estimate(const BoundNode& average)
      : totals_(average.second), n_(average.node->n), summary_(*average.totals_summary) {}

  HWY_INLINE Vec operator()(std::ptrdiff_t bar) const {
    return hn::MulAdd(hn::Sub(load(totals_ + bar), load(totals_ + bar - n_)), splat(per_bar_), splat(summary_.centre));
  }
  /// The most by which it differs from the column. That rounds up to n partial sums, and both round a few more steps.
  double error() const { return summary_.error * per_bar_ + 0x1p-52 * static_cast<double>(n_ + 32) * summary_.largest; }

 private:
  const double* totals_;
  std::ptrdiff_t n_;
  double per_bar_ = 1 / static_cast<double>(n_);
  TotalsSummary summary_;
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
    // A float is off by up to 2^-24 of itself, and comparisons allow for as much again.
    if (estimate.error() < 0x1p-25 * *copy.largest) return;
  }
  window(average, tile);
  copy_to_floats(average.out, copy, tile.count);
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
