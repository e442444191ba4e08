#include "research/procedure.h"

#include <algorithm>
#include <cmath>

#include "research/altered_job.h"
#include "research/choices.h"
#include "research/overfitting.h"
#include "research/stitch.h"

namespace backsweep::research {
namespace {

Reached repeat(const SweepProcedure& sweep, Method method, Backend& backend, const Job& job, Meter& meter) {
  // The Sharpes of the two rows that matter are mostly seen in passing, which spares running them again.
  std::vector<double> sharpes, leader;
  std::optional<std::uint64_t> lead;
  std::optional<double> leader_sharpe, best_sharpe;
  double highest = std::nan(""), exposure = 0;
  const RowObserver note_sharpes = [&](std::size_t /*window*/, std::span<const double> row, const Outcome& outcome,
                                       std::optional<std::uint64_t> rank) {
    sharpes.push_back(outcome[Metric::kSharpe]);
    highest = std::fmax(highest, sharpes.back());
    exposure += outcome[Metric::kExposurePct];
    if (std::ranges::equal(row, sweep.best)) best_sharpe = sharpes.back();
    if (!rank || (lead && *rank >= *lead)) return;
    lead = rank;
    leader.assign(row.begin(), row.end());
    leader_sharpe = sharpes.back();
  };
  Journal unrecorded(nullptr, 1);
  method.needs = kNeedsCurve;
  const Choices found = method.choose(backend, job, {&sweep.window, 1}, unrecorded, meter, note_sharpes);
  const auto sharpe_of = [&](std::span<const double> row, std::optional<double> seen) {
    return seen ? *seen : run_one(backend, job, row, sweep.window)[Metric::kSharpe];
  };
  const auto& chosen = found.windows.front().row;
  // A filter that only the real market's rows can pass, as on their number of trades, must not rule luck out.
  const double sharpe = chosen ? sharpe_of(*chosen, *chosen == leader ? leader_sharpe : std::nullopt) : highest;
  return {sharpe, discounted_sharpe(sharpe, sharpes, sweep.deviation), found.trades, exposure,
          sharpe_of(sweep.best, best_sharpe)};
}

Reached repeat(const WalkProcedure& walk, const Method& method, Backend& backend, const Job& job, Meter& meter) {
  std::vector<TestedRow> tests;
  std::vector<Window> windows;
  std::vector<std::size_t> fold_of_window;
  for (std::size_t fold = 0; fold < walk.test.size(); ++fold) {
    tests.push_back({walk.test[fold]});
    if (walk.train[fold].begin >= walk.train[fold].end) continue;
    windows.push_back(walk.train[fold]);
    fold_of_window.push_back(fold);
  }
  Journal unrecorded(nullptr, 1);
  double trades = 0;
  for (std::size_t first = 0; first < windows.size(); first += walk.folds_at_once) {
    const auto group = std::span(windows).subspan(first, std::min(walk.folds_at_once, windows.size() - first));
    Choices found = method.choose(backend, job, group, unrecorded, meter);
    trades += found.trades;
    for (std::size_t i = 0; i < group.size(); ++i)
      tests[fold_of_window[first + i]].row = std::move(found.windows[i].row);
  }
  const double sharpe = stitched_sharpe(method.setup, backend, job, tests, walk.periods_per_year, meter);
  return {sharpe, sharpe, trades};
}

}  // namespace

Reached Procedure::run(const Setup& setup, Backend& backend, std::vector<std::shared_ptr<const Market>> markets,
                       double cost_share, Meter& meter) const {
  const AlteredJob altered(setup, cost_share, std::move(markets));
  const Chooser rule(setup, {.where = where, .sort = sort}, search);
  const auto run = [&](const auto& own) { return repeat(own, {setup, search, rule}, backend, altered.job(), meter); };
  return std::visit(run, steps);
}

}  // namespace backsweep::research
