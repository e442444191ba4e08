#include "research/plateau.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "research/sorted_axis.h"

namespace backsweep::research {
namespace {

// Replaces each point by all within one step of it, joined, an axis at a time. Joining `nothing` changes no value.
template <typename Value, typename Join>
void join_neighbours(const std::vector<SortedAxis>& axes, std::vector<Value>& values, Value nothing, Join join) {
  for (const SortedAxis& axis : axes) {
    for (std::uint64_t start = 0; start < values.size() && axis.size() > 1; ++start) {
      if (axis.rank(start) != 0) continue;
      Value before = nothing;
      for (int rank = 0; rank < axis.size(); ++rank) {
        Value& value = values[axis.moved(start, rank)];
        const Value after = rank + 1 < axis.size() ? values[axis.moved(start, rank + 1)] : nothing;
        value = join(value, join(std::exchange(before, value), after));
      }
    }
  }
}

}  // namespace

Plateaus plateaus_of(const Grid& grid, const std::vector<bool>& was_run, std::vector<double> sharpes) {
  std::vector<SortedAxis> axes;
  double full_count = 1;
  for (std::size_t number = 0; SortedAxis& axis : sorted_axes_of(grid)) {
    // Labels have no order, so none is another's neighbour.
    if (!grid.axes()[number++].labels.empty()) continue;
    full_count *= std::min(axis.size(), 3);
    axes.push_back(std::move(axis));
  }
  std::vector<double> sums(sharpes.size()), lowest(sharpes.size());
  std::vector<std::uint32_t> counts(was_run.begin(), was_run.end());
  for (std::size_t i = 0; i < sharpes.size(); ++i) {
    sums[i] = std::isnan(sharpes[i]) ? 0 : sharpes[i];
    lowest[i] = was_run[i] ? sums[i] : HUGE_VAL;
  }
  join_neighbours(axes, sums, 0.0, std::plus());
  join_neighbours(axes, counts, 0U, std::plus());
  join_neighbours(axes, lowest, HUGE_VAL, [](double a, double b) { return std::min(a, b); });
  for (std::size_t i = 0; i < sharpes.size(); ++i) {
    const double filled_mean = (sums[i] + (full_count - counts[i]) * lowest[i]) / full_count;
    sums[i] = std::isnan(sharpes[i]) ? sharpes[i] : sums[i] / counts[i];
    if (filled_mean < sharpes[i]) sharpes[i] = filled_mean;
  }
  return {std::move(sums), std::move(sharpes)};
}

}  // namespace backsweep::research
