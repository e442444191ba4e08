#include "data/tables/parsed_block.h"

#include <algorithm>
#include <cmath>

#include "backsweep/error.h"
#include "data/numbers.h"

namespace backsweep::data {

ParsedBlock::ParsedBlock(const Layout& layout, const SymbolIndex& symbols, TimeColumn times, char mark)
    : layout_(layout), symbols_(symbols), times_(std::move(times)), mark_(mark) {}

void ParsedBlock::expect(const TimeColumn& times, std::vector<std::size_t> columns, std::size_t first_own) {
  times_ = times;
  columns_ = std::move(columns);
  first_own_ = first_own;
  values_.resize(walls_.size() * columns_.size());
}

void ParsedBlock::parse(const char* from, const char* to) {
  runs_.clear();
  next_run_ = 0;
  const char* const line_end = std::find_if(from, to, [](char c) { return c == '\n' || c == '\r'; });
  if (line_end == to) return;
  Cursor cursor = layout_.rows;
  cursor.move_to(line_end + (std::string_view(line_end, to).starts_with("\r\n") ? 2 : 1), 0);
  try {
    parse_records(cursor, to);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): if the guess was right, the reader meets it too.
  }
}

// Nearly all of reading is spent here, so the usual path through each parser is inlined.
[[gnu::flatten]] void ParsedBlock::parse_records(Cursor cursor, const char* to) {
  const std::size_t width = layout_.headers.size(), symbol_column = layout_.columns[kSymbol];
  const std::size_t close = std::ranges::find(columns_, layout_.columns[kClose]) - columns_.begin();
  const bool is_wide = !layout_.wide.empty();
  ParsedRun* run = nullptr;
  bool is_run_left_out = false;
  TableRow record;
  for (std::size_t count = 0; cursor.position() <= to;) {
    const char* const from = cursor.position();
    const std::uint32_t from_line = cursor.line();
    if (!cursor.next(record)) return;
    if (record.cells.size() != width) continue;
    if (count == walls_.size()) {
      walls_.resize(count + 1 + (to - from) / (cursor.position() - from));
      epochs_.resize(walls_.size());
      values_.resize(walls_.size() * columns_.size());
    }
    Stamp stamp;
    double* const values = values_.data() + count * columns_.size();
    if (!times_.read_alone(record, stamp, epochs_[count])) continue;
    const std::string_view symbol = record[symbol_column];
    const bool has_runs_symbol = run != nullptr && symbol == run->symbol;
    const bool is_left_out = has_runs_symbol ? is_run_left_out : symbols_.leaves_out(symbol);
    if (!is_left_out && (!parse_values(record, values) || (!is_wide && std::isnan(values[close])))) continue;
    const bool suits_run = has_runs_symbol || (is_left_out && is_run_left_out);
    if (run == nullptr || run->to != from || record.place.line != run->first_line + run->count || !suits_run ||
        stamp.offset != run->stamp.offset || stamp.zone != run->stamp.zone) {
      run =
          &runs_.emplace_back(ParsedRun{from, from, from_line, from_line, record.place.line, count, 0, symbol, stamp});
      is_run_left_out = is_left_out;
    }
    run->to = cursor.position();
    run->to_line = cursor.line();
    ++run->count;
    run->stamp.has_clock |= stamp.has_clock;
    walls_[count++] = stamp.wall;
  }
}

bool ParsedBlock::parse_values(const TableRow& record, double* values) const {
  const std::string_view* const cells = record.cells.data();
  const char mark = mark_;
  for (const std::size_t& column : columns_) {
    double& value = *values++;
    if (read_number(cells[column], mark, value)) continue;
    if (&column < columns_.data() + first_own_ || !read_flag(cells[column], value)) return false;
  }
  return true;
}

const ParsedRun* ParsedBlock::find(const char* position) {
  while (next_run_ < runs_.size() && runs_[next_run_].from < position) ++next_run_;
  return next_run_ < runs_.size() && runs_[next_run_].from == position ? &runs_[next_run_] : nullptr;
}

}  // namespace backsweep::data
