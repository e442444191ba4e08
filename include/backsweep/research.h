#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/parity.h"
#include "backsweep/results.h"
#include "backsweep/time.h"
#include "backsweep/trading.h"

// The results of walk-forward and of the overfitting audit; docs/research.md explains them. Unknown numbers are NaN.

namespace backsweep {

/// Each `_from` is inclusive and each `_to` exclusive, as in `Options`.
struct Fold {
  Time train_from = 0;
  Time train_to = 0;
  Time test_from = 0;
  Time test_to = 0;
  bool has_choice = false;  ///< False where no row passed `where`; the test window is then sat out.
};

/// How one parameter's chosen value moves from fold to fold. Labels have no order, so only their changes are known.
struct Wander {
  std::string name;
  double lowest = 0;
  double highest = 0;
  std::size_t changes = 0;  ///< Folds that chose another value than the choice before.
  /// The mean move between choices, in percent of the axis. Choices at random give about 33.
  double mean_move_pct = 0;
};

struct WalkForwardResult {
  std::vector<Fold> folds;
  /// These three have a value for each fold, NaN where it has no choice.
  std::vector<Column> parameters;
  std::vector<Column> train_metrics;
  std::vector<Column> test_metrics;

  /// The test windows end to end. Metrics are columns of one value, in the order of `test_metrics`.
  std::vector<Column> stitched_metrics;
  std::vector<Trade> trades;  ///< Their bar numbers are positions in `time`.
  std::vector<Time> time;
  std::vector<double> close;   ///< Empty for a portfolio.
  std::vector<double> equity;  ///< At each close, from `start_equity`.
  std::vector<Column> buy_and_hold_metrics;
  std::vector<double> buy_and_hold_equity;

  std::string sort;          ///< What each fold chose by.
  double in_sample = 0;      ///< The mean over folds of that metric in the train window; Sharpe for "plateau".
  double out_of_sample = 0;  ///< Likewise in the test window.
  /// The mean log return per test bar, in percent of that per train bar. NaN unless the latter is positive.
  double efficiency_pct = 0;
  std::vector<Wander> wander;  ///< For each parameter with more than one value.

  std::uint64_t combinations = 0;  ///< That each fold chose among.
  std::uint64_t verified = 0;      ///< Rows, of all the windows, that were rerun on the reference.
  std::uint64_t resumed = 0;       ///< Rows, of all the windows, that came from a checkpoint.
  std::optional<ParityReport> parity;
  std::string backend;
  std::string backend_reason;
  std::vector<std::string> warnings;

  /// As in a RunResult. With TradeFigures::kPercent, the fills and the trades' units, profit and best excursion need
  /// WalkForwardOptions::with_fills.
  std::vector<FilledOrder> fills;
  DailyReturns returns;
  double start_equity = 1;
  TradeFigures figures = TradeFigures::kPercent;
  std::string benchmark{kBuyAndHold};
  std::vector<std::string> symbols;
  std::vector<std::string> order_ids;
  std::optional<TradingRules> rules;  ///< As in a SweepResult.
};

/// The audited row under other conditions, or buy-and-hold.
struct StressTest {
  /// "as swept", "one bar late", "doubled costs", and last "buy and hold", "equal weight" or "benchmark". A Pine script
  /// cannot be run late.
  std::string name;
  double return_pct = 0;
  double sharpe = 0;
  double max_drawdown_pct = 0;
  double trades = 0;
};

/// Whether a sweep's best row is more than the luckiest of its trials. Sharpe ratios are annual.
struct Audit {
  std::vector<Column> parameters;  ///< Of the best row: columns of one value.
  std::uint64_t trials = 0;        ///< Combinations run, plus `prior_trials`.
  std::uint64_t prior_trials = 0;
  std::size_t days = 0;

  double sharpe = 0;
  double skewness = 0;  ///< Of its daily returns, as is the kurtosis, which is 3 for a normal law.
  double kurtosis = 0;
  double trial_sharpe_deviation = 0;
  double luck_sharpe = 0;      ///< What the best of that many trials is expected to reach with no edge.
  double deflated_sharpe = 0;  ///< The probability, 0 to 1, that the true Sharpe is above `luck_sharpe`.
  /// The share of the splits of the days in which the best row of one half is below the median in the other.
  double overfitting_probability = 0;
  double loss_probability = 0;  ///< The share of those splits in which it makes no profit in the other half.
  int blocks = 0;               ///< Of days, which the splits are made of.

  std::vector<StressTest> stress_tests;
  /// The `fee_pct` at which the return is 0, with the other costs as given. NaN if it loses with no fee.
  double break_even_fee_pct = 0;

  bool is_real = false;
  std::string verdict;               ///< A few plain sentences.
  std::vector<std::string> caveats;  ///< What the audit cannot know, a sentence each.
  bool takes_fee_pct = true;         ///< False where prices may be negative, so that there is no `break_even_fee_pct`.
};

}  // namespace backsweep
