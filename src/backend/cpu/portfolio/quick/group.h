#pragma once

#include <span>
#include <vector>

#include "backend/cpu/portfolio/panels.h"
#include "backend/cpu/portfolio/quick/grouping.h"
#include "backend/cpu/portfolio/quick/unit_values.h"
#include "plan/step/decisions.h"
#include "trading/account/runs.h"

namespace backsweep::cpu {

using DecisionSteps = plan::Decisions<plan::StepId, plan::StepId>;

/// Some rows with one program and one order of the symbols, in one window.
struct QuickGroup {
  /// Spare lanes repeat the last row.
  const plan::PortfolioRow& row(int lane) const {
    return panels.plan().rows()[rows[std::min<std::size_t>(lane, rows.size() - 1)]];
  }
  const plan::StepProgram& program() const { return panels.plan().programs()[row(0).program]; }
  /// Which steps of that program give the decisions.
  DecisionSteps decisions() const {
    DecisionSteps steps(job.program);
    steps.for_each([next = program().outputs.begin()](plan::StepId& step) mutable { step = *next++; });
    return steps;
  }
  /// By symbol: the time of its first decision.
  const double* first_times(int lane) const {
    return panels.plan().first_bars()[panels.plan().first_bars_of(row(lane)).front()].data();
  }

  /// The row of the panels that holds the decision at that time, or else the next.
  int decision_at(int time) const { return panels.times().counts_before()[time]; }
  bool must_end_flat(int time) const { return span.close_at_end && time + 1 == span.end; }
  bool decides_at(int time) const { return decision_at(time + 1) > decision_at(time) && !must_end_flat(time); }

  const Job& job;
  const trading::account::Runs& runs;
  const Panels& panels;
  std::span<const QuickSymbol> symbols;
  const UnitValues& unit_values;  ///< Only PortfolioRoute::kRebalancing has any.
  const trading::Span& span;
  std::span<const int> rows;
};

/// A group's runs on a quick route.
class QuickRuns {
 public:
  virtual ~QuickRuns() = default;

  /// Goes on through these times of its window, which the panels must hold.
  virtual void run(int first, int end) = 0;
  /// After the window: a row's results, as the account's program leaves them. Empty if the row met something that only
  /// that program knows: a liquidation, or an amount that is not finite.
  virtual std::vector<double> results(int lane) const = 0;
};

}  // namespace backsweep::cpu
