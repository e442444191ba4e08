#include "plan/given_side.h"

#include <cmath>
#include <optional>

#include "language/pine_commands.h"
#include "plan/lowering.h"

namespace backsweep::plan {
namespace {

constexpr std::array kHeldSides{Side::kShort, Side::kFlat, Side::kLong};

bool is_reading(const Expr& expr, pine::Reading reading) {
  return expr.op == Op::kAccount && expr.index == static_cast<int>(reading);
}

/// Of a comparison that the side decides.
std::optional<bool> compared(const Program& script, const Expr& expr, Side side) {
  if (expr.op != Op::kGreater && expr.op != Op::kEqual) return {};
  const bool is_left = script.exprs[expr.args[0]].op == Op::kAccount;
  const Expr &reading = script.exprs[expr.args[is_left ? 0 : 1]], &other = script.exprs[expr.args[is_left ? 1 : 0]];
  const bool is_sign = is_reading(reading, pine::Reading::kPositionSize) && other.value == 0;
  const bool is_count = is_reading(reading, pine::Reading::kOpenTrades) && other.value == std::floor(other.value);
  if (other.op != Op::kLiteral || !(is_sign || is_count)) return {};
  const double gap = (is_sign ? sign(side) : std::abs(sign(side))) - other.value;
  return expr.op == Op::kEqual ? gap == 0 : is_left ? gap > 0 : gap < 0;
}

bool is_logic(const Expr& expr) {
  return expr.is_condition && (expr.op == Op::kNot || expr.op == Op::kAnd || expr.op == Op::kOr || expr.op == Op::kIf);
}

/// A combination's conditions while one side is held.
class ConditionsGiven {
 public:
  ConditionsGiven(const Program& script, Lowering& lowering)
      : script_(script), lowering_(lowering), masks_(script.exprs.size()) {
    for (ExprId id = 0; id < std::ssize(script.exprs); ++id) {
      if (script.exprs[id].reads_account && script.exprs[id].is_condition) reading_.push_back(id);
    }
  }

  void assume(Side side) {
    for (const ExprId id : reading_) masks_[id] = lower(script_.exprs[id], side);
  }
  Mask operator[](ExprId id) const {
    return id == kNoExpr ? Mask() : script_.exprs[id].reads_account ? masks_[id] : lowering_.value(id).condition;
  }

 private:
  Mask lower(const Expr& expr, Side side) const {
    if (const std::optional<bool> holds = compared(script_, expr, side)) return *holds ? Mask::always() : Mask();
    const Mask a = (*this)[expr.args[0]], b = (*this)[expr.args[1]], c = (*this)[expr.args[2]];
    const Builder& builder = lowering_.builder();
    switch (expr.op) {
      case Op::kNot: return ~a;
      case Op::kAnd: return builder.both(a, b);
      case Op::kOr: return builder.either(a, b);
      default: return builder.choose(a, b, c);
    }
  }

  const Program& script_;
  Lowering& lowering_;
  std::vector<ExprId> reading_;  // The conditions that read the account, operands first.
  std::vector<Mask> masks_;      // By expression.
};

}  // namespace

bool reads_only_the_side(const Program& script) {
  return std::ranges::all_of(script.exprs, [&](const Expr& expr) {
    if (!expr.reads_account) return true;
    return expr.group < 0 && expr.loop == kNoExpr &&
           (is_reading(expr, pine::Reading::kPositionSize) || is_reading(expr, pine::Reading::kOpenTrades) ||
            is_logic(expr) || compared(script, expr, Side::kFlat).has_value());
  });
}

Plan plan_given_side(const Program& script, const Market& market, Precision precision,
                     const std::vector<std::span<const double>>& rows) {
  const std::vector<ExprId>& values = script.pine_values;
  Graph graph;
  Plan& plan = graph.plan();
  plan.precision = precision;
  Lowering lowering(script, market.bars(), graph);
  ConditionsGiven conditions(script, lowering);
  const auto count = static_cast<int>(values.size());
  plan.decision_programs.push_back({.constants = count, .inputs = 3 * count});
  for (const std::span<const double> parameters : rows) {
    lowering.bind(parameters);
    plan.rows.emplace_back().columns.fill(kNoNode);
    const std::size_t first = plan.call_nodes.size();
    plan.decisions.push_back({.first_node = first, .first_constant = plan.call_constants.size()});
    plan.call_nodes.resize(first + 3 * values.size());
    for (const Side side : kHeldSides) {
      conditions.assume(side);
      for (std::size_t value = 0; value < values.size(); ++value) {
        if (script.exprs[values[value]].is_condition)
          plan.call_nodes[first + input_given(side, value)] = conditions[values[value]];
      }
    }
    for (const ExprId id : values)
      plan.call_constants.push_back(script.exprs[id].is_constant ? lowering.constants().value(id) : 0);
  }
  lowering.finish();
  drop_unused(plan);
  return std::move(plan);
}

}  // namespace backsweep::plan
