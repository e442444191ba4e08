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

nb::object object_of(Column column) {
  const nb::object values = array_of(std::move(column.values));
  return column.labels.empty() ? values : nb::object(nb::make_tuple(values, texts_of(column.labels)));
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

std::vector<std::string> strings_from(nb::handle texts) {
  std::vector<std::string> strings;
  for (const nb::handle text : texts) strings.push_back(bytes_of(text));
  return strings;
}

std::vector<Column> columns_from(nb::handle table) {
  std::vector<Column> columns;
  for (const auto [name, given] : nb::cast<nb::dict>(table)) {
    const bool has_labels = nb::isinstance<nb::tuple>(given);
    const auto values = nb::cast<ArrayView<double>>(has_labels ? nb::object(given[0]) : nb::borrow(given));
    columns.push_back({bytes_of(name), {values.data(), values.data() + values.size()}});
    if (has_labels) columns.back().labels = strings_from(nb::object(given[1]));
  }
  return columns;
}

nb::dict dict_of(std::vector<Column> columns) {
  nb::dict result;
  for (Column& column : columns) {
    const nb::str name = text_of(column.name);
    result[name] = object_of(std::move(column));
  }
  return result;
}

nb::dict dict_of(const Table& table) {
  nb::dict result;
  for (const Field& field : table.fields) result[text_of(field.name)] = column_of(field, table.rows);
  return result;
}

}  // namespace backsweep::python
