#include "research/stitch.h"

#include <algorithm>
#include <cmath>

#include "backend/reference/metrics.h"
#include "engine/run/traces.h"
#include "engine/setup/needs.h"
#include "engine/verify/parity.h"
#include "research/statistics.h"

namespace backsweep::research {
namespace {

double cash_after(const Setup& setup, double growth) {
  // Past these bounds no figure in money means anything, and the account's products would leave a double's range.
  constexpr double kMostGrowth = 1e100;
  return setup.options().trading.starting_cash() * std::clamp(growth, 1 / kMostGrowth, kMostGrowth);
}

}  // namespace

reference::Equity Stitch::with_interest(bool is_at_close) const {
  reference::Equity equity = record_.equity.empty() ? reference::Equity() : record_.equity.back();
  const double rate = setup_.options().trading.interest_pct / 100;
  if (rate == 0) return equity;
  const std::span<const std::int32_t> starts = setup_.market().finer_starts();
  const auto first_finer = [&](int bar) { return starts.empty() ? bar : starts[bar]; };
  const int bar = whole_.begin + static_cast<int>(record_.equity.size());
  const std::span<const Day> days = setup_.market().finer().days_of(
      first_finer(bar) - (record_.equity.empty() ? 0 : 1), is_at_close ? first_finer(bar + 1) : first_finer(bar) + 1);
  for (std::size_t day = 1; day < days.size(); ++day)
    equity = equity * std::max(0.0, 1 + rate * (days[day].date - days[day - 1].date) / 365);
  return equity;
}

double Stitch::cash() const {
  const reference::Equity start = with_interest(false);
  return cash_after(setup_, start.is_zero() ? 1 : start.value());
}

void Stitch::add(const Window& test, const std::optional<Trace>& trace) {
  const reference::Equity start = with_interest(false);
  if (!trace || start.is_zero()) {
    while (std::ssize(record_.equity) < test.end - whole_.begin) record_.equity.push_back(with_interest(true));
    return;
  }
  const double start_cash = cash();
  for (const FilledOrder& fill : trace->fills) {
    const double before = start_cash * (fill.bar > test.begin ? trace->equity[fill.bar - test.begin - 1] : 1);
    if (before > 0)
      record_.turnover += std::abs(fill.units * fill.price) * setup_.job_of(fill.symbol).rules.point_value / before;
    record_.fees += fill.fee;
    record_.fills.push_back(fill);
  }
  record_.peak_leverage = std::max(record_.peak_leverage, trace->outcome[Metric::kPeakLeverage]);
  windows_in_profit_ += trace->outcome[Metric::kProfit] > 0 ? 1 : 0;
  for (const double equity : trace->equity) record_.equity.push_back(start * equity);
  record_.trades.insert(record_.trades.end(), trace->trades.begin(), trace->trades.end());
  record_.closes_held += std::lround(trace->outcome[Metric::kExposurePct] / 100 * (test.end - test.begin));
  record_.notices += trace->outcome.notices;
}

Outcome Stitch::outcome() const { return reference::measure(setup_.job(), whole_, record_, {}); }

Outcome Stitch::finish(WalkForwardResult& result) && {
  Outcome whole = outcome();
  // Each window was judged by itself, so a whole in profit is taken to be like most of those that made one.
  std::int64_t& from_touches = whole.notices.profit_from_touches;
  from_touches = 2 * from_touches > windows_in_profit_ && whole[Metric::kProfit] > 0 ? 1 : 0;
  const Timeline& bars = setup_.market().bars();
  const std::span<const double> close = bars.values(series::kClose);
  result.time.assign(bars.time().begin() + whole_.begin, bars.time().begin() + whole_.end);
  if (setup_.joint() == nullptr) result.close.assign(close.begin() + whole_.begin, close.begin() + whole_.end);
  for (const reference::Equity& equity : record_.equity) result.equity.push_back(equity.value());
  renumber(record_, whole_.begin);
  result.trades = std::move(record_.trades);
  result.fills = std::move(record_.fills);
  return whole;
}

double stitched_sharpe(const Setup& setup, Backend& backend, const Job& job, std::span<const TestedRow> tests,
                       double periods_per_year, Meter& meter) {
  const Window whole{tests.front().window.begin, tests.back().window.end};
  const auto days_in = [&](const Window& window) { return setup.market().days_of(window.begin, window.end).size(); };
  Backend& lone = backend.for_lone_rows();
  std::size_t days = 0;
  for (const TestedRow& test : tests) days += days_in(test.window);
  // A day that two windows share has a return that only their traces can give. So has interest between windows.
  if (days > days_in(whole) || job.rules.interest_pct != 0) {
    Stitch stitch(setup, whole);
    for (const auto& [window, row] : tests) {
      meter.add(0);
      stitch.add(window, row ? std::optional(lone.trace(with_cash(job, stitch.cash()), *row, window)) : std::nullopt);
    }
    return stitch.outcome()[Metric::kSharpe];
  }
  // A trace runs a row twice, and takes a portfolio off its quick route.
  BlockSums daily;
  double growth = 1;
  for (const auto& [window, row] : tests) {
    meter.add(0);
    if (!row || growth <= 0) continue;
    const BatchResult done =
        lone.run(with_cash(job, cash_after(setup, growth)), kNeedsCurve.batch(1, *row, {&window, 1}, 1), {});
    growth *= 1 + done.outcomes.front()[Metric::kReturnPct] / 100;
    daily.returns += done.blocks.front().returns;
    daily.squares += done.blocks.front().squares;
  }
  return sharpe_of_sums(static_cast<double>(days), daily.returns, daily.squares, periods_per_year);
}

}  // namespace backsweep::research
