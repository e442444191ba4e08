#include "report/html/heat_map.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/count.h"

namespace backsweep::html {
namespace {

constexpr std::size_t kMaxNumbers = 200'000;  // In all the maps together, at up to 13 bytes each.
constexpr std::size_t kMaxSide = 200;
constexpr std::size_t kMinSide = 2;
constexpr std::size_t kSmallMapCells = 900;
constexpr std::size_t kMaxAxes = 16;
constexpr int kCellDigits = 5;

// A parameter's distinct values, rising, shared out over `bins` cells.
struct Axis {
  std::string name;
  std::vector<std::uint32_t> rank;  // Of each row's value.
  std::size_t count = 0;
  std::function<Json(std::size_t rank)> value;
  std::size_t bins = 0;

  std::size_t bin_of_row(std::size_t row) const { return rank[row] * bins / count; }
  std::size_t first_rank(std::size_t bin) const { return (bin * count + bins - 1) / bins; }
};

template <typename Value, typename Write>
Axis axis_of(const std::string& title, std::span<const Value> values, Write write) {
  std::vector<Value> distinct;
  std::unique_copy(values.begin(), values.end(), std::back_inserter(distinct));
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  distinct.shrink_to_fit();
  Axis axis{.name = title, .count = distinct.size()};
  axis.rank.reserve(values.size());
  for (const Value& value : values) {
    axis.rank.push_back(std::lower_bound(distinct.begin(), distinct.end(), value) - distinct.begin());
  }
  axis.value = [distinct = std::move(distinct), write](std::size_t rank) { return write(distinct[rank]); };
  return axis;
}

std::vector<Axis> varying_axes(const SweepResult& rows, std::span<const std::string> symbols, Notes& notes) {
  std::vector<Axis> axes;
  std::size_t left_out = 0;
  const auto add = [&](Axis axis) {
    if (axis.count < 2) return;
    axes.size() < kMaxAxes ? axes.push_back(std::move(axis)) : void(++left_out);
  };
  for (const Column& parameter : rows.parameters) {
    add(axis_of<double>(parameter.name, parameter.values,
                        [&parameter](double value) { return value_in(parameter, value); }));
  }
  add(axis_of("symbol", symbols, name));
  if (left_out > 0) {
    notes.push_back(fmt::format("Only the first {} of {} parameters can be axes.", kMaxAxes, kMaxAxes + left_out));
  }
  return axes;
}

// The axes of one map. A lone axis is paired with itself, and its map is one cell high.
struct Pair {
  std::size_t x = 0;
  std::size_t y = 0;
};

std::vector<Pair> pairs_of(std::size_t axes) {
  if (axes == 1) return {Pair{}};
  std::vector<Pair> pairs;
  for (std::size_t x = 0; x < axes; ++x) {
    for (std::size_t y = x + 1; y < axes; ++y) pairs.push_back({x, y});
  }
  return pairs;
}

std::size_t cells_of(const std::vector<Axis>& axes, Pair pair) {
  return axes[pair.x].bins * (pair.x == pair.y ? 1 : axes[pair.y].bins);
}

// Whether the maps fit in the page, and a search's scattered rows fill enough of their cells to be seen.
bool bins_suit(const std::vector<Axis>& axes, const SweepResult& rows) {
  const auto is_whole = [](const Axis& axis) { return axis.bins == axis.count; };
  const bool row_per_cell = axes.size() <= 2 && std::all_of(axes.begin(), axes.end(), is_whole);
  const std::size_t numbers_per_cell = 1 + rows.metrics.size() * (row_per_cell ? 1 : 3);
  std::size_t numbers = 0;
  for (const Pair pair : pairs_of(axes.size())) {
    if (cells_of(axes, pair) > std::max(kSmallMapCells, 4 * rows.rows())) return false;
    numbers += cells_of(axes, pair) * numbers_per_cell;
  }
  return numbers <= kMaxNumbers;
}

void choose_bins(std::vector<Axis>& axes, const SweepResult& rows, Notes& notes) {
  for (std::size_t side = kMaxSide; side >= kMinSide; --side) {
    for (Axis& axis : axes) axis.bins = std::min(axis.count, side);
    if (bins_suit(axes, rows)) break;
  }
  for (const Axis& axis : axes) {
    if (axis.bins == axis.count) continue;
    notes.push_back(
        fmt::format("Thinned: the {} values of {} share {} cells.", with_commas(axis.count), axis.name, axis.bins));
  }
}

struct Summary {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double count = 0;
};

Json layers_json(const Column& metric, const std::vector<std::uint32_t>& cell_of_row, std::size_t cells, bool folded) {
  std::vector<Summary> summaries(cells);
  for (std::size_t row = 0; row < cell_of_row.size(); ++row) {
    const double value = metric.values[row];
    if (!std::isfinite(value)) continue;
    Summary& cell = summaries[cell_of_row[row]];
    cell = {std::min(cell.lowest, value), std::max(cell.highest, value), cell.sum + value, cell.count + 1};
  }
  const auto layer = [&](auto pick) {
    return array(summaries, [&](const Summary& cell) { return rounded(std::invoke(pick, cell), kCellDigits); });
  };
  const bool lower = lower_is_better(metric.name);
  const Json best = layer(lower ? &Summary::lowest : &Summary::highest);
  if (!folded) return object({{"best", best}});
  return object({{"best", best},
                 {"mean", layer([](const Summary& cell) { return cell.sum / cell.count; })},
                 {"worst", layer(lower ? &Summary::highest : &Summary::lowest)}});
}

// Cells run along x first.
Json map_json(const std::vector<Axis>& axes, Pair pair, const SweepResult& rows) {
  const Axis& across = axes[pair.x];
  std::vector<std::uint32_t> cell_of_row(rows.rows());
  std::vector<std::size_t> counts(cells_of(axes, pair));
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    cell_of_row[row] = across.bin_of_row(row) + (pair.x == pair.y ? 0 : axes[pair.y].bin_of_row(row) * across.bins);
    ++counts[cell_of_row[row]];
  }
  const bool folded = *std::max_element(counts.begin(), counts.end()) > 1;
  const auto layers = [&](const Column& metric) { return layers_json(metric, cell_of_row, counts.size(), folded); };
  return object({{"x", pair.x},
                 {"y", pair.y},
                 {"rows", array(counts, [](std::size_t count) { return count; })},
                 {"metrics", array(rows.metrics, layers)}});
}

Json axis_json(const Axis& axis) {
  const std::vector<std::size_t> bins = positions(axis.bins);
  return object({{"name", name(axis.name)},
                 {"first", array(bins, [&](std::size_t bin) { return axis.value(axis.first_rank(bin)); })},
                 {"last", array(bins, [&](std::size_t bin) { return axis.value(axis.first_rank(bin + 1) - 1); })}});
}

Json metric_json(const Column& metric) {
  return object({{"name", name(metric.name)}, {"lowerIsBetter", lower_is_better(metric.name)}});
}

}  // namespace

Json heat_map_json(const SweepResult& rows, std::span<const std::string> symbols) {
  Notes notes;
  std::vector<Axis> axes = varying_axes(rows, symbols, notes);
  if (axes.empty() || rows.metrics.empty()) return Json();
  choose_bins(axes, rows, notes);
  return object({{"axes", array(axes, axis_json)},
                 {"metrics", array(rows.metrics, metric_json)},
                 {"maps", array(pairs_of(axes.size()), [&](Pair pair) { return map_json(axes, pair, rows); })},
                 {"notes", sentences(notes)}});
}

}  // namespace backsweep::html
