#include "pine/bounds.h"
#include "pine/values/history.h"

// A window is a plain column where it can be. Otherwise a loop goes through what was kept, but only at the bars where
// the column would be wrong: sums pass over bars that are `na`, and all windows over those at which they did not run.

namespace backsweep::pine {

std::optional<Value> History::column(Site site, Op op, const Value& x, const Value& length, ExprId runs) {
  if (!e_.is(runs, 1) || !e_.is(x.missing, 0) || !e_[length.expr].is_constant || !e_.is(length.start, 0) ||
      !e_[length.missing].is_constant || facts_.holds(site, Fact::kIsStepped))
    return {};
  const ExprId input = op == Op::kEma || op == Op::kRma ? e_.starting_at(x.expr, x.start) : x.expr;
  const ExprId n = e_.choose(length.missing, e_.number(1), length.expr);
  return Value{Type::kFloat, watched(site, op, input, n), e_.plus(x.start, e_.minus(n, e_.number(1))), length.missing};
}

std::vector<ExprId> History::fold(ExprId starts, ExprId n, const std::vector<ExprId>& first,
                                  const std::function<std::vector<ExprId>(std::span<const ExprId>, ExprId)>& next) {
  // Inside a script's own loop, the length or the condition may change from turn to turn.
  ExprId outer = std::max(e_[starts].loop, e_[n].loop);
  for (const ExprId each : first) outer = std::max(outer, e_[each].loop);
  const ExprId loop = e_.carried(Op::kLoop, starts, outer), back = e_.carried(Op::kLoopValue, e_.number(0), loop);
  std::vector<ExprId> sums = first;
  for (ExprId& sum : sums) sum = e_.carried(Op::kLoopValue, sum, loop);
  const std::vector<ExprId> after = next(sums, back);
  const ExprId further = e_.plus(back, e_.number(1));
  e_.resolve(back, further);
  e_.resolve(loop, e_.greater(n, further));
  for (std::size_t i = 0; i < sums.size(); ++i) e_.resolve(sums[i], after[i]);
  for (ExprId& sum : sums) sum = result({.value = v_.of(sum)}).expr;
  return sums;
}

ExprId History::summed(Op op, ExprId kept, ExprId n, ExprId starts) {
  const auto sum_of = [&](ExprId begins, const std::function<ExprId(ExprId x, ExprId back)>& term) {
    const auto add = [&](std::span<const ExprId> so_far, ExprId back) {
      return std::vector{e_.plus(so_far[0], term(recall(kept, back), back))};
    };
    return fold(begins, n, {e_.number(0)}, add).front();
  };
  if (op == Op::kWma) {
    const ExprId weighted = sum_of(starts, [&](ExprId x, ExprId back) { return e_.times(x, e_.minus(n, back)); });
    return e_.over(weighted, e_.times(n, e_.times(e_.plus(n, e_.number(1)), e_.number(0.5))));
  }
  const ExprId sum = sum_of(starts, [&](ExprId x, ExprId) { return x; });
  if (op == Op::kSum || op == Op::kSma) return op == Op::kSum ? sum : e_.over(sum, n);
  const ExprId spread = e_.over(sum_of(starts,
                                       [&](ExprId x, ExprId) {
                                         const ExprId away = e_.minus(x, e_.over(sum, n));
                                         return op == Op::kStddev ? e_.times(away, away) : e_.apply(Op::kAbs, away);
                                       }),
                                n);
  return op == Op::kStddev ? e_.apply(Op::kSqrt, spread) : spread;
}

Value History::extreme(Op op, const Value& x, ExprId n, ExprId bars, ExprId runs, ExprId starts) {
  const ExprId values = kept(x.expr, bars, runs), have_values = kept(e_.negation(v_.is_na(x)), bars, runs);
  const auto take = [&](std::span<const ExprId> best, ExprId back) {
    const ExprId each = recall(values, back), counts = v_.may_be_na(x) ? recall(have_values, back) : e_.truth(true);
    const ExprId better = e_.choose(best[1], e_.apply(op == Op::kHighest ? Op::kMax : Op::kMin, best[0], each), each);
    return std::vector{e_.choose(counts, better, best[0]), e_.either(best[1], counts)};
  };
  const std::vector<ExprId> best = fold(starts, n, {e_.number(0), e_.truth(false)}, take);
  return v_.na_where(e_.negation(best[1]), v_.of(best[0]));
}

History::Lagged History::window(Site site, Op op, const Value& given, const Value& length, ExprId runs) {
  const ExprId never = e_.truth(false), one = e_.number(1);
  if (e_.is(given.missing, 1) || e_.is(length.missing, 1)) return {v_.na(Type::kFloat), never};
  if (const auto plain = column(site, op, given, length, runs)) return {*plain, never};

  const Value x = op == Op::kWma ? held(given, runs) : given;
  const bool is_extreme = op == Op::kHighest || op == Op::kLowest;
  const ExprId n = e_.total(length.expr), has_value = e_.negation(v_.is_na(x));
  const ExprId counts = is_extreme ? e_.either(has_value, has_run(e_.both(runs, has_value))) : has_value;
  const ExprId takes = e_.both(runs, counts), bars = e_[n].is_constant ? n : bound(n);
  const ExprId has_length = e_.both(e_.negation(v_.is_na(length)), e_.greater(n, e_.number(0)));
  const ExprId is_full = e_.both(has_length, recall(kept(e_.truth(true), bars, takes), e_.minus(n, one)));

  ExprId is_unbroken = never;
  const auto plain = column(site, op, v_.of(e_.total(x.expr)), length, e_.truth(true));
  if (plain) {
    const ExprId counted = e_.choose(e_.both(runs, has_value), one, e_.number(0));
    is_unbroken = e_.both(has_length, e_.greater(watched(site, Op::kLowest, counted, n), e_.number(0)));
  }
  const ExprId starts = e_.both(runs, e_.both(is_full, e_.negation(is_unbroken)));
  Value result = is_extreme
                     ? extreme(op, x, n, bars, runs, starts)
                     : v_.na_where(e_.negation(is_full), v_.of(summed(op, kept(x.expr, bars, takes), n, starts)));
  if (plain) result = v_.select(is_unbroken, v_.of(plain->expr), result);
  if (op == Op::kWma) result = v_.na_where(v_.is_na(given), result);
  const bool may_pass_limit = !e_[n].is_constant && e_.range(n).high > kMaxBarsBack;
  if (!may_pass_limit) return {result, never};
  const ExprId bar = e_.series(series::kBarNumber, {.low = 0});
  return {result, e_.both(has_length, e_.both(e_.greater(n, bars), e_.greater(bar, n)))};
}

}  // namespace backsweep::pine
