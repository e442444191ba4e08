#pragma once

#include <span>
#include <vector>

#include "market/joint_market.h"
#include "plan/plan.h"

// A portfolio's rows read *panels*: a value for each time and symbol. Each symbol's own plan fills some of them, and
// cross-sections fill the others from those. An expression's stage says how many cross-sections must come before it.

namespace backsweep::plan {

/// An expression, for some values of the parameters that it depends on.
struct Source {
  enum class Kind : std::uint8_t {
    kOwn,      ///< Each symbol's plan computes it.
    kFormula,  ///< Arithmetic on other panels, for all the symbols at once and only at the few times of decisions.
    kAcross,   ///< A cross-section.
    kOrder,    ///< The symbols that have a bar, by this score. Without one, by name.
  };

  Kind kind = Kind::kOwn;
  ExprId expr = kNoExpr;
  int stage = 0;
  bool is_at_every_time = false;  ///< And not only at the DecisionTimes.
  int only_symbol = -1;           ///< The one whose values are read, if that is so.
  std::span<const double> parameters;
  /// Other sources: the arguments of a cross-section or an order, the cross-sections that a kOwn reads, or the
  /// panels that a kFormula does.
  std::vector<int> operands;
  bool needs_value = false;
  bool needs_scale = false;
  std::vector<int> first_bars;  ///< By symbol.

  bool compares_symbols() const { return kind == Kind::kAcross || kind == Kind::kOrder; }
};

/// A source's values, or its scales.
struct PanelId {
  int source = 0;
  bool is_scale = false;

  int number() const { return 2 * source + (is_scale ? 1 : 0); }
  static PanelId of(int number) { return {number / 2, number % 2 != 0}; }
  bool operator==(const PanelId&) const = default;
};

/// One symbol's work in one stage. Each row of the plan holds one panel's column or mask, in its first place. A kFed
/// reads the panel `index`, or if `n` is 1, holds the joint expression `index` that is no cross-section.
struct SymbolPlan {
  Plan plan;
  std::vector<PanelId> panels;
};

/// The same for some formulas. Its bars are the cells of the panels: one row's symbols after another's.
using FormulaPlan = SymbolPlan;

/// One combination's decisions.
struct PortfolioRow {
  int program = 0;
  std::vector<PanelId> inputs;
  std::vector<double> constants;
  int order = 0;  ///< A source.
  int warm_up = 0;
};

/// What decides when a symbol's decisions, and the cycles among them, start.
struct WarmUpCase {
  std::vector<int> sources;  ///< Of each input of the decisions; negative for a constant.
  std::vector<int> lags;     ///< Of each member that is one.

  auto operator<=>(const WarmUpCase&) const = default;
};

/// The work for some combinations of a portfolio.
class PortfolioPlan {
 public:
  /// The rows' values must outlive it. For `Program::shown`, its one row has that as its only input.
  /// Only a portfolio that decides seldom has formulas.
  /// This and `plan_symbol` throw InputError for a window, lag, timeframe or exit that a combination makes invalid.
  PortfolioPlan(const Program& program, const JointMarket& joint, Precision precision,
                std::span<const std::span<const double>> rows, bool decides_seldom = false);

  const Program& program() const { return program_; }
  const JointMarket& joint() const { return joint_; }
  Precision precision() const { return precision_; }
  /// Operands first.
  const std::vector<Source>& sources() const { return sources_; }
  const std::vector<PortfolioRow>& rows() const { return rows_; }
  /// Their outputs are Decisions.
  const std::vector<StepProgram>& programs() const { return programs_; }
  int stages() const { return stages_; }

  // The first bars are found stage by stage: begin each, plan every symbol in it, and after the last, finish.
  void begin_stage(int stage);
  /// Several threads may each plan another symbol.
  SymbolPlan plan_symbol(int stage, int symbol);
  void finish();

  /// Of kFormula sources.
  FormulaPlan plan_formulas(std::span<const int> sources) const;

  /// As in StepOp::kFirstBar: by slot, a number into `first_bars`.
  const std::vector<int>& first_bars_of(const PortfolioRow& row) const { return first_bars_of_[row.warm_up]; }
  /// Each has a bar for each symbol. Those of the first slot are times, or the number of times for never.
  const std::vector<std::vector<double>>& first_bars() const { return first_bars_; }
  /// The first time at which some symbol decides; the number of times if none does.
  int first_decision(const PortfolioRow& row) const { return first_decisions_[row.warm_up]; }

 private:
  class Builder;

  const Program& program_;
  const JointMarket& joint_;
  Precision precision_;
  std::vector<Source> sources_;
  std::vector<PortfolioRow> rows_;
  std::vector<StepProgram> programs_;
  int stages_ = 1;
  std::vector<ExprId> decision_inputs_;
  std::vector<ExprId> decision_members_;
  std::vector<WarmUpCase> warm_ups_;
  std::vector<std::vector<int>> first_bars_of_;  // By warm-up, like the next.
  std::vector<int> first_decisions_;
  std::vector<std::vector<double>> first_bars_;
};

}  // namespace backsweep::plan
