#include "plan/row_order.h"

#include <algorithm>
#include <numeric>

namespace backsweep::plan {
namespace {

// What a change of each parameter makes the back end redo: a window or a cycle, other work on every bar, or trades.
enum class Weight : std::uint8_t { kTrades, kBars, kWindows };

std::vector<Weight> weights_of(const Program& program) {
  std::uint64_t windows = 0, bars = 0;
  for (const Expr& expr : program.exprs) {
    if (expr.is_constant) continue;
    // A product alone may be just a row's factor, as in `k * atr(14)`; what uses it further is counted itself.
    if (expr.op != Op::kMultiply) bars |= expr.parameters;
    if (expr.op >= Op::kLag) windows |= expr.parameters;
  }
  std::vector<Weight> weights;
  weights.reserve(program.parameters.size());
  for (std::size_t i = 0; i < program.parameters.size(); ++i) {
    weights.push_back((windows >> i & 1) != 0 ? Weight::kWindows
                      : (bars >> i & 1) != 0  ? Weight::kBars
                                              : Weight::kTrades);
  }
  return weights;
}

// Rows with one value of the outermost key stay together. Neighbouring values cost about the same, and part ways.
std::vector<std::uint32_t> dealt(const std::vector<std::uint32_t>& order, std::size_t parts, const auto& value_of) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (value_of(order[i]) != value_of(order[i - 1])) starts.push_back(i);
  }
  starts.push_back(order.size());
  std::vector<std::uint32_t> hands;
  hands.reserve(order.size());
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t group = part; group + 1 < starts.size(); group += parts)
      hands.insert(hands.end(), order.data() + starts[group], order.data() + starts[group + 1]);
  }
  return hands;
}

}  // namespace

std::uint64_t shared_parameters(const Program& program) {
  const std::vector<Weight> weights = weights_of(program);
  std::uint64_t shared = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) shared |= std::uint64_t{weights[i] != Weight::kTrades} << i;
  return shared;
}

std::vector<std::uint32_t> sharing_order(const Program& program, std::span<const double> parameters, std::size_t rows,
                                         std::size_t parts) {
  std::vector<std::uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<Weight> weights = weights_of(program);
  std::vector<std::size_t> keys;
  for (const Weight weight : {Weight::kWindows, Weight::kBars}) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] == weight) keys.push_back(i);
    }
  }
  const auto before = [&](std::size_t a, std::size_t b) {
    for (const std::size_t key : keys) {
      const double x = parameters[a * weights.size() + key], y = parameters[b * weights.size() + key];
      if (x != y) return x < y;
    }
    return false;
  };
  if (!std::is_sorted(order.begin(), order.end(), before)) std::stable_sort(order.begin(), order.end(), before);
  for (const std::size_t key : keys) {
    const auto value_of = [&](std::size_t row) { return parameters[row * weights.size() + key]; };
    if (parts > 1 && value_of(order.front()) != value_of(order.back())) return dealt(order, parts, value_of);
  }
  return order;
}

}  // namespace backsweep::plan
