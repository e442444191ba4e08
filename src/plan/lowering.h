#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "language/constants.h"
#include "market/timeline.h"
#include "plan/live.h"
#include "plan/step/planner.h"

namespace backsweep::plan {

/// What an expression has just become, for one combination.
struct Lowered {
  ExprId id;
  Time frame;    ///< Of the candles that it is computed on; 0 on the bars.
  bool is_live;  ///< On the candle that is still forming.
  NodeId step;   ///< For a `prev` or a loop in a step program, the kStep. Its value is then empty.
  const Value& value;
};
using LoweringListener = std::function<void(const Lowered&)>;

/// Lowers a program's expressions into a graph, one combination after another. An expression is lowered again only
/// when a parameter that it depends on has changed.
class Lowering {
 public:
  Lowering(const Program& program, const Timeline& bars, Graph& graph);

  void listen(LoweringListener listener) { listener_ = std::move(listener); }
  /// For a symbol of a portfolio: gives the expressions that are joint.
  void supply_joint(std::function<Value(ExprId)> supply) { supply_joint_ = std::move(supply); }
  void bind(std::span<const double> parameters);
  const Constants& constants() const { return constants_; }

  /// On the market's own bars, like `builder()`.
  const Value& value(ExprId id) { return lower(*base_, id); }
  const Builder& builder() const { return base_->builder; }

  /// Gives the combination its decisions for the account, and returns the bar of the first.
  int add_decisions();
  /// Once the plan has all its rows.
  void finish() { steps_.finish(); }

 private:
  /// Where expressions are evaluated: on a timeline's bars, or on its unfinished candles of some length.
  struct Context {
    const Timeline* bars;
    Builder builder;
    Time frame = 0;
    Context* closed = nullptr;  ///< The finished candles, when live.
    std::optional<LiveCandles> live;
    NodeId closing = kNoNode;  ///< When live inside live: 1 where the outer candle closes this one.
    Mask candle_ends;          ///< When live, and once a step program needs them: the last bar of each candle.
    std::vector<Value> values;
    std::vector<char> is_current;
    std::vector<StepPlanner::Binding> bindings;  ///< By unit.
    std::uint64_t changed = 0;                   ///< Parameters that changed since `is_current` was brought up to date.
  };

  Context& add_context(const Timeline& bars, const Timeline* candles, int timeline);
  Context& plain_context(const Timeline& bars);
  Context& live_context(Context& outer, const Candles& candles);
  const Candles& candles_of(const Context& context, ExprId id) const;

  const Value& lower(Context& context, ExprId root);
  std::span<const ExprId> operands_of(const Context& context, ExprId id) const;
  int unit_of(const Context& context, ExprId id) const { return steps_.owner(id, context.live.has_value()); }
  Value lower_one(Context& context, ExprId id);
  Value lower_series(Context& context, ExprId id);
  Value lower_htf(Context& context, ExprId id);
  Value lower_in_steps(Context& context, int unit, ExprId id);
  Value lower_live_prev(Context& context, ExprId id);
  void tell_listener(const Context& context, ExprId id) const;

  const Program& program_;
  Graph& graph_;
  Constants constants_;
  StepPlanner steps_;
  std::map<std::pair<const Timeline*, const Timeline*>, Context> contexts_;
  Context* base_;
  LoweringListener listener_;
  std::function<Value(ExprId)> supply_joint_;
  std::uint64_t changed_ = 0;    // Parameters, by the last `bind`.
  std::vector<ExprId> pending_;  // An explicit stack, since a chain of names may be very long.
};

}  // namespace backsweep::plan
