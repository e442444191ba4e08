#include "plan/row_order.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/ranks.h"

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
    if (spans_bars(expr.op) || expr.op == Op::kPrev) windows |= expr.parameters;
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

/// Each row's rank among one parameter's values.
struct Axis {
  std::vector<std::uint32_t> ranks;
  std::size_t values = 1;
};

Axis axis_of(std::span<const double> parameters, std::size_t width, std::size_t key) {
  Ranks<double> found =
      ranks_of(parameters.size() / width, [&](std::size_t row) { return parameters[row * width + key]; });
  return {std::move(found.of_row), found.distinct.size()};
}

// A part takes every few values of each axis. That makes it about as much work as the others, and near a square, which
// has the most rows for the indicators along its sides.
void deal(std::vector<std::uint32_t>& order, std::size_t parts, const Axis& outer, const Axis& inner) {
  const auto sides = [&](std::size_t across) {
    return static_cast<double>(outer.values * across) / static_cast<double>(parts) +
           static_cast<double>(inner.values) / static_cast<double>(across);
  };
  std::size_t across = 1;
  for (std::size_t other = 2; other <= std::min(parts, inner.values); ++other) {
    if (parts % other == 0 && sides(other) < sides(across)) across = other;
  }
  const auto both_ranks = [&](std::uint32_t row) {
    return std::pair(outer.ranks[row], inner.values > 1 ? inner.ranks[row] : 0);
  };
  // Neighbours with the same values on both axes move together.
  struct Run {
    std::tuple<std::size_t, std::size_t, std::uint32_t, std::uint32_t> place;
    std::span<const std::uint32_t> rows;
  };
  std::vector<Run> runs;
  for (auto first = order.begin(); first != order.end();) {
    const auto ranks = both_ranks(*first);
    const auto end = std::find_if(first, order.end(), [&](std::uint32_t row) { return both_ranks(row) != ranks; });
    const std::size_t down = parts / across, part = ranks.first % down * across + ranks.second % across;
    // A few outer values at a time meet each inner one, whose indicators are then fetched once for them all.
    runs.push_back({{part, ranks.first / (down * 8), ranks.second, ranks.first}, {std::exchange(first, end), end}});
  }
  std::ranges::stable_sort(runs, {}, &Run::place);
  std::vector<std::uint32_t> dealt;
  dealt.reserve(order.size());
  for (const Run& run : runs) dealt.insert(dealt.end(), run.rows.begin(), run.rows.end());
  order = std::move(dealt);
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
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < keys.size() && axes.size() < 2 && parts > 1; ++i) {
    if (Axis axis = axis_of(parameters, weights.size(), keys[i]); axis.values > 1) axes.push_back(std::move(axis));
  }
  if (!axes.empty()) deal(order, parts, axes[0], axes.size() > 1 ? axes[1] : Axis());
  return order;
}

}  // namespace backsweep::plan
