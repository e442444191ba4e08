#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "plan/arithmetic.h"
#include "plan/step/translator.h"
#include "plan/step/units.h"

namespace backsweep::plan {

/// Where a step program finds one of its unit's inputs. Slots of -1 are absent.
struct InputForm {
  int value = -1;  ///< The slot of its column, mask or constant. Without one it is the same in every row.
  int scale = -1;
  int factor = -1;  ///< Of the scale's column: a constant's slot, or else `fixed_factor`.
  double fixed_factor = 1;
  int steady_bars = 0;  ///< Of the scale, as far as a step program cares.

  auto operator<=>(const InputForm&) const = default;
};

/// All that sets apart the patterns of one unit.
struct PatternForm {
  int timeline = 0;
  std::vector<InputForm> inputs;
  std::vector<int> lag_sizes;  ///< The memory of each of the unit's `memory_lags`.

  auto operator<=>(const PatternForm&) const = default;
};

/// A unit, lowered once for all the rows whose inputs have the same forms. After the constants of the inputs, each of
/// its cycles takes one more, the bar at which it starts, and so does each lag in memory, its length.
class StepPattern {
 public:
  /// A program, and which of the pattern's slots each of its own takes.
  struct Compiled {
    StepProgram program;
    std::vector<int> constants;
    std::vector<int> inputs;
  };

  /// `scratch` has a place for each expression.
  StepPattern(const Program& program, const Constants& constants, const StepUnit& unit, const PatternForm& form,
              const Builder& target, std::span<Value> scratch);

  /// Of a member, with at most one term in its number and one in its scale. Its nodes are the pattern's own.
  const Value& value(ExprId id);
  const Graph& graph() const { return graph_; }

  /// The program that gives these nodes and planes.
  Compiled compile(std::span<const Mask> outputs);
  /// The program that gives the unit's decisions. It takes one more constant for each output, 1 unless that is an exit
  /// which is switched off, and then the first decision.
  Compiled compile_decisions(const Constants& constants);

 private:
  NodeId stand_in(StepId step);
  NodeId source(StepOp op, int slot, bool is_flag = false);
  Value input(const Expr& expr, const InputForm& form);
  StepId next_constant() { return translator_.number(source(StepOp::kConstant, constant_count_)); }
  Value lower_account(const Expr& expr);
  Value lower_lag_in_memory(const Expr& expr, int size);
  void lower_cycle(const Group& group);
  Compiled compile_steps(std::vector<StepId> outputs) const;

  const Program& program_;
  Graph graph_;
  Builder builder_;
  StepWriter writer_;
  Translator translator_{graph_, writer_};
  std::span<Value> values_;        // The scratch, while it is built.
  std::map<ExprId, Value> known_;  // The members and the inputs.
  int constant_count_ = 0;
  int account_cycles_ = 0;
};

}  // namespace backsweep::plan
