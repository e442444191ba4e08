#include "backend/cpu/portfolio/sorter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace backsweep::cpu {
namespace {

// Fewer than this are sorted quicker by comparing.
constexpr std::size_t kLeastForCounting = 48;

// What has overflowed into NaN comes last.
double height(double value) { return std::isnan(value) ? -std::numeric_limits<double>::infinity() : value; }

/// Visits each run of two or more neighbours that belong together.
template <class BeginsRun, class Visit>
void for_each_run(std::size_t size, BeginsRun begins_run, Visit visit) {
  for (std::size_t at = 1; at < size; ++at) {
    if (begins_run(at)) [[likely]]
      continue;
    const std::size_t first = at - 1;
    do ++at;
    while (at < size && !begins_run(at));
    visit(first, at - first);
  }
}

}  // namespace

// Each value's place between the extremes is rounded to two bytes, and sorted a byte at a time, which has no branch to
// mispredict. Those that round alike are then sorted among themselves.
void Sorter::sort_by_value(std::span<std::uint16_t> symbols, const double* values) {
  const auto sort_by_comparing = [&] {
    std::ranges::sort(symbols, {}, [&](std::uint16_t symbol) { return std::pair(-height(values[symbol]), symbol); });
  };
  if (symbols.size() < kLeastForCounting) return sort_by_comparing();
  double highest = -HUGE_VAL, lowest = HUGE_VAL, nan_unless_finite = 0;
  for (const std::uint16_t symbol : symbols) {
    highest = std::max(highest, values[symbol]);
    lowest = std::min(lowest, values[symbol]);
    nan_unless_finite += 0 * values[symbol];
  }
  if (highest == lowest && nan_unless_finite == 0) return;
  const double per_value = 65535 / (highest - lowest);
  if (!std::isnormal(per_value + nan_unless_finite)) return sort_by_comparing();

  keys_.resize(std::max(keys_.size(), 2 * symbols.size()));
  const std::span keys = std::span(keys_).first(symbols.size()), moved = std::span(keys_).last(symbols.size());
  std::array<std::array<std::uint16_t, 256>, 2> places{};
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    const auto key = static_cast<std::uint32_t>((highest - values[symbols[at]]) * per_value);
    keys[at] = key << 16 | symbols[at];
    ++places[0][key & 255];
    ++places[1][key >> 8];
  }
  std::array<std::uint16_t, 2> earlier{};
#pragma GCC unroll 4
  for (int byte = 0; byte < 256; ++byte) {
    earlier[0] += std::exchange(places[0][byte], earlier[0]);
    earlier[1] += std::exchange(places[1][byte], earlier[1]);
  }
  for (const std::uint32_t key : keys) moved[places[0][key >> 16 & 255]++] = key;
  for (const std::uint32_t key : moved) keys[places[1][key >> 24]++] = key;
  std::ranges::transform(keys, symbols.begin(), [](std::uint32_t key) { return static_cast<std::uint16_t>(key); });
  for_each_run(
      symbols.size(), [&](std::size_t at) { return (keys[at - 1] ^ keys[at]) >> 16 != 0; },
      [&](std::size_t first, std::size_t count) {
        Sorter(tie_band_).sort_by_value(symbols.subspan(first, count), values);
      });
}

void Sorter::sort(std::span<std::uint16_t> symbols, const double* values, const double* scales) {
  // The scales are read last, and in no order.
  for (std::size_t at = 0; at < symbols.size(); at += 4) __builtin_prefetch(scales + symbols[at]);
  sort_by_value(symbols, values);
  const auto is_apart = [&](std::size_t at) {
    const std::uint16_t a = symbols[at - 1], b = symbols[at];
    return values[a] - values[b] > tie_band_ * std::max(scales[a], scales[b]);
  };
  for_each_run(symbols.size(), is_apart,
               [&](std::size_t first, std::size_t count) { std::ranges::sort(symbols.subspan(first, count)); });
}

}  // namespace backsweep::cpu
