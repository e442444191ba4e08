#include "engine/run/traces.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "language/pine_commands.h"
#include "trading/route.h"

namespace backsweep {

Trace full_trace(Backend& backend, Job job, std::span<const double> parameters, const Window& window) {
  Trace own = backend.trace(job, parameters, window);
  if (own.outcome[Metric::kProfit] != Outcome::kNotKept) return own;
  job.least_route = Route::kAccount;
  Trace full = backend.trace(job, parameters, window);
  trading::add_account_metrics(own.outcome, full.outcome);
  const Trade unknown{.best_excursion_pct = std::nan(""), .units = std::nan(""), .profit = std::nan("")};
  for (std::size_t i = 0; i < own.trades.size(); ++i) {
    Trade& trade = own.trades[i];
    const Trade& twin =
        i < full.trades.size() && full.trades[i].entry_bar == trade.entry_bar ? full.trades[i] : unknown;
    trade.best_excursion_pct = twin.best_excursion_pct;
    trade.units = twin.units;
    trade.profit = twin.profit;
  }
  full.trades = std::move(own.trades);
  full.equity = std::move(own.equity);
  full.outcome = own.outcome;
  return full;
}

TradeFigures figures_of(const Setup& setup, const Needs& needs) {
  if (setup.market().allows_negative()) return TradeFigures::kMoney;
  const bool uses_account =
      setup.options().trading.cash || !needs.account.empty() || trading::needs_account(setup.job());
  return uses_account ? TradeFigures::kBoth : TradeFigures::kPercent;
}

std::vector<std::string> order_ids(const Program& program) {
  return program.pine ? program.pine->names : std::vector<std::string>();
}

void renumber(Dealings& dealings, int begin) {
  for (Trade& trade : dealings.trades) {
    trade.entry_bar -= begin;
    trade.exit_bar -= begin;
  }
  for (FilledOrder& fill : dealings.fills) fill.bar -= begin;
  for (Ending& ending : dealings.endings) {
    if (ending.open) ending.open->entry_bar -= begin;
  }
}

std::vector<double> daily_returns(const Market& market, const Window& window, std::span<const double> equity) {
  std::vector<double> returns;
  double before = 1;
  for (const Day& day : market.days_of(window.begin, window.end)) {
    const double after = equity[std::min(day.last_bar, window.end - 1) - window.begin];
    returns.push_back(before > 0 ? after / before - 1 : 0);
    before = after;
  }
  return returns;
}

}  // namespace backsweep
