#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "plan/step/pattern.h"

namespace backsweep::plan {

/// Adds step programs to a plan. A unit is lowered once, so a row costs little more than its constants.
class StepPlanner {
 public:
  /// One unit on one timeline, as the latest combination left it.
  struct Binding {
    bool is_current = false;
    NodeId node = kNoNode;
    StepPattern* pattern = nullptr;
    std::vector<int> firsts;  ///< By member.
    Mask candle_ends;         ///< The caller gives a live unit the last bar of each candle.
    // What stays until an input that is no constant changes.
    std::uint64_t changed = ~std::uint64_t{0};  ///< Parameters, since the last time.
    std::size_t first_input = 0;
    int last_start = -1;
    int first_decision = 0;
    std::vector<double> constants;
    std::map<std::vector<double>, NodeId> by_parameters;
  };

  StepPlanner(const Program& program, const Constants& constants, Graph& graph);

  int owner(ExprId id, bool is_live = false) const { return (is_live ? units_.live_owners : units_.owners)[id]; }
  std::span<const StepUnit> units() const { return units_.units; }

  /// Gives the combination its kStep node. `values` is by expression, and holds the unit's inputs.
  void bind(int unit, const Builder& builder, std::span<const Value> values, Binding& binding);
  /// Of a member that the unit owns.
  Value value(int unit, ExprId id, const Builder& builder, const Binding& binding) const;

  /// `add_decisions` needs its inputs lowered, on the bars.
  const StepUnit& decisions() const { return units_.decisions; }
  /// Gives the combination its decisions, and returns the bar of the first. `changed` is as from `Constants::bind`.
  int add_decisions(const Builder& builder, std::span<const Value> values, std::uint64_t changed);

  /// Gives each kStep that is used the program for just those outputs that are read.
  void finish();

 private:
  /// A kStep's operands, in the slots of its pattern.
  struct Call {
    StepPattern* pattern;
    std::size_t first_input;
    std::size_t first_constant;
    int last_start;
  };

  /// Brings the pattern and all the constants up to date.
  void update(const StepUnit& unit, const Builder& builder, std::span<const Value> values, Binding& binding);
  void bind_inputs(const StepUnit& unit, const Builder& builder, std::span<const Value> values, Binding& binding);
  void find_firsts(const StepUnit& unit, const Builder& builder, std::span<const Value> values, Binding& binding);
  /// Once `scratch_firsts_` is up to date.
  void bind_members(const StepUnit& unit, const Builder& builder, Binding& binding, PatternForm& form);
  StepCall place(int program, const StepPattern::Compiled& compiled, const Call& call);
  void finish_decisions();

  const Program& program_;
  const Constants& constants_;
  Graph& graph_;
  StepUnits units_;
  std::map<std::pair<const StepUnit*, PatternForm>, std::unique_ptr<StepPattern>> patterns_;
  std::vector<Value> scratch_values_;  // By expression, like the next.
  std::vector<int> scratch_firsts_;
  std::vector<Call> calls_;
  Binding deciding_;
  std::vector<Call> decisions_;  // By row.
  std::vector<Mask> inputs_;
  std::vector<double> numbers_;
};

}  // namespace backsweep::plan
