#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "backsweep/time.h"

namespace backsweep {

/// Takes output piece by piece.
using Sink = std::function<void(std::string_view)>;

enum class Format : std::uint8_t { kTable, kCsv, kJson };

/// A number, where NaN is an empty cell; a time; or text.
using Cell = std::variant<double, Time, std::string>;

/// How a number is shown to a reader. CSV and JSON always hold every digit.
enum class Digits : std::uint8_t { kAll, kTwoDecimals, kEightSignificant };

struct Field {
  std::string name;
  std::function<Cell(std::size_t row)> cell;
  Digits digits = Digits::kAll;
};

template <typename Value>
Field field_of(const std::string& name, const std::vector<Value>& values, Digits digits = Digits::kAll) {
  return {name, [&values](std::size_t row) { return values[row]; }, digits};
}

/// One member of each row, as a number unless it is text.
template <typename Row, typename Value>
Field member_field(const std::string& name, const std::vector<Row>& rows, Value Row::* member,
                   Digits digits = Digits::kAll) {
  using Shown = std::conditional_t<std::is_arithmetic_v<Value>, double, Value>;
  return {name, [&rows, member](std::size_t row) { return static_cast<Shown>(rows[row].*member); }, digits};
}

inline Field constant_field(const std::string& name, const Cell& value, Digits digits = Digits::kAll) {
  return {name, [value](std::size_t /*row*/) { return value; }, digits};
}

/// A view of data held elsewhere, so that a million rows are never in memory as text.
struct Table {
  std::size_t rows = 0;
  std::vector<Field> fields;
};

/// Writes CSV or JSON whose rows come in several tables with the same fields.
class RowWriter {
 public:
  /// With more than one thread, a table's cells are read from several at once; 0 is one for each core.
  RowWriter(Format format, Sink sink, int threads = 1);

  void write(const Table& table);
  /// After at least one table.
  void finish();

 private:
  Format format_;
  Sink sink_;
  std::size_t threads_;
  bool is_begun_ = false;
  bool has_rows_ = false;
};

/// JSON is an array with an object for each row.
void write_table(const Table& table, Format format, const Sink& sink, int threads = 1);

/// Aligned text. Of a long table it shows both ends, then how many rows it left out and `advice`.
void write_excerpt(const Table& table, std::string_view advice, const Sink& sink);

/// Breaks a paragraph at spaces, and ends it with a line break.
std::string wrapped(std::string text, std::string_view indent);

/// The shortest text that reads back as the same number.
std::string format_number(double value);

}  // namespace backsweep
