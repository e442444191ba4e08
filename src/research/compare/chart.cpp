#include "research/compare/chart.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/dates.h"

namespace backsweep::research {
namespace {

double decimal_step(const std::vector<double>& values) {
  constexpr int kMostDecimals = 10;
  double factor = 1;
  const auto is_whole = [&](double value) {
    return std::abs(value * factor - std::nearbyint(value * factor)) <= 1e-12 * std::abs(value * factor);
  };
  for (int decimals = 0; decimals < kMostDecimals && !std::ranges::all_of(values, is_whole); ++decimals) factor *= 10;
  return 1 / factor;
}

}  // namespace

Chart::Chart(const Setup& setup, const TradeList& list)
    : bars_(setup.market().bars()),
      rules_(setup.options().trading),
      window_(setup.window()),
      tolerance_(0.5001 * (rules_.tick > 0 ? rules_.tick : price_step(list))) {}

Time Chart::start_of(int bar) const {
  if (!is_daily()) return bars_.time()[bar];
  return bars_.dates().empty() ? date_of(bars_.time()[bar]) * kDay : bars_.dates()[bar];
}

Time Chart::end_of(int bar) const { return is_daily() ? start_of(bar) + bars_.interval() : bars_.end(bar); }

int Chart::bar_up_to(Time time) const {
  int low = window_.begin;
  for (int high = window_.end; high - low > 1;) {
    const int middle = std::midpoint(low, high);
    (start_of(middle) <= time ? low : high) = middle;
  }
  return low;
}

std::optional<int> Chart::bar_at(Time time) const {
  const int bar = bar_up_to(time);
  return time >= start_of(bar) && time < end_of(bar) ? std::optional(bar) : std::nullopt;
}

bool Chart::is_same_price(double a, double b) const { return std::abs(a - b) <= tolerance_; }

double Chart::slack_at(double fill) const {
  return tolerance_ + rules_.slippage_ticks * rules_.tick + std::abs(fill) * rules_.slippage_pct / 100;
}

bool Chart::reaches(int bar, double fill) const {
  return fill >= price(series::kLow, bar) - slack_at(fill) && fill <= price(series::kHigh, bar) + slack_at(fill);
}

bool Chart::is_fill_at(SeriesId series, int bar, double fill) const {
  return std::abs(fill - price(series, bar)) <= slack_at(fill);
}

double price_step(const TradeList& list) {
  std::vector<double> prices;
  for (const ListedTrade& trade : list.trades)
    for_each_fill(trade, [&](const ListedFill& fill, bool /*buys*/) { prices.push_back(fill.price); });
  return decimal_step(prices);
}

double size_step(const TradeList& list) {
  std::vector<double> sizes;
  sizes.reserve(list.trades.size());
  for (const ListedTrade& trade : list.trades) sizes.push_back(trade.units.value_or(0));
  return decimal_step(sizes);
}

}  // namespace backsweep::research
