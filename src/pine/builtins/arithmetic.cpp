#include <map>

#include "pine/builtins/builtins.h"

namespace backsweep::pine {
namespace {

std::optional<Value> call_operation(Values& v, const Arguments& call) {
  static const std::map<std::string_view, Op> kOperations{
      {"math.abs", Op::kAbs}, {"math.sqrt", Op::kSqrt}, {"math.log", Op::kLog}, {"math.floor", Op::kFloor},
      {"math.exp", Op::kExp}, {"math.sin", Op::kSin},   {"math.cos", Op::kCos}, {"math.atan", Op::kAtan},
      {"math.min", Op::kMin}, {"math.max", Op::kMax},   {"math.avg", Op::kAdd}};
  const auto found = kOperations.find(call.name);
  if (found == kOperations.end()) return {};
  const Op op = found->second;
  if (op != Op::kMin && op != Op::kMax && op != Op::kAdd) return v.apply(op, call.at(0));
  const std::size_t count = call.positional.size() + call.named.size();
  Value result = call.at(0);
  for (std::size_t i = 1; i < count; ++i) result = v.apply(op, result, call.at(i));
  return op == Op::kAdd ? v.apply(Op::kDivide, result, v.number(static_cast<double>(count), Type::kFloat)) : result;
}

// Small whole powers are products, which round less and cost less.
Value power(Values& v, const Value& base, const Value& exponent) {
  constexpr double kMostFactors = 4;
  const double factors = v.literal(exponent).value_or(0);
  if (factors == 0.5) return v.apply(Op::kSqrt, base);
  if (factors < 1 || factors > kMostFactors || factors != std::floor(factors)) return v.apply(Op::kPow, base, exponent);
  Value result = v.converted(base, Type::kFloat);
  for (int factor = 1; factor < static_cast<int>(factors); ++factor) result = v.apply(Op::kMultiply, result, base);
  return result;
}

}  // namespace

std::optional<Value> call_arithmetic(Toolkit& tools, Arguments& call) {
  Values& v = tools.values;
  const std::string_view name = call.name;
  if (name == "na") return v.of(v.is_na(call.at(0)));
  if (name == "nz") {
    const bool has_two = call.positional.size() + call.named.size() > 1;
    return v.or_else(call.at(0), has_two ? call.at(1) : v.number(0));
  }
  if (name == "int") return v.whole(call.at(0));
  if (name == "float") return v.converted(call.at(0), Type::kFloat);
  if (name == "bool") return v.converted(call.at(0), Type::kBool);
  if (name == "string") return v.converted(call.at(0), Type::kText);
  if (name == "math.pow") return power(v, call.at(0), call.at(1));
  if (name == "_has_gaps") return v.truth(!tools.expressions.is(v.as_number(call.at(0)).missing, 0));
  if (name == "_na_like") return v.na(call.at(0).type == Type::kTuple ? Type::kNa : call.at(0).type);
  if (name == "_is_float_series")
    return v.truth(call.at(0).type == Type::kFloat && !tools.expressions[call.at(0).expr].is_constant);
  if (name == "_ratio") return v.apply_anyway(Op::kDivide, v.converted(call.at(0), Type::kFloat), call.at(1));
  return call_operation(v, call);
}

}  // namespace backsweep::pine
