#include "data/tables/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "data/limits.h"
#include "data/reading_error.h"
#include "data/trades.h"

namespace backsweep::data {
namespace {

constexpr double kBlank = std::numeric_limits<double>::quiet_NaN();

template <typename Action>
void for_each_column(Rows& rows, Action action) {
  action(rows.time);
  action(rows.utc_offset);
  action(rows.place);
  for (std::vector<double>& values : rows.values) action(values);
  for (Column& column : rows.extra) action(column.values);
}

void append_at(std::vector<double>& all, std::size_t row, const std::vector<double>& more) {
  if (more.empty()) return;
  all.resize(row, kBlank);
  all.insert(all.end(), more.begin(), more.end());
}

// Where each of the user's own columns stands in `Rows::extra`.
using ColumnIndex = std::map<std::string, std::size_t>;

void append(Rows& all, ColumnIndex& index, const Rows& more) {
  for (int role = 0; role < kNumericRoles; ++role) append_at(all.values[role], all.size(), more.values[role]);
  for (const Column& column : more.extra) {
    const auto [place, is_new] = index.try_emplace(column.name, all.extra.size());
    if (is_new) {
      all.extra.push_back({column.name});
      std::copy_if(more.columns.begin(), more.columns.end(), std::back_inserter(all.columns),
                   [&](const ColumnReading& reading) { return reading.name == column.name; });
    }
    append_at(all.extra[place->second].values, all.size(), column.values);
  }
  if (!all.utc_offset.empty() || !more.utc_offset.empty()) {
    all.utc_offset.resize(all.size());
    all.utc_offset.insert(all.utc_offset.end(), more.utc_offset.begin(), more.utc_offset.end());
    all.utc_offset.resize(all.size() + more.size());
  }
  all.time.insert(all.time.end(), more.time.begin(), more.time.end());
  all.place.insert(all.place.end(), more.place.begin(), more.place.end());
  all.zone_known &= more.zone_known;
}

// Each table has to be filled out with blanks to the columns of all.
void check_joined_size(const std::vector<Rows>& tables, const std::string& source) {
  std::set<std::string_view> names;
  std::size_t rows = 0, bytes = 0;
  for (const Rows& table : tables) {
    for (const Column& column : table.extra) names.insert(column.name);
    rows += table.size();
    bytes += table.size() * (table.extra.size() + kNumericRoles) * sizeof(double);
  }
  check_cells(source, rows, names.size(), bytes);
}

bool have_same_values(const Rows& rows, std::size_t a, std::size_t b) {
  const auto same = [&](const std::vector<double>& values) {
    return values.empty() || values[a] == values[b] || (std::isnan(values[a]) && std::isnan(values[b]));
  };
  return std::all_of(rows.values.begin(), rows.values.end(), same) &&
         std::all_of(rows.extra.begin(), rows.extra.end(), [&](const Column& column) { return same(column.values); });
}

// By time, and rows of one time as they stand in their files.
std::vector<std::size_t> sorted_order(const Rows& rows, ReadLog& log) {
  FaultyRows early;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (rows.time[row] >= rows.time[row - 1] || rows.place[row].file != rows.place[row - 1].file) continue;
    early.add(rows.place[row], [&] { return format_time(rows.time[row]) + " is out of order"; });
  }
  log.harmless(early, "the rows are sorted by time");
  if (early.count > 0) log.note("sorted by time");
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t row) {
    return std::tuple(rows.time[row], rows.place[row].file, rows.place[row].line);
  };
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
  return order;
}

}  // namespace

void Rows::select(const std::vector<std::size_t>& rows) {
  for_each_column(*this, [&]<typename Values>(Values& column) {
    if (column.empty()) return;
    Values kept(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) kept[index] = column[rows[index]];
    column = std::move(kept);
  });
}

void Rows::reverse() {
  for_each_column(*this, [](auto& column) { std::reverse(column.begin(), column.end()); });
}

bool has_value(std::span<const double> values) {
  return std::any_of(values.begin(), values.end(), [](double value) { return !std::isnan(value); });
}

Rows join_tables(std::vector<Rows> tables, const std::string& source) {
  check_joined_size(tables, source);
  std::vector<std::pair<Time, std::size_t>> starts;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (tables[index].size() > 0) starts.emplace_back(tables[index].time.front(), index);
  }
  if (starts.empty()) return {};
  std::sort(starts.begin(), starts.end());
  Rows all = std::move(tables[starts.front().second]);
  ColumnIndex own;
  for (const Column& column : all.extra) own.emplace(column.name, own.size());
  for (std::size_t index = 1; index < starts.size(); ++index) {
    const Rows more = std::move(tables[starts[index].second]);
    append(all, own, more);
  }
  for (std::vector<double>& values : all.values) values.resize(values.empty() ? 0 : all.size(), kBlank);
  for (Column& column : all.extra) column.values.resize(all.size(), kBlank);
  return all;
}

void put_in_order(Rows& rows, ReadLog& log) {
  if (std::adjacent_find(rows.time.begin(), rows.time.end(), std::greater_equal()) == rows.time.end()) return;
  FaultyRows identical, differing;
  std::vector<std::size_t> kept;
  for (const std::size_t row : sorted_order(rows, log)) {
    if (kept.empty() || rows.time[row] != rows.time[kept.back()]) {
      kept.push_back(row);
      continue;
    }
    const bool same = have_same_values(rows, row, kept.back());
    (same ? identical : differing).add(rows.place[row], [&] {
      return fmt::format("the time {} is repeated from {}, with {} values", format_time(rows.time[row]),
                         log.where(rows.place[kept.back()]), same ? "the same" : "other");
    });
    kept.back() = row;
  }
  if (differing.count >= kept.size() && differing.count > 1) {
    throw log.refusal(
        differing, spell("too many to repair. The data may hold several symbols, or its times of day may be cut off or "
                         "in another column (`--columns clock=NAME`). If the rows are trades, give `--trade-bars 1m`"));
  }
  log.harmless(identical, "one of each is kept");
  if (differing.count > 0 && !rows.zone_known)
    differing.example += spell(" (if the clocks went back, give `--timezone`)");
  if (differing.count > 0 && are_trades(rows, kMinute))
    differing.example += spell(" (if the rows are trades, give `--trade-bars 1m`)");
  log.bad(differing, "keeps the last row of each time");
  rows.select(kept);
}

}  // namespace backsweep::data
