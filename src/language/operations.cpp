#include "language/operations.h"

#include <fmt/format.h>

#include "backsweep/error.h"

namespace backsweep::language {

ExprId Operations::series(SeriesId id, const TextPlace& at) {
  const ExprId value = add({.op = Op::kSeries, .index = id}, at);
  return series::is_clock_flag(id) ? apply(Op::kGreater, at, value, number(0, at)) : value;
}

ExprId Operations::bare(const Primitive& primitive, const TextPlace& at) {
  if (primitive.op == Op::kSeries) return series(primitive.index, at);
  if (primitive.op == Op::kAccount) {
    const ExprId close = is_price(static_cast<AccountValue>(primitive.index)) ? series(series::kClose, at) : kNoExpr;
    return add({.op = Op::kAccount, .args = {close, kNoExpr, kNoExpr}, .index = primitive.index}, at);
  }
  if (primitive.op == Op::kMember) return add({.op = Op::kMember, .is_condition = true}, at);
  return add({.value = static_cast<double>(primitive.index), .is_condition = true}, at);
}

ExprId Operations::unary(const Operand& operand, const TextPlace& at) {
  if (at.text == "not") return apply(Op::kNot, at, as_condition(operand));
  const ExprId value = as_number(operand);
  return at.text == "+" ? value : apply(Op::kNegate, at, value);
}

ExprId Operations::binary(const Operand& left, const Operand& right, const TextPlace& at) {
  const std::string_view symbol = at.text;
  if (symbol[0] == '<' || symbol[0] == '>') return ordering(left, right, at);
  if (symbol == "==") return equality(left, right, at);
  if (symbol == "!=") return apply(Op::kNot, at, equality(left, right, at));
  if (symbol == "and" || symbol == "or") {
    const ExprId first = as_condition(left);
    return apply(symbol == "and" ? Op::kAnd : Op::kOr, at, first, as_condition(right));
  }
  const Op op = symbol == "+" ? Op::kAdd : symbol == "-" ? Op::kSubtract : symbol == "*" ? Op::kMultiply : Op::kDivide;
  const ExprId first = as_number(left);
  return apply(op, at, first, as_number(right));
}

ExprId Operations::spanning(Op op, const Operand& value, const Operand& length, const TextPlace& at) {
  const ExprId input = op == Op::kLag || is_timeframe(op) ? value.id : as_number(value);
  return apply(op, at, input, as_length(length, op));
}

ExprId Operations::call(Op op, std::span<const Operand> args, const TextPlace& at) {
  if (is_timeframe(op)) return spanning(op, args[1], args[0], at);
  if (spans_bars(op)) return spanning(op, args[0], args[1], at);
  if (needs_portfolio(op)) return across_symbols(op, args, at);
  if (op == Op::kWindow) return apply(op, at, as_length(args[0], op));
  if (op == Op::kLoopResult) return apply(op, at, args[0].id);
  if (op == Op::kRecall) {
    const ExprId value = as_number(args[0]), always = add({.value = 1, .is_condition = true}, at);
    return apply(op, at, apply(Op::kKept, at, value, as_length(args[1], Op::kKept), always), args[2].id);
  }
  if (op == Op::kIf) {
    const ExprId condition = as_condition(args[0]);
    const Operand a = as_wanted(args[1], is_condition(args[2])), b = as_wanted(args[2], is_condition(args[1]));
    if (is_condition(a) != is_condition(b)) {
      fail(args[2].place,
           "one of these two values is a number and the other a condition; make them alike (conditions are true and "
           "false, not 1 and 0)");
    }
    return apply(op, at, condition, a.id, b.id);
  }
  ExprId result = as_number(args[0]);
  if (args.size() == 1) return apply(op, at, result);
  for (const Operand& next : args.subspan(1)) result = apply(op, at, result, as_number(next));
  return result;
}

ExprId Operations::across_symbols(Op op, std::span<const Operand> args, const TextPlace& at) {
  if (op == Op::kIs) {
    ExprId any = as_symbol(args[0]);
    for (const Operand& next : args.subspan(1)) any = apply(Op::kOr, at, any, as_symbol(next));
    return any;
  }
  if (op == Op::kOf) {
    const int number = graph_[as_symbol(args[0])].index;
    return add(
        {.op = op, .args = {args[1].id, kNoExpr, kNoExpr}, .index = number, .is_condition = is_condition(args[1])}, at);
  }
  const ExprId value = as_number(args[0]);
  return apply(op, at, value, args.size() > 1 ? as_condition(args[1]) : kNoExpr);
}

ExprId Operations::as_symbol(const Operand& operand) const {
  if (graph_[operand.id].op != Op::kIs)
    fail(operand.place, "a symbol belongs here; write its name in quotes, as in \"KO\"");
  return operand.id;
}

void Operations::fail(const TextPlace& at, std::string_view message) const {
  if (calls_.empty()) at.fail(message);
  const TextPlace& call = calls_.front();
  std::string text = call.show(fmt::format("in '{}': {}", call.text, message));
  // The user's own def is shown too, but not the inside of a built-in.
  const TextPlace* inner = &at;
  for (std::size_t i = calls_.size(); inner->source == prelude().source;) inner = &calls_[--i];
  if (inner != &call) text += "\n" + inner->show("at this place in the def");
  throw InputError(text);
}

ExprId Operations::apply(Op op, const TextPlace& at, ExprId a, ExprId b, ExprId c) {
  const bool decides = info(op).kind == OpKind::kTest;
  const ExprId passed_on = op == Op::kIf ? b : a;
  return add({.op = op, .args = {a, b, c}, .is_condition = decides || graph_[passed_on].is_condition}, at);
}

ExprId Operations::as_number(const Operand& operand) {
  if (!is_condition(operand)) return operand.id;
  const ExprId one = number(1, operand.place);
  return apply(Op::kIf, operand.place, operand.id, one, number(0, operand.place));
}

Operand Operations::as_wanted(const Operand& operand, bool wants_condition) {
  if (!wants_condition || !graph_.is_flag(operand.id)) return operand;
  return {apply(Op::kGreater, operand.place, operand.id, number(0, operand.place)), operand.place};
}

ExprId Operations::as_condition(const Operand& operand) {
  const Operand condition = as_wanted(operand, true);
  if (!is_condition(condition)) {
    fail(operand.place, fmt::format("found a number where a condition belongs; {}", kCompareAdvice));
  }
  return condition.id;
}

ExprId Operations::as_length(const Operand& operand, Op user) const {
  if (is_condition(operand)) {
    fail(operand.place, fmt::format("found a condition where a {} belongs; write a number", length_noun(user)));
  }
  if (!graph_[operand.id].is_constant) {
    fail(operand.place, fmt::format("a {} may not depend on the data; make it of numbers and parameters, and check the "
                                    "order of the arguments",
                                    length_noun(user)));
  }
  return operand.id;
}

ExprId Operations::ordering(const Operand& left, const Operand& right, const TextPlace& at) {
  for (const Operand& side : {left, right}) {
    if (is_condition(side)) {
      fail(side.place, fmt::format("'{}' compares numbers, but found a condition; {}", at.text, kCountAdvice));
    }
  }
  const bool swaps = at.text == "<" || at.text == ">=";
  const ExprId greater = apply(Op::kGreater, at, swaps ? right.id : left.id, swaps ? left.id : right.id);
  return at.text.ends_with('=') ? apply(Op::kNot, at, greater) : greater;
}

ExprId Operations::equality(const Operand& first, const Operand& second, const TextPlace& at) {
  const Operand left = as_wanted(first, is_condition(second)), right = as_wanted(second, is_condition(first));
  if (is_condition(left) != is_condition(right)) {
    fail(at, fmt::format("'{}' has a condition on one side and a number on the other; use the condition by itself, or "
                         "with 'not'",
                         at.text));
  }
  if (!is_condition(left)) return apply(Op::kEqual, at, left.id, right.id);
  return apply(Op::kIf, at, left.id, right.id, apply(Op::kNot, at, right.id));
}

}  // namespace backsweep::language
