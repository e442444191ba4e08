#include "backend/reference/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "core/tie.h"
#include "trading/route.h"

namespace backsweep::reference {
namespace {

// NaN where the divisor is 0, or so small that it is rounding noise.
double ratio(double dividend, double divisor, double noise = 0) {
  return divisor > noise ? dividend / divisor : std::numeric_limits<double>::quiet_NaN();
}

std::vector<double> daily_returns(std::span<const Day> days, const Window& window, const History& history) {
  std::vector<double> returns;
  Equity before;
  for (const Day& day : days) {
    const Equity after = history.equity[std::min(day.last_bar, window.end - 1) - window.begin];
    returns.push_back(before.is_zero() ? 0 : after / before - 1);
    before = after;
  }
  return returns;
}

double max_drawdown(const History& history) {
  Equity peak;
  double deepest = 0;
  for (const Equity& equity : history.equity) {
    const double share = equity / peak;
    if (share > 1) peak = equity;
    deepest = std::max(deepest, 1 - share);
  }
  return deepest;
}

double longest_drawdown_days(const Timeline& bars, const Window& window, const History& history) {
  Equity peak;
  Time since = bars.end(window.begin), longest = 0;
  for (int bar = window.begin; const Equity& equity : history.equity) {
    const double share = equity / peak;
    if (share > 1) peak = equity;
    if (share >= 1 - kTieBand) since = bars.end(bar);
    longest = std::max(longest, bars.end(bar++) - since);
  }
  return static_cast<double>(longest) / kDay;
}

void measure_trades(const std::vector<Trade>& trades, bool by_money, Outcome& outcome) {
  double total = 0, profit = 0, winners = 0, won = 0, lost = 0, bars_held = 0;
  for (const Trade& trade : trades) {
    total += trade.pnl_pct;
    profit += trade.profit;
    winners += trade.pnl_pct > 0 || trade.profit > 0 ? 1 : 0;
    won += std::max(by_money ? trade.profit : trade.pnl_pct, 0.0);
    lost += std::max(by_money ? -trade.profit : -trade.pnl_pct, 0.0);
    bars_held += trade.exit_bar - trade.entry_bar;
    outcome.fingerprint += trade_fingerprint(trade.side, trade.entry_bar, trade.exit_bar, trade.symbol);
  }
  const auto count = static_cast<double>(trades.size());
  outcome[Metric::kPnlPct] = total;
  outcome[Metric::kTrades] = count;
  outcome[Metric::kWinRatePct] = ratio(100 * winners, count);
  outcome[Metric::kProfitFactor] = ratio(won, lost);
  outcome[Metric::kAvgTradePct] = ratio(total, count);
  outcome[Metric::kProfit] = profit;
  outcome[Metric::kExpectancy] = ratio(profit, count);
  outcome[Metric::kAvgBarsHeld] = ratio(bars_held, count);
}

void measure_returns(const std::vector<double>& returns, double periods_per_year, Outcome& outcome) {
  const auto days = static_cast<double>(returns.size());
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / days;
  double squares = 0, squared_losses = 0;
  for (const double daily : returns) {
    squares += (daily - mean) * (daily - mean);
    squared_losses += daily < 0 ? daily * daily : 0;
  }
  const double root_of_year = std::sqrt(periods_per_year);
  outcome[Metric::kSharpe] = ratio(mean, std::sqrt(ratio(squares, days - 1)), kTieBand) * root_of_year;
  outcome[Metric::kVolatilityPct] = 100 * std::sqrt(ratio(squares, days - 1)) * root_of_year;
  outcome[Metric::kSortino] = ratio(mean, std::sqrt(squared_losses / days), kTieBand) * root_of_year;
}

}  // namespace

Outcome measure(const Job& job, const Window& window, const History& history, std::span<BlockSums> blocks) {
  const std::span<const Day> days = job.market.days_of(window.begin, window.end);
  const auto day_count = static_cast<double>(days.size());
  const double periods_per_year = job.rules.periods_per_year > 0
                                      ? job.rules.periods_per_year
                                      : ratio(365.25 * (day_count - 1), days.back().date - days.front().date);
  const std::vector<double> returns = daily_returns(days, window, history);
  const Equity& last = history.equity.back();
  const double drawdown = max_drawdown(history);

  Outcome outcome{.notices =
                      trading::needs_account(job) ? history.notices : trading::as_on_quick_routes(history.notices)};
  measure_trades(history.trades, job.program.counts_in_money(), outcome);
  measure_returns(returns, periods_per_year, outcome);
  outcome[Metric::kReturnPct] = 100 * (last.value() - 1);
  outcome[Metric::kMaxDrawdownPct] = 100 * drawdown;
  outcome[Metric::kExposurePct] = 100.0 * history.closes_held / (window.end - window.begin);
  const double years = job.market.years_of(window.begin, window.end, job.rules.periods_per_year);
  outcome[Metric::kCagrPct] = 100 * std::expm1(ratio(last.log(), years));
  outcome[Metric::kCalmar] = ratio(outcome[Metric::kCagrPct] / 100, drawdown, kTieBand);
  outcome[Metric::kFees] = history.fees;
  outcome[Metric::kTurnover] = ratio(history.turnover, years);
  outcome[Metric::kLongestDrawdownDays] = longest_drawdown_days(job.market.bars(), window, history);
  outcome[Metric::kPeakLeverage] = history.peak_leverage;

  for (std::size_t day = 0; day < returns.size() && !blocks.empty(); ++day) {
    BlockSums& block = blocks[day * blocks.size() / returns.size()];
    block.returns += returns[day];
    block.squares += returns[day] * returns[day];
  }
  return outcome;
}

}  // namespace backsweep::reference
