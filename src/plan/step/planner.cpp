#include "plan/step/planner.h"

#include <algorithm>
#include <bit>

#include "plan/scales.h"

namespace backsweep::plan {
namespace {

// In three classes, so that few rows need a pattern of their own.
int steadiness(int bars) {
  constexpr int kEnough = 4 * kLongestStepLag;
  return bars == kAlwaysSteady ? bars : bars >= kEnough ? kEnough : 0;
}

int append(std::vector<double>& constants, double value) {
  constants.push_back(value);
  return static_cast<int>(constants.size()) - 1;
}

int number_among(std::vector<StepProgram>& programs, const StepProgram& program) {
  const auto number = static_cast<int>(std::ranges::find(programs, program) - programs.begin());
  if (number == std::ssize(programs)) programs.push_back(program);
  return number;
}

}  // namespace

StepPlanner::StepPlanner(const Program& program, const Constants& constants, Graph& graph)
    : program_(program), constants_(constants), graph_(graph), units_(program, constants) {}

void StepPlanner::find_firsts(const StepUnit& unit, const Builder& builder, std::span<const Value> values,
                              Binding& binding) {
  std::vector<int>& firsts = scratch_firsts_;
  firsts.resize(program_.exprs.size());
  int latest_input = 0;
  for (const ExprId id : unit.inputs) latest_input = std::max(latest_input, firsts[id] = values[id].first);
  binding.firsts.clear();
  for (const ExprId id : unit.members) {
    const Op op = program_.exprs[id].op;
    // A live unit may hold only part of a group.
    const int first = unit.is_live && op != Op::kKept ? latest_input : first_of_member(program_, id, firsts);
    firsts[id] = op == Op::kLag ? std::min(first + constants_.length(id), builder.length()) : first;
    binding.firsts.push_back(firsts[id]);
  }
  if (&unit != &units_.decisions) return;
  binding.first_decision = 0;
  for (const ExprId id : program_.decisions())
    binding.first_decision = std::max(binding.first_decision, id == kNoExpr ? 0 : firsts[id]);
}

void StepPlanner::bind_members(const StepUnit& unit, const Builder& builder, Binding& binding, PatternForm& form) {
  const std::vector<int>& firsts = scratch_firsts_;
  binding.last_start = -1;
  for (const ExprId id : unit.members) {
    const Expr& expr = program_.exprs[id];
    const bool fills = expr.op == Op::kFilled && firsts[expr.args[0]] > firsts[id];
    const bool starts = unit.is_live ? expr.op == Op::kLoop : expr.op != Op::kKept && has_start(program_, id);
    if (fills || starts || (expr.op == Op::kKept && firsts[id] > 0)) {
      const int bar = fills ? firsts[expr.args[0]] - 1 : firsts[id];
      form.members[id].bar = append(binding.constants, bar);
      if (expr.op != Op::kKept) binding.last_start = std::max(binding.last_start, bar);
    }
    if (expr.op == Op::kLoop && form.bars < 0) form.bars = append(binding.constants, builder.length());
  }
  for (const ExprId id : unit.rings) {
    const int length = constants_.length(id);
    MemberForm& own = form.members[id];
    own.length = append(binding.constants, length);
    // In few sizes, so that few rows need a pattern of their own.
    const bool varies = program_.exprs[program_.exprs[id].args[1]].parameters != 0;
    own.ring_size = varies ? static_cast<int>(std::bit_ceil(length + 64U)) : length + 1;
  }
  form.constants = static_cast<int>(binding.constants.size());
}

// The constants of parameters come first, and are left for `bind` to fill in.
void StepPlanner::bind_inputs(const StepUnit& unit, const Builder& builder, std::span<const Value> values,
                              Binding& binding) {
  const std::vector<ExprId>& ids = unit.inputs;
  PatternForm form{builder.timeline(), std::vector<InputForm>(ids.size())};
  std::vector<InputForm>& forms = form.inputs;
  binding.constants.clear();
  const auto constant = [&](double value) { return append(binding.constants, value); };
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Expr& expr = program_.exprs[ids[i]];
    if (!expr.is_constant || expr.parameters == 0) continue;
    forms[i].value = constant(0);
    if (!expr.is_condition) forms[i].scale = constant(0);
  }

  binding.first_input = inputs_.size();
  std::map<NodeId, int> slots;
  const auto input = [&](Mask operand) {
    inputs_.push_back(operand);
    return static_cast<int>(inputs_.size() - binding.first_input) - 1;
  };
  const auto column = [&](NodeId node) {
    const auto [entry, is_new] = slots.try_emplace(node);
    return is_new ? entry->second = input(Mask(node)) : entry->second;
  };
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Expr& expr = program_.exprs[ids[i]];
    const Value& value = values[ids[i]];
    if (expr.is_constant) continue;
    forms[i].value = expr.is_condition ? input(value.condition) : column(builder.column(value.number));
    if (expr.is_condition) continue;
    const Term scale = one_term(builder, value.scale);
    forms[i].scale = column(scale.node);
    forms[i].steady_bars = steadiness(graph_.steady_bars(Scale::of(scale.node)));
    if (expr.parameters == 0 || scale.factor == 1) {
      forms[i].fixed_factor = scale.factor;
    } else {
      forms[i].factor = constant(scale.factor);
    }
  }
  if (unit.is_live) form.candle_ends = input(binding.candle_ends);
  find_firsts(unit, builder, values, binding);
  bind_members(unit, builder, binding, form);

  std::unique_ptr<StepPattern>& pattern = patterns_[{&unit, form}];
  scratch_values_.resize(program_.exprs.size());
  if (!pattern) pattern = std::make_unique<StepPattern>(program_, constants_, unit, form, builder, scratch_values_);
  binding.pattern = pattern.get();
}

void StepPlanner::update(const StepUnit& unit, const Builder& builder, std::span<const Value> values,
                         Binding& binding) {
  const auto has_changed = [&](ExprId id) { return (program_.exprs[id].parameters & binding.changed) != 0; };
  const auto is_new_input = [&](ExprId id) { return !program_.exprs[id].is_constant && has_changed(id); };
  const auto is_new_length = [&](ExprId id) { return has_changed(program_.exprs[id].args[1]); };
  if (binding.pattern == nullptr || std::ranges::any_of(unit.inputs, is_new_input) ||
      std::ranges::any_of(unit.rings, is_new_length))
    bind_inputs(unit, builder, values, binding);
  binding.changed = 0;
  binding.is_current = true;
  auto next = binding.constants.begin();
  for (const ExprId id : unit.inputs) {
    const Expr& expr = program_.exprs[id];
    if (!expr.is_constant || expr.parameters == 0) continue;
    *next++ = constants_.value(id);
    if (!expr.is_condition) *next++ = constants_.scale(id);
  }
}

int StepPlanner::add_decisions(const Builder& builder, std::span<const Value> values, std::uint64_t changed) {
  deciding_.changed |= changed;
  update(units_.decisions, builder, values, deciding_);
  decisions_.push_back({deciding_.pattern, deciding_.first_input, numbers_.size(), deciding_.last_start});
  numbers_.insert(numbers_.end(), deciding_.constants.begin(), deciding_.constants.end());
  for (const OutputInfo& each : kOutputs) numbers_.push_back(!each.is_exit() || constants_.is_on(each.output) ? 1 : 0);
  numbers_.push_back(deciding_.first_decision);
  return deciding_.first_decision;
}

void StepPlanner::bind(int unit, const Builder& builder, std::span<const Value> values, Binding& binding) {
  const StepUnit& own = units_.units[unit];
  update(own, builder, values, binding);

  // Rows that differ only in other parameters share the node.
  NodeId* shared = nullptr;
  if (std::popcount(own.parameters) < std::ssize(program_.parameters)) {
    std::vector<double> key;
    for (std::uint64_t left = own.parameters; left != 0; left &= left - 1)
      key.push_back(constants_.parameter(std::countr_zero(left)));
    shared = &binding.by_parameters.try_emplace(std::move(key), kNoNode).first->second;
    binding.node = *shared;
    if (*shared != kNoNode) return;
  }
  binding.node = graph_.append(
      {.kind = Kind::kStep, .timeline = builder.timeline(), .n = static_cast<int>(calls_.size()), .index = -1});
  if (shared != nullptr) *shared = binding.node;
  calls_.push_back({binding.pattern, binding.first_input, numbers_.size(), binding.last_start});
  numbers_.insert(numbers_.end(), binding.constants.begin(), binding.constants.end());
}

Value StepPlanner::value(int unit, ExprId id, const Builder& builder, const Binding& binding) const {
  Value value = binding.pattern->value(id);
  const auto output = [&](Kind kind, NodeId own) {
    return builder.add({.kind = kind, .in = {binding.node, kNoNode, kNoNode, kNoNode}, .n = own});
  };
  const std::vector<ExprId>& members = units_.units[unit].members;
  value.first = binding.firsts[std::ranges::lower_bound(members, id) - members.begin()];
  if (program_.exprs[id].is_condition) {
    if (const NodeId own = value.condition.node(); own != kNoNode)
      value.condition = value.condition.moved_to(output(Kind::kStepMask, own));
    return value;
  }
  if (value.number.count > 0) value.number = Linear::of(output(Kind::kStepColumn, value.number.terms[0].node));
  if (value.cover != kNoNode) value.cover = output(Kind::kStepColumn, value.cover);
  if (value.scale.count > 0) {
    const int steady_bars = binding.pattern->graph().steady_bars(value.scale);
    NodeId& column = value.scale.terms[0].node;
    column = output(Kind::kStepColumn, column);
    graph_.set_steady_bars(column, steady_bars);
  }
  return value;
}

StepCall StepPlanner::place(int program, const StepPattern::Compiled& compiled, const Call& call) {
  Plan& plan = graph_.plan();
  const StepCall placed{program, plan.call_nodes.size(), plan.call_constants.size(), call.last_start};
  for (const int slot : compiled.inputs) plan.call_nodes.push_back(inputs_[call.first_input + slot]);
  for (const int slot : compiled.constants) plan.call_constants.push_back(numbers_[call.first_constant + slot]);
  return placed;
}

void StepPlanner::finish_decisions() {
  Plan& plan = graph_.plan();
  std::map<StepPattern*, std::pair<int, StepPattern::Compiled>> programs;
  plan.decisions.reserve(decisions_.size());
  for (const Call& call : decisions_) {
    const auto [entry, is_new] = programs.try_emplace(call.pattern);
    auto& [number, compiled] = entry->second;
    if (is_new) {
      compiled = call.pattern->compile_decisions(constants_);
      number = number_among(plan.decision_programs, compiled.program);
    }
    plan.decisions.push_back(place(number, compiled, call));
  }
}

// From the last node back, so that each kStep is met after all that could read its outputs.
void StepPlanner::finish() {
  finish_decisions();
  if (calls_.empty()) return;
  Plan& plan = graph_.plan();
  std::vector<std::uint8_t> read_planes(plan.nodes.size());
  const auto read = [&](Mask mask) {
    if (mask.node() != kNoNode) read_planes[mask.node()] |= mask.is_second_plane() ? 2 : 1;
  };
  for (const Row& row : plan.rows) {
    for (const Mask mask : row.signals) read(mask);
    for (const NodeId column : row.columns) read(Mask(column));
  }
  for (const Mask input : plan.call_nodes) read(input);
  read(Mask(plan.shown));

  std::vector<NodeId> next_output(plan.nodes.size(), kNoNode);  // From each kStep, a list of its outputs.
  std::map<std::pair<StepPattern*, std::vector<Mask>>, std::pair<int, StepPattern::Compiled>> programs;
  std::pair<StepPattern*, std::vector<Mask>> wanted;
  std::vector<std::pair<Mask, Mask>> outputs;  // In the pattern, and in the plan.
  for (auto id = static_cast<NodeId>(plan.nodes.size()) - 1; id >= 0; --id) {
    Node& node = plan.nodes[id];
    if (read_planes[id] == 0) continue;
    for (const NodeId operand : node.in) read(Mask(operand));
    for (const Mask mask : node.masks) read(mask);
    if (node.is_step_output()) next_output[id] = std::exchange(next_output[node.in[0]], id);
    if (node.kind != Kind::kStep) continue;

    outputs.clear();
    for (NodeId output = next_output[id]; output != kNoNode; output = next_output[output]) {
      for (const int plane : {0, 1}) {
        if ((read_planes[output] >> plane & 1) != 0)
          outputs.emplace_back(Mask(plan.nodes[output].n, plane), Mask(output, plane));
      }
    }
    std::ranges::sort(outputs);
    const Call& call = calls_[node.n];
    node.n = std::max(call.last_start, 0);
    wanted.first = call.pattern;
    wanted.second.clear();
    for (const auto& output : outputs) wanted.second.push_back(output.first);
    const auto [entry, is_new] = programs.try_emplace(wanted);
    auto& [number, compiled] = entry->second;
    if (is_new) {
      compiled = call.pattern->compile(wanted.second);
      number = number_among(plan.programs, compiled.program);
    }

    node.index = static_cast<int>(plan.calls.size());
    plan.calls.push_back(place(number, compiled, call));
    for (const Mask input : plan.inputs_of(node)) read(input);
    for (const auto& output : outputs) plan.call_nodes.push_back(output.second);
  }
}

}  // namespace backsweep::plan
