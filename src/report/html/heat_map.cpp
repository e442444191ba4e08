#include "report/html/heat_map.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>

#include "core/count.h"
#include "core/ranks.h"
#include "report/html/commands.h"
#include "report/html/packed.h"

namespace backsweep::html {
namespace {

constexpr std::size_t kMaxNumbers = 200'000;  // In all the maps together.
constexpr std::size_t kMaxMapBytes = 2'000'000;
constexpr std::size_t kMaxSide = 200;
constexpr std::size_t kMinSide = 2;
constexpr std::size_t kSmallMapCells = 900;
constexpr std::size_t kMaxAxes = 16;
constexpr int kCellDigits = 5;

// A parameter's distinct values, rising, shared out over `bins` cells.
struct MapAxis {
  std::string name;
  std::vector<std::uint32_t> rank;  // Of each row's value.
  std::size_t count = 0;
  std::function<Json(std::size_t rank)> value;
  std::size_t bins = 0;

  std::size_t bin_of_row(std::size_t row) const { return rank[row] * bins / count; }
  std::size_t first_rank(std::size_t bin) const { return (bin * count + bins - 1) / bins; }
};

template <typename Value, typename Write>
MapAxis axis_of(const std::string& title, std::span<const Value> values, Write write) {
  Ranks<Value> ranks = ranks_of(values.size(), [&](std::size_t row) -> const Value& { return values[row]; });
  MapAxis axis{.name = title, .rank = std::move(ranks.of_row), .count = ranks.distinct.size()};
  axis.value = [distinct = std::move(ranks.distinct), write](std::size_t rank) { return write(distinct[rank]); };
  return axis;
}

std::vector<MapAxis> varying_axes(const SweepResult& rows, std::span<const std::string> symbols, Notes& notes) {
  std::vector<MapAxis> axes;
  std::size_t left_out = 0;
  const auto add = [&](MapAxis axis) {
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

std::size_t cells_of(const std::vector<MapAxis>& axes, Pair pair) {
  return axes[pair.x].bins * (pair.x == pair.y ? 1 : axes[pair.y].bins);
}

// Whether the maps fit in the page, and a search's scattered rows fill enough of their cells to be seen.
bool bins_suit(const std::vector<MapAxis>& axes, const SweepResult& rows) {
  const auto is_whole = [](const MapAxis& axis) { return axis.bins == axis.count; };
  const bool row_per_cell = axes.size() <= 2 && std::all_of(axes.begin(), axes.end(), is_whole);
  const std::size_t numbers_per_cell = 1 + rows.metrics.size() * (row_per_cell ? 1 : 3);
  std::size_t numbers = 0;
  for (const Pair pair : pairs_of(axes.size())) {
    if (cells_of(axes, pair) > std::max(kSmallMapCells, 4 * rows.rows())) return false;
    numbers += cells_of(axes, pair) * numbers_per_cell;
  }
  return numbers <= kMaxNumbers;
}

// Returns the most cells that a side now has.
std::size_t choose_bins(std::vector<MapAxis>& axes, const SweepResult& rows, std::size_t side) {
  for (;; --side) {
    for (MapAxis& axis : axes) axis.bins = std::min(axis.count, side);
    if (side == kMinSide || bins_suit(axes, rows)) return std::ranges::max_element(axes, {}, &MapAxis::bins)->bins;
  }
}

// The rows that are the best or the worst of some cell, numbered as they are met.
class CitedRows {
 public:
  double place_of(std::size_t row) {
    const auto [entry, is_new] = places_.try_emplace(row, rows_.size());
    if (is_new) rows_.push_back(row);
    return static_cast<double>(entry->second);
  }
  const std::vector<std::size_t>& rows() const { return rows_; }

 private:
  std::map<std::size_t, std::size_t> places_;
  std::vector<std::size_t> rows_;
};

struct Summary {
  std::size_t best = 0;
  std::size_t worst = 0;
  double sum = 0;
  double count = 0;
};

Json layers_json(const Column& metric, const std::vector<std::uint32_t>& cell_of_row, std::size_t cells, bool folded,
                 CitedRows& cited) {
  const std::vector<double>& values = metric.values;
  const double better = lower_is_better(metric.name) ? -1 : 1;
  std::vector<Summary> summaries(cells);
  for (std::size_t row = 0; row < cell_of_row.size(); ++row) {
    if (!std::isfinite(values[row])) continue;
    Summary& cell = summaries[cell_of_row[row]];
    if (cell.count == 0 || better * values[row] > better * values[cell.best]) cell.best = row;
    if (cell.count == 0 || better * values[row] < better * values[cell.worst]) cell.worst = row;
    cell.sum += values[row];
    ++cell.count;
  }
  const auto layer = [&](int digits, auto read) {
    return packed(summaries, digits, [&](const Summary& cell) { return cell.count > 0 ? read(cell) : std::nan(""); });
  };
  Json layers = Json::object();
  const auto add_row = [&](const std::string& key, std::size_t Summary::* row) {
    layers[key] = layer(kCellDigits, [&](const Summary& cell) { return values[cell.*row]; });
    layers[key + "Row"] = layer(kWholeDigits, [&](const Summary& cell) { return cited.place_of(cell.*row); });
  };
  add_row("best", &Summary::best);
  if (!folded) return layers;
  layers["mean"] = layer(kCellDigits, [](const Summary& cell) { return cell.sum / cell.count; });
  add_row("worst", &Summary::worst);
  return layers;
}

// Cells run along x first.
Json map_json(const std::vector<MapAxis>& axes, Pair pair, const SweepResult& rows, CitedRows& cited) {
  const MapAxis& across = axes[pair.x];
  std::vector<std::uint32_t> cell_of_row(rows.rows());
  std::vector<std::size_t> counts(cells_of(axes, pair));
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    cell_of_row[row] = across.bin_of_row(row) + (pair.x == pair.y ? 0 : axes[pair.y].bin_of_row(row) * across.bins);
    ++counts[cell_of_row[row]];
  }
  const bool folded = *std::max_element(counts.begin(), counts.end()) > 1;
  const auto layers = [&](const Column& metric) {
    return layers_json(metric, cell_of_row, counts.size(), folded, cited);
  };
  return object({{"x", pair.x},
                 {"y", pair.y},
                 {"rows", packed(counts, kWholeDigits, std::identity())},
                 {"metrics", array(rows.metrics, layers)}});
}

Json axis_json(const MapAxis& axis) {
  const std::vector<std::size_t> bins = positions(axis.bins);
  return object({{"name", name(axis.name)},
                 {"first", array(bins, [&](std::size_t bin) { return axis.value(axis.first_rank(bin)); })},
                 {"last", array(bins, [&](std::size_t bin) { return axis.value(axis.first_rank(bin + 1) - 1); })}});
}

Json metric_json(const Column& metric) {
  return object({{"name", name(metric.name)}, {"lowerIsBetter", lower_is_better(metric.name)}});
}

}  // namespace

Json heat_map_json(const SweepResult& rows, const SweepReport& report) {
  Notes notes;
  std::vector<MapAxis> axes = varying_axes(rows, report.symbols, notes);
  if (axes.empty() || rows.metrics.empty()) return Json();
  Json json;
  for (std::size_t side = kMaxSide;; side = std::max(kMinSide, side * 4 / 5)) {
    side = choose_bins(axes, rows, side);
    CitedRows cited;
    json =
        object({{"axes", array(axes, axis_json)},
                {"metrics", array(rows.metrics, metric_json)},
                {"maps", array(pairs_of(axes.size()), [&](Pair pair) { return map_json(axes, pair, rows, cited); })}});
    json["commands"] = commands_json(rows, report, cited.rows());
    if (inert_text(json).size() <= kMaxMapBytes) break;
    if (side > kMinSide) continue;
    json["commands"] = Json();
    notes.emplace_back("Thinned: with this many parameters, there is no room for the cells' commands.");
    break;
  }
  for (const MapAxis& axis : axes) {
    if (axis.bins == axis.count) continue;
    notes.push_back(
        fmt::format("Thinned: the {} values of {} share {} cells.", with_commas(axis.count), axis.name, axis.bins));
  }
  json["notes"] = sentences(notes);
  return json;
}

}  // namespace backsweep::html
