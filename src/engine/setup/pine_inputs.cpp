#include "engine/setup/pine_inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "language/labels.h"

namespace backsweep {
namespace {

using InputKind = pine::Input::Kind;

// A script's own name for an input may be one of our columns, or its title may be all that the user has seen.
const pine::Input& find_input(const std::string& name, std::span<const pine::Input> inputs) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const pine::Input& input : inputs) names.push_back(input.name);
  const auto titled = std::ranges::find(inputs, name, &pine::Input::title);
  if (titled != inputs.end() && std::ranges::find(names, name) == names.end()) {
    throw InputError(mention("--param"), fmt::format("'{}' is the title of an input", name),
                     fmt::format("give its name, which is {}", titled->name));
  }
  return inputs[find_name(name, names, mention("--param"), "input")];
}

// Empty if TradingView would take it.
std::string fault_of(double value, const pine::Input& input) {
  if (value < input.least.value_or(value)) return fmt::format("below the input's minval of {}", *input.least);
  if (value > input.most.value_or(value)) return fmt::format("above the input's maxval of {}", *input.most);
  if (input.choices.empty() || std::ranges::find(input.choices, value) != input.choices.end()) return "";
  return fmt::format("none of the input's options, which are {}", fmt::join(input.choices, ", "));
}

void check_numbers(const Parameter& given, const pine::Input& input, std::vector<std::string>& warnings) {
  bool has_warned = false;
  for (const double value : numbers_of(given)) {
    if (input.kind == InputKind::kInt && value != std::floor(value)) {
      throw InputError(place_of(given), fmt::format("{} is not whole, and the input is an int", value),
                       fmt::format("give whole numbers, or make it a float on line {} of the script", input.line));
    }
    const std::string fault = has_warned ? "" : fault_of(value, input);
    if (fault.empty()) continue;
    warnings.push_back(fmt::format("{}: {} is {}, so TradingView would not take it", place_of(given), value, fault));
    has_warned = true;
  }
}

bool reads_parameter(const Program& program, std::size_t axis) {
  return std::ranges::any_of(
      program.exprs, [&](const Expr& expr) { return expr.op == Op::kParameter && std::cmp_equal(expr.index, axis); });
}

}  // namespace

void check_inputs(std::span<const Parameter> params, pine::Translation& translation) {
  Program& program = translation.compiled.program;
  const std::vector<Axis>& axes = translation.compiled.axes;
  for (const Parameter& given : params) {
    const pine::Input& input = find_input(given.name, translation.inputs);
    const std::size_t axis = std::ranges::find(axes, given.name, &Axis::name) - axes.begin();
    const std::size_t labels = axes[axis].labels.size();
    if (labels == 0) check_numbers(given, input, program.warnings);
    // A lone label is compiled as a constant, which leaves no trace.
    if (program.pine && labels != 1 && !reads_parameter(program, axis)) {
      program.warnings.push_back(
          fmt::format("{}: no order depends on this input, so all its values give the same result", place_of(given)));
    }
  }
}

std::vector<ScriptInput> describe_inputs(std::span<const pine::Input> inputs, std::span<const Axis> axes) {
  constexpr auto kTypes = std::to_array({"int", "float", "time", "bool", "text", "source"});
  std::vector<ScriptInput> all;
  for (const pine::Input& input : inputs) {
    const auto axis = std::ranges::find(axes, input.name, &Axis::name);
    ScriptInput& own = all.emplace_back(ScriptInput{.name = input.name,
                                                    .title = input.title,
                                                    .line = input.line,
                                                    .type = kTypes.at(static_cast<std::size_t>(input.kind)),
                                                    .default_value = typed_value(input.labels, input.default_value),
                                                    .least = input.least,
                                                    .most = input.most,
                                                    .step = input.step,
                                                    .swept_values = axis != axes.end() ? axis->values.size() : 0});
    if (input.kind == InputKind::kTime) own.default_value = pine::time_label(input.default_value);
    for (const double choice : input.choices) own.choices.push_back(typed_value({}, choice));
    if (input.takes_any_text) continue;
    for (const std::string& label : input.labels) own.choices.push_back(typed_value({&label, 1}, 0));
  }
  return all;
}

}  // namespace backsweep
