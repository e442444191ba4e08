#include "data/tables/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "data/numbers.h"
#include "data/reading_error.h"
#include "data/tables/symbol_column.h"
#include "data/tables/wide_layout.h"
#include "data/text.h"
#include "data/times/stamps.h"

namespace backsweep::data {
namespace {

std::size_t count_numbers(const TableRow& record) {
  return std::count_if(record.cells.begin(), record.cells.end(), [](auto cell) { return any_number(cell); });
}

bool is_data(const TableRow& record) {
  const auto time = std::find_if(record.cells.begin(), record.cells.end(), looks_like_time);
  return time != record.cells.end() && count_numbers(record) > (any_number(*time) ? 1 : 0);
}

// A row of tickers or units under the header.
bool is_more_header(const TableRow& record) {
  return count_numbers(record) == 0 && std::none_of(record.cells.begin(), record.cells.end(), looks_like_time);
}

std::size_t count_roles(const TableRow& record) {
  std::bitset<kRoleCount> roles;
  for (const std::string_view cell : record.cells) {
    if (const auto meaning = meaning_of(cell)) roles.set(meaning->role);
  }
  return roles.count();
}

std::size_t commonest_width(const std::vector<TableRow>& records) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t best = 0;
  for (const TableRow& record : records) {
    if (++counts[record.cells.size()] > counts[best] && record.cells.size() > 1) best = record.cells.size();
  }
  return best;
}

// The row above the data that names the most roles, the lowest on a draw; `kAbsent` if there is none.
std::size_t find_header(const std::vector<TableRow>& head) {
  const std::size_t width = commonest_width(head);
  std::size_t best = kAbsent, best_roles = 0;
  for (std::size_t row = 0; row < head.size(); ++row) {
    const TableRow& record = head[row];
    if (is_data(record) && record.cells.size() >= width) break;
    if (record.cells.size() < 2 || is_data(record) || count_numbers(record) * 2 >= record.cells.size()) continue;
    const std::size_t roles = count_roles(record);
    const bool plausible = roles > 1 || (record.cells.size() + 1 >= width && is_more_header(record));
    if (plausible && (roles > best_roles || (roles == best_roles && roles != 1) || best == kAbsent)) {
      best = row;
      best_roles = roles;
    }
  }
  return best;
}

std::size_t find_first_row(const std::vector<TableRow>& head, std::size_t header) {
  if (header == kAbsent) {
    const auto is_title = [](const TableRow& record) { return !is_data(record) && count_numbers(record) < 2; };
    const auto first = std::find_if_not(head.begin(), head.end(), is_title);
    return first == head.end() ? 0 : first - head.begin();
  }
  return std::find_if_not(head.begin() + header + 1, head.end(), is_more_header) - head.begin();
}

// Settles how many cells a full row has, and which name belongs to each.
void align_headers(Layout& layout, const ReadOptions& options, const ReadLog& log) {
  layout.headers.assign(layout.header.cells.begin(), layout.header.cells.end());
  const std::size_t names = layout.headers.size(), width = commonest_width(layout.sample);
  const auto full = std::find_if(layout.sample.begin(), layout.sample.end(), [&](const TableRow& record) {
    return record.cells.size() == width && !record.cells.back().empty();
  });
  if (names > 0 && width > names && full != layout.sample.end()) {
    const auto first = meaning_of(layout.headers.front());
    const bool time_first = first && first->role == kTime;
    if (width == names + 1 && (time_first ? !looks_like_time((*full)[0]) && looks_like_time((*full)[1])
                                          : is_date((*full)[0]) && !layout.headers.front().empty())) {
      // R leaves the column of row names out of the header.
      layout.headers.insert(layout.headers.begin(), "");
    } else if (layout.rows.separator() == ',' && options.columns.empty()) {
      throw NeedsReadOption(log.where(full->place), fmt::format("{} cells under {} names", width, names),
                            spell("if numbers hold commas, quote them or separate by semicolons, and otherwise name "
                                  "the columns with `--columns`"));
    }
  }
  layout.headers.resize(std::max(width, layout.headers.size()));
  layout.ignored.resize(layout.headers.size());
}

// yfinance writes one ticker under every header, in a row that starts with "Ticker".
std::string ticker_of(const TableRow& record) {
  const auto meaning = meaning_of(record[0]);
  if (!meaning || meaning->role != kSymbol || record.cells.size() < 3) return "";
  const auto differs = [&](std::string_view cell) { return cell != record[1]; };
  return std::any_of(record.cells.begin() + 1, record.cells.end(), differs) ? "" : std::string(record[1]);
}

std::string_view separator_name(char separator) {
  switch (separator) {
    case '\t': return "tabs";
    case ';': return "semicolons";
    case '|': return "bars";
    default: return "commas";
  }
}

}  // namespace

bool looks_like_time(std::string_view cell) { return is_date(cell) || std::abs(any_number(cell).value_or(0)) >= 1e8; }

Role Layout::role_of(std::size_t column) const {
  return static_cast<Role>(std::find(columns.begin(), columns.end(), column) - columns.begin());
}

std::string Layout::label(std::size_t column) const {
  return headers[column].empty() ? fmt::format("column {}", column + 1) : printable(headers[column]);
}

std::string Layout::labels() const {
  constexpr std::size_t kMost = 20;
  std::string text = label(0);
  for (std::size_t column = 1; column < std::min(headers.size(), kMost); ++column) text += ", " + label(column);
  return headers.size() > kMost ? text + ", ..." : text;
}

std::vector<double> Layout::numbers(std::size_t column) const {
  std::vector<double> values;
  values.reserve(sample.size());
  for (const TableRow& record : sample) values.push_back(any_number(record[column]).value_or(std::nan("")));
  return values;
}

Layout find_layout(Cursor cursor, std::uint32_t file, const TableRequest& request, ReadLog& log) {
  const std::string& name = log.name(file);
  const std::vector<TableRow> head = cursor.peek(kSampleRows);
  if (head.empty()) throw InputError(name, "the file is empty", "export it again");
  if (commonest_width(head) == 0) {
    throw InputError(log.where(head[0].place), fmt::format("{} is not a row of a table", quote(head[0][0])),
                     "separate columns by commas, semicolons or tabs");
  }
  if (!log.is_converted(file)) log.note(fmt::format("separated by {}", separator_name(cursor.separator())));
  if (std::optional<Layout> wide = find_wide_layout(cursor, head, request, log)) return std::move(*wide);
  const std::size_t header = find_header(head), first = find_first_row(head, header);
  if (first == head.size() && head.size() > 1 && head[1][0].find_first_of("[{") == 0) {
    throw InputError(log.where(head[0].place), "there is text above the JSON", "remove it");
  }
  if (first == head.size()) throw InputError(name, "there are no rows of data under the header", "export it again");

  Layout layout{.rows = cursor};
  TableRow skipped;
  for (std::size_t row = 0; row < first; ++row) {
    layout.rows.next(skipped);
    if (request.expect == Expect::kUniverse && layout.ticker.empty()) layout.ticker = ticker_of(skipped);
    // A title that holds a date gives the time of the export, whose zone need not be the bars'.
    layout.says_utc |= row != header && std::any_of(skipped.cells.begin(), skipped.cells.end(),
                                                    [](auto cell) { return says_utc(cell) && !has_digit(cell); });
  }
  layout.sample = layout.rows.peek(kSampleRows);
  if (header != kAbsent) layout.header = head[header];
  align_headers(layout, request.options, log);
  assign_roles(layout, name, request.wanted, request.options, log);
  find_symbol_column(layout, request);
  layout.says_utc |= says_utc(layout.headers[layout.columns[kTime]]);

  if (header == kAbsent) log.note("no header");
  const std::size_t titles = first - (header == kAbsent ? 0 : 1);
  if (titles > 0) log.note(fmt::format("title or extra header lines skipped: {}", titles));
  return layout;
}

}  // namespace backsweep::data
