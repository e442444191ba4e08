#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/reference/evaluator.h"

namespace backsweep::reference {

/// Every output and order argument of one combination, at every bar. Those that depend on the account are known only
/// up to the last bar that `step` was told of.
class Signals {
 public:
  /// `progress` is told each further share of the bars that is done. `watched` are further expressions for `at` and
  /// `first_bar`, which decide nothing.
  Signals(const Job& job, std::span<const double> parameters, const Progress& progress, const Given* given = nullptr,
          std::span<const ExprId> watched = {});

  /// Goes back to just before bar `begin`, with the account as `flat` until then.
  void restart(int begin, const AccountValues& flat);
  /// What a Pine script reads after the next `restart`, in place of AccountValues.
  void read_from(PineAccount account) { pine_account_ = std::move(account); }
  /// Moves on by one bar, at whose close the account is as given.
  void step(const AccountValues& account);

  /// The first bar at which every output is defined; the number of bars if none is.
  int first_decision() const { return first_decision_; }
  int first_bar(ExprId decision) const { return first_bars_.at(decision); }
  Scaled at(ExprId decision, int bar) const { return evaluator_->history(decision)[bar]; }
  /// Nothing for an output that the strategy lacks, or an exit that is switched off.
  std::optional<Scaled> at(Output output, int bar) const;
  bool holds(Output condition, int bar) const { return at(condition, bar).value_or(Scaled{}).value != 0; }
  /// `Program::shown`, with NaN where it is undefined.
  std::vector<double> shown() const;

 private:
  void start();
  void evaluate(const AccountValues& account);

  const Program& program_;
  const Timeline& bars_;
  const Given* given_;
  std::span<const ExprId> watched_;
  const bool reads_account_ = program_.reads_account();
  Constants constants_;
  PineAccount pine_account_;
  std::optional<Evaluator> evaluator_;
  std::vector<std::span<const double>> columns_;  // By SeriesId, like the next.
  std::vector<double> data_;
  int next_bar_ = 0;
  std::array<bool, kOutputCount> is_on_{};
  std::map<ExprId, int> first_bars_;
  int first_decision_ = 0;
};

}  // namespace backsweep::reference
