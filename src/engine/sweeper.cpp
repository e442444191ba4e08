#include "engine/sweeper.h"

#include <algorithm>

#include "backsweep/error.h"
#include "engine/large_vector.h"
#include "engine/meter.h"
#include "engine/tally.h"

namespace backsweep {
namespace {

// A Tally, and the rows that a Selection keeps.
class Results {
 public:
  Results(const Setup& setup, Backend& backend, std::uint64_t combinations, const Window& window, Collector collector,
          std::uint64_t verify, const Monitor& monitor)
      : collector_(std::move(collector)),
        ranking_(collector_.ranking()),
        tally_(setup, backend, {window, needs_curve(), combinations, verify}, monitor) {}

  bool needs_curve() const { return collector_.needs_curve(); }

  void add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome) {
    const bool matches = collector_.add(index, parameters, outcome);
    tally_.add(parameters, outcome,
               matches && tally_.verifies() ? std::optional(rank(ranking_, outcome)) : std::nullopt);
  }

  SweepResult finish() && { return tally_.finish(std::move(collector_).finish()); }

 private:
  Collector collector_;
  Metric ranking_;
  Tally tally_;
};

}  // namespace

Backend& Sweeper::backend(std::uint64_t rows) {
  if (!backend_ && setup_.options().backend == BackendKind::kAuto) {
    auto chooser = std::make_unique<AutoBackend>(setup_.options().threads);
    chooser_ = chooser.get();
    backend_ = std::move(chooser);
  }
  if (!backend_) backend_ = make_backend(setup_.options());
  if (chooser_ != nullptr) chooser_->expect(rows);
  return *backend_;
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

SweepResult Sweeper::sweep_grid(const Selection& selection, const Monitor& monitor) {
  Collector collector(selection, setup_.program().parameters);
  const Combinations grid = grid_combinations(setup_.program(), setup_.axes());
  const std::uint64_t count = grid_survey(monitor).count;
  if (!cutter_) cutter_.emplace(setup_, count);
  const Portion portion = selection.shard ? cutter_->cut(*selection.shard, monitor) : Portion{grid, count, 0, count};
  return sweep_portion(portion, std::move(collector), selection, monitor);
}

SweepResult Sweeper::sweep(const Combinations& combinations, const Selection& selection, const Monitor& monitor) {
  Collector collector(selection, setup_.program().parameters);
  const std::uint64_t count = survey(setup_, combinations, monitor).count;
  const Portion portion =
      selection.shard ? cut_walk(combinations, count, *selection.shard) : Portion{combinations, count, 0, count};
  SweepResult result = sweep_portion(portion, std::move(collector), selection, monitor);
  if (result.part) result.part->shard.in_order = true;
  return result;
}

SweepResult Sweeper::sweep_portion(const Portion& portion, Collector collector, const Selection& selection,
                                   const Monitor& monitor) {
  if (!selection.checkpoint.empty()) throw InputError("--checkpoint is not available in this build");
  const Window traded = window(monitor);
  collector.expect(portion.count);
  Results results(setup_, backend(portion.whole), portion.count, traded, std::move(collector),
                  portion.share_of(selection.verify), monitor);
  Meter meter(monitor, Stage::kSweeping, portion.count);

  std::vector<std::uint64_t> indices;
  std::vector<double> parameters;
  indices.reserve(std::min<std::uint64_t>(portion.count, kBatchRows));
  reserve_large(parameters, indices.capacity() * setup_.axes().size());
  const auto run_batch = [&] {
    const Batch batch{indices.size(), parameters, {&traded, 1}, results.needs_curve()};
    const BatchResult result = backend().run(setup_.job(), batch, [&](double rows) { meter.add(rows); });
    for (std::size_t row = 0; row < batch.rows; ++row) results.add(indices[row], batch.row(row), result.outcomes[row]);
    indices.clear();
    parameters.clear();
  };
  const auto visit = [&](std::uint64_t index, std::span<const double> values) {
    if (indices.size() == kBatchRows) run_batch();
    indices.push_back(index);
    for (const double value : values) parameters.push_back(value);
  };
  portion.combinations.walk({visit, [&](std::uint64_t /*index*/) { meter.add(0); }});
  if (!indices.empty()) run_batch();
  SweepResult result = with_reason(std::move(results).finish());
  if (result.part) result.part->whole_combinations = portion.whole;
  return result;
}

Trace Sweeper::buy_and_hold(const Window& window) {
  if (!buy_and_hold_) buy_and_hold_ = compile({"buy-and-hold", "long = close > 0"}).program;
  TradingRules rules = setup_.options().trading;
  rules.flat_at_session_end = false;
  rules.maintenance_pct = 0;
  return backend().trace({*buy_and_hold_, setup_.market(), rules}, {}, window);
}

RunResult Sweeper::run(const Combinations& combinations, const RunSelection& selection, const Monitor& monitor) {
  Collector collector({.metrics = selection.metrics}, setup_.program().parameters);
  const Survey found = survey(setup_, combinations, monitor);
  const Window traded = window(monitor);
  Results results(setup_, backend(), found.count, traded, std::move(collector), selection.verify ? 1 : 0, monitor);
  Meter meter(monitor, Stage::kSweeping, 1);
  Trace trace;
  const auto visit = [&](std::uint64_t index, std::span<const double> values) {
    trace = backend().trace(setup_.job(), values, traded);
    results.add(index, values, trace.outcome);
  };
  combinations.walk({visit, [&](std::uint64_t /*index*/) { meter.add(0); }});
  for (Trade& trade : trace.trades) {
    trade.entry_bar -= traded.begin;
    trade.exit_bar -= traded.begin;
  }

  Trace held = buy_and_hold(traded);
  Collector held_row({.metrics = selection.metrics}, {});
  held_row.add(0, {}, held.outcome);
  const auto time = setup_.market().bars().time().subspan(traded.begin, traded.end - traded.begin);
  return {.row = with_reason(std::move(results).finish()),
          .trades = std::move(trace.trades),
          .time = {time.begin(), time.end()},
          .equity = std::move(trace.equity),
          .buy_and_hold_metrics = std::move(held_row).finish().metrics,
          .buy_and_hold_equity = std::move(held.equity)};
}

}  // namespace backsweep
