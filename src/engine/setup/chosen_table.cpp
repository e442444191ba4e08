#include "engine/setup/chosen_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "language/labels.h"

namespace backsweep {
namespace {

// Calls `convert` once for each of the column's labels or numbers, as text, and puts what it gives in their place.
template <typename Convert>
void convert_labels(Column& column, const Convert& convert) {
  std::map<double, double> converted;
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    double& value = column.values[row];
    const bool is_position = value >= 0 && value < std::ssize(column.labels) && value == std::floor(value);
    if (column.labels.empty() ? !std::isfinite(value) : !is_position) {
      throw InputError(mention(kCombinationsArgument), fmt::format("{} has no value in row {}", column.name, row),
                       "give one");
    }
    const auto [entry, is_new] = converted.try_emplace(value);
    if (is_new)
      entry->second = convert(is_position ? column.labels[static_cast<std::size_t>(value)] : typed_value({}, value));
    value = entry->second;
  }
  column.labels.clear();
}

bool fit_labels(const Setup& setup, const Axis& axis, Column& column) {
  // The axis has the strategy's spelling of each label that was given.
  const std::vector<Parameter>& params = setup.options().params;
  const auto given = std::ranges::find(params, axis.name, &Parameter::name);
  const std::vector<std::string> as_given = given != params.end() ? labels_of(*given) : axis.labels;
  bool fits = true;
  convert_labels(column, [&](const std::string& label) {
    for (const std::vector<std::string>* known : {&axis.labels, &as_given}) {
      if (const auto found = std::ranges::find(*known, label); found != known->end())
        return static_cast<double>(found - known->begin());
    }
    fits = false;
    return 0.0;
  });
  return fits;
}

bool fit_numbers(const Setup& setup, const Axis& axis, Column& column) {
  if (!column.labels.empty()) {
    convert_labels(column, [&](const std::string& label) -> double {
      if (is_truth(label)) return label == "true" ? 1 : 0;
      const std::vector<double> numbers = numbers_of({.name = column.name, .labels = {label}});
      if (numbers.size() == 1) return numbers.front();
      throw InputError(mention(kCombinationsArgument), fmt::format("{} is '{}' in one row", column.name, label),
                       "give each row one number");
    });
  }
  const auto input = std::ranges::find(setup.inputs(), axis.name, &pine::Input::name);
  if (input == setup.inputs().end()) return true;
  const auto range = std::ranges::minmax(axis.values);
  return std::ranges::all_of(column.values, [&](double value) {
    return value >= range.min && value <= range.max &&
           (input->kind != pine::Input::Kind::kInt || value == std::floor(value));
  });
}

Parameter distinct_values(Column column) {
  Parameter parameter{column.name};
  if (column.labels.empty()) {
    parameter.values = std::move(column.values);
    numbers_of(parameter);  // Refuses a NaN, which cannot be sorted.
    std::ranges::sort(parameter.values);
    parameter.values.erase(std::unique(parameter.values.begin(), parameter.values.end()), parameter.values.end());
    return parameter;
  }
  convert_labels(column, [&](const std::string& label) {
    parameter.labels.push_back(label);
    return 0.0;
  });
  return parameter;
}

}  // namespace

std::optional<std::vector<Column>> fit_table(const Setup& setup, std::vector<Column> table) {
  // What is wrong with the table's shape or names is told when it is walked.
  for (Column& column : table) {
    const auto axis = std::ranges::find(setup.axes(), column.name, &Axis::name);
    const bool fits = axis == setup.axes().end() ? !setup.program().pine || column.values.empty()
                      : axis->labels.empty()     ? fit_numbers(setup, *axis, column)
                                                 : fit_labels(setup, *axis, column);
    if (!fits) return std::nullopt;
  }
  return table;
}

Options options_for_table(const Setup& setup, const std::vector<Column>& table) {
  Options options = setup.options();
  std::set<std::string> seen;
  for (const Column& column : table) {
    if (!seen.insert(column.name).second)
      throw InputError(mention(kCombinationsArgument), fmt::format("{} is given twice", column.name), "drop one");
    const auto axis = std::ranges::find(setup.axes(), column.name, &Axis::name);
    if (!setup.program().pine && (axis == setup.axes().end() || axis->labels.empty())) continue;
    std::erase_if(options.params, [&](const Parameter& given) { return given.name == column.name; });
    options.params.push_back(distinct_values(column));
  }
  return options;
}

}  // namespace backsweep
