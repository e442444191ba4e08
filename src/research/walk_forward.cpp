#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "backsweep/study.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/run/buy_and_hold.h"
#include "engine/run/row_review.h"
#include "engine/run/script_failure.h"
#include "engine/run/sweeper.h"
#include "engine/run/traces.h"
#include "engine/select/rows.h"
#include "engine/setup/costs.h"
#include "research/call.h"
#include "research/choices.h"
#include "research/folds.h"
#include "research/permutation.h"
#include "research/search.h"
#include "research/stitch.h"
#include "research/verdict.h"
#include "research/wander.h"

namespace backsweep {
namespace research {
namespace {

std::set<SeriesId> period_flags_of(const Program& program) {
  std::set<SeriesId> flags;
  for (const Expr& expr : program.exprs) {
    if (expr.op == Op::kSeries && series::is_period_flag(expr.index)) flags.insert(expr.index);
  }
  return flags;
}

using Values = std::vector<double>;

const double kUnknown = std::nan("");

Outcome unknown_outcome() {
  Outcome outcome;
  outcome.metrics.fill(kUnknown);
  return outcome;
}

struct FoldRun {
  FoldWindows windows;
  bool can_trade = false;  ///< Some row warms up inside the train window.
  std::optional<Values> choice;
  double trades = 0;  ///< Of all the rows, in the train window.
  Outcome train = unknown_outcome();
  Outcome test = unknown_outcome();
};

// "fold 3", "folds 1, 2 and 7 more"; empty if `applies` holds for none.
std::string name_folds(const std::vector<FoldRun>& folds, const std::function<bool(const FoldRun&)>& applies) {
  constexpr std::size_t kMostNamed = 5;
  std::string names;
  std::size_t count = 0;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (applies(folds[i]) && count++ < kMostNamed) names += fmt::format("{} {}", count > 1 ? "," : "", i + 1);
  }
  if (count > kMostNamed) names += fmt::format(" and {} more", count - kMostNamed);
  return count == 0 ? names : (count > 1 ? "folds" : "fold") + names;
}

std::vector<FoldRun*> with_bars_to_train_on(std::span<FoldRun> folds) {
  std::vector<FoldRun*> found;
  for (FoldRun& fold : folds) {
    if (fold.windows.train.begin < fold.windows.train.end) found.push_back(&fold);
  }
  return found;
}

double trades_of(std::span<const FoldRun> folds) {
  double trades = 0;
  for (const FoldRun& fold : folds) trades += fold.trades;
  return trades;
}

std::vector<Window> train_windows(std::span<FoldRun* const> folds) {
  std::vector<Window> windows;
  for (const FoldRun* fold : folds) windows.push_back(fold->windows.train);
  return windows;
}

class Walker {
 public:
  Walker(const Call& call, const WalkForwardOptions& plan, const Selection& selection, const Monitor& monitor)
      : setup_(call.setup()),
        plan_(plan),
        selection_(selection),
        monitor_(monitor),
        checkpoint_(call.checkpoint()),
        workers_(call.workers()) {
    const Folds cut = cut_folds(setup_, preview_.window, plan);
    for (const FoldWindows& windows : cut.all) folds_.push_back({windows});
    next_.windows.train = cut.next_train;
    whole_ = {cut.all.front().test.begin, cut.all.back().test.end};
    sweeper_.expect_sweeps(permuter_.usual_markets());
  }

  WalkForwardResult run() {
    const Stopwatch stopwatch;
    std::vector<FoldRun*> trained = with_bars_to_train_on(folds_), next = with_bars_to_train_on({&next_, 1});
    const std::uint64_t backtests = preview_.count * trained.size();
    if (checkpoint_ != nullptr)
      sweeper_.settle_backend(preview_.example, train_windows(trained), preview_.count, false, checkpoint_);
    Meter meter(monitor_, Stage::kSweeping, 1.0 * backtests + preview_.count * next.size());
    // The next window shares the folds' indicators, but for a checkpoint, whose records of folds do not hold it.
    if (checkpoint_ == nullptr) std::ranges::move(std::exchange(next, {}), std::back_inserter(trained));
    choose(trained, meter);
    choose(next, meter);
    const Trace holding = trade(meter);
    judge(holding, backtests, stopwatch.seconds());
    finish_curves(setup_, whole_, result_);
    compare();
    warn();
    result_.wander = wander_of(setup_.axes(), result_.parameters);
    result_.rules = setup_.script_rules();
    result_.verified = checks_.verified;
    result_.parity = checks_.parity;
    result_.backend = sweeper_.backend().description();
    result_.backend_reason = sweeper_.with_reason({}).backend_reason;
    return std::move(result_);
  }

 private:
  // As many as memory allows share the indicators. A descent goes its own way in each fold.
  std::size_t folds_at_once() const {
    if (plan_.search.kind == SearchKind::kDescent) return 1;
    std::uint64_t most = kBatchRows / std::max<std::uint64_t>(std::min(selection_.verify, preview_.count), 1);
    if (rule_.is_plateau()) most = std::min(most, kMaxPlateauPoints / Grid(setup_.axes()).size());
    return std::max<std::uint64_t>(most, 1);
  }

  void choose(std::span<FoldRun* const> folds, Meter& meter) {
    const std::size_t most = folds_at_once();
    Backend& backend = sweeper_.backend(preview_.count * ((folds.size() + most - 1) / most));
    for (std::size_t first = 0; first < folds.size(); first += most) {
      const std::span<FoldRun* const> group = folds.subspan(first, std::min(most, folds.size() - first));
      const std::vector<Window> windows = train_windows(group);
      std::deque<RowReview> reviews;
      // The next window comes last, and is no fold.
      for (std::size_t fold = 0; fold < group.size() && group[fold] != &next_; ++fold) {
        const Verifier::Scope scope{windows[fold], rule_.needs(), preview_.count, selection_.verify};
        reviews.emplace_back(setup_, backend, scope, monitor_);
      }
      const Choices found =
          Method{setup_, plan_.search, rule_}.choose(backend, setup_.job(), windows, journal_, meter,
                                                     [&](std::size_t fold, std::span<const double> row,
                                                         const Outcome& outcome, std::optional<std::uint64_t> rank) {
                                                       group[fold]->trades += outcome[Metric::kTrades];
                                                       if (fold < reviews.size()) reviews[fold].add(row, outcome, rank);
                                                     });
      result_.combinations = std::max(result_.combinations, found.tried);
      for (RowReview& review : reviews) {
        if (review.verifies()) add_checks(checks_, review.finish({}));
      }
      for (std::size_t fold = 0; fold < group.size(); ++fold) {
        group[fold]->can_trade = found.windows[fold].can_trade;
        group[fold]->choice = found.windows[fold].row;
      }
    }
  }

  Procedure procedure(double periods_per_year) const {
    WalkProcedure walk{.folds_at_once = folds_at_once(), .periods_per_year = periods_per_year};
    for (const FoldRun& fold : folds_) {
      walk.train.push_back(fold.windows.train);
      walk.test.push_back(fold.windows.test);
    }
    // The test windows keep a drift of their own, apart from that of the first train window.
    const std::vector cuts{preview_.window.begin + 1, whole_.begin + 1, whole_.end};
    return {plan_.search, selection_.where, selection_.sort, cuts, std::move(walk)};
  }

  void judge(const Trace& holding, std::uint64_t backtests, double seconds) {
    const DailyRecord record(setup_, sweeper_.backend(), whole_, result_.equity, holding);
    Circumstances known{stress_test("", stitched_), stress_test(result_.benchmark, holding.outcome), record.alpha(),
                        has_costs(setup_.options().trading, setup_)};
    if (setup_.options().trading.interest_pct > 0) known.profit_of_trades = stitched_[Metric::kProfit];
    Evidence& evidence = result_.evidence = record.evidence(stitched_, plan_.permutations.seed);
    const bool has_days = record.returns().size() >= kLeastAuditDays;
    const RealRun real{{has_days ? evidence.sharpe : kUnknown, evidence.sharpe, trades_of(folds_)}, backtests, seconds};
    const Procedure walk = procedure(record.periods_per_year());
    evidence.permutation = permuter_.run(walk, real, known.own.return_pct > 0, sweeper_.backend(), monitor_).test;
    known.luck_of_alpha = has_days ? known.alpha.p_value : kUnknown;
    if (evidence.permutation.sharpes.empty()) {
      known.needs_shuffles = known.luck_of_alpha <= Evidence::kLevel && record.has_rare_losses();
      evidence.luck_probability = known.needs_shuffles ? kUnknown : known.luck_of_alpha;
    } else {
      evidence.luck_probability = std::max(evidence.permutation.p_value, known.luck_of_alpha);
    }
    set_verdict(result_, record.returns().size(), known);
  }

  // Returns buy-and-hold.
  Trace trade(Meter& meter) {
    Backend& backend = sweeper_.backend();
    const Values no_choice(setup_.axes().size(), kUnknown);
    const Needs needs = shown_.needs() | rule_.needs() | kNeedsCurve;
    result_.figures = figures_of(setup_, needs);
    const bool is_in_full = plan_.with_fills || result_.figures != TradeFigures::kPercent;
    Collector train(shown_), test(shown_);
    Stitch stitch(setup_, whole_);
    for (FoldRun& fold : folds_) {
      meter.add(0);
      std::optional<Trace> trace;
      if (fold.choice) {
        const Window& window = fold.windows.test;
        const Job job = with_cash(setup_.job(), stitch.cash());
        fold.train = run_one(backend, setup_.job(), *fold.choice, fold.windows.train, needs);
        Backend& lone = backend.for_lone_rows();
        trace = is_in_full ? full_trace(lone, job, *fold.choice, window) : lone.trace(job, *fold.choice, window);
        fold.test = trace->outcome;
        add_checks(checks_, check_row(setup_, backend, *fold.choice, window, needs, selection_.verify > 0, monitor_,
                                      job.rules.cash));
      }
      stitch.add(fold.windows.test, trace);
      train.add(0, fold.choice.value_or(no_choice), fold.train);
      test.add(0, fold.choice.value_or(no_choice), fold.test);
      result_.folds.push_back(fold.windows.fold);
      result_.folds.back().has_choice = fold.choice.has_value();
    }
    stitched_ = std::move(stitch).finish(result_);
    Trace holding = buy_and_hold(setup_, backend, whole_, needs);

    SweepResult chosen = std::move(train).finish();
    result_.parameters = std::move(chosen.parameters);
    result_.train_metrics = std::move(chosen.metrics);
    result_.test_metrics = std::move(test).finish().metrics;
    result_.stitched_metrics = shown_.shown(stitched_);
    result_.buy_and_hold_metrics = shown_.shown(holding.outcome);
    result_.buy_and_hold_equity = holding.equity;
    result_.benchmark = benchmark_name(setup_);
    result_.symbols = setup_.symbol_names();
    result_.order_ids = order_ids(setup_.program());
    result_.next_parameters = setup_.columns_of(next_.choice.value_or(no_choice));
    return holding;
  }

  // The mean of the sort's metric, and the log return per bar, over the folds' windows of one kind.
  std::pair<double, double> averages(Outcome FoldRun::* outcome, Window FoldWindows::* window) const {
    double sum = 0, count = 0, growth = 0, bars = 0;
    for (const FoldRun& fold : folds_) {
      if (!fold.choice) continue;
      growth += std::log1p((fold.*outcome)[Metric::kReturnPct] / 100);
      bars += (fold.windows.*window).end - (fold.windows.*window).begin;
      if (const double value = rule_.objective().value(*fold.choice, fold.*outcome); !std::isnan(value)) {
        sum += value;
        ++count;
      }
    }
    return {count > 0 ? sum / count : kUnknown, bars > 0 ? growth / bars : kUnknown};
  }

  void compare() {
    const auto [inside, inside_growth] = averages(&FoldRun::train, &FoldWindows::train);
    const auto [outside, outside_growth] = averages(&FoldRun::test, &FoldWindows::test);
    result_.sort = rule_.is_plateau() ? std::string(kPlateau) : rule_.objective().name();
    result_.in_sample = inside;
    result_.out_of_sample = outside;
    result_.efficiency_pct = inside_growth > 0 ? 100 * outside_growth / inside_growth : kUnknown;
  }

  /// The window's end if it has none.
  int first_bar_with(SeriesId flag, const Window& window) const {
    const std::span<const double> holds = setup_.market().bars().values(flag);
    return static_cast<int>(std::find(holds.begin() + window.begin, holds.begin() + window.end, 1) - holds.begin());
  }

  /// Whether no test window has an entry before that flag first holds in it.
  bool waits_for(SeriesId flag) const {
    std::set<int> entries;
    for (const Trade& trade : result_.trades) entries.insert(whole_.begin + trade.entry_bar);
    return std::ranges::all_of(folds_, [&](const FoldRun& fold) {
      const auto first = entries.lower_bound(fold.windows.test.begin);
      return first == entries.end() || *first >= first_bar_with(flag, fold.windows.test);
    });
  }

  void warn() {
    const SweepResult account{
        .combinations = 1, .matched = 1, .verified = checks_.verified, .notices = stitched_.notices};
    const bool has_choice =
        std::any_of(folds_.begin(), folds_.end(), [](const FoldRun& fold) { return fold.choice.has_value(); });
    result_.warnings = sweep_warnings(setup_, account, {.has_trades = !has_choice || !result_.trades.empty()});
    const auto failed =
        std::ranges::find_if(folds_, [](const FoldRun& fold) { return fold.test.notices.script_errors > 0; });
    if (failed != folds_.end()) warn_of_failure(setup_, failed->choice.value(), failed->windows.test, result_.warnings);
    warn_of_budget(plan_.search, result_.combinations, result_.warnings);
    const auto warn_of = [&](const std::function<bool(const FoldRun&)>& applies, const std::string& problem) {
      if (const std::string names = name_folds(folds_, applies); !names.empty()) {
        result_.warnings.push_back(names + ": " + problem);
      }
    };
    warn_of(
        [](const FoldRun& fold) { return !fold.can_trade; },
        spell("the train window has no bar after the warm-up, so the test window is sat out; use a longer `--train`"));
    warn_of([](const FoldRun& fold) { return fold.can_trade && !fold.choice; },
            spell("no row passes `--where`, so the test window is sat out; loosen it, or use a longer `--train`"));
    warn_of(
        [&](const FoldRun& fold) {
          return fold.choice && std::isnan(rule_.objective().value(*fold.choice, fold.train));
        },
        spell("no row has a {} in the train window, so the first was taken; use a longer `--train` or another `--sort`",
              rule_.objective().name()));
    warn_of(
        [&](const FoldRun& fold) {
          return fold.choice && !can_rank(setup_, fold.windows.train, rule_.objective().metrics());
        },
        fmt::format("the train window {}", few_days_problem(rule_.objective().name(), mention("--train"))));
    warn_of([](const FoldRun& fold) { return fold.windows.test.end - fold.windows.test.begin == 1; },
            "the test window has one bar, and cannot trade since it starts and ends flat");
    for (const SeriesId flag : period_flags_of(setup_.program())) {
      if (!waits_for(flag)) continue;
      warn_of(
          [&](const FoldRun& fold) {
            const Window& test = fold.windows.test;
            return fold.choice && first_bar_with(flag, test) - test.begin > (test.end - test.begin) / 4;
          },
          spell(
              "the test window starts flat, and over a quarter of it passes before the first {}; use a longer `--test`",
              setup_.market().series()[flag].name));
    }
    warn_of([](const FoldRun& fold) { return fold.windows.is_cut_short; },
            "the test window is cut short by the end of the data");
  }

  const Setup& setup_;
  const WalkForwardOptions& plan_;
  const Selection& selection_;
  const Monitor& monitor_;
  Checkpoint* checkpoint_;
  Workers* workers_;
  Journal journal_{checkpoint_, setup_.options().threads, workers_};
  const Chooser rule_{setup_, selection_, plan_.search};  ///< Each fold takes a copy, as each table does of `shown_`.
  const Collector shown_{{.metrics = shown_names(selection_, setup_.metrics())}, setup_.metrics()};
  const Preview preview_ = preview_of(setup_, plan_.search, monitor_);
  Sweeper sweeper_{setup_};
  const Permuter permuter_{setup_, plan_.permutations, 0, checkpoint_, workers_};
  std::vector<FoldRun> folds_;
  FoldRun next_;  ///< It has only a train window.
  Window whole_;  ///< The test windows.
  Outcome stitched_;
  SweepResult checks_;
  WalkForwardResult result_;
};

}  // namespace

WalkForwardResult walk_forward_on(Cluster* cluster, const Strategy& strategy, const PriceData& data,
                                  const WalkForwardOptions& plan, const Options& options, const Selection& selection,
                                  const Monitor& monitor) {
  if (selection.top > 0)
    throw InputError(spell("`--top` does not apply to walk-forward, where each fold takes one row"));
  refuse_shard(selection, "each fold of a walk-forward chooses among every row", "leave it out");
  refuse_sink(selection);
  const Call call(cluster, strategy, data, options, Starts::kAnywhere, selection, [&](Fingerprint& fingerprint) {
    fingerprint.add({.search = plan.search, .folds = plan});
    fingerprint.add(plan.search, plan.permutations);
  });
  WalkForwardResult result = Walker(call, plan, selection, monitor).run();
  call.report(result);
  return result;
}

}  // namespace research

WalkForwardResult walk_forward(const Strategy& strategy, const PriceData& data, const WalkForwardOptions& plan,
                               const Options& options, const Selection& selection, const Monitor& monitor) {
  return research::walk_forward_on(nullptr, strategy, data, plan, options, selection, monitor);
}

}  // namespace backsweep
