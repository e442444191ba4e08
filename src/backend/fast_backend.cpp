#include "backend/fast_backend.h"

#include <optional>

#include "trading/route.h"

namespace backsweep {
namespace {

using trading::account::Runs;

Outcome outcome_of(const EndedRun& run, const Runs& runs, std::span<BlockSums> blocks = {}) {
  Outcome outcome = runs.outcome(runs.spans()[run.window], run.results, blocks);
  outcome.first_decision = run.first_decision;
  return outcome;
}

}  // namespace

BatchResult AccountRunner::run_on_account(const Job& job, const Batch& batch, const Progress& progress) {
  if (batch.rows * batch.windows.size() == 0) return {};
  const std::size_t windows = batch.windows.size(), blocks = batch.day_blocks;
  const Runs runs(job, batch.windows, {batch.needs_curve, batch.day_blocks, batch.account_metrics});
  const bool has_all_notices = trading::needs_account(job);
  BatchResult result = BatchResult::sized_for(batch);
  run_accounts(job, batch, runs, progress, [&](const EndedRun& run) {
    const std::size_t at = run.row * windows + run.window;
    Outcome& outcome = result.outcomes[at] =
        outcome_of(run, runs, std::span(result.blocks).subspan(at * blocks, blocks));
    if (!has_all_notices) outcome.notices = trading::as_on_quick_routes(outcome.notices);
  });
  return result;
}

BatchResult FastBackend::run(const Job& job, const Batch& batch, const Progress& progress) {
  if (batch.rows * batch.windows.size() == 0) return {};
  if (trading::route_of(job) == Route::kAccount) return run_on_account(job, batch, progress);
  if (batch.account_metrics.empty()) return run_quickly(job, batch, progress);

  // Both routes run, so that asking for one more metric changes no bit of the others.
  constexpr double kQuickShare = 0.125;
  const auto share_of = [&](double share) {
    return [&, share](double rows) { progress ? progress(share * rows) : void(); };
  };
  BatchResult result = run_quickly(job, batch, share_of(kQuickShare));
  Batch without_blocks = batch;
  without_blocks.day_blocks = 0;
  const BatchResult more = run_on_account(job, without_blocks, share_of(1 - kQuickShare));
  for (std::size_t run = 0; run < result.outcomes.size(); ++run)
    trading::add_account_metrics(result.outcomes[run], more.outcomes[run]);
  return result;
}

Trace FastBackend::trace(const Job& job, std::span<const double> parameters, const Window& window) {
  return trading::route_of(job) == Route::kAccount ? trace_on_account(job, parameters, window)
                                                   : trace_quickly(job, parameters, window);
}

Trace AccountRunner::trace_on_account(const Job& job, std::span<const double> parameters, const Window& window) {
  const Batch batch{.rows = 1, .parameters = parameters, .windows = {&window, 1}};
  const Runs counted(job, batch.windows, {.needs_curve = true, .metrics = MetricSet::all()});
  std::optional<Outcome> outcome;
  run_accounts(job, batch, counted, {}, [&](const EndedRun& run) { outcome = outcome_of(run, counted); });
  Trace trace;
  if (!outcome) return trace;
  trace.outcome = *outcome;
  const Runs runs(job, batch.windows, {.needs_curve = false, .needs_log = true},
                  Runs::log_size(job, window, trace.outcome));
  run_accounts(job, batch, runs, {}, [&](const EndedRun& run) { runs.read_log(run.program, run.results, trace); });
  if (!trading::needs_account(job)) trace.outcome.notices = trading::as_on_quick_routes(trace.outcome.notices);
  return trace;
}

}  // namespace backsweep
