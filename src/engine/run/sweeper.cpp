#include "engine/run/sweeper.h"

#include <fmt/format.h>

#include "backsweep/error.h"
#include "engine/run/buy_and_hold.h"
#include "engine/run/holdings.h"
#include "engine/run/pass.h"
#include "engine/run/standing.h"
#include "engine/run/traces.h"
#include "engine/select/rows.h"
#include "engine/setup/backends.h"

namespace backsweep {

Backend& Sweeper::backend(std::uint64_t rows) {
  if (!backend_ && setup_.options().backend == BackendKind::kAuto) {
    auto chooser = std::make_unique<AutoBackend>(gpu_request(setup_.options()));
    chooser_ = chooser.get();
    chooser_->expect_sweeps(sweeps_);
    backend_ = std::move(chooser);
  }
  if (!backend_) backend_ = make_backend(setup_.options(), setup_.job());
  if (chooser_ != nullptr) chooser_->expect(rows);
  return *backend_;
}

void Sweeper::settle_backend(std::span<const double> example, std::span<const Window> windows, std::uint64_t rows,
                             bool is_shard, Checkpoint* checkpoint) {
  const Precision recorded = checkpoint == nullptr ? Precision::kAuto : checkpoint->arithmetic();
  // Under f32, the options already rule out pairs.
  const Precision precision = setup_.options().precision == Precision::kF32 ? Precision::kF32 : recorded;
  const bool is_named = setup_.options().backend != BackendKind::kAuto;
  if (is_named && recorded != Precision::kAuto &&
      (!backend_ || backend_->is_in_pairs() != (recorded == Precision::kF32x2))) {
    Options as_recorded = setup_.options();
    as_recorded.precision = precision;
    backend_ = make_backend(as_recorded, setup_.job());
  }
  backend(rows);
  if (is_named && checkpoint != nullptr) checkpoint->set_backend(checkpoint->backend(), backend_->is_in_pairs());
  if (chooser_ == nullptr) return;
  if (checkpoint == nullptr && !is_shard) return chooser_->unpin();
  if (recorded == Precision::kAuto) {
    const BackendKind chosen = chooser_->pin_by_model(setup_.job(), {1, example, windows}, rows, is_shard);
    if (checkpoint != nullptr) checkpoint->set_backend(chosen, chooser_->is_in_pairs());
    return;
  }
  try {
    chooser_->pin(setup_.job(), checkpoint->backend(), precision, "as the checkpoint records");
  } catch (const BackendError& error) {
    throw BackendError("", fmt::format("the checkpoint's rows came from a GPU, but {}", error.finding()),
                       "go on where there is one");
  }
}

SweepResult Sweeper::with_reason(SweepResult result) const {
  if (chooser_ != nullptr) result.backend_reason = chooser_->reason();
  return result;
}

const Survey& Sweeper::grid_survey(const Monitor& monitor) {
  if (!grid_survey_) grid_survey_ = survey_grid(setup_, monitor);
  return *grid_survey_;
}

Window Sweeper::window(const Monitor& monitor) {
  return setup_.options().common_start ? common_window(setup_, grid_survey(monitor)) : setup_.window();
}

SweepResult Sweeper::sweep_grid(const Selection& selection, const Monitor& monitor, Checkpoint* checkpoint) {
  Collector collector(selection, setup_.metrics());
  Portion portion{grid_combinations(setup_.program(), setup_.axes())};
  const Survey& whole = grid_survey(monitor);
  portion.count = portion.whole = whole.count;
  if (!cutter_) cutter_.emplace(setup_, whole.count);
  if (selection.shard) portion = cutter_->cut(*selection.shard, monitor);
  return sweep_portion(portion, whole, std::move(collector), selection, monitor, checkpoint);
}

SweepResult Sweeper::sweep(const Combinations& combinations, const Selection& selection, const Monitor& monitor,
                           Checkpoint* checkpoint) {
  Collector collector(selection, setup_.metrics());
  const Survey whole = survey(setup_, combinations, monitor);
  const Portion portion = cut_walk(combinations, whole.count, selection.shard.value_or(Shard()));
  SweepResult result = sweep_portion(portion, whole, std::move(collector), selection, monitor, checkpoint);
  if (result.part) result.part->shard.in_order = true;
  return result;
}

SweepResult Sweeper::sweep_portion(const Portion& portion, const Survey& whole, Collector collector,
                                   const Selection& selection, const Monitor& monitor, Checkpoint* checkpoint) {
  const Window traded = window(monitor);
  collector.expect(portion.count);
  const Objective ranking = collector.ranking();
  settle_backend(whole.example, {&traded, 1}, whole.count, selection.shard.has_value(), checkpoint);
  Pass pass(setup_, backend(), std::move(collector), traded, portion.count, portion.share_of(selection.verify),
            monitor);
  const std::size_t redone_before = backend().rows_redone();
  pass.sweep(portion.combinations, checkpoint);
  const std::size_t redone = backend().rows_redone() - redone_before;
  SweepResult result = with_reason(std::move(pass).finish());
  warn_of_rows_redone(redone, portion.count, result.warnings);
  if (result.part) result.part->whole_combinations = whole.count;
  if (whole.count > 1 && (selection.top > 0 || !selection.sort.empty()) &&
      !can_rank(setup_, traded, ranking.metrics())) {
    result.warnings.push_back("the period " + few_days_problem(ranking.name(), "one"));
  }
  if (!selection.shard) warn_of_empty_objective(selection.sort, result);
  pass_on(result, selection.sink);
  return result;
}

RunResult Sweeper::run(const Combinations& combinations, const RunSelection& selection, const Monitor& monitor) {
  const Collector collector({.metrics = selection.metrics}, setup_.metrics());
  const Needs needs = collector.needs() | kNeedsCurve;
  const Survey found = survey(setup_, combinations, monitor);
  const Window traded = window(monitor);
  Pass pass(setup_, backend(), collector, traded, found.count, selection.verify ? 1 : 0, monitor);
  Trace trace;
  std::optional<RunResult::AfterWarmUp> after_warm_up;
  const auto visit = [&](std::uint64_t index, std::span<const double> values) {
    trace = full_trace(backend(), setup_.job(), values, traded);
    pass.add(index, values, trace.outcome);
    const Window ready{trace.outcome.first_decision, traded.end};
    if (ready.begin <= traded.begin || ready.begin >= ready.end) return;
    after_warm_up = {setup_.market().bars().time()[ready.begin],
                     collector.shown(run_one(backend(), setup_.job(), values, ready, needs), values),
                     collector.shown(buy_and_hold(setup_, backend(), ready, needs).outcome)};
  };
  combinations.walk({visit, [&](std::uint64_t /*index*/) { pass.tick(); }});
  renumber(trace, traded.begin);

  Standing standing = standing_of(setup_, traded, trace);
  std::optional<PortfolioResult> portfolio;
  if (setup_.joint() != nullptr) portfolio = portfolio_of(setup_, traded, trace, selection.holdings);
  Trace held = buy_and_hold(setup_, backend(), traded, needs);
  const auto time = setup_.market().bars().time().subspan(traded.begin, traded.end - traded.begin);
  RunResult result{.row = with_reason(std::move(pass).finish()),
                   .trades = std::move(trace.trades),
                   .time = {time.begin(), time.end()},
                   .equity = std::move(trace.equity),
                   .buy_and_hold_metrics = collector.shown(held.outcome),
                   .buy_and_hold_equity = std::move(held.equity),
                   .after_warm_up = std::move(after_warm_up),
                   .fills = std::move(trace.fills),
                   .standing = std::move(standing),
                   .figures = figures_of(setup_, needs),
                   .benchmark = benchmark_name(setup_),
                   .symbols = setup_.symbol_names(),
                   .portfolio = std::move(portfolio),
                   .order_ids = order_ids(setup_.program())};
  if (setup_.program().pine && result.equity.back() == 0) result.row.warnings.push_back(pine_ruin_warning());
  if (setup_.joint() != nullptr) warn_of_entries_past_margin(result.trades, result.row.warnings);
  finish_curves(setup_, traded, result);
  return result;
}

}  // namespace backsweep
