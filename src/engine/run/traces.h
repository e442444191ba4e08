#pragma once

#include <span>
#include <vector>

#include "backsweep/results.h"
#include "engine/setup/needs.h"
#include "engine/setup/setup.h"

// From a back end's trace to the parts of a result.

namespace backsweep {

/// A trace with all that the account route gives, whichever route the job takes. What its own route gives keeps that
/// route's bits, which are a sweep's.
Trace full_trace(Backend& backend, Job job, std::span<const double> parameters, const Window& window);

TradeFigures figures_of(const Setup& setup, const Needs& needs);

/// Makes their bar numbers count from `begin`.
void renumber(Dealings& dealings, int begin);

/// `equity` is at each close of the window, from a start of 1.
std::vector<double> daily_returns(const Market& market, const Window& window, std::span<const double> equity);

/// For a RunResult or a WalkForwardResult whose two curves start at 1: adds their returns, and turns them into money if
/// the cash is given.
template <typename Result>
void finish_curves(const Setup& setup, const Window& window, Result& result) {
  for (const Day& day : setup.market().days_of(window.begin, window.end))
    result.returns.date.push_back(day.date * kDay);
  result.returns.strategy = daily_returns(setup.market(), window, result.equity);
  result.returns.buy_and_hold = daily_returns(setup.market(), window, result.buy_and_hold_equity);
  result.start_equity = setup.options().trading.cash.value_or(1);
  for (std::vector<double>* curve : {&result.equity, &result.buy_and_hold_equity}) {
    for (double& equity : *curve) equity *= result.start_equity;
  }
}

/// As in RunResult.
std::vector<std::string> order_ids(const Program& program);

}  // namespace backsweep
