// The members of a pattern that become statements: what is remembered, and loops.

#include "plan/scales.h"
#include "plan/step/pattern.h"

namespace backsweep::plan {

StepId StepPattern::is_before(StepId bar) {
  const StepId now = writer_.add({.op = StepOp::kBar});
  return writer_.apply(StepOp::kGreater, bar, writer_.literal(0), now);
}

Value StepPattern::lower_lag_in_memory(ExprId id) {
  const Expr& expr = program_.exprs[id];
  const MemberForm& own = form_.members.at(id);
  const RingPlaces places = rings_.places(writer_.flag(true), writer_.flag(true), own.ring_size);
  const StepId place = rings_.place_before(places, constant(own.length));
  const auto lagged = [&](StepId step) { return stand_in(rings_.read(rings_.keep(places, step), place)); };
  const NodeId earlier = lagged(step_of(expr.args[0]));
  if (expr.is_condition) return {.condition = Mask(earlier)};
  const Scale scale = size_of(builder_, expr, values_[expr.args[0]]);
  return {Linear::of(earlier), covering(builder_, scale, lagged(step_of(scale)))};
}

// A live candle is written anew at each of its bars, and its last one stays.
void StepPattern::lower_kept(ExprId id) {
  const auto [value, length, condition] = program_.exprs[id].args;
  const MemberForm& own = form_.members.at(id);
  Mask takes = values_[condition].condition;
  if (const StepId start = start_of_member(id); start != kNoStep)
    takes = builder_.both(takes, ~Mask(stand_in(is_before(start))));
  const StepId stays = form_.candle_ends < 0
                           ? writer_.flag(true)
                           : writer_.add({.op = StepOp::kInput, .is_flag = true, .slot = form_.candle_ends});
  Kept& kept = kept_[id] = {rings_.places(translator_.flag(takes), stays, own.ring_size), constant(own.length)};
  kept.values = rings_.keep(kept.places, step_of(value));
  const Scale& scale = values_[value].scale;
  if (!program_.exprs[value].is_condition && !scale.is_zero()) kept.scales = rings_.keep(kept.places, step_of(scale));
}

Value StepPattern::lower_recall(const Expr& expr) {
  const Kept& kept = kept_.at(expr.args[0]);
  const StepId place = rings_.place_within(kept.places, step_of(expr.args[1]), kept.length);
  const NodeId value = stand_in(rings_.read(kept.values, place));
  if (kept.values.is_flag) return {.condition = Mask(value)};
  return {Linear::of(value), kept.scales ? Scale::of(stand_in(rings_.read(*kept.scales, place))) : Scale()};
}

void StepPattern::lower_loop(const Loop& loop) {
  const Expr& head = program_.exprs[loop.variables.front()];
  const std::span<const ExprId> passed = std::span(loop.variables).subspan(1);
  std::map<ExprId, std::array<StepId, 2>> variables;  // Of the value and its scale.
  for (const ExprId id : passed) {
    const StepId value = writer_.add_variable({.is_flag = program_.exprs[id].is_condition});
    variables[id] = {value, program_.exprs[id].is_condition ? kNoStep : writer_.add_variable({})};
  }
  const auto assign_all = [&](int operand, StepId block) {
    for (const auto& [id, own] : variables) {
      const ExprId from = program_.exprs[id].args[operand];
      writer_.apply(StepOp::kAssign, own[0], step_of(from), block);
      if (own[1] != kNoStep) writer_.apply(StepOp::kAssign, own[1], step_of(values_[from].scale), block);
    }
  };
  const auto read = [&](ExprId id) -> Value {
    if (!variables.contains(id)) return {};
    const auto [value, scale] = variables.at(id);
    const NodeId node = stand_in(writer_.apply(StepOp::kRead, value));
    if (scale == kNoStep) return {.condition = Mask(node)};
    return {Linear::of(node), Scale::of(stand_in(writer_.apply(StepOp::kRead, scale)))};
  };

  Mask runs = values_[head.args[1]].condition;
  if (head.args[2] == kNoExpr) {
    // Before its start and after the last bar the inputs may hold anything, on which a loop might never end.
    runs = builder_.both(runs, ~Mask(stand_in(is_before(start_))));
    runs = builder_.both(runs, Mask(stand_in(is_before(constant(form_.bars)))));
  }
  assign_all(1, kNoStep);
  writer_.begin_block(translator_.flag(runs));
  values_[loop.variables.front()] = {.condition = Mask::always()};
  for (const ExprId id : passed) values_[id] = read(id);
  for (const ExprId id : loop.body) lower_member(id);
  const StepId repeats = step_of(head.args[0]);
  assign_all(0, writer_.block());
  writer_.end_block(repeats);
  for (const ExprId id : loop.results) values_[id] = read(program_.exprs[id].args[0]);
}

}  // namespace backsweep::plan
