#include "market/tick.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace backsweep {
namespace {

// A few round prices say nothing of a tick above their last digit.
constexpr int kEnoughBars = 100;

std::array<std::span<const double>, 4> prices_of(const Timeline& bars) {
  return {bars.values(series::kOpen), bars.values(series::kHigh), bars.values(series::kLow),
          bars.values(series::kClose)};
}

bool is_whole(double size) {
  constexpr double kFloatError = 0x1p-23, kMostError = 0.01, kLargestExact = 1e11;
  return size <= kLargestExact && std::abs(size - std::nearbyint(size)) <= std::min(kFloatError * size, kMostError);
}

// The greatest divisor of the prices times `factor`; 0 unless those are all whole.
std::int64_t common_divisor(const Timeline& bars, double factor) {
  std::int64_t divisor = 0;
  const std::array all = prices_of(bars);
  // Bar by bar, so that a factor that suits only one of the four fails early.
  for (int bar = 0; bar < bars.size(); ++bar) {
    for (const std::span<const double> prices : all) {
      const double scaled = std::abs(prices[bar]) * factor;
      if (!is_whole(scaled)) return 0;
      const auto count = static_cast<std::int64_t>(std::nearbyint(scaled));
      if (divisor == 0 || (divisor > 1 && count % divisor != 0)) divisor = std::gcd(divisor, count);
    }
  }
  return divisor;
}

}  // namespace

double find_tick(const Timeline& bars) {
  constexpr int kMostDecimals = 10;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals) {
    const double factor = std::pow(10.0, decimals);
    const std::int64_t divisor = common_divisor(bars, factor);
    if (divisor != 0) return static_cast<double>(bars.size() < kEnoughBars ? 1 : divisor) / factor;
  }
  return 0;
}

double find_usual_step(const Timeline& bars, double tick) {
  // By chance, half of the prices lie on twice the tick.
  constexpr double kLeastShare = 0.8;
  constexpr int kLatestBars = 250;
  if (tick == 0 || bars.size() < kEnoughBars) return 0;
  const int count = std::min(bars.size(), kLatestBars);
  const auto holds_most = [&](double step) {
    std::ptrdiff_t on_it = 0;
    for (const std::span<const double> prices : prices_of(bars)) {
      on_it += std::ranges::count_if(prices.subspan(bars.size() - count, count),
                                     [&](double price) { return is_whole(std::abs(price) / step); });
    }
    return on_it >= kLeastShare * 4 * count;
  };
  for (int decimals = 0; 5 / std::pow(10.0, decimals) > tick; ++decimals) {
    for (const double digits : {5.0, 2.5, 1.0}) {
      if (const double step = digits / std::pow(10.0, decimals); step > 1.5 * tick && holds_most(step)) return step;
    }
  }
  return 0;
}

}  // namespace backsweep
