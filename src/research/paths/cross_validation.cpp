#include "backsweep/cross_validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/column_names.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/run/buy_and_hold.h"
#include "engine/run/row_review.h"
#include "engine/run/script_failure.h"
#include "engine/run/sweeper.h"
#include "engine/run/traces.h"
#include "engine/select/rows.h"
#include "research/call.h"
#include "research/paths/trainer.h"
#include "research/ruler.h"
#include "research/statistics.h"
#include "research/stitch.h"

namespace backsweep {
namespace research {
namespace {

CrossValidationResult::Spread spread_of(const Column& metric) {
  const std::vector<double> values = known(metric.values);
  const Spread spread(values);
  const double none = std::nan("");
  return {metric.name,
          quantile(values, 0),
          quantile(values, 0.5),
          quantile(values, 1),
          spread.count() > 0 ? spread.mean() : none,
          spread.count() > 1 ? spread.deviation() : none};
}

// How far back the grid's indicators read. A Pine script has no warm-up to tell it, and a huge grid takes too long.
std::optional<int> longest_warm_up(const Setup& setup, const Monitor& monitor) {
  constexpr std::uint64_t kMostWalked = 100'000'000;
  if (setup.program().pine || Grid(setup.axes()).size() > kMostWalked) return std::nullopt;
  return survey_grid(setup, monitor, true).longest_warm_up;
}

class CrossValidator {
 public:
  CrossValidator(const Call& call, const CrossValidationOptions& plan, const Selection& selection,
                 const Monitor& monitor)
      : setup_(call.setup()),
        plan_(plan),
        selection_(selection),
        monitor_(monitor),
        checkpoint_(call.checkpoint()),
        workers_(call.workers()) {
    // A hundredth of the bars is the embargo that Lopez de Prado suggests.
    result_.embargo = plan.embargo.value_or(Length{warm_up_.value_or((whole_.end - whole_.begin + 99) / 100)});
    result_.purge = plan.purge;
    splits_ = cut_splits(setup_.market().bars(), whole_, {plan.groups, plan.test_groups, plan.purge, result_.embargo});
  }

  CrossValidationResult run() {
    const Trainer trainer(setup_, plan_.search, rule_, preview_, splits_, selection_.verify);
    const std::vector<Window> windows = trainer.windows();
    if (checkpoint_ != nullptr) sweeper_.settle_backend(preview_.example, windows, preview_.count, false, checkpoint_);
    Backend& backend = sweeper_.backend(preview_.count);
    Journal journal(checkpoint_, setup_.options().threads, workers_);
    Meter meter(monitor_, Stage::kSweeping,
                1.0 * preview_.count * windows.size() + splits_.paths.size() * plan_.groups);
    choices_ = trainer.choose(backend, journal, meter, monitor_, counts_);
    list_splits();
    trade_paths(backend, meter);
    warn();
    result_.combinations = counts_.combinations;
    result_.verified = counts_.verified;
    result_.parity = counts_.parity;
    result_.backend = backend.description();
    result_.backend_reason = sweeper_.with_reason({}).backend_reason;
    result_.rules = setup_.script_rules();
    return std::move(result_);
  }

 private:
  std::vector<CrossValidationResult::Stretch> stretches(std::span<const Window> windows) const {
    const Ruler ruler(setup_.market().bars());
    std::vector<CrossValidationResult::Stretch> all;
    all.reserve(windows.size());
    for (const Window& window : windows)
      all.push_back({ruler.at_bar(window.begin).time, ruler.at_bar(window.end).time});
    return all;
  }

  void list_splits() {
    const std::span<const Time> time = setup_.market().bars().time();
    result_.period = {static_cast<std::size_t>(whole_.end - whole_.begin), time[whole_.begin], time[whole_.end - 1]};
    result_.groups = stretches(splits_.groups);
    for (const Axis& axis : setup_.axes()) result_.parameters.push_back({.name = axis.name, .labels = axis.labels});
    Column scores;
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      const SplitWindows& split = splits_.all[i];
      const SplitChoice& choice = choices_[i];
      result_.splits.push_back(
          {split.test_groups, split.paths, stretches(split.train), choice.row.has_value(), choice.score});
      scores.values.push_back(choice.score);
      for (std::size_t axis = 0; axis < result_.parameters.size(); ++axis)
        result_.parameters[axis].values.push_back(choice.row ? (*choice.row)[axis] : std::nan(""));
    }
    result_.sort = rule_.is_plateau() ? std::string(kPlateauScore) : rule_.objective().name();
    result_.in_sample = spread_of(scores).mean;
  }

  // A path is one account, like a walk-forward's test windows.
  Outcome trade_path(const std::vector<int>& path, Backend& backend, Meter& meter) {
    const bool is_in_full = figures_of(setup_, needs_) != TradeFigures::kPercent;
    Stitch stitch(setup_, whole_);
    for (std::size_t group = 0; group < path.size(); ++group) {
      const Window& window = splits_.groups[group];
      const std::optional<std::vector<double>>& row = choices_[path[group]].row;
      std::optional<Trace> trace;
      if (row) {
        const Job job = with_cash(setup_.job(), stitch.cash());
        Backend& lone = backend.for_lone_rows();
        trace = is_in_full ? full_trace(lone, job, *row, window) : lone.trace(job, *row, window);
        if (trace->outcome.notices.script_errors > 0 && failure_.empty())
          warn_of_failure(setup_, *row, window, failure_);
        if (checked_.emplace(group, *row).second) {
          add_checks(counts_,
                     check_row(setup_, backend, *row, window, needs_, selection_.verify > 0, monitor_, job.rules.cash));
        }
      }
      stitch.add(window, trace);
      meter.add(1);
    }
    WalkForwardResult account;
    const Outcome outcome = std::move(stitch).finish(account);
    result_.returns.push_back(daily_returns(setup_.market(), whole_, account.equity));
    return outcome;
  }

  void trade_paths(Backend& backend, Meter& meter) {
    double gains = 0;
    for (const std::vector<int>& path : splits_.paths) {
      const Outcome outcome = trade_path(path, backend, meter);
      append_rows(paths_, {.metrics = shown_.shown(outcome)});
      if (&path == &splits_.paths.front()) counts_.notices = outcome.notices;
      has_trades_ |= outcome[Metric::kTrades] > 0;
      gains += outcome[Metric::kReturnPct] > 0 ? 1 : 0;
    }
    result_.metrics = std::move(paths_.metrics);
    for (const Column& metric : result_.metrics) result_.spreads.push_back(spread_of(metric));
    result_.profitable_pct = 100 * gains / result_.paths();

    const Trace held = buy_and_hold(setup_, backend, whole_, needs_);
    result_.buy_and_hold_metrics = shown_.shown(held.outcome);
    result_.buy_and_hold_returns = daily_returns(setup_.market(), whole_, held.equity);
    result_.benchmark = benchmark_name(setup_);
    for (const Day& day : setup_.market().days_of(whole_.begin, whole_.end)) result_.dates.push_back(day.date * kDay);
  }

  void warn_of_reach() {
    if (!warm_up_ && !plan_.embargo) {
      result_.warnings.push_back(
          spell("it is not known how far back the indicators read, so the embargo is 1% of the bars, which is {}; give "
                "`--embargo` their longest window",
                describe(result_.embargo)));
    }
    if (!warm_up_ || splits_.least_gap >= *warm_up_) return;
    result_.warnings.push_back(
        spell("training resumes {} after a test group, and the longest warm-up is {}, so the group's prices reach "
              "signals that choose for it; lengthen `--embargo`, or leave it out",
              count_of(splits_.least_gap, "bar"), *warm_up_));
  }

  void warn() {
    const bool has_choice = std::ranges::any_of(result_.splits, &CrossValidationResult::Split::has_choice);
    const SweepResult account{
        .combinations = 1, .matched = 1, .verified = counts_.verified, .notices = counts_.notices};
    result_.warnings = sweep_warnings(setup_, account, {.has_trades = has_trades_ || !has_choice});
    result_.warnings.insert(result_.warnings.end(), failure_.begin(), failure_.end());
    warn_of_budget(plan_.search, counts_.combinations, result_.warnings);
    warn_of_reach();
    const auto warn_of = [&](const auto& all, const auto& applies, const std::string& problem) {
      if (const auto count = std::ranges::count_if(all, applies); count > 0) {
        result_.warnings.push_back(
            fmt::format("in {} of {}, {}", with_commas(count), count_of(all.size(), "split"), problem));
      }
    };
    warn_of(
        choices_, [](const SplitChoice& choice) { return !choice.can_trade; },
        spell("training has no bar after the warm-up, so the test groups are sat out; use `--common-start`"));
    warn_of(
        choices_, [](const SplitChoice& choice) { return choice.can_trade && !choice.row; },
        spell("no row passes `--where`, so the test groups are sat out; loosen it, or use fewer `--test-groups`"));
    warn_of(
        choices_, [](const SplitChoice& choice) { return choice.row && std::isnan(choice.score); },
        spell("no row has a {} in training, so the first was taken; use fewer `--test-groups` or another `--sort`",
              result_.sort));
    const auto ranks = [&](const Window& window) { return can_rank(setup_, window, rule_.objective().metrics()); };
    warn_of(
        splits_.all, [&](const SplitWindows& split) { return std::ranges::none_of(split.train, ranks); },
        "every train window " + few_days_problem(rule_.objective().name(), "period"));
  }

  const Setup& setup_;
  const CrossValidationOptions& plan_;
  const Selection& selection_;
  const Monitor& monitor_;
  Checkpoint* checkpoint_;
  Workers* workers_;
  std::vector<std::string> failure_;  // The warning for the first group in which a Pine script fails.
  const Chooser rule_{setup_, selection_, plan_.search};
  const Collector shown_{{.metrics = shown_names(selection_, setup_.metrics())}, setup_.metrics()};
  const Needs needs_ = shown_.needs() | kNeedsCurve;
  const Preview preview_ = preview_of(setup_, plan_.search, monitor_);
  const Window whole_ = preview_.window;
  const std::optional<int> warm_up_ = longest_warm_up(setup_, monitor_);
  Sweeper sweeper_{setup_};
  Splits splits_;
  std::vector<SplitChoice> choices_;
  std::set<std::pair<std::size_t, std::vector<double>>> checked_;  ///< Many paths have the same row in a group.
  SweepResult counts_, paths_;
  bool has_trades_ = false;
  CrossValidationResult result_;
};

}  // namespace

CrossValidationResult cross_validate_on(Cluster* cluster, const Strategy& strategy, const PriceData& data,
                                        const CrossValidationOptions& plan, const Options& options,
                                        const Selection& selection, const Monitor& monitor) {
  if (selection.top > 0)
    throw InputError(spell("`--top` does not apply to cross-validation, where each split takes one row"));
  refuse_shard(selection, "each split of a cross-validation chooses among every row", "leave it out");
  refuse_sink(selection);
  check_groups(plan);
  const Call call(cluster, strategy, data, options, Starts::kAnywhere, selection, [&](Fingerprint& fingerprint) {
    // At its defaults, no option tells it from a sweep.
    fingerprint.add("the command", "cross-validate");
    fingerprint.add({.search = plan.search, .splits = plan});
  });
  CrossValidationResult result = CrossValidator(call, plan, selection, monitor).run();
  call.report(result);
  return result;
}

}  // namespace research

CrossValidationResult cross_validate(const Strategy& strategy, const PriceData& data,
                                     const CrossValidationOptions& plan, const Options& options,
                                     const Selection& selection, const Monitor& monitor) {
  return research::cross_validate_on(nullptr, strategy, data, plan, options, selection, monitor);
}

}  // namespace backsweep
