#include "language/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "language/bounds.h"

namespace backsweep::language {

ExprId Graph::add(Expr expr, const TextPlace& place) {
  const Key key{expr.op, expr.args, expr.value, expr.index, expr.is_condition};
  const auto [entry, is_new] = ids_.try_emplace(key, static_cast<ExprId>(exprs_.size()));
  if (!is_new) return entry->second;
  if (exprs_.size() == kMaxExprs) {
    place.fail(fmt::format("the strategy grows to more than the limit of {} operations here; simplify it", kMaxExprs));
  }
  const auto is_constant = [&](ExprId arg) { return arg == kNoExpr || exprs_[arg].is_constant; };
  expr.is_constant = (is_bar_by_bar(expr.op) || expr.op == Op::kLiteral || expr.op == Op::kParameter) &&
                     std::all_of(expr.args.begin(), expr.args.end(), is_constant);
  expr.loop = loop_of(expr);
  expr.is_anchored = is_anchored(expr);
  is_flag_.push_back(is_flag(expr));
  exprs_.push_back(expr);
  places_.push_back(place);
  return entry->second;
}

void Graph::resolve_prev(ExprId prev, ExprId target) {
  exprs_[prev].args[0] = target;
  exprs_[prev].index = 0;
}

// A loop comes after the one that encloses it.
ExprId Graph::loop_of(const Expr& expr) const {
  if (expr.op == Op::kLoop) return static_cast<ExprId>(exprs_.size());
  if (expr.op == Op::kLoopResult) return exprs_[exprs_[expr.args[0]].loop].args[2];
  ExprId loop = kNoExpr;
  for (const ExprId arg : expr.args) loop = std::max(loop, arg == kNoExpr ? kNoExpr : exprs_[arg].loop);
  return loop;
}

bool Graph::is_flag(const Expr& expr) const {
  if (expr.op == Op::kSeries) return std::ranges::find(flag_series_, expr.index) != flag_series_.end();
  if (expr.op == Op::kIf) return is_flag_[expr.args[1]] && is_flag_[expr.args[2]];
  return (expr.op == Op::kLag || expr.op == Op::kOf || is_timeframe(expr.op)) && is_flag_[expr.args[0]];
}

bool Graph::is_anchored(const Expr& expr) const {
  const auto anchored = [&](int i) { return expr.args[i] != kNoExpr && exprs_[expr.args[i]].is_anchored; };
  const auto constant = [&](int i) { return exprs_[expr.args[i]].is_constant; };
  const auto both = [&](int i, int j) {
    return (anchored(i) && (anchored(j) || constant(j))) || (constant(i) && anchored(j));
  };
  switch (expr.op) {
    case Op::kSeries: return !series::is_clock(expr.index);
    case Op::kAccount:
    case Op::kNegate:
    case Op::kAbs: return anchored(0);
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMin:
    case Op::kMax:
    case Op::kFilled: return both(0, 1);
    case Op::kIf: return both(1, 2);
    case Op::kKept:
    case Op::kRecall: return anchored(0);
    case Op::kMultiply: return (anchored(0) && constant(1)) || (constant(0) && anchored(1));
    case Op::kDivide: return anchored(0) && constant(1);
    case Op::kPrev: return anchored(1);
    default: return spans_bars(expr.op) && anchored(0);
  }
}

}  // namespace backsweep::language
