#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backsweep/bars.h"
#include "report/table.h"

// Plain values, to and from Python. All of it needs the GIL.

namespace backsweep::python {

namespace nb = nanobind;

template <typename Value>
using ArrayView = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <typename Value>
std::span<const Value> span_of(const ArrayView<Value>& array) {
  return {array.data(), array.size()};
}

/// A file's name may be no UTF-8, and so may a message that quotes it.
std::string bytes_of(nb::handle text);
nb::str text_of(std::string_view bytes);
nb::list texts_of(std::span<const std::string> items);

/// A NumPy array that takes over the vector's memory.
template <typename Value>
nb::object array_of(std::vector<Value> values) {
  using Vector = std::vector<Value>;
  auto owned = std::make_unique<Vector>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* vector) noexcept { delete static_cast<Vector*>(vector); });
  Vector& kept = *owned.release();
  return nb::cast(nb::ndarray<nb::numpy, Value, nb::ndim<1>>(kept.data(), {kept.size()}, owner));
}

std::vector<std::string> strings_from(nb::handle texts);

/// A column is a float64 array, or a tuple of that and its labels.
std::vector<Column> columns_from(nb::handle table);
nb::dict dict_of(std::vector<Column> columns);
/// By column: numbers are float64, times are int64 and text is a list.
nb::dict dict_of(const Table& table);

template <typename Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace backsweep::python
