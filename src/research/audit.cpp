#include "research/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/count.h"
#include "core/spelling.h"
#include "engine/run/buy_and_hold.h"
#include "research/altered_job.h"
#include "research/overfitting.h"
#include "research/statistics.h"
#include "research/verdict.h"

namespace backsweep::research {
namespace {

// Finds the fee to four digits. It is NaN unless the row gains with no fee.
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

// The chance that any of so many unrelated trials is lucky, where `each` is the chance that one is.
double chance_among(double trials, double each) { return trials > 0 ? -std::expm1(trials * std::log1p(-each)) : 0; }

// A signal that needs a spell of high volume or volatility is rarer once the bars are parted. The rows then get less of
// the drift, and of luck, than on the real market.
bool are_rows_idler(const Shuffles& shuffles, const Reached& real) {
  constexpr double kLeastShare = 0.75;
  return Spread(shuffles.trades).mean() < kLeastShare * real.trades ||
         Spread(shuffles.exposures).mean() < kLeastShare * real.exposure;
}

// Earlier trials are taken as another grid, whose rows are as alike as these. docs/audit.md has the formulas.
void weigh_luck(const Shuffles& shuffles, const Reached& real, double usual_deviation, Audit& audit,
                Circumstances& known) {
  double& luck = audit.evidence.luck_probability;
  luck = audit.independent_trials = audit.independent_prior_trials = std::nan("");
  if (shuffles.test.sharpes.empty()) return;
  const auto made = static_cast<double>(audit.trials - audit.prior_trials),
             prior = static_cast<double>(audit.prior_trials);
  const Spread row(shuffles.row_sharpes), best(shuffles.test.sharpes);
  const double deviation = row.deviation() > 0 ? row.deviation() : usual_deviation;
  // Rows that mostly do not trade there give no sign of how alike they are.
  const double own = audit.independent_trials = 2 * best.count() < shuffles.test.sharpes.size()
                                                    ? made
                                                    : unrelated_trials((best.mean() - row.mean()) / deviation, made);
  audit.independent_prior_trials = prior > made || prior == 0 ? prior * own / made
                                   : made > 1                 ? std::pow(prior, std::log(own) / std::log(made))
                                                              : 1;
  known.are_rows_idler = are_rows_idler(shuffles, real);
  known.luck_of_alpha = chance_among(known.are_rows_idler ? own : 1, known.alpha.p_value);
  luck = std::max(shuffles.test.p_value, known.luck_of_alpha);
  const double each = normal_tail((audit.sharpe - std::max(row.mean(), 0.0)) / deviation);
  luck += (1 - luck) * chance_among(audit.independent_prior_trials, each);
}

}  // namespace

Auditor::Auditor(const Setup& setup, const Selection& selection, const Preview& preview, const StudyOptions& plan,
                 Checkpoint* checkpoint, Workers* workers)
    : setup_(setup),
      selection_(selection),
      plan_(plan),
      window_(preview.window),
      permuter_(setup_, plan.permutations, Permutations::kAuto, checkpoint, workers) {
  if (const std::size_t days = setup_.market().days_of(window_.begin, window_.end).size(); days < kLeastAuditDays) {
    throw InputError("",
                     spell("`--audit` needs daily returns of at least {} days, and {} has {} to trade", kLeastAuditDays,
                           setup_.data_name(), count_of(days, "day")),
                     "use more data");
  }
  if (preview.count > kMaxAuditRows) {
    throw InputError(
        mention("--audit"),
        fmt::format("{} combinations are past the limit of {}", with_commas(preview.count), with_commas(kMaxAuditRows)),
        spell("take larger steps, or use `--search`"));
  }
  sharpes_.reserve(preview.count);
  blocks_.reserve(preview.count * kDayBlocks);
}

void Auditor::add(const BatchResult& batch) {
  blocks_.insert(blocks_.end(), batch.blocks.begin(), batch.blocks.end());
  for (const Outcome& outcome : batch.outcomes) {
    sharpes_.push_back(outcome[Metric::kSharpe]);
    trades_ += outcome[Metric::kTrades];
    exposure_ += outcome[Metric::kExposurePct];
  }
}

void Auditor::deflate(const DailyRecord& best, Audit& audit) const {
  const Moments moments = moments_of(best.returns());
  const Spread trials(sharpes_);
  const double periods = best.periods_per_year(), own = std::pow(trials.deviation(), 2);
  // Earlier trials may have been quite unlike these, so they are taken to vary at least as unrelated ones do.
  const double earlier = std::max(own, periods / (moments.count - 1));
  const double deviation =
      std::sqrt(std::lerp(own, earlier, trials.count() < 2 ? 1 : 1.0 * audit.prior_trials / audit.trials));
  audit.skewness = moments.skewness;
  audit.kurtosis = moments.kurtosis;
  audit.trial_sharpe_deviation = deviation;
  audit.luck_sharpe = luck_sharpe(audit.trials, deviation);
  audit.deflated_sharpe =
      std::isnan(audit.sharpe) ? audit.sharpe : deflated_sharpe(moments, audit.luck_sharpe / std::sqrt(periods));
}

Audit Auditor::judge(std::span<const double> best, const Setup& delayed, Backend& backend,
                     const Monitor& monitor) const {
  const double sweep_seconds = stopwatch_.seconds();
  Backend& lone = backend.for_lone_rows();
  const Trace trace = lone.trace(setup_.job(), best, window_), held = buy_and_hold(setup_, backend, window_);
  Audit audit{.parameters = setup_.columns_of(best),
              .trials = sharpes_.size() + plan_.prior_trials,
              .prior_trials = plan_.prior_trials,
              .days = setup_.market().days_of(window_.begin, window_.end).size(),
              .sharpe = trace.outcome[Metric::kSharpe],
              .blocks = kDayBlocks};

  Meter meter(monitor, Stage::kAuditing, 2.0 * sharpes_.size());
  const Overfitting splits = overfitting_of(blocks_, meter);
  audit.overfitting_probability = splits.overfit;
  audit.loss_probability = splits.loses;
  const DailyRecord record(setup_, backend, window_, trace.equity, held);
  deflate(record, audit);
  audit.evidence = record.evidence(trace.outcome, plan_.permutations.seed);

  Circumstances known{stress_test("as swept", trace.outcome), stress_test(benchmark_name(setup_), held.outcome),
                      record.alpha(), has_costs(setup_.options().trading, setup_)};
  std::vector<StressTest>& tests = audit.stress_tests;
  tests.push_back(known.own);
  tests.push_back(stress_test(kLateTest, run_one(lone, delayed.job(), best, window_)));
  tests.push_back(stress_test("doubled costs", run_one(lone, AlteredJob(setup_, 2).job(), best, window_)));
  tests.push_back(stress_test(setup_.benchmark() != nullptr ? "benchmark"
                              : setup_.joint() != nullptr   ? "equal weight"
                                                            : "buy and hold",
                              held.outcome));
  audit.takes_fee_pct = !setup_.market().allows_negative();
  audit.break_even_fee_pct =
      audit.takes_fee_pct ? break_even_fee_pct(lone, setup_.job(), best, window_, meter) : std::nan("");
  if (Job job = setup_.job(); job.rules.interest_pct > 0) {
    job.rules.interest_pct = 0;
    known.without_interest = stress_test("without interest", run_one(lone, job, best, window_));
  }

  const double deviation = std::sqrt(record.periods_per_year() / audit.days);
  const Procedure search{plan_.search,
                         selection_.where,
                         selection_.sort,
                         {window_.begin + 1, window_.end},
                         SweepProcedure{window_, {best.begin(), best.end()}, deviation}};
  const Reached real{audit.sharpe, discounted_sharpe(audit.sharpe, sharpes_, deviation), trades_, exposure_};
  const Shuffles shuffles =
      permuter_.run(search, {real, sharpes_.size(), sweep_seconds}, known.own.return_pct > 0, backend, monitor);
  audit.evidence.permutation = shuffles.test;
  weigh_luck(shuffles, real, deviation, audit, known);
  set_verdict(audit, known);
  return audit;
}

}  // namespace backsweep::research
