#include "research/study.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/column_names.h"
#include "core/spelling.h"
#include "engine/run/row_review.h"
#include "engine/run/sweeper.h"
#include "engine/select/rows.h"
#include "plan/row_order.h"
#include "research/audit.h"
#include "research/call.h"
#include "research/chooser.h"
#include "research/journal.h"
#include "research/overfitting.h"
#include "research/search.h"

namespace backsweep {
namespace research {
namespace {

using Values = std::vector<double>;

// Finds the first row of a sorted result, or else the one with the best Sharpe if that is shown.
class BestShown {
 public:
  explicit BestShown(const Selection& selection) : is_sorted_(!selection.sort.empty() || selection.top > 0) {}

  void see(const RowBatch& rows) {
    if (rows.index.empty()) return;
    if (is_sorted_) return take(rows, 0);
    for (const Column& column : rows.metrics) {
      for (std::size_t row = 0; row < rows.index.size() && column.name == "sharpe"; ++row) {
        const std::uint64_t own = rank_of_score(column.values[row]);
        if (values_ && own >= rank_) continue;
        rank_ = own;
        take(rows, row);
      }
    }
  }

  const std::optional<Values>& values() const { return values_; }

 private:
  void take(const RowBatch& rows, std::size_t row) {
    Values& values = values_.emplace();
    for (const Column& column : rows.parameters) values.push_back(column.values[row]);
  }

  bool is_sorted_;
  std::optional<Values> values_;
  std::uint64_t rank_ = kWorstRank;
};

void sort_by_plateau(SweepResult& rows, const Plateaus& plateaus, std::uint64_t top) {
  Column means{std::string(kPlateau)}, scores{std::string(kPlateauScore)};
  std::vector<std::uint64_t> ranks;
  for (const std::uint64_t index : rows.index) {
    means.values.push_back(plateaus.means[index]);
    scores.values.push_back(plateaus.scores[index]);
    ranks.push_back(rank_of_score(plateaus.scores[index]));
  }
  rows.metrics.push_back(std::move(means));
  rows.metrics.push_back(std::move(scores));
  reorder(rows, best_first(ranks, top));
}

// Empty unless a parameter with three or more values is at its lowest or highest.
std::string edge_note(const std::vector<Axis>& axes, std::span<const double> best) {
  std::string edges;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto [lowest, highest] = std::minmax_element(axes[i].values.begin(), axes[i].values.end());
    if (axes[i].values.size() < 3 || !axes[i].labels.empty() || (best[i] != *lowest && best[i] != *highest)) continue;
    edges += fmt::format("{}{}={} is the {}", edges.empty() ? "" : ", ", axes[i].name, best[i],
                         best[i] == *lowest ? "lowest" : "highest");
  }
  if (edges.empty()) return edges;
  return fmt::format("the best row is on the grid's edge ({}); better values may lie beyond it", edges);
}

// Shards in the grid's order part rows that share their indicators, if a parameter such as a stop comes first.
std::string shard_note(const Setup& setup, const Shard& shard) {
  const std::uint64_t shared = plan::shared_parameters(setup.program());
  const Axis* cheap = nullptr;
  for (std::size_t i = 0; i < setup.axes().size() && shard.in_order && shard.count > 1; ++i) {
    const Axis& axis = setup.axes()[i];
    if (axis.values.size() == 1) continue;
    if ((shared >> i & 1) == 0) {
      cheap = &axis;
    } else if (cheap != nullptr) {
      return fmt::format("{0} is declared before {1}, so shards repeat each other's indicators; declare {0} last",
                         cheap->name, axis.name);
    }
  }
  return "";
}

class Studier {
 public:
  Studier(const Setup& setup, const Selection& selection, const StudyOptions& plan, const Monitor& monitor,
          Checkpoint* checkpoint, Workers* workers)
      : setup_(setup),
        selection_(selection),
        plan_(plan),
        monitor_(monitor),
        checkpoint_(checkpoint),
        workers_(workers) {}

  Study run() {
    const bool is_plain = plan_.search.kind != SearchKind::kDescent && !chooser_.is_plateau() && !plan_.audit;
    Study result;
    result.rows = is_plain ? run_plain() : run_trials();
    if (!best_) {
      if (plan_.audit) result.rows.warnings.push_back(spell("`--audit` has no row to judge; loosen `--where`"));
      return result;
    }
    result.best.emplace();
    for (std::size_t i = 0; i < best_->size(); ++i) result.best->emplace(setup_.axes()[i].name, (*best_)[i]);
    // A shard's best row says nothing of the grid's edge.
    const std::string note =
        selection_.shard ? shard_note(setup_, *selection_.shard) : edge_note(setup_.axes(), *best_);
    if (!note.empty()) result.notes.push_back(note);
    if (auditor_) {
      Options late = setup_.options();
      ++late.delay;
      const Setup delayed(setup_.strategy(), setup_.universe(), late);
      result.audit = auditor_->judge(*best_, delayed, sweeper_.backend(), monitor_);
    }
    return result;
  }

 private:
  SweepResult run_plain() {
    BestShown best(selection_);
    Selection watched = selection_;
    if (selection_.sink) {
      watched.sink = [&](const RowBatch& rows) {
        best.see(rows);
        selection_.sink(rows);
      };
    }
    const bool is_search = plan_.search.kind != SearchKind::kGrid;
    if (is_search) preview_of(setup_, plan_.search, monitor_);
    SweepResult rows = is_search
                           ? sweeper_.sweep(sampled_combinations(setup_, plan_.search), watched, monitor_, checkpoint_)
                           : sweeper_.sweep_grid(watched, monitor_, checkpoint_);
    best.see({rows.parameters, rows.metrics, rows.index});
    best_ = best.values();
    warn_of_budget(plan_.search, rows.part ? rows.part->whole_combinations : rows.combinations, rows.warnings);
    return rows;
  }

  SweepResult run_trials() {
    constexpr std::string_view kLeaveOne = "leave out one of them";
    if (plan_.audit) refuse_shard(selection_, "an audit needs every row at once", kLeaveOne);
    if (chooser_.is_plateau())
      refuse_shard(selection_, spell("`--sort plateau` needs every row's neighbours"), kLeaveOne);
    refuse_shard(selection_, "a descent steers by every row so far", spell("use `--search sobol`, or run it whole"));
    if (chooser_.is_plateau()) refuse_sink(selection_);
    // No row's plateau is known before all are in.
    Collector collector(chooser_.is_plateau() ? Selection{selection_.metrics, selection_.where} : selection_,
                        setup_.metrics());
    const Preview preview = preview_of(setup_, plan_.search, monitor_);
    if (plan_.audit) {
      auditor_.emplace(setup_, selection_, preview, plan_, checkpoint_, workers_);
      sweeper_.expect_sweeps(auditor_->usual_sweeps());
    }
    collector.expect(preview.count);
    const Needs needs = collector.needs() | chooser_.needs() | Needs{.curve = plan_.audit};
    sweeper_.settle_backend(preview.example, {&preview.window, 1}, preview.count, false, checkpoint_);
    Backend& backend = sweeper_.backend();
    Journal journal(checkpoint_, setup_.options().threads, workers_);
    RowReview review(setup_, backend, {preview.window, needs, preview.count, selection_.verify}, monitor_);
    Meter meter(monitor_, Stage::kSweeping, preview.count);

    const std::uint64_t tried = explore(setup_, plan_.search, kBatchRows, meter, [&](Trials& trials) {
      const Batch batch =
          needs.batch(trials.indices.size(), trials.parameters, {&preview.window, 1}, plan_.audit ? kDayBlocks : 0);
      collector.pass_on_if_full();
      const BatchResult done = journal.run(backend, setup_.job(), batch, meter);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const auto own = chooser_.add(trials.indices[row], batch.row(row), done.outcomes[row]);
        trials.ranks[row] = own.value_or(kWorstRank);
        collector.add(trials.indices[row], batch.row(row), done.outcomes[row]);
        review.add(batch.row(row), done.outcomes[row], own);
      }
      if (auditor_) auditor_->add(done);
    });
    SweepResult rows = sweeper_.with_reason(review.finish(std::move(collector).finish()));
    warn_of_budget(plan_.search, tried, rows.warnings);
    warn_of_empty_objective(selection_.sort, rows);
    best_ = chooser_.finish();
    pass_on(rows, selection_.sink);
    if (!chooser_.is_plateau()) return rows;
    sort_by_plateau(rows, chooser_.plateaus(), selection_.top);
    if (best_ && selection_.verify < tried) {
      add_checks(rows, check_row(setup_, backend, *best_, preview.window, needs, selection_.verify > 0, monitor_));
    }
    return rows;
  }

  const Setup& setup_;
  const Selection& selection_;
  const StudyOptions& plan_;
  const Monitor& monitor_;
  Checkpoint* checkpoint_;
  Workers* workers_;
  Sweeper sweeper_{setup_};
  Chooser chooser_{setup_, selection_, plan_.search};
  std::optional<Auditor> auditor_;
  std::optional<Values> best_;
};

}  // namespace

Study study_of(const Setup& setup, const Selection& selection, const StudyOptions& plan, const Monitor& monitor,
               Checkpoint* checkpoint, Workers* workers) {
  return Studier(setup, selection, plan, monitor, checkpoint, workers).run();
}

Study study_on(Cluster* cluster, const Strategy& strategy, const PriceData& data, const Options& options,
               const Selection& selection, const StudyOptions& plan, const Monitor& monitor) {
  if (plan.prior_trials > 0 && !plan.audit)
    throw InputError("", spell("`--prior-trials` counts only in an audit"), spell("add `--audit`"));
  if (plan.permutations.count && !plan.audit)
    throw InputError("", spell("`--permutations` belongs to an audit"), spell("add `--audit`"));
  if (plan.prior_trials > Grid::kMaxPoints)
    throw InputError(mention("--prior-trials"), "give a count of at most 10^18", "");
  check_search(plan.search);
  const Call call(cluster, strategy, data, options, Starts::kAsGiven, selection, [&](Fingerprint& fingerprint) {
    fingerprint.add({.search = plan.search, .study = plan});
    fingerprint.add(plan.search, plan.permutations);
  });
  Study result = study_of(call.setup(), selection, plan, monitor, call.checkpoint(), call.workers());
  call.report(result.rows);
  return result;
}

}  // namespace research

Study study(const Strategy& strategy, const PriceData& data, const Options& options, const Selection& selection,
            const StudyOptions& plan, const Monitor& monitor) {
  return research::study_on(nullptr, strategy, data, options, selection, plan, monitor);
}

}  // namespace backsweep
