#include "values.h"

namespace backsweep::python {
namespace {

template <typename Value>
std::vector<Value> cells_of(const Field& field, std::size_t rows) {
  std::vector<Value> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) values.push_back(std::get<Value>(field.cell(row)));
  return values;
}

nb::object column_of(const Field& field, std::size_t rows) {
  const Cell first = rows > 0 ? field.cell(0) : Cell();
  if (std::holds_alternative<double>(first)) return array_of(cells_of<double>(field, rows));
  if (std::holds_alternative<Time>(first)) return array_of(cells_of<Time>(field, rows));
  return texts_of(cells_of<std::string>(field, rows));
}

}  // namespace

std::string bytes_of(nb::handle text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

nb::str text_of(std::string_view bytes) {
  const nb::bytes raw(bytes.data(), bytes.size());
  auto text = nb::steal<nb::str>(PyUnicode_FromEncodedObject(raw.ptr(), "utf-8", "backslashreplace"));
  if (!text.is_valid()) throw nb::python_error();
  return text;
}

nb::list texts_of(std::span<const std::string> items) {
  nb::list texts;
  for (const std::string& item : items) texts.append(text_of(item));
  return texts;
}

std::vector<Column> columns_from(nb::handle table) {
  std::vector<Column> columns;
  for (const auto [name, array] : nb::cast<nb::dict>(table)) {
    const auto values = nb::cast<ArrayView<double>>(array);
    columns.push_back({bytes_of(name), {values.data(), values.data() + values.size()}});
  }
  return columns;
}

nb::dict dict_of(std::vector<Column> columns) {
  nb::dict result;
  for (Column& column : columns) result[text_of(column.name)] = array_of(std::move(column.values));
  return result;
}

nb::dict dict_of(const Table& table) {
  nb::dict result;
  for (const Field& field : table.fields) result[text_of(field.name)] = column_of(field, table.rows);
  return result;
}

}  // namespace backsweep::python
