#pragma once

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "plan/arithmetic.h"
#include "plan/step/rings.h"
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

/// Where it finds the constants of a member that has some.
struct MemberForm {
  /// The bar at which a group or a kKept starts, or the last at which a kFilled fills in. The last two may go without.
  int bar = -1;
  int length = -1;  ///< Of a kKept or a lag in memory.
  int ring_size = 0;

  auto operator<=>(const MemberForm&) const = default;
};

/// All that sets apart the patterns of one unit.
struct PatternForm {
  int timeline = 0;
  std::vector<InputForm> inputs;
  std::map<ExprId, MemberForm> members;
  int bars = -1;         ///< With a loop: the constant that counts the timeline's bars.
  int candle_ends = -1;  ///< In a live unit: the mask of each candle's last bar.
  int constants = 0;

  auto operator<=>(const PatternForm&) const = default;
};

/// A unit, lowered once for all the rows whose inputs have the same forms.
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
  struct Kept {
    RingPlaces places;
    StepId length = kNoStep;
    Ring values;
    std::optional<Ring> scales;
  };

  NodeId stand_in(StepId step);
  NodeId source(StepOp op, int slot, bool is_flag = false);
  Value input(const Expr& expr, const InputForm& form);
  StepId constant(int slot) { return writer_.add({.op = StepOp::kConstant, .slot = slot}); }
  StepId next_constant() { return constant(constant_count_++); }
  /// Of an expression in `values_`.
  StepId step_of(ExprId id);
  StepId step_of(const Scale& scale) { return translator_.number(builder_.column(scale)); }
  /// Absent for a kKept that starts at the first bar.
  StepId start_of_member(ExprId id);
  StepId is_before(StepId bar);

  void lower_member(ExprId id);
  Value lower_account(const Expr& expr);
  Value lower_filled(ExprId id);
  void lower_cycle(const Group& group);
  Value lower_lag_in_memory(ExprId id);
  void lower_kept(ExprId id);
  Value lower_recall(const Expr& expr);
  void lower_loop(const Loop& loop);
  Compiled compile_steps(std::vector<StepId> outputs) const;

  const Program& program_;
  const Constants& constants_;
  PatternForm form_;
  bool is_by_symbol_;  // Whether these are a portfolio's decisions.
  Graph graph_;
  Builder builder_;
  StepWriter writer_;
  Translator translator_{graph_, writer_};
  Rings rings_{writer_};
  std::span<Value> values_;        // The scratch, while it is built.
  std::map<ExprId, Value> known_;  // The members and the inputs.
  std::map<ExprId, Kept> kept_;
  StepId start_ = kNoStep;  // Of the group that is being lowered.
  int constant_count_ = form_.constants;
  int account_cycles_ = 0;
};

}  // namespace backsweep::plan
