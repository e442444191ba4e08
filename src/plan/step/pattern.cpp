#include "plan/step/pattern.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/carried_scale.h"
#include "plan/recursion.h"
#include "plan/scales.h"
#include "plan/step/decisions.h"
#include "plan/windows.h"

namespace backsweep::plan {

StepPattern::StepPattern(const Program& program, const Constants& constants, const StepUnit& unit,
                         const PatternForm& form, const Builder& target, std::span<Value> scratch)
    : program_(program),
      constants_(constants),
      form_(form),
      is_by_symbol_(program.portfolio &&
                    std::ranges::any_of(unit.members, [&](ExprId id) { return program.exprs[id].reads_account; })),
      builder_(graph_, target.timeline()),
      values_(scratch) {
  graph_.plan().precision = target.graph().plan().precision;
  graph_.plan().timelines.assign(target.timeline() + 1, std::numeric_limits<int>::max());
  for (auto own = form.inputs.begin(); const ExprId id : unit.inputs) {
    known_[id] = values_[id] = own->value < 0 ? constant_value(constants, id) : input(program.exprs[id], *own);
    ++own;
  }
  for (ExprId done = 0; const ExprId id : unit.members) {
    const Expr& expr = program.exprs[id];
    if (id < done) continue;
    if (unit.is_live && expr.op == Op::kLoop && expr.args[2] == kNoExpr) {
      start_ = start_of_member(id);
    } else if (!unit.is_live && expr.group >= 0 && id == program.groups[expr.group].begin) {
      lower_cycle(program.groups[expr.group]);
      done = program.groups[expr.group].end;
    } else if (expr.loop == kNoExpr) {
      lower_member(id);
    }
  }
  for (const ExprId id : unit.members) known_[id] = values_[id];
}

void StepPattern::lower_member(ExprId id) {
  static const Value kNone;
  const Expr& expr = program_.exprs[id];
  const auto operand = [&](int i) -> const Value& { return expr.args[i] == kNoExpr ? kNone : values_[expr.args[i]]; };
  Value& value = values_[id];
  switch (expr.op) {
    case Op::kAccount: value = lower_account(expr); break;
    case Op::kFilled: value = lower_filled(id); break;
    case Op::kKept: lower_kept(id); break;
    case Op::kRecall: value = lower_recall(expr); break;
    case Op::kLag:
      value = form_.members.contains(id) ? lower_lag_in_memory(id)
                                         : lower_window(builder_, expr, operand(0), constants_.length(id));
      break;
    case Op::kLoopResult:
      if (const Loop& loop = program_.loops.at(program_.exprs[expr.args[0]].loop); id == loop.results.front())
        lower_loop(loop);
      break;
    default: value = lower_bar_by_bar(builder_, expr, operand(0), operand(1), operand(2));
  }
}

StepId StepPattern::step_of(ExprId id) {
  const Value& value = values_[id];
  return program_.exprs[id].is_condition ? translator_.flag(value.condition)
                                         : translator_.number(builder_.column(value.number));
}

StepId StepPattern::start_of_member(ExprId id) {
  if (is_by_symbol_) return writer_.add({.op = StepOp::kFirstBar, .slot = ++account_cycles_});
  const int slot = form_.members.at(id).bar;
  return slot < 0 ? kNoStep : constant(slot);
}

NodeId StepPattern::stand_in(StepId step) {
  const NodeId node = builder_.add({.kind = writer_[step].is_flag ? Kind::kFlagPlaceholder : Kind::kPlaceholder,
                                    .n = writer_.is_unchanging(step) ? 1 : 0,
                                    .index = step});
  if (writer_.is_unchanging(step)) graph_.set_steady_bars(node, kAlwaysSteady);
  return node;
}

NodeId StepPattern::source(StepOp op, int slot, bool is_flag) {
  return stand_in(writer_.add({.op = op, .is_flag = is_flag, .slot = slot}));
}

Value StepPattern::input(const Expr& expr, const InputForm& form) {
  if (expr.is_constant) {
    const NodeId value = source(StepOp::kConstant, form.value);
    if (expr.is_condition) return {.condition = builder_.as_mask(value), .is_constant = true};
    return {
        .number = Linear::of(value), .scale = Scale::of(source(StepOp::kConstant, form.scale)), .is_constant = true};
  }
  if (expr.is_condition) return {.condition = Mask(source(StepOp::kInput, form.value, true))};
  Value value{.number = Linear::of(source(StepOp::kInput, form.value))};
  const NodeId column = source(StepOp::kInput, form.scale);
  graph_.set_steady_bars(column, form.steady_bars);
  value.scale = form.factor < 0
                    ? Scale::of(column).times(form.fixed_factor)
                    : Scale::of(builder_.apply(Kind::kMultiply, column, source(StepOp::kConstant, form.factor)));
  return value;
}

Value StepPattern::lower_account(const Expr& expr) {
  const ExprId close = expr.args[0], trade = expr.args[1];
  Step step{.op = StepOp::kAccount, .slot = expr.index};
  if (close != kNoExpr) step.in[0] = step_of(close);
  if (trade != kNoExpr) step.in[1] = step_of(trade);
  const NodeId node = stand_in(writer_.add(step));
  return {.number = Linear::of(node), .scale = close != kNoExpr ? values_[close].scale : Scale::of(node)};
}

Value StepPattern::lower_filled(ExprId id) {
  const Expr& expr = program_.exprs[id];
  const auto own = form_.members.find(id);
  const Mask fills =
      own == form_.members.end() ? Mask() : Mask(stand_in(writer_.apply(StepOp::kStarting, constant(own->second.bar))));
  return filled(builder_, expr, ~fills, values_[expr.args[0]], values_[expr.args[1]]);
}

void StepPattern::lower_cycle(const Group& group) {
  start_ = start_of_member(group.begin);
  const StepId is_starting = writer_.apply(StepOp::kStarting, start_);
  std::vector<StepId> carried;
  const auto seeded_carry = [&](StepId seed) {
    carried.push_back(writer_.add_carried(writer_[seed].is_flag));
    return stand_in(writer_.apply(StepOp::kSelect, seed, carried.back(), is_starting));
  };

  for (ExprId id = group.begin; id < group.end; ++id) {
    const Expr& prev = program_.exprs[id];
    if (prev.op != Op::kPrev) continue;
    const Value& seed = values_[prev.args[1]];
    const NodeId column = seeded_carry(step_of(prev.args[1]));
    if (prev.is_condition) {
      values_[id] = {.condition = Mask(column)};
      continue;
    }
    const bool has_cover = prev.args[0] < group.begin || needs_cover(builder_, prev, seed);
    const NodeId cover = has_cover ? seeded_carry(step_of(seed.scale)) : kNoNode;
    values_[id] = prev_value(builder_, column, cover, seed);
  }
  for (ExprId id = group.begin; id < group.end; ++id) {
    if (program_.exprs[id].op != Op::kPrev && program_.exprs[id].loop == kNoExpr) lower_member(id);
  }

  auto next = carried.begin();
  for (ExprId id = group.begin; id < group.end; ++id) {
    const Expr& prev = program_.exprs[id];
    if (prev.op != Op::kPrev) continue;
    writer_.carry(*next++, step_of(prev.args[0]));
    if (values_[id].cover == kNoNode) continue;
    const NodeId cover = prev.args[0] < group.begin ? builder_.column(values_[prev.args[0]].scale)
                                                    : next_cover(builder_, program_, id, values_[id].cover, values_);
    writer_.carry(*next++, translator_.number(cover));
  }
}

const Value& StepPattern::value(ExprId id) {
  Value& value = known_.at(id);
  if (value.number.count > 0) value.number = Linear::of(builder_.column(value.number));
  if (value.scale.count > 1 || (value.scale.count == 1 && value.scale.constant != 0)) {
    value.scale = Scale::of(builder_.column(value.scale));
  }
  return value;
}

StepPattern::Compiled StepPattern::compile(std::span<const Mask> outputs) {
  std::vector<StepId> steps;
  for (const Mask output : outputs) {
    steps.push_back(graph_[output.node()].is_mask() ? translator_.flag(output) : translator_.number(output.node()));
  }
  return compile_steps(steps);
}

StepPattern::Compiled StepPattern::compile_decisions(const Constants& constants) {
  const Value zero{.is_constant = true};
  const auto number = [&](const Linear& value) { return translator_.number(builder_.column(value)); };
  const auto is_positive = [&](ExprId id) { return greater(builder_, known_.at(id), zero); };
  const auto value_of = [&](ExprId id) {
    return program_.exprs[id].is_condition ? translator_.flag(known_.at(id).condition) : number(known_.at(id).number);
  };
  const auto zero_unless = [&](Mask condition, ExprId id) {
    const NodeId column = builder_.column(known_.at(id).number);
    return number(Linear::of(builder_.select(condition, column, builder_.fill(0))));
  };

  Decisions<StepId, StepId> decisions(program_);
  for (const auto [output, kind] : kOutputs) {
    const ExprId id = program_.output(output);
    const StepId is_on = next_constant(), none = writer_.literal(0);
    if (kind == OutputKind::kCondition) {
      decisions.holds(output) = id == kNoExpr ? writer_.flag(false) : value_of(id);
      continue;
    }
    const bool is_exit = info(output).is_exit();
    decisions.number(output) = id == kNoExpr             ? none
                               : output == Output::kSize ? zero_unless(is_positive(id), id)
                                                         : value_of(id);
    decisions.holds(output) = id != kNoExpr && is_exit && program_.exprs[id].parameters != 0
                                  ? writer_.apply(StepOp::kGreater, is_on, none, none)
                                  : writer_.flag(is_exit ? constants.is_on(output) : id != kNoExpr);
  }
  for (auto own = decisions.statements.begin(); const OrderStatement& order : program_.orders) {
    // An infinite amount has an infinite scale, and still is no noise.
    const NodeId size = builder_.column(Scale::of(builder_.column(known_.at(order.amount).number)));
    const Mask is_finite = builder_.above(builder_.fill(std::numeric_limits<double>::max()), size, {});
    const Mask is_noise = builder_.both(equal(builder_, known_.at(order.amount), zero), is_finite);
    const bool is_known = known_.at(order.amount).is_known();
    const double amount = constants.value(order.amount);
    own->when = value_of(order.when);
    own->amount =
        is_known
            ? writer_.literal(
                  std::abs(amount) <= kTieBand * constants.scale(order.amount) && std::isfinite(amount) ? 0 : amount)
            : zero_unless(~is_noise, order.amount);
    own->level = order.level == kNoExpr ? writer_.literal(0) : value_of(order.level);
    own->level_is_positive = order.level == kNoExpr ? writer_.flag(true) : translator_.flag(is_positive(order.level));
    ++own;
  }
  for (auto own = decisions.pine.begin(); const ExprId id : program_.pine_values) {
    const bool is_condition = program_.exprs[id].is_condition;
    *own++ = {is_condition ? writer_.literal(0) : value_of(id), is_condition ? value_of(id) : writer_.flag(false)};
  }
  const PortfolioStatement portfolio = program_.portfolio.value_or(PortfolioStatement());
  decisions.max_positions = portfolio.max_positions == kNoExpr ? writer_.literal(0) : value_of(portfolio.max_positions);
  decisions.max_size = portfolio.max_size == kNoExpr ? writer_.literal(0) : value_of(portfolio.max_size);
  decisions.first_bar = program_.portfolio ? writer_.add({.op = StepOp::kFirstBar}) : next_constant();
  std::vector<StepId> steps;
  decisions.for_each([&](StepId step) { steps.push_back(step); });
  return compile_steps(steps);
}

StepPattern::Compiled StepPattern::compile_steps(std::vector<StepId> outputs) const {
  Compiled compiled{writer_.program()};
  StepProgram& program = compiled.program;
  program.outputs = std::move(outputs);
  drop_unused(program);
  hoist_steps(program);
  place_rings(program);
  compiled.constants = pack_slots(program, [](const Step& step) { return step.op == StepOp::kConstant; });
  compiled.inputs = pack_slots(program, [](const Step& step) { return step.op == StepOp::kInput; });
  program.constants = static_cast<int>(compiled.constants.size());
  program.inputs = static_cast<int>(compiled.inputs.size());
  program.carried = static_cast<int>(pack_slots(program, [](const Step& step) { return step.is_kept(); }).size());
  return compiled;
}

}  // namespace backsweep::plan
