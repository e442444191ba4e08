#include "data/tables/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backsweep/error.h"
#include "core/parallel.h"
#include "core/spelling.h"
#include "data/limits.h"
#include "data/numbers.h"
#include "data/pages.h"
#include "data/reading_error.h"
#include "data/tables/column_readings.h"
#include "data/tables/decimal.h"
#include "data/tables/layout.h"
#include "data/tables/local_times.h"
#include "data/tables/parsed_block.h"
#include "data/tables/rate_column.h"
#include "data/tables/row_faults.h"
#include "data/tables/symbol_column.h"
#include "data/tables/time_column.h"
#include "data/tables/wide_rows.h"
#include "data/text.h"

namespace backsweep::data {
namespace {

// The rows of one symbol of a long table, or else all the rows.
struct Part {
  Rows rows;
  LocalTimes local_times;
  std::vector<std::vector<double>> own;
};

bool is_finite(const FrameColumn* column) {
  if (column == nullptr || column->numbers.empty()) return false;
  return std::all_of(column->numbers.begin(), column->numbers.end(), [](double value) { return std::isfinite(value); });
}

// A long table that is sorted by time adds its rows one at a time.
template <typename Value, typename ValueOf>
void append_values(std::vector<Value>& values, std::size_t count, const ValueOf& value_of) {
  if (count == 1) return values.push_back(value_of(0));
  values.resize(values.size() + count);
  Value* const added = values.data() + values.size() - count;
  for (std::size_t row = 0; row < count; ++row) added[row] = value_of(row);
}

class TableReader {
 public:
  TableReader(const Layout& layout, const TableRequest& request, ReadLog& log)
      : layout_(layout),
        request_(request),
        wanted_(request.wanted),
        is_wide_(!layout.wide.empty()),
        log_(log),
        times_(layout, request.options.time_format, log),
        mark_(decimal_mark(layout, request.options.decimal, log)),
        symbols_(layout, request, times_, log) {
    for (int role = 0; role < kNumericRoles; ++role) {
      if (layout.columns[role] == kAbsent) continue;
      roles_.push_back(static_cast<Role>(role));
      if (role <= kClose || role == kRate) needed_cells_ = std::max(needed_cells_, layout.columns[role] + 1);
    }
    for (const WideColumn& each : layout.wide) {
      if (request.keeps(each.symbol)) own_.push_back({each.column});
    }
    for (std::size_t column = 0; column < layout.headers.size() && wanted_ == kClose && !is_wide_; ++column) {
      const Role role = layout.role_of(column);
      const bool is_index = column == 0 && layout.headers[0].empty();
      // Strategies may compare one side of a quote with the other, so both keep their own names.
      const bool is_quoted =
          role <= kClose && meaning_of(layout.headers[column]).value_or(Meaning{}).side != QuoteSide::kNone;
      if ((role == kRoleCount || role == kAdjustedClose || is_quoted) && !layout.ignored[column] && !is_index) {
        own_.push_back({column});
      }
    }
    if (layout.has(kRate)) rate_divisor_ = rate_divisor(layout.headers[layout.columns[kRate]]);
    if (mark_ == ',') log.note("decimal commas");
  }

  TableContent read() {
    make_parts();
    if (is_faultless_frame()) {
      add_columns();
    } else {
      add_records();
    }
    faults_.report(sound_rows_, log_);
    std::vector<SymbolRows> symbols;
    if (is_wide_) return split_wide(layout_, request_, finish(parts_.front(), ""), log_);
    if (!symbols_.are_several()) {
      symbols.push_back(finish(parts_.front(), symbol_.empty() ? layout_.ticker : symbol_));
      return {log_, std::move(symbols)};
    }
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (parts_[part].rows.size() > 0) symbols.push_back(finish(parts_[part], symbols_.picked()[part]->name));
    }
    return {log_, std::move(symbols), symbols_.unpicked(), true};
  }

 private:
  // Those of a text are estimated from the length of its first ones.
  std::size_t expected_rows(Cursor cursor) const {
    if (cursor.frame() != nullptr) return cursor.frame()->rows;
    const std::size_t bytes = cursor.bytes_left();
    TableRow record;
    for (std::size_t row = 0; row < layout_.sample.size(); ++row) cursor.next(record);
    return bytes / ((bytes - cursor.bytes_left()) / layout_.sample.size());
  }

  void make_parts() {
    const auto add_part = [&](std::size_t room, std::size_t sure, std::size_t own_room) {
      Part& part = parts_.emplace_back();
      reserve_pages(part.rows.time, room, sure);
      reserve_pages(part.rows.place, room, sure);
      for (const Role role : roles_) reserve_pages(part.rows.values[role], room, sure);
      part.own.resize(own_.size());
      for (std::vector<double>& values : part.own) values.reserve(own_room);
    };
    if (symbols_.are_several()) {
      for (const SymbolIndex::Entry* symbol : symbols_.picked()) add_part(symbol->rows, 0, symbol->rows);
    } else {
      // Later rows may be shorter than the first, and so more.
      const std::size_t count = expected_rows(layout_.rows);
      add_part(count * 5 / 4, std::min(count * 7 / 8, kRowsTakenAtOnce), 0);
    }
  }

  void add_records() {
    // The sample shows which columns are text.
    for (std::size_t row = 0; row < layout_.sample.size(); ++row) add_next();
    if (cursor_.frame() == nullptr && wanted_ == kClose) return add_blocks();
    while (add_next()) {
    }
  }

  // Tells a block the unit of the times and the columns that still hold numbers, so that it parses no row in vain.
  // Returns the positions in `own_` of the user's columns among them.
  std::vector<std::size_t> update(ParsedBlock& block) const {
    std::vector<std::size_t> columns, parsed_own;
    for (const Role role : roles_) columns.push_back(layout_.columns[role]);
    for (std::size_t number = 0; number < own_.size(); ++number) {
      if (own_[number].text.count > 0) continue;
      columns.push_back(own_[number].column);
      parsed_own.push_back(number);
    }
    block.expect(times_, std::move(columns), roles_.size());
    return parsed_own;
  }

  void add_blocks() {
    // The first block starts at the end of the sample's last line.
    const char *const text = cursor_.position() - 1, *kept = cursor_.position();
    const std::size_t bytes = cursor_.bytes_left() + 1, count = (bytes + kBlockBytes - 1) / kBlockBytes;
    const auto start_of = [&](std::size_t number) { return text + std::min(number * kBlockBytes, bytes); };
    const int threads = std::clamp<int>(count / 2, 1, std::min(kMostThreads, usable_threads(request_.threads)));
    std::vector<ParsedBlock> blocks(threads, ParsedBlock(layout_, symbols_, times_, mark_));
    std::vector<std::vector<std::size_t>> parsed_own(threads);
    for (int slot = 0; slot < threads; ++slot) parsed_own[slot] = update(blocks[slot]);
    const auto parse = [&](std::size_t number) {
      blocks[number % threads].parse(start_of(number), start_of(number + 1));
    };
    prepare_in_parallel(count, threads, parse, [&](std::size_t number) {
      const char* const end = start_of(number + 1);
      const std::size_t slot = number % threads;
      while (cursor_.position() <= end && (add_run(blocks[slot], parsed_own[slot]) || add_next())) {
      }
      parsed_own[slot] = update(blocks[slot]);
      // The sample and a footer still point into the text.
      if (!faults_.has_footer() && end - kept >= kReleasedAtOnce) release_pages(std::exchange(kept, end), end);
    });
  }

  // False at the end.
  bool add_next() {
    if (!cursor_.next(record_)) return false;
    add(record_, cursor_.bytes_left() == 0);
    check_cells(log_.name(cursor_.file()), sound_rows_, own_.size(), bytes_);
    return true;
  }

  // Adds the next records as `add` would, unless the block lacks them. `parsed_own` lists the positions in `own_` of
  // the user's columns that the block has parsed.
  bool add_run(ParsedBlock& block, const std::vector<std::size_t>& parsed_own) {
    const ParsedRun* const run = block.find(cursor_.position());
    // `add_next` finds the very row that passes the limit.
    if (run == nullptr || has_too_many_cells(sound_rows_ + run->count, own_.size(), bytes_)) return false;
    const std::size_t number = part_of(run->symbol);
    const EpochCount& last_epoch = block.epoch(run->first + run->count - 1);
    if (number == SymbolIndex::kBlank || !times_.go_on_from(block.times(), last_epoch)) return false;
    const RowPlace first{cursor_.file(), cursor_.line() + run->first_line - run->from_line};
    cursor_.move_to(run->to, cursor_.line() + run->to_line - run->from_line);
    faults_.reject_footer();
    sound_rows_ += run->count;
    if (number == SymbolIndex::kUnpicked) return true;

    Part& part = parts_[number];
    store(
        part, run->symbol, run->stamp, first, run->count, [&](std::size_t row) { return block.wall(run->first + row); },
        [&](std::size_t row, std::size_t place) { return block.value(run->first + row, place); });
    for (std::size_t place = 0; place < parsed_own.size(); ++place) {
      OwnColumn& own = own_[parsed_own[place]];
      if (own.text.count > 0) continue;
      std::vector<double>& values = part.own[parsed_own[place]];
      append_values(values, run->count,
                    [&](std::size_t row) { return block.value(run->first + row, roles_.size() + place); });
      own.has_value = own.has_value || has_value(std::span(values).last(run->count));
    }
    return true;
  }

  // Whether `add` would take every row's time and prices just as they are.
  bool is_faultless_frame() const {
    const FrameColumn* time = layout_.rows.typed(layout_.columns[kTime]);
    if (time == nullptr || wanted_ != kClose || layout_.has(kClock) || layout_.has(kSymbol) || is_wide_) return false;
    return std::all_of(time->times.begin(), time->times.end(), [](Time each) { return is_calendar_time(each); }) &&
           std::all_of(roles_.begin(), roles_.end(),
                       [&](Role role) { return is_finite(layout_.rows.typed(layout_.columns[role])); });
  }

  // Several times as fast as going row by row.
  void add_columns() {
    Part& part = parts_.front();
    Rows& rows = part.rows;
    const FrameColumn& time = *layout_.rows.typed(layout_.columns[kTime]);
    rows.time.assign(time.times.begin(), time.times.end());
    part.local_times.add_all(time);
    rows.place.assign(rows.size(), layout_.sample.front().place);
    for (std::size_t row = 0; row < rows.size(); ++row) rows.place[row].line = row + 1;
    for (const Role role : roles_) {
      const std::span<const double> numbers = layout_.rows.typed(layout_.columns[role])->numbers;
      rows.values[role].assign(numbers.begin(), numbers.end());
    }
    sound_rows_ = rows.size();
    Cursor cursor = layout_.rows;
    for (TableRow record; !own_.empty() && cursor.next(record);) add_own(part, record);
  }

  void add(const TableRow& record, bool is_last) {
    Stamp stamp;
    if (!times_.read(record, stamp)) return add_timeless(record);
    faults_.reject_footer();
    if (record.cells.size() != layout_.headers.size() && !fits(record, is_last)) {
      return faults_.misshapen.add(record.place, [&] {
        return fmt::format("{} cells where the table has {}", record.cells.size(), layout_.headers.size());
      });
    }
    const std::string_view symbol = record[layout_.columns[kSymbol]];
    const std::size_t number = part_of(symbol);
    if (number == SymbolIndex::kUnpicked) {
      ++sound_rows_;
      return;
    }
    std::array<double, kNumericRoles> values;
    if (!is_wide_ && !read_values(record, values)) return;
    if (number == SymbolIndex::kBlank) {
      return faults_.nameless.add(record.place, [] { return "the symbol is blank, as pandas leaves the ticker NA"; });
    }
    store(
        parts_[number], symbol, stamp, record.place, 1, [&](std::size_t /*row*/) { return stamp.wall; },
        [&](std::size_t /*row*/, std::size_t place) { return values[roles_[place]]; });
    add_own(parts_[number], record);
    ++sound_rows_;
  }

  // Stores the times and prices of sound records on consecutive lines, which have the first one's symbol and zone.
  // `value_of` takes one of those rows and a position in `roles_`.
  template <typename WallOf, typename ValueOf>
  void store(Part& part, std::string_view symbol, const Stamp& stamp, RowPlace first, std::size_t count,
             const WallOf& wall_of, const ValueOf& value_of) {
    check_symbol(symbol, first);
    const Time offset = part.local_times.add(stamp, count, first, log_);
    append_values(part.rows.time, count, [&](std::size_t row) { return wall_of(row) - offset; });
    append_values(part.rows.place, count, [&](std::uint32_t row) { return RowPlace{first.file, first.line + row}; });
    for (std::size_t place = 0; place < roles_.size(); ++place)
      append_values(part.rows.values[roles_[place]], count, [&](std::size_t row) { return value_of(row, place); });
  }

  // Returns a position in `parts_`, or SymbolIndex::kUnpicked or kBlank.
  std::size_t part_of(std::string_view symbol) { return symbols_.are_several() ? symbols_.find(symbol) : 0; }

  bool read_values(const TableRow& record, std::array<double, kNumericRoles>& values) {
    for (const Role role : roles_) {
      const std::size_t column = layout_.columns[role];
      if (read_value(record, column, values[role])) continue;
      faults_.not_numbers.add(record.place, [&] { return not_a_number(kRoleNames[role], record, column); });
      return false;
    }
    if (layout_.has(kRate)) values[kRate] /= record[layout_.columns[kRate]].ends_with('%') ? 100 : rate_divisor_;
    const bool priced = std::ranges::any_of(
        roles_, [&](Role role) { return (role <= kClose || role == kRate) && !std::isnan(values[role]); });
    if (!priced) faults_.unpriced.add(record.place, [&] { return wanted_ == kRate ? "no rate" : "no prices"; });
    return priced;
  }

  std::string not_a_number(std::string_view name, const TableRow& record, std::size_t column) const {
    return fmt::format("{} is {}, not a number{}", name, shown(record, column),
                       any_number(record[column]) ? spell(" with the decimal mark '{}' (see `--decimal`)", mark_) : "");
  }

  bool read_value(const TableRow& record, std::size_t column, double& value) const {
    const FrameColumn* typed = layout_.rows.typed(column);
    if (typed == nullptr) return read_number(record[column], mark_, value);
    if (typed->numbers.empty()) return false;
    value = typed->numbers[record.place.line - 1];
    return !std::isinf(value);
  }

  // How a message shows a cell that is no number.
  std::string shown(const TableRow& record, std::size_t column) const {
    const FrameColumn* typed = layout_.rows.typed(column);
    if (typed == nullptr) return quote(record[column]);
    return typed->numbers.empty() ? "a time" : "infinite";
  }

  // Blank cells may be added to a row's end, or left off it. A short last row is more likely cut off.
  bool fits(const TableRow& record, bool is_last) const {
    const std::size_t width = layout_.headers.size(), count = record.cells.size();
    const auto empty = [](std::string_view cell) { return cell.empty(); };
    if (count > width) return std::all_of(record.cells.begin() + width, record.cells.end(), empty);
    if (is_last && count < layout_.sample.front().cells.size()) return false;
    return count >= needed_cells_ || count == 1;
  }

  void add_own(Part& part, const TableRow& record) {
    for (std::size_t number = 0; number < own_.size(); ++number) {
      OwnColumn& own = own_[number];
      if (own.text.count > 0) continue;
      if (double value = 0; read_value(record, own.column, value) || read_flag(record[own.column], value)) {
        part.own[number].push_back(value);
        own.has_value |= !std::isnan(value);
      } else if (is_wide_) {
        faults_.not_prices.add(record.place,
                               [&] { return not_a_number(layout_.label(own.column), record, own.column); });
        part.own[number].push_back(std::nan(""));
      } else {
        own.text.add(record.place,
                     [&] { return layout_.label(own.column) + " is " + shown(record, own.column) + ", not a number"; });
      }
    }
  }

  void check_symbol(std::string_view symbol, RowPlace place) {
    if (symbol.empty() || symbols_.are_several()) return;
    if (symbol_.empty()) symbol_ = symbol;
    if (symbol == symbol_) return;
    throw NeedsReadOption(log_.where(place),
                          fmt::format("the symbol changes from {} to {}", quote(symbol_), quote(symbol)),
                          spell("keep one symbol a file, or, if this is one series, list the columns in order with "
                                "`--columns` and - for this one"));
  }

  void add_timeless(const TableRow& record) {
    double value = 0;
    const bool is_blank_in_frame = layout_.rows.frame() != nullptr && !is_wide_ &&
                                   read_value(record, layout_.columns[wanted_], value) && std::isnan(value);
    is_blank_in_frame ? faults_.add_blank(record) : faults_.add_timeless(record);
  }

  SymbolRows finish(Part& part, std::string symbol) {
    ReadLog log = log_.branch();
    Rows& rows = part.rows;
    describe_roles(layout_, wanted_, symbols_.are_several(), rows, log);
    if (is_wide_) {
      for (std::vector<double>& values : part.own) rows.extra.push_back({"", std::move(values)});
    } else {
      add_own_columns(layout_, own_, std::move(part.own), rows, log);
    }
    times_.warn_if_near_1970(rows, log);
    const std::string zone = part.local_times.finish(rows, request_.options.timezone, layout_.says_utc, log);
    rows.columns[layout_.columns[kTime]].note = times_.description() + ", " + zone;
    return {std::move(symbol), std::move(rows), std::move(log)};
  }

  // The pages of later rows are taken as those of the text are given up.
  static constexpr std::size_t kRowsTakenAtOnce = 200'000;
  static constexpr std::ptrdiff_t kReleasedAtOnce = 8 << 20;
  // A block's records fit a core's cache. More threads would only wait for their turn to store them.
  static constexpr std::size_t kBlockBytes = 128 << 10;
  static constexpr int kMostThreads = 8;

  const Layout& layout_;
  const TableRequest& request_;
  Role wanted_;
  bool is_wide_;
  ReadLog& log_;
  TimeColumn times_;
  char mark_;
  SymbolIndex symbols_;
  Cursor cursor_ = layout_.rows;
  std::size_t bytes_ = cursor_.frame() != nullptr ? SIZE_MAX : cursor_.bytes_left();
  TableRow record_;
  double rate_divisor_ = 1;
  std::vector<Role> roles_;
  std::size_t needed_cells_ = 0;
  std::vector<OwnColumn> own_;
  std::string symbol_;
  std::vector<Part> parts_;
  std::size_t sound_rows_ = 0;
  RowFaults faults_{layout_, wanted_, times_};
};

}  // namespace

TableContent read_table(std::string_view text, const std::string& name, Origin origin, const TableRequest& request) {
  ReadLog log(request.options.repair);
  const std::uint32_t file = log.add_file(name, origin);
  return read_rows(find_layout(open_table(text, file, log), file, request, log), request, log);
}

TableContent read_rows(const Layout& layout, const TableRequest& request, ReadLog& log) {
  return TableReader(layout, request, log).read();
}

}  // namespace backsweep::data
