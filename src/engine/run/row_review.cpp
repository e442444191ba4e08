#include "engine/run/row_review.h"

#include "engine/run/script_failure.h"

namespace backsweep {

RowReview::RowReview(const Setup& setup, Backend& backend, const Verifier::Scope& scope, const Monitor& monitor)
    : setup_(setup), backend_(backend), window_(scope.window) {
  if (scope.combinations > 0 && (scope.wanted > 0 || setup.options().precision == Precision::kF32)) {
    verifier_.emplace(setup, backend, scope, monitor);
  }
}

void RowReview::add(const Tally& later) {
  tally_.count += later.count;
  tally_.notices += later.notices;
  tally_.findings += later.findings;
  if (!tally_.failed_row) tally_.failed_row = later.failed_row;
}

void RowReview::carry(CheckpointRecord& record) {
  record.carry(tally_.count, tally_.notices, tally_.findings.never_ready, tally_.findings.has_late_start,
               tally_.findings.has_trades);
  if (verifier_) verifier_->carry(record);
}

SweepResult RowReview::finish(SweepResult result) {
  const std::span<const Time> time = setup_.market().bars().time();
  result.combinations = tally_.count;
  if (verifier_) verifier_->finish(result);
  result.period = {static_cast<std::size_t>(window_.end - window_.begin), time[window_.begin], time[window_.end - 1]};
  if (setup_.options().common_start) result.common_start = result.period.first_time;
  result.backend = backend_.description();
  result.notices = tally_.notices;
  result.rules = setup_.script_rules();
  if (result.part) result.part->findings = tally_.findings;
  result.warnings = sweep_warnings(setup_, result, tally_.findings);
  if (tally_.failed_row) warn_of_failure(setup_, *tally_.failed_row, window_, result.warnings);
  return result;
}

SweepResult check_row(const Setup& setup, Backend& backend, std::span<const double> parameters, const Window& window,
                      const Needs& needs, bool verify, const Monitor& monitor, std::optional<double> cash) {
  const Verifier::Scope scope{window, needs | kNeedsCurve, 1, verify ? 1U : 0U, cash};
  RowReview review(setup, backend, scope, monitor);
  if (!review.verifies()) return {};
  review.add(parameters, run_one(backend, with_cash(setup.job(), cash), parameters, window, scope.needs), std::nullopt);
  return review.finish({});
}

}  // namespace backsweep
