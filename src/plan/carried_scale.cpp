#include "plan/carried_scale.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace backsweep::plan {
namespace {

/// How one bar's arithmetic made a member.
struct Origin {
  Scale fresh;  ///< Its scale, leaving out what the prevs cover.
  Linear gain;  ///< Its derivative by the one prev.
};

bool is_zero(const Linear& gain) { return gain.count == 0 && gain.constant == 0; }

class Origins {
 public:
  Origins(const Builder& builder, const Program& program, ExprId prev, std::span<const Value> values)
      : builder_(builder), program_(program), values_(values), prev_(prev) {
    for (const ExprId id : members_under(program, prev)) members_[id] = derive(id);
  }

  Origin of(ExprId id) const {
    if (id == kNoExpr) return {};
    const auto member = members_.find(id);
    return member != members_.end() ? member->second : Origin{.fresh = values_[id].scale};
  }

 private:
  Scale magnitude(ExprId id) const { return Scale::of(builder_.column(values_[id].number)); }

  Linear times(const Linear& gain, const Value& factor) const {
    if (is_zero(gain)) return {};
    if (factor.is_known()) return builder_.times(gain, factor.number.constant);
    if (gain.count == 0) return builder_.times(factor.number, gain.constant);
    const NodeId column = builder_.column(gain);
    return Linear::of(builder_.apply(Kind::kMultiply, column, builder_.column(factor.number)));
  }

  Linear choose(Mask condition, const Linear& a, const Linear& b) const {
    if (a.count == 0 && b.count == 0 && a.constant == b.constant) return a;
    const NodeId column = builder_.column(a);
    return Linear::of(builder_.select(condition, column, builder_.column(b)));
  }

  Origin choose(Mask condition, const Origin& a, const Origin& b) const {
    const NodeId fresh = builder_.column(a.fresh);
    return {Scale::of(builder_.select(condition, fresh, builder_.column(b.fresh))), choose(condition, a.gain, b.gain)};
  }

  // The ordinary rule, on the operands' fresh scales.
  Scale fresh_scale(const Expr& expr) const {
    const auto operand = [&](ExprId id) {
      Value value = id == kNoExpr ? Value() : values_[id];
      value.scale = of(id).fresh;
      return value;
    };
    return lower_bar_by_bar(builder_, expr, operand(expr.args[0]), operand(expr.args[1]), Value()).scale;
  }

  Linear quotient_gain(const Expr& expr) const {
    const Linear gain = of(expr.args[0]).gain;
    if (is_zero(gain)) return {};
    return lower_bar_by_bar(builder_, expr, {.number = gain}, values_[expr.args[1]], Value()).number;
  }

  // Operands that tie both count.
  Origin extreme(Op op, ExprId a, ExprId b) const {
    const Mask a_is_above = greater(builder_, values_[a], values_[b]);
    const Mask b_is_above = greater(builder_, values_[b], values_[a]);
    const Origin from_a = choose(op == Op::kMax ? b_is_above : a_is_above, Origin(), of(a));
    const Origin from_b = choose(op == Op::kMax ? a_is_above : b_is_above, Origin(), of(b));
    return {builder_.larger(from_a.fresh, from_b.fresh), builder_.plus(from_a.gain, from_b.gain)};
  }

  Origin derive(ExprId id) const {
    const Expr& expr = program_.exprs[id];
    if (expr.op == Op::kPrev) return {magnitude(id), Linear::fixed(id == prev_ ? 1 : 0)};
    const auto [a, b, c] = expr.args;
    const Linear da = of(a).gain, db = of(b).gain;
    switch (expr.op) {
      case Op::kNegate: return {fresh_scale(expr), builder_.times(da, -1)};
      case Op::kAdd: return {fresh_scale(expr), builder_.plus(da, db)};
      case Op::kSubtract: return {fresh_scale(expr), builder_.plus(da, builder_.times(db, -1))};
      case Op::kMultiply: {
        const Linear from_a = times(da, values_[b]);
        return {fresh_scale(expr), builder_.plus(from_a, times(db, values_[a]))};
      }
      case Op::kDivide:
        if (members_.contains(b)) return {magnitude(id)};
        return {fresh_scale(expr), quotient_gain(expr)};
      case Op::kAbs: {
        const NodeId x = builder_.column(values_[a].number);
        return {fresh_scale(expr), choose(builder_.above(builder_.fill(0), x, {}), builder_.times(da, -1), da)};
      }
      case Op::kMin:
      case Op::kMax: return extreme(expr.op, a, b);
      case Op::kIf: return choose(values_[a].condition, of(b), of(c));
      default: return {magnitude(id)};
    }
  }

  const Builder& builder_;
  const Program& program_;
  std::span<const Value> values_;
  ExprId prev_;
  std::map<ExprId, Origin> members_;
};

// The cover times a gain that only chooses between 0 and 1, as the same choices. Absent for any other gain.
NodeId share_of(const Builder& builder, NodeId cover, NodeId gain, std::map<NodeId, NodeId>& known) {
  if (const auto found = known.find(gain); found != known.end()) return found->second;
  const Node node = builder.graph()[gain];
  if (node.kind == Kind::kFill && (node.k[0] == 0 || node.k[0] == 1)) return node.k[0] == 0 ? gain : cover;
  if (node.kind != Kind::kSelect) return kNoNode;
  const NodeId a = share_of(builder, cover, node.in[0], known), b = share_of(builder, cover, node.in[1], known);
  return known[gain] = a == kNoNode || b == kNoNode ? kNoNode : builder.select(node.masks[0], a, b);
}

}  // namespace

NodeId next_cover(const Builder& builder, const Program& program, ExprId prev, NodeId cover,
                  std::span<const Value> values) {
  const Expr& expr = program.exprs[prev];
  auto [fresh, gain] = Origins(builder, program, prev, values).of(expr.args[0]);
  if (expr.is_anchored) {
    const NodeId column = builder.column(fresh);
    fresh = Scale::of(builder.apply(Kind::kMin, column, builder.column(values[expr.args[1]].scale)));
  }
  if (gain.count == 0) {
    return builder.column(builder.larger(fresh, Scale::of(cover).times(std::min(1.0, std::abs(gain.constant)))));
  }
  std::map<NodeId, NodeId> known;
  if (const NodeId kept = share_of(builder, cover, builder.column(gain), known); kept != kNoNode)
    return builder.column(builder.larger(fresh, Scale::of(kept)));
  const NodeId slope = builder.column(Scale::of(builder.column(gain)));
  const NodeId share = builder.apply(Kind::kMin, slope, builder.fill(1));
  return builder.column(builder.larger(fresh, Scale::of(builder.apply(Kind::kMultiply, share, cover))));
}

}  // namespace backsweep::plan
