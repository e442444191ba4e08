// The small tables that have a row for each symbol: an index's members, and instruments.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "backsweep/error.h"
#include "core/dates.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "data/read.h"
#include "data/reading_error.h"
#include "data/tables/decimal.h"
#include "data/tables/symbol_column.h"
#include "data/tables/time_column.h"

namespace backsweep {
namespace data {
namespace {

std::string folded(std::string_view header) { return join(header_words(header), ""); }

// Such a table has no time to find its rows by, so its header is the first row that names a column of symbols.
class SymbolList {
 public:
  SymbolList(std::string_view text, const std::string& name, Origin origin)
      : layout_{.rows = open_table(text, log_.add_file(name, origin), log_)} {
    layout_.columns.fill(kAbsent);
    Cursor cursor = layout_.rows;
    std::size_t looked_at = 0;
    for (TableRow record; !has_header() && looked_at++ < kSampleRows && cursor.next(record);) {
      const auto is_named = [](std::string_view cell) { return meaning_of(cell).value_or(Meaning{}).role == kSymbol; };
      auto symbols = std::ranges::find_if(record.cells, is_named);
      if (symbols == record.cells.end()) symbols = std::ranges::find_if(record.cells, may_head_symbols);
      if (symbols == record.cells.end() || std::ranges::any_of(record.cells, looks_like_time)) continue;
      layout_.columns[kSymbol] = symbols - record.cells.begin();
      layout_.header = record;
      layout_.headers.assign(record.cells.begin(), record.cells.end());
      layout_.rows = cursor;
    }
    layout_.sample = layout_.rows.peek(kSampleRows);
    if (layout_.sample.empty()) throw InputError(name, "there are no rows", "give a row for each symbol");
    layout_.ignored.resize(layout_.headers.size());
  }
  SymbolList(const SymbolList&) = delete;
  SymbolList& operator=(const SymbolList&) = delete;

  bool has_header() const { return layout_.has(kSymbol); }
  Layout& layout() { return layout_; }
  ReadLog& log() { return log_; }

  /// The first column with one of these words in its header, or `kAbsent`.
  std::size_t column_with(std::string_view words) const {
    for (std::size_t column = 0; column < layout_.headers.size(); ++column) {
      const auto is_wanted = [&](const std::string& word) { return is_among(word, words); };
      const std::string& header = layout_.headers[column];
      if (is_wanted(folded(header)) || std::ranges::any_of(header_words(header), is_wanted)) return column;
    }
    return kAbsent;
  }

  /// Calls `visit` with each row and its symbol.
  template <typename Visit>
  void for_each_row(const Visit& visit) const {
    Cursor rows = layout_.rows;
    for (TableRow record; rows.next(record);) {
      if (record.cells == layout_.header.cells) continue;
      const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
      const std::size_t width = layout_.headers.size();
      if (record.cells.size() > width && std::any_of(record.cells.begin() + width, record.cells.end(), is_filled))
        refuse(record, fmt::format("{} cells where the table has {}", record.cells.size(), width), "correct the row");
      const std::string_view symbol = record[layout_.columns[kSymbol]];
      if (symbol.empty()) refuse(record, "the symbol is blank, as pandas leaves the ticker NA", "fill it in");
      visit(record, std::string(symbol));
    }
  }

  [[noreturn]] void refuse(const TableRow& record, std::string_view finding, std::string_view remedy) const {
    throw InputError(log_.where(record.place), finding, remedy);
  }

 private:
  ReadLog log_{false};
  Layout layout_;
};

template <typename Visit>
void visit_lists(File file, const ReadOptions& options, const Visit& visit) {
  ReadLog packing(false);
  visit_file(std::move(file), options.encoding, packing,
             [&](std::string_view text, const std::string& name, Origin origin) {
               SymbolList list(text, name, origin);
               visit(list);
             });
}

// By their headers, or else the two columns after the symbol. The second is `kAbsent` where nobody ever left.
std::pair<std::size_t, std::size_t> find_date_columns(SymbolList& list) {
  Layout& layout = list.layout();
  if (!list.has_header()) {
    const auto is_title = [](const TableRow& record) { return !has_digit(record[1]); };
    const auto first = std::ranges::find_if_not(layout.sample, is_title);
    if (first != layout.sample.end()) {
      TableRow skipped;
      for (auto title = layout.sample.begin(); title != first; ++title) layout.rows.next(skipped);
      layout.sample.erase(layout.sample.begin(), first);
    }
    layout.columns[kSymbol] = 0;
    layout.headers.resize(3);
  }
  const std::size_t symbol = layout.columns[kSymbol], width = layout.headers.size();
  const std::size_t first = list.column_with("start startdate first from begin added in since entry joined");
  const std::size_t last = list.column_with("end enddate ending last to thru through until removed out exit left");
  if (first != kAbsent && first != last && (last != kAbsent || width == 2)) return {first, last};
  const bool is_in_order = first == kAbsent && (last == kAbsent || last == symbol + 2) && width == symbol + 3;
  if (is_in_order && layout.mostly(symbol + 1, has_digit)) return {symbol + 1, symbol + 2};
  throw InputError(list.log().name(0), "the columns of the symbol, its first date and its last date were not found",
                   "head them symbol, first and last, and leave the last date blank for a symbol that is still in");
}

// The two columns share the order of day and month, which only one of them may show.
std::string shared_time_format(Layout layout, std::span<const std::size_t> columns, ReadLog& log) {
  for (const std::size_t column : columns) {
    layout.columns[kTime] = column;
    try {
      if (const std::string_view order = TimeColumn(layout, "", log).order(); !order.empty()) return std::string(order);
    } catch (const NeedsReadOption&) {
      continue;
    }
  }
  return "";
}

class DateColumn {
 public:
  DateColumn(SymbolList& list, std::size_t column, const std::string& format)
      : list_(list), column_(column), times_(with_time(list.layout(), column), format, list.log()) {}

  Time read(const TableRow& record) {
    Stamp stamp;
    if (times_.read(record, stamp)) return date_of(stamp.wall) * kDay;
    list_.refuse(record, fmt::format("{} is not a date", quote(record[column_])),
                 "write it as 2024-01-31; only a last date may be blank");
  }

 private:
  static Layout with_time(Layout layout, std::size_t column) {
    layout.columns[kTime] = column;
    return layout;
  }

  const SymbolList& list_;
  std::size_t column_;
  TimeColumn times_;
};

void add_members(SymbolList& list, const ReadOptions& options, Members& members) {
  const std::pair columns = find_date_columns(list);
  const std::size_t first = columns.first, last = columns.second;
  const std::array both{first, last == kAbsent ? first : last};
  const std::string format =
      options.time_format.empty() ? shared_time_format(list.layout(), both, list.log()) : options.time_format;
  DateColumn firsts(list, both[0], format), lasts(list, both[1], format);
  list.for_each_row([&](const TableRow& record, const std::string& symbol) {
    Membership span{symbol, firsts.read(record)};
    if (!is_blank(record[last])) span.last = lasts.read(record);
    if (span.last.value_or(span.first) < span.first) {
      list.refuse(record,
                  fmt::format("the last date {} is before the first, {}", quote(record[last]), quote(record[first])),
                  "correct them, and give each spell in the index a row of its own");
    }
    members.spans.push_back(std::move(span));
  });
}

struct InstrumentField {
  std::string_view name;
  std::string_view headers;
  std::optional<double> Instrument::* member;
};

constexpr auto kInstrumentFields = std::to_array<InstrumentField>({
    {"point_value", "pointvalue multiplier bigpointvalue", &Instrument::point_value},
    {"lot", "lot lotsize stepsize", &Instrument::lot},
    {"tick", "tick ticksize mintick", &Instrument::tick},
    {"fee_per_unit", "feeperunit", &Instrument::fee_per_unit},
});

// Columns of text, such as names and exchanges, are passed over. One of numbers may be a misspelt field.
std::map<std::size_t, const InstrumentField*> find_instrument_columns(SymbolList& list) {
  constexpr std::string_view kAdvice = "head the columns symbol and any of point_value, lot, tick and fee_per_unit";
  Layout& layout = list.layout();
  const std::string& file = list.log().name(0);
  if (!list.has_header()) throw InputError(file, "no column is headed symbol", kAdvice);
  std::map<std::size_t, const InstrumentField*> fields;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    const std::string& header = layout.headers[column];
    const auto* field =
        std::ranges::find_if(kInstrumentFields, [&](auto& each) { return is_among(folded(header), each.headers); });
    layout.ignored[column] = field == kInstrumentFields.end();
    if (layout.ignored[column]) {
      if (header.empty() || column == layout.columns[kSymbol] || !layout.mostly(column, any_number)) continue;
      throw InputError(file, fmt::format("the column {} is unknown", quote(header)), kAdvice);
    }
    if (std::ranges::any_of(fields, [&](const auto& other) { return other.second == field; }))
      throw InputError(file, fmt::format("two columns give the {}", field->name), "keep one");
    fields[column] = field;
  }
  if (fields.empty()) throw InputError(file, "no column gives a value", kAdvice);
  return fields;
}

void add_instruments(SymbolList& list, const ReadOptions& options, std::map<std::string, Instrument>& instruments) {
  const std::map<std::size_t, const InstrumentField*> fields = find_instrument_columns(list);
  const char mark = decimal_mark(list.layout(), options.decimal, list.log());
  list.for_each_row([&](const TableRow& record, const std::string& symbol) {
    const auto [entry, is_new] = instruments.try_emplace(symbol, Instrument{symbol});
    if (!is_new) list.refuse(record, fmt::format("the symbol '{}' is given twice", printable(symbol)), "keep one row");
    for (const auto& [column, field] : fields) {
      const bool may_be_zero = field->member != &Instrument::point_value;
      double value = 0;
      if (!read_number(record[column], mark, value) || value < 0 || (value == 0 && !may_be_zero) || value >= 1e12) {
        list.refuse(
            record, fmt::format("{} is {}", field->name, quote(record[column])),
            fmt::format("give a number {} 0 and below 1e12, or leave it blank", may_be_zero ? "from" : "above"));
      }
      if (!std::isnan(value)) entry->second.*field->member = value;
    }
  });
}

}  // namespace

Members read_members(File file, const ReadOptions& options) {
  Members members{file.name};
  visit_lists(std::move(file), options, [&](SymbolList& list) { add_members(list, options, members); });
  return members;
}

std::vector<Instrument> read_instruments(File file, const ReadOptions& options) {
  std::map<std::string, Instrument> by_symbol;
  visit_lists(std::move(file), options, [&](SymbolList& list) { add_instruments(list, options, by_symbol); });
  std::vector<Instrument> instruments;
  instruments.reserve(by_symbol.size());
  for (const auto& [symbol, instrument] : by_symbol) instruments.push_back(instrument);
  return instruments;
}

}  // namespace data

Members read_members(const std::string& path, const ReadOptions& options) {
  return data::read_members(data::load_file(path), options);
}

std::vector<Instrument> read_instruments(const std::string& path, const ReadOptions& options) {
  return data::read_instruments(data::load_file(path), options);
}

}  // namespace backsweep
