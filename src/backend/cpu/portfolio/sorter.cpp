#include "backend/cpu/portfolio/sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace backsweep::cpu {
namespace {

// Fewer than this are sorted quicker by comparing.
constexpr std::size_t kLeastForCounting = 48;

// What has overflowed into NaN comes last.
double height(double value) { return std::isnan(value) ? -std::numeric_limits<double>::infinity() : value; }

/// It falls as the value rises.
std::uint32_t key_of(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const auto bits =
      std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(height(value), -kLargest, kLargest)) + 0.F);
  return bits >> 31 != 0 ? bits : bits ^ 0x7fffffff;
}

/// Sorts each run of neighbours that belong together.
template <class Item, class AreApart, class Before>
void sort_runs(std::span<Item> items, AreApart are_apart, Before before) {
  for (std::size_t first = 0, end = 1; first < items.size(); first = end++) {
    while (end < items.size() && !are_apart(items[end - 1], items[end])) ++end;
    if (end - first > 1) std::sort(items.begin() + first, items.begin() + end, before);
  }
}

}  // namespace

// By a byte at a time, which has no branch to mispredict.
void Sorter::sort_as_floats() {
  if (keys_.size() < kLeastForCounting) return std::sort(keys_.begin(), keys_.end());
  std::array<std::array<std::uint16_t, 256>, 4> places{};
  for (const std::uint64_t key : keys_) {
    for (int byte = 0; byte < 4; ++byte) ++places[byte][key >> (32 + 8 * byte) & 255];
  }
  std::array<std::uint16_t, 4> earlier{};
  for (int value = 0; value < 256; ++value) {
    for (int byte = 0; byte < 4; ++byte) earlier[byte] += std::exchange(places[byte][value], earlier[byte]);
  }
  moved_.resize(keys_.size());
  for (int byte = 0; byte < 4; ++byte) {
    for (const std::uint64_t key : keys_) moved_[places[byte][key >> (32 + 8 * byte) & 255]++] = key;
    keys_.swap(moved_);
  }
}

void Sorter::sort(std::span<std::uint16_t> symbols, const double* values, const double* scales) {
  keys_.resize(symbols.size());
  std::ranges::transform(symbols, keys_.begin(),
                         [&](std::uint16_t symbol) { return std::uint64_t{key_of(values[symbol])} << 32 | symbol; });
  sort_as_floats();
  const auto exact = [&](std::uint64_t key) { return std::pair(-height(values[key & 0xffff]), key); };
  sort_runs(
      std::span(keys_), [](std::uint64_t a, std::uint64_t b) { return a >> 32 != b >> 32; },
      [&](std::uint64_t a, std::uint64_t b) { return exact(a) < exact(b); });
  std::ranges::transform(keys_, symbols.begin(), [](std::uint64_t key) { return static_cast<std::uint16_t>(key); });
  const auto are_apart = [&](std::uint16_t a, std::uint16_t b) {
    return values[a] - values[b] > tie_band_ * std::max(scales[a], scales[b]);
  };
  sort_runs(symbols, are_apart, std::less());
}

}  // namespace backsweep::cpu
