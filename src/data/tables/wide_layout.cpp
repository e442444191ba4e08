#include "data/tables/wide_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "data/tables/symbol_column.h"
#include "data/tables/wide_headers.h"
#include "data/times/stamps.h"

namespace backsweep::data {
namespace {

// By the last few records, which are below any header. Dates in words come first, since a volume can pass for an epoch.
std::size_t find_dates(std::span<const TableRow> records) {
  const auto last = records.last(std::min<std::size_t>((records.size() + 1) / 2, 9));
  const auto first_where = [&](std::size_t columns, auto test) {
    for (std::size_t column = 0; column < columns; ++column) {
      const auto passes = [&](const TableRow& record) { return test(record[column]); };
      if (2 * std::ranges::count_if(last, passes) >= std::ssize(last)) return column;
    }
    return kAbsent;
  };
  const auto is_written_date = [](std::string_view cell) { return !any_number(cell) && is_date(cell); };
  const std::size_t written = first_where(last.front().cells.size(), is_written_date);
  return written != kAbsent ? written : first_where(2, looks_like_time);
}

bool may_be_wide(const TableRequest& request) {
  return request.expect != Expect::kOneSymbol && request.wanted == kClose && request.options.columns.empty();
}

// For times that only --time-format can read, such as a spreadsheet's serial dates. By default they come first.
std::size_t find_time_header(const TableRow& header) {
  const auto names_time = [](std::string_view cell) {
    return cell.size() > 3 && meaning_of(cell).value_or(Meaning{}).role == kTime;
  };
  const auto found = std::ranges::find_if(header.cells, names_time);
  return found == header.cells.end() ? 0 : found - header.cells.begin();
}

bool assign_beside(std::size_t time, Layout& layout, std::vector<HeaderRow> above, Expect expect, ReadLog& log) {
  std::size_t width = time + 1;
  for (const HeaderRow& row : above) width = std::max(width, row.size());
  // R leaves the column of dates out of the header.
  if (const TableRow& first = layout.sample.front(); time == 0 && first.cells.size() == width + 1 &&
                                                     !first.cells.back().empty() && !meaning_of(above.back().front())) {
    above.back().insert(above.back().begin(), "");
    ++width;
  }
  for (HeaderRow& row : above) row.resize(width);
  const std::size_t clock = layout.mostly(time + 1, is_time_of_day) ? time + 1 : kAbsent;
  std::string time_header;
  for (HeaderRow& row : above) {
    if (!row[time].empty() && !may_head_symbols(row[time])) time_header = row[time];
    row[time].clear();
    if (clock < width) row[clock].clear();
  }

  std::vector<WideColumn> columns = read_wide_headers(layout, above, expect, log);
  if (columns.empty()) return false;
  layout.headers.assign(width, "");
  layout.headers[time] = time_header;
  layout.ignored.assign(width, true);
  for (const WideColumn& each : columns) {
    layout.headers[each.column] = each.field.empty() ? each.symbol : each.symbol + " " + each.field;
    layout.ignored[each.column] = false;
  }
  layout.wide = std::move(columns);
  layout.columns.fill(kAbsent);
  layout.columns[kTime] = time;
  layout.columns[kClock] = clock < width ? clock : kAbsent;
  return true;
}

}  // namespace

std::optional<Layout> find_wide_layout(Cursor cursor, const std::vector<TableRow>& head, const TableRequest& request,
                                       ReadLog& log) {
  if (!may_be_wide(request)) return std::nullopt;
  const std::size_t dates = find_dates(head), time = dates != kAbsent ? dates : find_time_header(head.front());
  // Tickers such as 7203 are numbers, so only the time's cell tells a header from data.
  const auto is_row = [&](const TableRow& record) {
    const auto is_value = [&](const std::string_view& cell) {
      return &cell != &record.cells[time] && any_number(cell);
    };
    return (dates != kAbsent ? looks_like_time(record[time]) : has_digit(record[time])) &&
           std::ranges::any_of(record.cells, is_value);
  };
  const auto first = std::ranges::find_if(head, is_row);
  if (first == head.begin() || first == head.end()) return std::nullopt;
  Layout layout{.rows = cursor, .sample = {first, head.end()}};
  std::vector<HeaderRow> above;
  for (TableRow record; std::ssize(above) < first - head.begin() && layout.rows.next(record);) {
    above.emplace_back(record.cells.begin(), record.cells.end());
    layout.says_utc |= says_utc(record[time]) && !has_digit(record[time]);
    if (layout.header.cells.empty() || record.cells.size() > layout.header.cells.size()) layout.header = record;
  }
  if (!assign_beside(time, layout, std::move(above), request.expect, log)) return std::nullopt;
  return layout;
}

bool assign_wide_columns(Layout& layout, const TableRequest& request, ReadLog& log) {
  const std::size_t time = may_be_wide(request) ? find_dates(layout.sample) : kAbsent;
  return time != kAbsent && assign_beside(time, layout, {layout.headers}, request.expect, log);
}

}  // namespace backsweep::data
