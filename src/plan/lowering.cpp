#include "plan/lowering.h"

#include <algorithm>

#include "backsweep/error.h"
#include "plan/recursion.h"
#include "plan/windows.h"

namespace backsweep::plan {
namespace {

// The first bar at which `candle` is closed; the number of bars if it never is.
int closing_bar(const Candles& candles, int candle) {
  if (candle + 1 >= std::ssize(candles.first_bar)) return candles.first_bar.back();
  const int last = candles.first_bar[candle + 1] - 1;
  return candles.last_closed()[last] == candle ? last : last + 1;
}

std::span<const double> closing_flags(Plan& plan, const Candles& candles) {
  std::vector<double>& flags = plan.own_series.emplace_back(candles.first_bar.back());
  for (std::size_t bar = 0; bar < flags.size(); ++bar) {
    flags[bar] = candles.last_closed()[bar] == candles.containing()[bar] ? 1 : 0;
  }
  return flags;
}

std::span<const double> last_bar_flags(Plan& plan, int map) {
  const std::span<const std::int32_t> first_bars = plan.maps[map].first_bar;
  std::vector<double>& flags = plan.own_series.emplace_back(first_bars.back());
  for (const int next : first_bars.subspan(1)) flags[next - 1] = 1;
  return flags;
}

Value lower_filled(const Builder& builder, const Expr& expr, const Value& x, const Value& otherwise) {
  const Mask is_defined = x.first <= otherwise.first    ? Mask::always()
                          : x.first >= builder.length() ? Mask()
                                                        : builder.since(x.first);
  Value result = filled(builder, expr, is_defined, x, otherwise);
  result.first = otherwise.first;
  return result;
}

// From bars to the candles cut from their candles.
CandleMap compose(Plan& plan, CandleMap outer, const Candles& inner) {
  std::vector<std::int32_t> first_bar = inner.first_bar;
  for (std::int32_t& index : first_bar) index = outer.first_bar[index];
  const CandleLayout& composed = plan.own_maps.emplace_back(std::move(first_bar));
  return {composed.containing(), composed.first_bar};
}

}  // namespace

Lowering::Lowering(const Program& program, const Timeline& bars, Graph& graph)
    : program_(program),
      graph_(graph),
      constants_(program),
      steps_(program, constants_, graph),
      base_(&plain_context(bars)) {}

void Lowering::bind(std::span<const double> parameters) {
  changed_ = constants_.bind(parameters);
  for (auto& [key, context] : contexts_) context.changed |= changed_;
}

int Lowering::add_decisions() {
  constants_.check_amounts();
  for (const ExprId id : steps_.decisions().inputs) value(id);
  return steps_.add_decisions(base_->builder, base_->values, changed_);
}

Lowering::Context& Lowering::add_context(const Timeline& bars, const Timeline* candles, int timeline) {
  Context context{.bars = &bars, .builder = Builder(graph_, timeline)};
  if (candles != nullptr || timeline != 0) context.frame = (candles != nullptr ? *candles : bars).interval();
  context.values.resize(program_.exprs.size());
  context.is_current.resize(program_.exprs.size());
  context.bindings.resize(steps_.units().size());
  return contexts_.try_emplace({&bars, candles}, std::move(context)).first->second;
}

Lowering::Context& Lowering::plain_context(const Timeline& bars) {
  if (const auto known = contexts_.find({&bars, nullptr}); known != contexts_.end()) return known->second;
  std::vector<int>& timelines = graph_.plan().timelines;
  timelines.push_back(bars.size());
  return add_context(bars, nullptr, static_cast<int>(timelines.size()) - 1);
}

Lowering::Context& Lowering::live_context(Context& outer, const Candles& candles) {
  const Timeline* timeline = candles.timeline.get();
  if (const auto known = contexts_.find({outer.bars, timeline}); known != contexts_.end()) return known->second;
  const CandleMap map = outer.live ? compose(graph_.plan(), graph_.plan().maps[outer.live->map()], candles)
                                   : CandleMap{candles.containing(), candles.first_bar};
  Context& context = add_context(*outer.bars, timeline, outer.builder.timeline());
  context.closed = &plain_context(*timeline);
  context.live.emplace(context.builder, context.closed->builder, graph_.add_map(map));
  return context;
}

const Candles& Lowering::candles_of(const Context& context, ExprId id) const {
  const Time frame = constants_.frame(id);
  try {
    return (context.live ? context.closed->bars : context.bars)->candles(frame);
  } catch (const InputError& error) {
    program_.fail(id, error.what());
  }
}

// What must be lowered first, in the same context.
std::span<const ExprId> Lowering::operands_of(const Context& context, ExprId id) const {
  const Expr& expr = program_.exprs[id];
  if (const int unit = unit_of(context, id); unit >= 0) {
    return context.bindings[unit].is_current ? std::span<const ExprId>() : steps_.units()[unit].inputs;
  }
  if (expr.group >= 0 && (!context.live || expr.op == Op::kPrev)) return program_.groups[expr.group].inputs;
  if (expr.is_constant || is_timeframe(expr.op) || is_cross_section(expr.op)) return {};
  return std::span(expr.args).first(looks_back(expr.op) ? 1 : 3);
}

const Value& Lowering::lower(Context& context, ExprId root) {
  if (context.changed != 0) {
    for (std::size_t id = 0; id < program_.exprs.size(); ++id) {
      if ((program_.exprs[id].parameters & context.changed) != 0) context.is_current[id] = 0;
    }
    for (std::size_t unit = 0; unit < context.bindings.size(); ++unit) {
      context.bindings[unit].changed |= context.changed;
      if ((steps_.units()[unit].parameters & context.changed) != 0) context.bindings[unit].is_current = false;
    }
    context.changed = 0;
  }
  if (context.is_current[root] != 0) return context.values[root];
  const std::size_t outer_work = pending_.size();
  pending_.push_back(root);
  while (pending_.size() > outer_work) {
    const ExprId id = pending_.back();
    const Expr& expr = program_.exprs[id];
    if (context.is_current[id] != 0) {
      pending_.pop_back();
      continue;
    }
    const std::ptrdiff_t waiting = std::ssize(pending_);
    for (const ExprId operand : operands_of(context, id)) {
      if (operand != kNoExpr && context.is_current[operand] == 0) pending_.push_back(operand);
    }
    std::reverse(pending_.begin() + waiting, pending_.end());
    if (std::ssize(pending_) > waiting) continue;
    if (expr.group >= 0 && !context.live && unit_of(context, id) < 0) {
      const Group& group = program_.groups[expr.group];
      std::fill(context.is_current.begin() + group.begin, context.is_current.begin() + group.end, 1);
      lower_group(context.builder, program_, group, context.values);
      for (ExprId member = group.begin; listener_ && member < group.end; ++member) tell_listener(context, member);
    } else {
      context.values[id] = lower_one(context, id);
      context.is_current[id] = 1;
      if (listener_) tell_listener(context, id);
    }
  }
  return context.values[root];
}

void Lowering::tell_listener(const Context& context, ExprId id) const {
  const int unit = unit_of(context, id);
  if (unit < 0) return listener_({id, context.frame, context.live.has_value(), kNoNode, context.values[id]});
  // A step program computes all its cycles and loops, whichever member was asked for.
  for (const ExprId member : steps_.units()[unit].members) {
    if (program_.exprs[member].op == Op::kPrev || program_.exprs[member].op == Op::kLoop)
      listener_({member, context.frame, context.live.has_value(), context.bindings[unit].node, Value()});
  }
}

Value Lowering::lower_one(Context& context, ExprId id) {
  const Expr& expr = program_.exprs[id];
  if (expr.is_constant) return constant_value(constants_, id);
  if (const int unit = unit_of(context, id); unit >= 0) return lower_in_steps(context, unit, id);
  if (supply_joint_ && &context == base_ && expr.is_joint()) return supply_joint_(id);
  if (expr.op == Op::kSeries) return lower_series(context, id);
  if (is_timeframe(expr.op)) return lower_htf(context, id);
  if (expr.op == Op::kPrev) return lower_live_prev(context, id);
  static const Value kNone;
  const auto operand = [&](int i) -> const Value& {
    return expr.args[i] == kNoExpr ? kNone : context.values[expr.args[i]];
  };
  if (is_bar_by_bar(expr.op)) return lower_bar_by_bar(context.builder, expr, operand(0), operand(1), operand(2));
  if (expr.op == Op::kFilled) return lower_filled(context.builder, expr, operand(0), operand(1));
  // A live group waits for it, though only step programs read it.
  if (expr.op == Op::kKept) return {.first = std::max(operand(0).first, operand(2).first)};
  const int n = constants_.length(id);
  if (context.live) return context.live->window(expr, operand(0), lower(*context.closed, expr.args[0]), n);
  return lower_window(context.builder, expr, operand(0), n);
}

Value Lowering::lower_in_steps(Context& context, int unit, ExprId id) {
  const Builder& builder = context.builder;
  if (context.live && context.candle_ends == Mask())
    context.candle_ends = builder.as_mask(builder.series(last_bar_flags(graph_.plan(), context.live->map())));
  StepPlanner::Binding& binding = context.bindings[unit];
  binding.candle_ends = context.candle_ends;
  if (!binding.is_current) steps_.bind(unit, builder, context.values, binding);
  return steps_.value(unit, id, builder, binding);
}

Value Lowering::lower_series(Context& context, ExprId id) {
  const SeriesId series = program_.exprs[id].index;
  const Timeline& bars = *context.bars;
  if (context.live) return context.live->series(series, bars, lower(*context.closed, id));
  return {.number = Linear::of(context.builder.series(bars.values(series))),
          .scale = context.builder.scale_series(bars.scale(series), bars.steady_bars(series)),
          .first = bars.first_defined(series)};
}

Value Lowering::lower_htf(Context& context, ExprId id) {
  const Expr& expr = program_.exprs[id];
  const Candles& candles = candles_of(context, id);
  if (expr.op == Op::kHtfLive && expr.index == 1) {
    const Context& standing = live_context(context, candles);
    const Value& settled = lower(*standing.closed, expr.args[0]);
    Value result = gathered(context.builder, standing.closed->builder, expr, settled, standing.live->map(), 0);
    result.first = standing.live->first_bar_of(settled.first);
    return result;
  }
  if (expr.op == Op::kHtfLive) {
    Value result = lower(live_context(context, candles), expr.args[0]);
    result.is_constant = false;
    return result;
  }
  Context& inner = plain_context(*candles.timeline);
  const Value& closed = lower(inner, expr.args[0]);
  const int first = closing_bar(candles, closed.first);
  if (!context.live) {
    const int map = graph_.add_map({.candle = candles.last_closed()});
    Value result = gathered(context.builder, inner.builder, expr, closed, map, 0);
    result.first = first;
    return result;
  }
  // Inside htf_live, an unfinished candle that reaches the end of the longer one closes it as it stands.
  Context& standing = live_context(context, candles);
  const Value& live = lower(standing, expr.args[0]);
  if (standing.closing == kNoNode) {
    const NodeId closes = context.closed->builder.series(closing_flags(graph_.plan(), candles));
    standing.closing = context.builder.gather(closes, context.live->map(), 0);
  }
  const Value earlier = standing.live->before(expr, closed);
  Value result = switched(context.builder, expr, context.builder.as_mask(standing.closing), live, earlier);
  result.first = std::max(live.first, context.live->first_bar_of(first));
  return result;
}

// The finished candles already hold what is carried, so no cycle is left.
Value Lowering::lower_live_prev(Context& context, ExprId id) {
  const Expr& expr = program_.exprs[id];
  const LiveCandles& live = *context.live;
  const Value& closed = lower(*context.closed, id);
  const Value earlier = live.carried(expr, lower(*context.closed, expr.args[0]), closed);
  Value result =
      seeded(context.builder, expr, live.first_bar_of(closed.first + 1), earlier, context.values[expr.args[1]]);
  result.first = std::max(start_of(program_.groups[expr.group], context.values), live.first_bar_of(closed.first));
  return result;
}

}  // namespace backsweep::plan
