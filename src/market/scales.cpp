#include "market/scales.h"

#include <algorithm>
#include <cmath>

#include "core/tie.h"

namespace backsweep {

std::vector<double> largest_so_far(std::span<const double> values) {
  std::vector<double> largest(values.size());
  double magnitude = 0;
  for (std::size_t bar = 0; bar < values.size(); ++bar) {
    if (std::abs(values[bar]) > magnitude) magnitude = std::abs(values[bar]);
    largest[bar] = magnitude;
  }
  return largest;
}

std::vector<double> largest_price_so_far(std::span<const double> highs, std::span<const double> lows) {
  std::vector<double> largest(highs.size());
  double magnitude = 0;
  for (std::size_t bar = 0; bar < highs.size(); ++bar) {
    magnitude = std::max({magnitude, std::abs(highs[bar]), std::abs(lows[bar])});
    largest[bar] = magnitude;
  }
  return largest;
}

std::vector<double> price_scales(std::span<const double> prices, std::span<const double> closes) {
  std::vector<double> scales;
  for (std::size_t bar = 0; bar < prices.size(); ++bar) {
    if (!is_far_larger(std::abs(prices[bar]), closes[bar])) continue;
    if (scales.empty()) scales.assign(closes.begin(), closes.end());
    scales[bar] = std::abs(prices[bar]);
  }
  return scales;
}

int count_steady_bars(std::span<const double> scales) {
  constexpr int kBlockBars = 64;
  struct Peak {
    int end;  ///< Of its block.
    double scale;
  };
  std::vector<Peak> peaks;  // The blocks that no later one has reached, so their scales descend.
  // The end of the latest of those that has a bar above the level, or 0.
  const auto end_above = [&](double level) {
    const auto past = std::ranges::partition_point(peaks, [&](const Peak& peak) { return peak.scale > level; });
    return past == peaks.begin() ? 0 : std::prev(past)->end;
  };
  const int count = static_cast<int>(scales.size());
  int steady = kAlwaysSteady;
  for (int first = 0, end = 0; first < count; first = end) {
    end = first + std::min(kBlockBars, count - first);
    // Blanks fail every comparison, so they are passed over.
    double highest = 0, lowest = HUGE_VAL;
    for (int bar = first; bar < end; ++bar) {
      highest = std::max(highest, scales[bar]);
      lowest = std::min(lowest, scales[bar]);
    }
    // Few blocks can end a quicker fall than any before.
    const int nearest_end = highest > kSteadyFall * lowest ? end : end_above(kSteadyFall * lowest);
    for (int bar = first; bar < end && nearest_end > 0 && std::max(0, first - nearest_end) < steady; ++bar) {
      const double level = kSteadyFall * scales[bar];
      const auto after_last_above = [&](int from, int until) {
        while (from > until && !(scales[from - 1] > level)) --from;
        return from;
      };
      int start = after_last_above(bar, first);
      if (start == first) start = after_last_above(end_above(level), 0);
      if (start > 0) steady = std::min(steady, bar - start);
    }
    while (!peaks.empty() && peaks.back().scale <= highest) peaks.pop_back();
    peaks.push_back({end, highest});
  }
  return steady;
}

}  // namespace backsweep
