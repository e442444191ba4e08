#include "backsweep/study.h"

#include <algorithm>

#include "engine/rows.h"
#include "engine/sweeper.h"
#include "engine/tally.h"
#include "research/audit.h"
#include "research/chooser.h"
#include "research/overfitting.h"
#include "research/search.h"

namespace backsweep {
namespace research {
namespace {

using Values = std::vector<double>;

// The first row of a sorted result, or else the one with the best Sharpe if that is shown.
std::optional<Values> best_shown(const SweepResult& rows, const Selection& selection) {
  if (rows.rows() == 0) return std::nullopt;
  std::size_t best = 0;
  if (selection.sort.empty() && selection.top == 0) {
    const auto sharpe = std::find_if(rows.metrics.begin(), rows.metrics.end(),
                                     [](const Column& column) { return column.name == "sharpe"; });
    if (sharpe == rows.metrics.end()) return std::nullopt;
    const auto is_better = [](double a, double b) { return rank_of_score(a) < rank_of_score(b); };
    best = std::min_element(sharpe->values.begin(), sharpe->values.end(), is_better) - sharpe->values.begin();
  }
  Values values;
  for (const Column& column : rows.parameters) values.push_back(column.values[best]);
  return values;
}

void sort_by_plateau(SweepResult& rows, const Values& plateau, std::uint64_t top) {
  Column scores{std::string(kPlateau)};
  std::vector<std::uint64_t> ranks;
  for (const std::uint64_t index : rows.index) {
    scores.values.push_back(plateau[index]);
    ranks.push_back(rank_of_score(plateau[index]));
  }
  rows.metrics.push_back(std::move(scores));
  reorder(rows, best_first(ranks, top));
}

class Studier {
 public:
  Studier(const Setup& setup, const Selection& selection, const StudyOptions& plan, const Monitor& monitor)
      : setup_(setup), selection_(selection), plan_(plan), monitor_(monitor) {}

  Study run(const Strategy& strategy, const Bars& bars) {
    const bool is_plain = plan_.search.kind != SearchKind::kDescent && !chooser_.is_plateau() && !plan_.audit;
    Study result;
    result.rows = is_plain ? run_plain() : run_trials();
    if (is_plain) best_ = best_shown(result.rows, selection_);
    if (!best_) {
      if (plan_.audit) result.rows.warnings.emplace_back("--audit has no row to judge; loosen --where");
      return result;
    }
    result.best.emplace();
    for (std::size_t i = 0; i < best_->size(); ++i) result.best->emplace(setup_.axes()[i].name, (*best_)[i]);
    const std::string note = edge_note(setup_.axes(), *best_);
    if (!note.empty() && !selection_.shard) result.notes.push_back(note);
    if (auditor_) {
      Options delayed = setup_.options();
      ++delayed.delay;
      result.audit = auditor_->judge(*best_, Setup(strategy, bars, delayed), sweeper_, monitor_);
    }
    return result;
  }

 private:
  SweepResult run_plain() {
    if (plan_.search.kind == SearchKind::kGrid) return sweeper_.sweep_grid(selection_, monitor_);
    look_ahead(setup_, plan_.search, monitor_);
    SweepResult rows = sweeper_.sweep(sampled_combinations(setup_, plan_.search), selection_, monitor_);
    warn_of_budget(plan_.search, rows.part ? rows.part->whole_combinations : rows.combinations, rows.warnings);
    return rows;
  }

  SweepResult run_trials() {
    refuse_shard(selection_, plan_.audit ? "an audit needs every row at once; leave out one of them"
                             : chooser_.is_plateau()
                                 ? "--sort plateau needs every row's neighbours; leave out one of them"
                                 : "a descent steers by every row so far; use --search sobol, or run it whole");
    // No row's plateau is known before all are in.
    Collector collector(chooser_.is_plateau() ? Selection{selection_.metrics, selection_.where} : selection_,
                        setup_.program().parameters);
    const Outlook outlook = look_ahead(setup_, plan_.search, monitor_);
    if (plan_.audit) auditor_.emplace(setup_, outlook, plan_.prior_trials);
    collector.expect(outlook.count);
    const bool needs_curve = plan_.audit || collector.needs_curve() || chooser_.needs_curve();
    Backend& backend = sweeper_.backend(outlook.count);
    Tally tally(setup_, backend, {outlook.window, needs_curve, outlook.count, selection_.verify}, monitor_);
    Meter meter(monitor_, Stage::kSweeping, outlook.count);

    const std::uint64_t tried = explore(setup_, plan_.search, kBatchRows, meter, [&](Trials& trials) {
      const Batch batch{
          trials.indices.size(), trials.parameters, {&outlook.window, 1}, needs_curve, plan_.audit ? kDayBlocks : 0};
      const BatchResult done = backend.run(setup_.job(), batch, [&](double rows) { meter.add(rows); });
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const auto own = chooser_.add(trials.indices[row], batch.row(row), done.outcomes[row]);
        trials.ranks[row] = own.value_or(kWorstRank);
        collector.add(trials.indices[row], batch.row(row), done.outcomes[row]);
        tally.add(batch.row(row), done.outcomes[row], own);
      }
      if (auditor_) auditor_->add(done);
    });
    SweepResult rows = sweeper_.with_reason(tally.finish(std::move(collector).finish()));
    warn_of_budget(plan_.search, tried, rows.warnings);
    best_ = chooser_.finish();
    if (!chooser_.is_plateau()) return rows;
    sort_by_plateau(rows, chooser_.plateau(), selection_.top);
    if (best_ && selection_.verify < tried) {
      add_checks(rows, check_row(setup_, backend, *best_, outlook.window, selection_.verify > 0, monitor_));
    }
    return rows;
  }

  const Setup& setup_;
  const Selection& selection_;
  const StudyOptions& plan_;
  const Monitor& monitor_;
  Sweeper sweeper_{setup_};
  Chooser chooser_{setup_, selection_, plan_.search};
  std::optional<Auditor> auditor_;
  std::optional<Values> best_;
};

}  // namespace
}  // namespace research

Study study(const Strategy& strategy, const Bars& bars, const Options& options, const Selection& selection,
            const StudyOptions& plan, const Monitor& monitor) {
  if (plan.prior_trials > 0 && !plan.audit) throw InputError("--prior-trials counts only in an audit; add --audit");
  if (plan.prior_trials > Grid::kMaxPoints) throw InputError("--prior-trials: give a count of at most 10^18");
  research::check_search(plan.search);
  const Setup setup(strategy, bars, options);
  return research::Studier(setup, selection, plan, monitor).run(strategy, bars);
}

}  // namespace backsweep
