#include "data/tables/wide_headers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/spelling.h"
#include "data/tables/symbol_column.h"

namespace backsweep::data {
namespace {

bool looks_like_ticker(std::string_view header) {
  const auto is_capital_or_digit = [](char c) { return (c >= 'A' && c <= 'Z') || is_digit(c); };
  const auto is_allowed = [&](char c) {
    return is_capital_or_digit(c) || std::string_view(".-^=/_:&!$").find(c) != std::string_view::npos;
  };
  return std::ranges::any_of(header, is_capital_or_digit) && std::ranges::all_of(header, is_allowed);
}

// C, V, O, LOW, HIGH, OPEN, MAX and BID are tickers as well as prices, but Close and VOLUME are not.
bool is_surely_a_field(std::string_view header) {
  const std::optional<Meaning> meaning = meaning_of(header);
  if (!meaning || meaning->role == kTime || header.size() < 3) return false;
  if (!looks_like_ticker(header)) return meaning->role != kOpen && meaning->role != kLow;
  const auto is_no_ticker = [](const std::string& word) { return word.size() > 4 || word == "last"; };
  return std::ranges::any_of(header_words(header), is_no_ticker);
}

bool is_a_close(const std::string& field) {
  const Role role = meaning_of(field).value_or(Meaning{kRoleCount}).role;
  return (role == kClose || role == kAdjustedClose) && is_surely_a_field(field);
}

bool are_several_closes(const std::vector<WideColumn>& columns) {
  std::set<std::string_view> symbols;
  for (const WideColumn& each : columns) {
    if (is_a_close(each.field) && !is_among(lower(each.symbol), "bid ask mid")) symbols.insert(each.symbol);
    if (symbols.size() > 1) return true;
  }
  return false;
}

// yfinance's two layouts. A spreadsheet writes the upper row's names only where they change.
std::vector<WideColumn> from_two_rows(HeaderRow upper, const HeaderRow& lower_row) {
  std::vector<WideColumn> fields_above, tickers_above;
  for (std::size_t column = 0; column < upper.size(); ++column) {
    if (lower_row[column].empty()) continue;
    if (upper[column].empty() && column > 0) upper[column] = upper[column - 1];
    if (upper[column].empty()) continue;
    fields_above.push_back({column, lower_row[column], upper[column]});
    tickers_above.push_back({column, upper[column], lower_row[column]});
  }
  if (are_several_closes(fields_above)) return fields_above;
  return are_several_closes(tickers_above) ? tickers_above : std::vector<WideColumn>();
}

// "Close_AAPL", "AAPL.Close", or "('Close', 'AAPL')" as pandas flattens two levels.
std::optional<WideColumn> from_joined_header(std::size_t column, std::string header) {
  constexpr std::string_view kFields =
      "open high low close volume adjclose adjusted dividends stocksplits capitalgains";
  if (const std::size_t comma = header.find("', '");
      header.starts_with("('") && header.ends_with("')") && comma != std::string::npos) {
    header = header.substr(2, comma - 2) + " " + header.substr(comma + 4, header.size() - comma - 6);
  }
  for (std::size_t at = 0; header.size() < 64 && (at = header.find_first_of("_. ", at + 1)) != std::string::npos;) {
    const std::string left = header.substr(0, at), right = header.substr(at + 1);
    for (const auto& [symbol, field] : {std::pair(right, left), std::pair(left, right)}) {
      if (!looks_like_ticker(symbol) || !is_among(join(header_words(field), ""), kFields)) continue;
      return WideColumn{column, symbol, lower(field) == "adjusted" ? "Adj Close" : field};
    }
  }
  return std::nullopt;
}

// A header over row numbers or a second form of the time.
bool is_aside(const std::string& header) {
  const bool is_time = meaning_of(header).value_or(Meaning{}).role == kTime && (header.size() > 3 || header == "ts");
  return header.empty() || header == "index" || header.starts_with("Unnamed: ") || is_time;
}

// DATA and TIME are tickers too. A time of day is whole, or else a fraction of a day.
bool is_ticker_named_like_time(const Layout& layout, const std::string& header, std::size_t column) {
  const auto is_price = [](double value) { return value > 1 && value < 1e4 && value != std::floor(value); };
  return column > 0 && looks_like_ticker(header) && std::ranges::any_of(layout.numbers(column), is_price);
}

std::vector<WideColumn> from_joined_headers(const HeaderRow& row) {
  std::vector<WideColumn> columns;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (is_aside(row[column])) continue;
    const std::optional<WideColumn> found = from_joined_header(column, row[column]);
    if (!found) return {};
    columns.push_back(*found);
  }
  return are_several_closes(columns) ? columns : std::vector<WideColumn>();
}

// Of the rows that name most columns, the last whose names differ, since units may stand under them.
const HeaderRow* row_of_tickers(const std::vector<HeaderRow>& above) {
  const HeaderRow* best = nullptr;
  for (const HeaderRow& row : above) {
    const std::size_t named = row.size() - std::ranges::count(row, "");
    if (named < 2 || 2 * named < row.size()) continue;
    const auto is_no_ticker = [](const std::string& header) {
      return is_surely_a_field(header) || (!looks_like_ticker(header) && may_head_symbols(header));
    };
    if (std::ranges::any_of(row, is_no_ticker)) return nullptr;
    if (best == nullptr || std::set(row.begin(), row.end()).size() > named) best = &row;
  }
  return best;
}

// What the columns would be in one symbol's table, and whether their values bear that out.
class ReadingAsBars {
 public:
  ReadingAsBars(const Layout& layout, const std::vector<WideColumn>& columns) {
    for (const WideColumn& each : columns) {
      const Role role = meaning_of(each.symbol).value_or(Meaning{kRoleCount}).role;
      if (role <= kVolume && values_[role].empty()) {
        values_[role] = layout.numbers(each.column);
        ++roles_;
        if (role == kClose) close_header = each.symbol;
      } else if (looks_like_ticker(each.symbol)) {
        ++other_tickers;
      }
    }
  }

  bool fits() const {
    constexpr std::size_t kMostIndicators = 10;
    const auto are_near = [](double one, double other) { return std::abs(one - other) < 0.25 * std::abs(other); };
    const std::vector<double>& price = values_[close_header.empty() ? kHigh : kClose];
    const auto is_far = [&](Role role) { return mostly(values_[role], price, std::not_fn(are_near)); };
    if (roles_ < 2 || price.empty() || other_tickers >= kMostIndicators || is_impossible()) return false;
    return !is_far(kOpen) && !is_far(kHigh) && !is_far(kLow) && (values_[kVolume].empty() || has_volume());
  }

  bool is_impossible() const {
    const auto is_below = [&](Role one, Role other) { return mostly(values_[one], values_[other], std::less()); };
    return is_below(kHigh, kClose) || is_below(kHigh, kOpen) || is_below(kClose, kLow) || is_below(kOpen, kLow);
  }

  std::string close_header;
  std::size_t other_tickers = 0;

 private:
  template <typename Test>
  static bool mostly(std::span<const double> one, std::span<const double> other, Test test) {
    int balance = 0;
    for (std::size_t row = 0; row < std::min(one.size(), other.size()); ++row) {
      if (!std::isnan(one[row] + other[row])) balance += test(one[row], other[row]) ? 1 : -1;
    }
    return balance > 0;
  }

  // A price has a fraction or is small, and moves little from one bar to the next.
  bool has_volume() const {
    const std::span<const double> volume = values_[kVolume];
    const auto is_unlike_price = [](double before, double after) {
      return after <= 0 || (after >= 1000 && after == std::floor(after)) || std::abs(after - before) > 0.15 * after;
    };
    return (!values_[kHigh].empty() && !values_[kLow].empty()) || mostly(volume, volume.subspan(1), is_unlike_price);
  }

  std::array<std::vector<double>, kVolume + 1> values_;
  std::size_t roles_ = 0;
};

bool are_closes(const Layout& layout, const std::vector<WideColumn>& columns, Expect expect, ReadLog& log) {
  const ReadingAsBars bars(layout, columns);
  if (columns.size() < 2 || bars.fits()) return false;
  if (expect == Expect::kUniverse) return true;
  const auto has_numbers = [&](const WideColumn& each) { return layout.mostly(each.column, any_number); };
  if (!std::ranges::all_of(columns, looks_like_ticker, &WideColumn::symbol)) return false;
  if (bars.close_header.empty()) return std::ranges::count_if(columns, has_numbers) > 1;
  if (bars.other_tickers < 2) return false;
  if (bars.is_impossible()) return true;
  log.warn(
      spell("{}: the headers look like tickers, but are read so only with portfolio(...) or `--symbol`; "
            "otherwise {} is the close of one symbol",
            log.name(layout.sample.front().place.file), quote(bars.close_header)));
  return expect == Expect::kEither;
}

void drop_text_columns(std::vector<WideColumn>& columns, const Layout& layout) {
  std::erase_if(columns, [&](const WideColumn& each) {
    const auto is_number = [&](const TableRow& record) { return any_number(record[each.column]).has_value(); };
    const auto is_text = [&](const TableRow& record) { return !is_blank(record[each.column]); };
    return std::ranges::none_of(layout.sample, is_number) && std::ranges::any_of(layout.sample, is_text);
  });
}

}  // namespace

std::vector<WideColumn> read_wide_headers(const Layout& layout, const std::vector<HeaderRow>& above, Expect expect,
                                          ReadLog& log) {
  std::vector<WideColumn> columns;
  for (std::size_t row = above.size(); row-- > 0 && columns.empty();) {
    if (row > 0) columns = from_two_rows(above[row - 1], above[row]);
    if (columns.empty()) columns = from_joined_headers(above[row]);
  }
  if (!columns.empty()) {
    drop_text_columns(columns, layout);
    return columns;
  }
  const HeaderRow* tickers = row_of_tickers(above);
  if (tickers == nullptr) return {};
  for (std::size_t column = 0; column < tickers->size(); ++column) {
    const std::string& header = (*tickers)[column];
    if (!is_aside(header) || is_ticker_named_like_time(layout, header, column)) columns.push_back({column, header});
  }
  drop_text_columns(columns, layout);
  return are_closes(layout, columns, expect, log) ? columns : std::vector<WideColumn>();
}

}  // namespace backsweep::data
