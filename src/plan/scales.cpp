#include "plan/scales.h"

namespace backsweep::plan {

Term one_term(const Builder& builder, const Scale& scale) {
  return scale.count == 1 && scale.constant == 0 ? scale.terms[0] : Term{builder.column(scale)};
}

Scale scale_times(const Builder& builder, const Scale& scale, NodeId column) {
  if (scale.count == 0) return Scale::of(column).times(scale.constant);
  const Term term = one_term(builder, scale);
  return Scale::of(builder.apply(Kind::kMultiply, term.node, column)).times(term.factor);
}

Scale scale_over(const Builder& builder, const Scale& scale, NodeId column, Mask valid) {
  return Scale::of(builder.apply(Kind::kDivide, builder.column(scale), column, valid));
}

Scale covering(const Builder& builder, const Scale& now, NodeId earlier) {
  const NodeId own = builder.column(now);
  const Mask is_far_larger = builder.above(earlier, own, Scale::of(own).times(kFarLarger - 1));
  return is_far_larger == Mask() ? now : Scale::of(builder.select(is_far_larger, earlier, own));
}

Scale size_of(const Builder& builder, const Expr& expr, const Value& value) {
  return expr.is_anchored ? value.scale : builder.larger(value.scale, Scale::of(builder.column(value.number)));
}

bool is_steady_over(const Builder& builder, const Scale& scale, std::int64_t bars) {
  // An average's weights fall by e^4 over four of its lengths, which outruns a fall of kSteadyFall in each.
  const int steady = builder.graph().steady_bars(scale);
  return steady == kAlwaysSteady || 4 * bars <= steady;
}

}  // namespace backsweep::plan
