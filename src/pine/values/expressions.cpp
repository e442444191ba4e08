#include "pine/values/expressions.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "language/reachable.h"

namespace backsweep::pine {
namespace {

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Range product(Range a, Range b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  // A product of two prices is above 0, however small its least value rounds.
  return {a.low > 0 && b.low > 0 ? std::max(low, std::numeric_limits<double>::min()) : low, high};
}

}  // namespace

std::optional<double> Expressions::literal(ExprId id) const {
  return graph_[id].op == Op::kLiteral ? std::optional(graph_[id].value) : std::nullopt;
}

ExprId Expressions::series(SeriesId id, Range range, bool may_start_late) {
  const ExprId value = add({.op = Op::kSeries, .index = id});
  traits_[value].range = range;
  if (may_start_late) traits_[value].first = kUnknownBar;
  return value;
}

ExprId Expressions::add(const Expr& expr) {
  const ExprId id = graph_.add(expr, place);
  if (id < std::ssize(traits_)) return id;
  Traits traits{.is_recursive = expr.op == Op::kAccount || expr.op == Op::kPrev || is_loop_variable(expr.op),
                .range = range_of(expr),
                .kind = magnitude_of(graph_[id])};
  if (expr.op == Op::kSeries && expr.index < 0) traits.stand_in = id;
  for (const ExprId arg : expr.args) {
    if (arg == kNoExpr) continue;
    traits.is_recursive |= is_recursive(arg);
    if (traits.stand_in == kNoExpr) traits.stand_in = stand_in_of(arg);
  }
  traits_.push_back(traits);
  // This may add constants of its own.
  const ExprId first = first_of(expr);
  traits_[id].first = first >= 0 && is(first, 0) ? kNoExpr : first;
  return id;
}

ExprId Expressions::first_of(const Expr& expr) {
  if (expr.op == Op::kFilled) return kNoExpr;
  if (is_timeframe(expr.op)) return kUnknownBar;
  ExprId first = kNoExpr;
  for (const ExprId arg : expr.args) {
    const ExprId own = arg == kNoExpr ? kNoExpr : traits_[arg].first;
    if (own == kUnknownBar) return own;
    if (own != kNoExpr) first = first == kNoExpr ? own : later(first, own);
  }
  if (!looks_back(expr.op)) return first;
  const ExprId wait = expr.op == Op::kLag ? expr.args[1] : minus(expr.args[1], number(1));
  return first == kNoExpr ? wait : plus(first, wait);
}

Range Expressions::range_of(const Expr& expr) const {
  const auto of = [&](int i) { return expr.args[i] == kNoExpr ? Range() : range(expr.args[i]); };
  const Range a = of(0), b = of(1);
  switch (expr.op) {
    case Op::kLiteral: return {expr.value, expr.value};
    case Op::kNegate: return {-a.high, -a.low};
    case Op::kAdd: return {a.low + b.low, a.high + b.high};
    case Op::kSubtract: return {a.low - b.high, a.high - b.low};
    case Op::kMultiply: return product(a, b);
    case Op::kDivide:
      return b.low > 0 ? product(a, {std::max(1 / b.high, std::numeric_limits<double>::min()), 1 / b.low}) : Range();
    case Op::kAbs: return {std::max({0.0, a.low, -a.high}), std::max(-a.low, a.high)};
    case Op::kSqrt: return {std::sqrt(std::max(0.0, a.low)), std::sqrt(std::max(0.0, a.high))};
    case Op::kMin: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::kMax: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::kFloor: return {std::floor(a.low), std::ceil(a.high)};
    case Op::kIf: return hull(b, of(2));
    case Op::kFilled: return hull(a, b);
    case Op::kSum: return product(a, b);
    case Op::kStddev:
    case Op::kMeanDeviation: return {.low = 0};
    default: return spans_bars(expr.op) ? a : Range();
  }
}

Expressions::Magnitude Expressions::magnitude_of(const Expr& expr) const {
  const auto of = [&](int i) { return traits_[expr.args[i]].kind; };
  const auto is_constant = [&](int i) { return graph_[expr.args[i]].is_constant; };
  if (expr.is_constant || expr.op == Op::kPrev) return Magnitude::kAny;
  switch (expr.op) {
    case Op::kSeries: return expr.index >= 0 && expr.index <= series::kClose ? Magnitude::kPrices : Magnitude::kOther;
    case Op::kAccount: return expr.args[0] != kNoExpr ? Magnitude::kPrices : Magnitude::kOther;
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMin:
    case Op::kMax: return std::max(of(0), of(1));
    case Op::kIf: return std::max(of(1), of(2));
    case Op::kMultiply:
    case Op::kDivide: {
      // A factor far from 1 makes another magnitude.
      constexpr double kFar = 16;
      const int factor = is_constant(1) || expr.op == Op::kDivide ? 1 : 0;
      const Range size = range(expr.args[factor]);
      return is_constant(factor) && size.low >= 1 / kFar && size.high <= kFar ? of(1 - factor) : Magnitude::kOther;
    }
    case Op::kNegate:
    case Op::kAbs:
    case Op::kFilled: return of(0);
    default: return spans_bars(expr.op) && expr.op != Op::kSum ? of(0) : Magnitude::kOther;
  }
}

ExprId Expressions::simplified(Op op, ExprId a, ExprId b) {
  // One stand-in may stand for several values, which need not cancel.
  const auto negates = [&](ExprId p, ExprId q) {
    return graph_[p].op == Op::kNot && graph_[p].args[0] == q && stand_in_of(q) == kNoExpr;
  };
  switch (op) {
    case Op::kNot: return graph_[a].op == Op::kNot ? graph_[a].args[0] : kNoExpr;
    case Op::kAnd:
    case Op::kOr: {
      const double neutral = op == Op::kAnd ? 1 : 0;
      if (is(a, neutral) || literal(b) || a == b) return is(b, neutral) ? a : b;
      return literal(a) || negates(a, b) || negates(b, a) ? truth(neutral == 0) : kNoExpr;
    }
    case Op::kAdd: return is(a, 0) ? b : is(b, 0) ? a : kNoExpr;
    case Op::kSubtract: return is(b, 0) ? a : kNoExpr;
    case Op::kMultiply: return is(a, 1) ? b : is(b, 1) ? a : kNoExpr;
    case Op::kDivide: return is(b, 1) ? a : kNoExpr;
    case Op::kFloor: return graph_[a].op == Op::kFloor ? a : kNoExpr;
    default: return kNoExpr;
  }
}

ExprId Expressions::apply(Op op, ExprId a, ExprId b, ExprId c) {
  Expr expr{.op = op, .args = {a, b, c}};
  expr.is_condition = info(op).kind == OpKind::kTest || (op == Op::kIf && graph_[b].is_condition);
  if (std::ranges::all_of(expr.args, [&](ExprId arg) { return arg == kNoExpr || literal(arg); })) {
    const auto operand = [&](ExprId arg) { return folding::exact(arg == kNoExpr ? 0 : graph_[arg].value); };
    const double value = info(op).fold(operand(a), operand(b), operand(c)).value;
    return add({.value = std::isnan(value) ? 0 : value, .is_condition = expr.is_condition});
  }
  if (const ExprId same = simplified(op, a, b); same != kNoExpr) return same;
  if (std::ranges::any_of(expr.args,
                          [&](ExprId arg) { return arg != kNoExpr && is_recursive(arg) && is_total(arg); })) {
    for (ExprId& arg : expr.args) arg = arg == kNoExpr ? arg : total(arg);
  }
  const ExprId id = add(expr);
  if (op == Op::kAnd) {
    const ExprId start = later(false_before(a), false_before(b));
    traits_[id].false_before = start;
  }
  return id;
}

ExprId Expressions::choose(ExprId condition, ExprId a, ExprId b) {
  if (literal(condition) || a == b) return is(condition, 0) ? b : a;
  if (graph_[condition].op == Op::kNot) return choose(graph_[condition].args[0], b, a);
  a = total(a);
  b = total(b);
  if (graph_[a].is_condition && literal(b)) return is(b, 0) ? both(condition, a) : either(negation(condition), a);
  if (graph_[a].is_condition && literal(a)) return is(a, 0) ? both(negation(condition), b) : either(condition, b);
  return apply(Op::kIf, condition, a, b);
}

bool Expressions::covers(ExprId start, ExprId other, int depth) const {
  if (start == other || is(other, 0)) return true;
  if (literal(start) && literal(other)) return graph_[start].value >= graph_[other].value;
  if (depth == 0) return false;
  const Expr &a = graph_[start], &b = graph_[other];
  if (b.op == Op::kMax) return covers(start, b.args[0], depth - 1) && covers(start, b.args[1], depth - 1);

  return (a.op == Op::kMax || a.op == Op::kAdd) && range(a.args[0]).low >= 0 && range(a.args[1]).low >= 0 &&
         (covers(a.args[0], other, depth - 1) || covers(a.args[1], other, depth - 1));
}

ExprId Expressions::later(ExprId start, ExprId other) {
  return covers(start, other) ? start : covers(other, start) ? other : apply(Op::kMax, start, other);
}

ExprId Expressions::false_before(ExprId condition) {
  const ExprId start = traits_[condition].false_before;
  return start == kNoExpr ? number(0) : start;
}

ExprId Expressions::since(ExprId start) { return total(spanning(Op::kLag, truth(true), start)); }

ExprId Expressions::total(ExprId x) {
  if (is_total(x)) return x;
  const bool is_condition = graph_[x].is_condition;
  const ExprId otherwise = is_condition ? truth(false) : number(0);
  const ExprId id = add({.op = Op::kFilled, .args = {x, otherwise, kNoExpr}, .is_condition = is_condition});
  if (traits_[x].first != kUnknownBar) traits_[id].false_before = traits_[x].first;
  return id;
}

ExprId Expressions::total_from(ExprId x, ExprId start) {
  const ExprId filled = total(x);
  if (covers(false_before(filled), start)) return filled;
  return graph_[x].is_condition ? both(filled, since(start)) : choose(since(start), filled, number(0));
}

ExprId Expressions::starting_at(ExprId x, ExprId start) {
  if (const ExprId first = traits_[x].first; is(start, 0) || (first >= 0 && covers(first, start))) return x;
  return add({.op = Op::kIf, .args = {spanning(Op::kLag, truth(true), start), x, x}});
}

ExprId Expressions::spanning(Op op, ExprId x, ExprId length, int index) {
  if (op == Op::kLag && is(length, 0)) return x;
  return add({.op = op, .args = {x, length, kNoExpr}, .index = index, .is_condition = graph_[x].is_condition});
}

ExprId Expressions::carried(Op op, ExprId seed, ExprId loop) {
  return add(
      {.op = op, .args = {kNoExpr, total(seed), loop}, .index = ++tags_, .is_condition = graph_[seed].is_condition});
}

std::vector<ExprId> Expressions::sources(std::span<const ExprId> roots) const {
  const std::set<ExprId> found = reachable_from(roots, [&](ExprId id) { return std::span(graph_[id].args); });
  return {found.begin(), found.end()};
}

void Expressions::copy(std::span<const ExprId> ids, std::map<ExprId, ExprId>& copies) {
  const auto copy_of = [&](ExprId id) { return id == kNoExpr ? id : copies.at(id); };
  std::vector<ExprId> early;
  for (const ExprId id : ids) {
    if (copies.contains(id)) continue;
    Expr expr = graph_[id];
    if (expr.args[0] >= id) {
      early.push_back(id);
      copies[id] = carried(expr.op, copy_of(expr.args[1]), copy_of(expr.args[2]));
      continue;
    }
    for (ExprId& arg : expr.args) arg = copy_of(arg);
    copies[id] = add(expr);
  }
  for (const ExprId id : early) resolve(copies[id], copy_of(graph_[id].args[0]));
}

}  // namespace backsweep::pine
