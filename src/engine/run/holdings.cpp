#include "engine/run/holdings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/tie.h"

namespace backsweep {
namespace {

constexpr int kSampleCloses = 8;

std::vector<std::int32_t> evenly_spread(std::int64_t closes) {
  const std::int64_t count = std::min<std::int64_t>(kSampleCloses, closes);
  std::vector<std::int32_t> bars;
  for (std::int64_t place = 1; place <= count; ++place)
    bars.push_back(static_cast<std::int32_t>(place * closes / count - 1));
  return bars;
}

void add_holdings(const Setup& setup, const Window& window, const Trace& trace, bool lists_all,
                  PortfolioResult& result) {
  std::size_t count = 0;
  follow_fills(trace.fills, trace.equity.size(), [&](int /*bar*/, const auto& held) { count += held.size(); });
  const auto closes = static_cast<double>(trace.equity.size());
  const bool is_by_day = count > PortfolioResult::kMaxHoldings;
  if (lists_all && !is_by_day) result.holdings.reserve(count);
  result.mean_held = static_cast<double>(count) / closes;
  result.sample_bars = evenly_spread(std::ssize(trace.equity));

  const TradingRules& rules = setup.options().trading;
  follow_fills(trace.fills, trace.equity.size(), [&](int bar, const auto& held) {
    const int time = window.begin + bar;
    const bool is_sample = std::ranges::binary_search(result.sample_bars, bar);
    const bool is_listed = lists_all && (!is_by_day || time + 1 == window.end ||
                                         setup.market().days_of(time, time + 1).front().last_bar == time);
    const double equity = trace.equity[bar] * rules.starting_cash();
    if (is_listed) result.holding_bars.push_back(bar);
    result.most_held = std::max(result.most_held, static_cast<std::int32_t>(held.size()));
    for (const auto& [number, units] : held) {
      const Listing& symbol = setup.joint()->symbols()[number];
      const double price = symbol.market->bars().values(series::kClose)[symbol.bars_before(time + 1) - 1];
      const double value = units * price * setup.job_of(number).rules.point_value;
      const Holding holding{bar, number, units, price, value, equity > 0 ? std::copysign(value, units) / equity : 0};
      (units > 0 ? result.mean_long_pct : result.mean_short_pct) += 100 * std::abs(holding.weight) / closes;
      if (is_sample) result.samples.push_back(holding);
      if (is_listed) result.holdings.push_back(holding);
    }
  });
}

}  // namespace

std::vector<Contribution> contributions_of(std::span<const Trade> trades,
                                           std::span<const std::pair<int, OpenPosition>> open) {
  std::map<std::int32_t, Contribution> by_symbol;
  double total = 0, scale = 0;
  const auto add = [&](std::int32_t symbol, double profit, int closed) {
    Contribution& own = by_symbol[symbol];
    own = {symbol, own.trades + closed, own.profit + profit};
    total += profit;
    scale += std::abs(profit);
  };
  for (const Trade& trade : trades) add(trade.symbol, trade.profit, 1);
  for (const auto& [symbol, position] : open) add(symbol, position.profit, 0);
  std::vector<Contribution> all;
  for (auto& [symbol, own] : by_symbol) {
    own.share_pct = std::abs(total) > kTieBand * scale ? 100 * own.profit / std::abs(total) : std::nan("");
    all.push_back(own);
  }
  std::ranges::stable_sort(all, std::greater(), &Contribution::profit);
  return all;
}

PortfolioResult portfolio_of(const Setup& setup, const Window& window, const Trace& trace, bool with_holdings) {
  std::vector<std::pair<int, OpenPosition>> open;
  for (int symbol = 0; symbol < std::ssize(trace.endings); ++symbol) {
    if (const auto& position = trace.endings[symbol].open) open.emplace_back(symbol, *position);
  }
  PortfolioResult result{.turnover = trace.outcome[Metric::kTurnover],
                         .contributions = contributions_of(trace.trades, open),
                         .admissions = trace.admissions};
  add_holdings(setup, window, trace, with_holdings, result);
  return result;
}

}  // namespace backsweep
