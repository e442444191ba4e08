#include "plan/step/writer.h"

#include <algorithm>
#include <limits>
#include <numbers>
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

StepId StepWriter::lagged_in_memory(StepId value, StepId bars, int size) {
  using enum StepOp;
  const StepId first = literal(take_memory(size)), length = literal(size), one = literal(1), zero = literal(0);
  const auto place_of = [&](StepId bar) {
    const StepId turns = apply(kFloor, apply(kDivide, bar, length));
    return apply(kAdd, apply(kSubtract, bar, apply(kMultiply, turns, length)), first);
  };
  const bool is_flag = (*this)[value].is_flag;
  const StepId bar = add({.op = kBar}), number = is_flag ? apply(kSelect, one, zero, value) : value;
  apply(kStore, place_of(bar), number);
  const StepId earlier = apply(kLoad, place_of(apply(kSubtract, bar, bars)));
  return is_flag ? apply(kGreater, earlier, zero, zero) : earlier;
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

// With x = 2^e (1 + f) and s = f / (2 + f), log(1 + f) is 2s + 2s^3/3 + 2s^5/5 ..., and 2s is f - s f.
StepId StepWriter::logarithm(StepId x) {
  using enum StepOp;
  // The first part ends in zeros, so that its product with an exponent is exact.
  constexpr double kLogTwoHead = 0x1.62e42feep-1, kLogTwoTail = 0x1.a39ef35793c76p-33;
  constexpr int kTerms = 11;
  const auto is_above = [&](StepId a, StepId b) { return apply(kGreater, a, b, literal(0)); };
  const auto either = [&](StepId condition, double a, double b) {
    const StepId first = literal(a);
    return apply(kSelect, first, literal(b), condition);
  };
  const StepId is_tiny = is_above(literal(std::numeric_limits<double>::min()), x);
  const StepId normal = apply(kMultiply, x, either(is_tiny, 0x1p54, 1)), fraction = apply(kFraction, normal);
  const StepId is_high = is_above(fraction, literal(std::numbers::sqrt2));
  const StepId halved = apply(kMultiply, fraction, either(is_high, 0.5, 1)), f = apply(kSubtract, halved, literal(1));
  StepId exponent = apply(kExponent, normal);
  exponent = apply(kAdd, exponent, either(is_high, 1, 0));
  exponent = apply(kSubtract, exponent, either(is_tiny, 54, 0));

  const StepId s = apply(kDivide, f, apply(kAdd, f, literal(2))), square = apply(kMultiply, s, s);
  StepId series = literal(0);
  for (int term = kTerms; term >= 1; --term) {
    series = apply(kMultiply, apply(kAdd, series, literal(2.0 / (2 * term + 1))), square);
  }
  const StepId correction = apply(kMultiply, s, apply(kSubtract, f, series));
  const StepId small = apply(kSubtract, correction, apply(kMultiply, exponent, literal(kLogTwoTail)));
  const StepId large = apply(kMultiply, exponent, literal(kLogTwoHead));
  const StepId result = apply(kAdd, large, apply(kSubtract, f, small));
  return apply(kSelect, x, result, is_above(x, literal(std::numeric_limits<double>::max())));
}

}  // namespace backsweep::plan
