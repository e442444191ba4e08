#include "plan/recursion.h"

#include <algorithm>

#include "plan/scales.h"

namespace backsweep::plan {
namespace {

// A prev in no cycle is a lag.
Value lower_lone_prev(const Builder& builder, const Expr& prev, int start, std::span<const Value> values) {
  const Value& name = values[prev.args[0]];
  const auto lagged = [&](const auto& terms) { return builder.lag(builder.column(terms), 1); };
  const Value earlier = prev.is_condition
                            ? Value{.condition = builder.lag(name.condition, 1)}
                            : Value{.number = Linear::of(lagged(name.number)), .scale = Scale::of(lagged(name.scale))};
  return seeded(builder, prev, start + 1, earlier, values[prev.args[1]]);
}

void lower_around_prevs(const Builder& builder, const Program& program, const Group& group, std::span<Value> values) {
  const Value none;
  const auto operand = [&](ExprId id) -> const Value& { return id == kNoExpr ? none : values[id]; };
  for (ExprId id = group.begin; id < group.end; ++id) {
    const Expr& expr = program.exprs[id];
    if (expr.op == Op::kPrev) continue;
    values[id] = lower_bar_by_bar(builder, expr, operand(expr.args[0]), operand(expr.args[1]), operand(expr.args[2]));
  }
}

// A group that carries one condition needs no step program: work out both cases for every bar, and let a latch pick.
void lower_latch(const Builder& builder, const Program& program, const Group& group, ExprId id,
                 std::span<Value> values) {
  const Expr& prev = program.exprs[id];
  const auto next_after = [&](Mask before) {
    values[id] = {.condition = before};
    lower_around_prevs(builder, program, group, values);
    return values[prev.args[0]].condition;
  };
  const Mask if_held = next_after(Mask::always()), if_not = next_after(Mask());
  const Mask seed = values[prev.args[1]].condition;
  next_after(Mask(builder.add({.kind = Kind::kLatch, .masks = {if_held, if_not, seed}, .n = start_of(group, values)})));
}

}  // namespace

bool needs_steps(const Program& program, const Group& group) {
  const auto is_prev = [](const Expr& expr) { return expr.op == Op::kPrev; };
  const auto members = std::span(program.exprs).subspan(group.begin, group.end - group.begin);
  if (!std::ranges::all_of(members, [&](const Expr& expr) { return is_prev(expr) || is_bar_by_bar(expr.op); }))
    return true;
  const Expr& prev = *std::ranges::find_if(members, is_prev);
  return prev.args[0] >= group.begin && (!prev.is_condition || std::ranges::count_if(members, is_prev) > 1);
}

Value prev_value(const Builder& builder, NodeId column, NodeId cover, const Value& seed) {
  const Scale scale = builder.larger(seed.scale, Scale::of(column));
  return {.number = Linear::of(column),
          .scale = cover == kNoNode ? scale : covering(builder, scale, cover),
          .cover = cover};
}

// An anchored prev's cover never passes the largest scale that its seed has had. Live candles read the cover of closed
// ones, so only the bars themselves may go without.
bool needs_cover(const Builder& builder, const Expr& prev, const Value& seed) {
  return !prev.is_anchored || builder.timeline() != 0 || builder.graph().steady_bars(seed.scale) != kAlwaysSteady;
}

int start_of(const Group& group, std::span<const Value> values) {
  int start = 0;
  for (const ExprId input : group.inputs) start = std::max(start, values[input].first);
  return start;
}

Value seeded(const Builder& builder, const Expr& prev, int from, const Value& earlier, const Value& seed) {
  const Value chosen = switched(builder, prev, builder.since(from), earlier, seed);
  if (prev.is_condition) return chosen;
  const NodeId column = builder.column(chosen.number);
  return prev_value(builder, column, builder.column(chosen.scale), seed);
}

void lower_group(const Builder& builder, const Program& program, const Group& group, std::span<Value> values) {
  ExprId prev = group.begin;
  while (program.exprs[prev].op != Op::kPrev) ++prev;
  const int start = start_of(group, values);
  if (program.exprs[prev].args[0] < group.begin) {
    values[prev] = lower_lone_prev(builder, program.exprs[prev], start, values);
  } else {
    lower_latch(builder, program, group, prev, values);
  }
  for (ExprId id = group.begin; id < group.end; ++id) values[id].first = start;
}

}  // namespace backsweep::plan
