// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_VECTORS_INL_H
#undef BACKSWEEP_CPU_VECTORS_INL_H
#else
#define BACKSWEEP_CPU_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "backend/cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "a word's first lanes and bars must be in its first bytes");

using Tag = hn::CappedTag<double, kMaxLanes>;
using Vec = hn::Vec<Tag>;
using Lanes = hn::Mask<Tag>;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));

using WordTag = hn::Rebind<std::uint64_t, Tag>;
using Words = hn::Vec<WordTag>;

using QuadTag = hn::CappedTag<double, 4>;
using Quad = hn::Vec<QuadTag>;
inline constexpr int kQuadLanes = static_cast<int>(hn::MaxLanes(QuadTag()));

HWY_INLINE Quad load_quad(const double* from) { return hn::LoadU(QuadTag(), from); }
HWY_INLINE Vec load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vec value, double* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE Vec splat(double value) { return hn::Set(Tag(), value); }

/// Vectors that start as zeros. In a std::array, NEON's would be left unset, by a constructor that cannot be inlined.
template <int kCount, class AnyTag = Tag>
struct Vectors {
  HWY_INLINE Vectors() {
#pragma GCC unroll 16
    for (int at = 0; at < kCount; ++at) all[at] = hn::Zero(AnyTag());
  }
  HWY_INLINE hn::Vec<AnyTag>& operator[](std::size_t at) { return all[at]; }
  HWY_INLINE const hn::Vec<AnyTag>& operator[](std::size_t at) const { return all[at]; }

  hn::Vec<AnyTag> all[kCount];
};

/// Of up to 16 lanes.
template <class AnyTag>
HWY_INLINE std::uint64_t bits_of(AnyTag tag, hn::Mask<AnyTag> lanes) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, lanes, bytes.data());
  return hn::MaxLanes(tag) > 8 ? std::bit_cast<std::array<std::uint16_t, 4>>(bytes)[0] : bytes[0];
}
HWY_INLINE std::uint64_t bits_of(Lanes lanes) { return bits_of(Tag(), lanes); }

template <class AnyTag>
HWY_INLINE std::uint64_t sign_bits(AnyTag tag, hn::Vec<AnyTag> values) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  return bits_of(tag, hn::MaskFromVec(values));  // These read a mask from the sign bits alone.
#else
  return bits_of(tag, hn::Lt(values, hn::Zero(tag)));
#endif
}

/// Of the 64 items from `first`, a vector at a time.
template <class Test>
HWY_INLINE std::uint64_t word_where(std::ptrdiff_t first, Test test) {
  std::uint64_t word = 0;
#pragma GCC unroll 16
  for (int bit = 0; bit < 64; bit += kLanes) word |= bits_of(test(first + bit)) << bit;
  return word;
}

/// The numbers of a word's bits, from the lowest, for a loop.
struct BitsOf {
  HWY_INLINE BitsOf begin() const { return *this; }
  HWY_INLINE static BitsOf end() { return {0}; }
  HWY_INLINE bool operator!=(BitsOf other) const { return word != other.word; }
  HWY_INLINE std::size_t operator*() const { return std::countr_zero(word); }
  HWY_INLINE void operator++() { word &= word - 1; }

  std::uint64_t word;
};

/// From the lowest bits of a word.
HWY_INLINE Lanes lanes_of(std::uint64_t word) {
  const std::array<std::uint8_t, 8> bytes{static_cast<std::uint8_t>(word)};
  return hn::LoadMaskBits(Tag(), bytes.data());
}

/// Of a multiple of 64 values.
inline double largest_magnitude(const double* values, std::ptrdiff_t count) {
  Vectors<4> tops;
  for (std::ptrdiff_t first = 0; first < count; first += 4 * kLanes) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) tops[i] = hn::Max(hn::Abs(load(values + first + i * kLanes)), tops[i]);
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), hn::Max(hn::Max(tops[0], tops[1]), hn::Max(tops[2], tops[3]))));
}

/// Writes `value_at(bar)` for each vector of a tile, whose length is a multiple of 64.
template <class ValueAt>
HWY_INLINE void fill_tile(double* out, int count, ValueAt value_at) {
#pragma GCC unroll 4
  for (std::ptrdiff_t bar = 0; bar < count; bar += kLanes) store(value_at(bar), out + bar);
}

/// Writes the 64 bars from `first`: `value_at(bar)` where the word has a bit, else `otherwise_at(bar)`.
template <class ValueAt, class OtherwiseAt>
HWY_INLINE void fill_word(double* out, std::ptrdiff_t first, std::uint64_t word, ValueAt value_at,
                          OtherwiseAt otherwise_at) {
  if (word == 0 || ~word == 0) {
    return fill_tile(out + first, 64, [&](std::ptrdiff_t bar) HWY_ATTR {
      return word == 0 ? otherwise_at(first + bar) : value_at(first + bar);
    });
  }
  fill_tile(out + first, 64, [&](std::ptrdiff_t bar) HWY_ATTR {
    return hn::IfThenElse(lanes_of(word >> bar), value_at(first + bar), otherwise_at(first + bar));
  });
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
