#include "plan/step/writer.h"

#include <algorithm>
#include <span>

namespace backsweep::plan {

StepId StepWriter::add(const Step& step) {
  const auto id = static_cast<StepId>(program_.steps.size());
  if (!step.is_statement()) {
    if (const auto [entry, is_new] = ids_.try_emplace(step, id); !is_new) return entry->second;
  }
  is_unchanging_.push_back(step.is_unchanging([&](StepId operand) { return is_unchanging(operand); }));
  if (!blocks_.empty() && !is_unchanging(id)) blocks_.back().second.push_back(step);
  program_.steps.push_back(step);
  return id;
}

StepId StepWriter::add_through_choices(const Step& step) {
  // One symbol's account keeps its registers for other things.
  if (!program_.walks_symbols() || step.is_source() || step.op >= StepOp::kOfSymbol) return add(step);
  StepId flag = kNoStep;
  std::array<Step, 2> sides{step, step};
  for (std::size_t i = 0; i < step.in.size(); ++i) {
    if (step.in[i] == kNoStep || is_unchanging(step.in[i])) continue;
    const auto [a, b, c] = (*this)[step.in[i]].in;
    const bool is_choice = (*this)[step.in[i]].op == StepOp::kSelect && is_unchanging(a) && is_unchanging(b);
    if (!is_choice || (flag != kNoStep && flag != c)) return add(step);
    flag = c;
    sides[0].in[i] = a;
    sides[1].in[i] = b;
  }
  if (flag == kNoStep) return add(step);
  const StepId if_so = add(sides[0]);
  return apply(StepOp::kSelect, if_so, add(sides[1]), flag);
}

Step StepWriter::step_of(StepOp op, StepId a, StepId b, StepId c) const {
  const bool gives_flag =
      (op >= StepOp::kGreater && op <= StepOp::kNot) || op == StepOp::kStarting || op == StepOp::kIf;
  return {op, op == StepOp::kSelect || op == StepOp::kRead ? (*this)[a].is_flag : gives_flag, {a, b, c}};
}

StepId StepWriter::add_variable(const Step& literal) {
  return add({.op = StepOp::kVariable, .is_flag = literal.is_flag, .slot = program_.carried++, .bits = literal.bits});
}

StepId StepWriter::add_symbol_variable(bool is_flag, bool makes_a_set) {
  const auto set = static_cast<std::uint64_t>(makes_a_set ? ++program_.sets : 0);
  return add({.op = StepOp::kSymbolVariable, .is_flag = is_flag, .slot = program_.symbol_variables++, .bits = set});
}

StepId StepWriter::walk() const {
  return std::ranges::find_if(blocks_, [&](const auto& open) { return (*this)[open.first].walk() != Walk::kNone; })
      ->first;
}

void StepWriter::disarm_from(StepId first) {
  for (Step& step : std::span(program_.steps).subspan(first)) {
    if (step.op == StepOp::kAssign || step.op == StepOp::kStore) step = {};
  }
}

void StepWriter::begin_block(StepId condition, Walk walk, int slot) {
  const StepId begin = add({StepOp::kIf, true, {condition, kNoStep, block()}, slot, static_cast<std::uint64_t>(walk)});
  blocks_.push_back({begin, {}});
}

void StepWriter::end_block(StepId repeats) {
  apply(StepOp::kEnd, block(), repeats);
  for (const Step& step : blocks_.back().second) ids_.erase(step);
  blocks_.pop_back();
}

StepId StepWriter::add_carried(bool is_flag) {
  return add({.op = StepOp::kCarried, .is_flag = is_flag, .slot = program_.carried++});
}

StepId StepWriter::lagged(StepId value, int bars) {
  for (; bars > 0; --bars) {
    const auto [entry, is_new] = lags_.try_emplace(value);
    if (is_new) carry(entry->second = add_carried((*this)[value].is_flag), value);
    value = entry->second;
  }
  return value;
}

}  // namespace backsweep::plan
