#include "research/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/count.h"
#include "core/spelling.h"
#include "engine/run/buy_and_hold.h"
#include "engine/run/traces.h"
#include "engine/setup/costs.h"
#include "research/overfitting.h"

namespace backsweep::research {
namespace {

StressTest stress_test(const char* name, const Outcome& outcome) {
  return {name, outcome[Metric::kReturnPct], outcome[Metric::kSharpe], outcome[Metric::kMaxDrawdownPct],
          outcome[Metric::kTrades]};
}

Outcome at_doubled_costs(const Setup& setup, Backend& backend, std::span<const double> parameters,
                         const Window& window) {
  // A portfolio's instruments are part of its market.
  std::optional<Setup> costly;
  if (setup.joint() != nullptr && !setup.options().market.instruments.empty()) {
    Options options = setup.options();
    for (Instrument& instrument : options.market.instruments) {
      if (instrument.fee_per_unit) *instrument.fee_per_unit *= 2;
    }
    costly.emplace(setup.strategy(), setup.universe(), options);
  }
  Job job = (costly ? *costly : setup).job();
  job.rules = with_doubled_costs(job.rules);
  return run_one(backend, job, parameters, window);
}

// To four digits. NaN unless the row gains with no fee.
double break_even_fee_pct(Backend& backend, Job job, std::span<const double> parameters, const Window& window,
                          Meter& meter) {
  const auto gains_at = [&](double fee_pct) {
    meter.add(0);
    job.rules.fee_pct = fee_pct;
    return run_one(backend, job, parameters, window)[Metric::kReturnPct] > 0;
  };
  double low = 1e-7, high = 99;
  if (!gains_at(low)) return std::nan("");
  while (high > low * 1.0001) {
    const double middle = std::sqrt(low * high);
    (gains_at(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

Auditor::Auditor(const Setup& setup, const Outlook& outlook, std::uint64_t prior_trials)
    : setup_(setup),
      window_(outlook.window),
      prior_trials_(prior_trials),
      days_(setup.market().days_of(window_.begin, window_.end)) {
  if (days_.size() < kLeastAuditDays) {
    throw InputError("",
                     spell("`--audit` needs daily returns of at least {} days, and {} has {} to trade", kLeastAuditDays,
                           setup.data_name(), count_of(days_.size(), "day")),
                     "use more data");
  }
  if (outlook.count > kMaxAuditRows) {
    throw InputError(
        mention("--audit"),
        fmt::format("{} combinations are past the limit of {}", with_commas(outlook.count), with_commas(kMaxAuditRows)),
        spell("take larger steps, or use `--search`"));
  }
  blocks_.reserve(outlook.count * kDayBlocks);
}

void Auditor::add(const BatchResult& batch) {
  blocks_.insert(blocks_.end(), batch.blocks.begin(), batch.blocks.end());
  for (const Outcome& outcome : batch.outcomes) {
    const double sharpe = outcome[Metric::kSharpe], off = sharpe - sharpe_mean_;
    if (!std::isfinite(sharpe)) continue;
    sharpe_mean_ += off / ++sharpe_count_;
    sharpe_squares_ += off * (sharpe - sharpe_mean_);
  }
}

void Auditor::deflate(const Trace& best, Audit& audit) const {
  const Moments moments = moments_of(daily_returns(setup_.market(), window_, best.equity));
  const double given = setup_.options().trading.periods_per_year, steps = moments.count - 1;
  const double periods = given > 0 ? given : 365.25 * steps / (days_.back().date - days_.front().date);

  double deviation = sharpe_count_ > 1 ? std::sqrt(sharpe_squares_ / (sharpe_count_ - 1)) : 0;
  // Earlier trials may have been quite unlike these, so they are taken to vary at least as unrelated ones do.
  if (prior_trials_ > 0 || sharpe_count_ < 2) deviation = std::max(deviation, std::sqrt(periods / steps));
  audit.sharpe = best.outcome[Metric::kSharpe];
  audit.skewness = moments.skewness;
  audit.kurtosis = moments.kurtosis;
  audit.trial_sharpe_deviation = deviation;
  audit.luck_sharpe = luck_sharpe(audit.trials, deviation);
  audit.deflated_sharpe =
      std::isnan(audit.sharpe) ? audit.sharpe : deflated_sharpe(moments, audit.luck_sharpe / std::sqrt(periods));
}

Audit Auditor::judge(std::span<const double> best, const Setup* delayed, Sweeper& sweeper,
                     const Monitor& monitor) const {
  Backend& backend = sweeper.backend();
  const std::uint64_t made = blocks_.size() / kDayBlocks;
  Audit audit{
      .trials = made + prior_trials_, .prior_trials = prior_trials_, .days = days_.size(), .blocks = kDayBlocks};
  audit.parameters = setup_.columns_of(best);

  Meter meter(monitor, Stage::kAuditing, 2.0 * made);
  const CrossValidation splits = cross_validate(blocks_, meter);
  audit.overfitting_probability = splits.overfit;
  audit.loss_probability = splits.loses;
  const Trace trace = backend.trace(setup_.job(), best, window_);
  deflate(trace, audit);

  const char* held = setup_.benchmark() != nullptr ? "benchmark"
                     : setup_.joint() != nullptr   ? "equal weight"
                                                   : "buy and hold";
  std::vector<StressTest>& tests = audit.stress_tests;
  tests.push_back(stress_test("as swept", trace.outcome));
  if (delayed != nullptr) tests.push_back(stress_test(kLateTest, run_one(backend, delayed->job(), best, window_)));
  tests.push_back(stress_test("doubled costs", at_doubled_costs(setup_, backend, best, window_)));
  tests.push_back(stress_test(held, buy_and_hold(setup_, backend, window_).outcome));
  audit.takes_fee_pct = !setup_.market().allows_negative();
  audit.break_even_fee_pct =
      audit.takes_fee_pct ? break_even_fee_pct(backend, setup_.job(), best, window_, meter) : std::nan("");
  std::optional<StressTest> without_interest;
  if (Job job = setup_.job(); job.rules.interest_pct > 0) {
    job.rules.interest_pct = 0;
    without_interest = stress_test("without interest", run_one(backend, job, best, window_));
  }
  pronounce(audit, has_costs(setup_.options().trading, setup_), without_interest);
  return audit;
}

}  // namespace backsweep::research
