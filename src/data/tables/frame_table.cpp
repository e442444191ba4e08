#include "data/tables/frame_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backsweep/error.h"
#include "data/limits.h"
#include "data/tables/layout.h"
#include "data/tables/symbol_column.h"
#include "data/tables/wide_layout.h"
#include "data/text.h"

namespace backsweep::data {
namespace {

// As a file would hold it.
std::string written(double number) {
  constexpr double kLargestExact = 0x1p53, kLargestCount = 0x1p63;
  if (std::isnan(number)) return "";
  if (number != std::floor(number) || std::abs(number) >= kLargestCount) return fmt::format("{}", number);
  if (std::abs(number) < kLargestExact) return std::to_string(std::llround(number));
  // A count of nanoseconds, whose last three digits a double has blurred.
  return std::to_string(std::llround(static_cast<long double>(number) / 1000)) + "000";
}

FrameColumn as_text(const FrameColumn& column, std::size_t rows) {
  FrameColumn result{column.header};
  result.text.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (!column.numbers.empty()) {
      result.text.push_back(written(column.numbers[row]));
    } else if (!column.times.empty()) {
      result.text.push_back(is_calendar_time(column.times[row]) ? format_time(column.times[row]) : "");
    } else {
      result.text.push_back(column.text[row]);
    }
  }
  return result;
}

void check_shape(const Frame& frame) {
  if (frame.rows == 0 || frame.columns.empty()) {
    throw InputError(frame.name, "the table is empty", "give at least one row");
  }
  if (frame.columns.size() > kMaxColumns || frame.rows > Bars::kMaxCount) {
    throw InputError(frame.name,
                     fmt::format("has more than the limit of {} columns or {} rows", kMaxColumns, Bars::kMaxCount),
                     "keep fewer");
  }
  for (const FrameColumn& column : frame.columns) {
    const std::size_t longest = std::max({column.numbers.size(), column.times.size(), column.text.size()});
    if (longest == frame.rows && column.numbers.size() + column.times.size() + column.text.size() == longest) continue;
    throw InputError(frame.name, fmt::format("{} needs one value for each row", quote(column.header)), "");
  }
}

// Counts of seconds or milliseconds that were taken for a finer unit land in the first weeks of 1970.
void refuse_wrong_unit(const std::string& name, std::span<const Time> times) {
  const auto is_early = [](Time time) { return time > 0 && time < 50 * kDay; };
  const auto is_whole_minute = [](Time time) { return time % kMinute == 0; };
  if (!std::all_of(times.begin(), times.end(), is_early) || std::all_of(times.begin(), times.end(), is_whole_minute))
    return;
  throw InputError(name,
                   fmt::format("the times run from {} to {}, as if an epoch were converted with the wrong unit",
                               format_time(times.front()), format_time(times.back())),
                   "give the unit, as in pd.to_datetime(times, unit=\"ms\"), or leave them as numbers");
}

}  // namespace

TableContent read_frame(Frame frame, const TableRequest& request) {
  check_shape(frame);
  ReadLog log(request.options.repair);
  const std::uint32_t file = log.add_file(frame.name, Origin::kFrame);

  // Roles are chosen by the look of the first rows, so these few are written out.
  Frame head{.rows = std::min(frame.rows, kSampleRows)};
  Layout layout{.rows = Cursor(frame, file), .ignored = std::vector<bool>(frame.columns.size())};
  for (const FrameColumn& column : frame.columns) {
    head.columns.push_back(as_text(column, head.rows));
    layout.headers.emplace_back(trim(column.header));
  }
  layout.sample = Cursor(head, file).peek(head.rows);
  if (std::any_of(layout.headers.begin(), layout.headers.end(), [](auto& header) { return !header.empty(); })) {
    for (const FrameColumn& column : head.columns) layout.header.cells.emplace_back(column.header);
  }
  layout.is_indexed_by_time = frame.is_indexed_by_time;
  if (!assign_wide_columns(layout, request, log)) {
    assign_roles(layout, frame.name, request.wanted, request.options, log);
    find_symbol_column(layout, request);
  }
  refuse_wrong_unit(frame.name, frame.columns[layout.columns[kTime]].times);
  layout.says_utc = says_utc(layout.headers[layout.columns[kTime]]);

  // Digits may be an epoch, 20240131 or 930, which the rules for text tell apart.
  for (const Role role : {kTime, kClock, kSymbol}) {
    if (!layout.has(role)) continue;
    FrameColumn& column = frame.columns[layout.columns[role]];
    if (!column.numbers.empty()) column = as_text(column, frame.rows);
  }
  return read_rows(layout, request, log);
}

}  // namespace backsweep::data
