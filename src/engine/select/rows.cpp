#include "engine/select/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "backsweep/sweep.h"
#include "core/count.h"
#include "core/spelling.h"

namespace backsweep {
namespace {

template <typename Value>
void reorder_values(std::vector<Value>& values, std::span<const std::size_t> order) {
  std::vector<Value> kept(order.size());
  std::transform(order.begin(), order.end(), kept.begin(), [&](std::size_t row) { return values[row]; });
  values = std::move(kept);
}

void append_columns(std::vector<Column>& columns, const std::vector<Column>& more) {
  columns.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) {
    columns[i].name = more[i].name;
    columns[i].labels = more[i].labels;
    columns[i].values.insert(columns[i].values.end(), more[i].values.begin(), more[i].values.end());
  }
}

}  // namespace

void refuse_rows() {
  throw InputError("", fmt::format("the result would hold more than {} rows", with_commas(kMaxResultRows)),
                   spell("keep fewer with `--top` or `--where`, or have the command write them unsorted to CSV"));
}

void refuse_sink(const Selection& selection) {
  if (selection.sink) throw InputError("", "a sink takes only unsorted rows of a sweep", "read these from the result");
}

void pass_on(SweepResult& result, const RowSink& sink) {
  if (!sink) return;
  sink({result.parameters, result.metrics, result.index});
  result.index.clear();
  for (Column& column : result.parameters) column.values.clear();
  for (Column& column : result.metrics) column.values.clear();
}

void append_rows(SweepResult& result, const SweepResult& more) {
  append_columns(result.parameters, more.parameters);
  append_columns(result.metrics, more.metrics);
  result.index.insert(result.index.end(), more.index.begin(), more.index.end());
}

std::vector<std::size_t> best_first(std::span<const std::uint64_t> ranks, std::uint64_t top) {
  std::vector<std::size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return std::pair(ranks[a], a) < std::pair(ranks[b], b); });
  if (top > 0 && top < order.size()) order.resize(top);
  return order;
}

void reorder(SweepResult& result, std::span<const std::size_t> order) {
  reorder_values(result.index, order);
  for (Column& column : result.parameters) reorder_values(column.values, order);
  for (Column& column : result.metrics) reorder_values(column.values, order);
}

void add_checks(SweepResult& total, const SweepResult& part) {
  total.verified += part.verified;
  if (!part.parity) return;
  ParityReport& sum = total.parity ? *total.parity : total.parity.emplace();
  sum.rows += part.parity->rows;
  sum.trades += part.parity->trades;
  sum.shifted_by_count += part.parity->shifted_by_count;
  sum.shifted_by_bars += part.parity->shifted_by_bars;
  sum.largest_count_change_pct = std::max(sum.largest_count_change_pct, part.parity->largest_count_change_pct);
  sum.largest_pnl_change = std::max(sum.largest_pnl_change, part.parity->largest_pnl_change);
}

void add_counts(SweepResult& total, const SweepResult& part) {
  add_checks(total, part);
  total.combinations += part.combinations;
  total.resumed += part.resumed;
  total.matched += part.matched;
  total.notices += part.notices;
  if (!total.rules) total.rules = part.rules;
  const Period& before = total.period.bars > 0 ? total.period : part.period;
  total.period = {total.period.bars + part.period.bars, std::min(before.first_time, part.period.first_time),
                  std::max(before.last_time, part.period.last_time)};
}

}  // namespace backsweep
