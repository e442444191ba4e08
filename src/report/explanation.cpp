#include "report/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/count.h"
#include "report/table.h"

namespace backsweep {

namespace {

std::string values_taken(const ScriptInput& input) {
  if (!input.choices.empty()) return fmt::format("{}", fmt::join(input.choices, ","));
  const std::string step = input.step ? fmt::format(" step {}", *input.step) : "";
  if (input.least && input.most) return fmt::format("{}..{}{}", *input.least, *input.most, step);
  if (input.least) return fmt::format("from {}{}", *input.least, step);
  return (input.most ? fmt::format("up to {}", *input.most) : "any") + step;
}

Table inputs_table(const std::vector<ScriptInput>& inputs) {
  const auto swept = [&](std::size_t row) {
    return inputs[row].swept_values > 0 ? static_cast<double>(inputs[row].swept_values) : std::nan("");
  };
  return {inputs.size(),
          {member_field("line", inputs, &ScriptInput::line),
           member_field("input", inputs, &ScriptInput::name),
           member_field("title", inputs, &ScriptInput::title),
           member_field("type", inputs, &ScriptInput::type),
           member_field("default", inputs, &ScriptInput::default_value),
           {"swept", swept},
           {"takes", [&](std::size_t row) { return values_taken(inputs[row]); }}}};
}

Table rules_table(const std::vector<ScriptRule>& rules) {
  return {rules.size(),
          {member_field("rule", rules, &ScriptRule::name), member_field("value", rules, &ScriptRule::value),
           member_field("set by", rules, &ScriptRule::origin)}};
}

}  // namespace

std::string explanation_text(const Explanation& explanation, bool with_plan) {
  const int shortest = explanation.shortest_warm_up, longest = explanation.longest_warm_up;
  std::string text =
      fmt::format("route    {}: {}\nsweep    {} on {}{}\nwarm-up  {}{}\n", explanation.route, explanation.reason,
                  count_of(explanation.combinations, "combination"), count_of(explanation.bars, "bar"),
                  explanation.symbols > 0 ? " of " + count_of(explanation.symbols, "symbol") : "",
                  shortest < longest ? with_commas(shortest) + " to " : "", count_of(longest, "bar"));
  if (!explanation.rules.empty() && longest == 0)
    text.insert(text.size() - 1,
                ": a script runs from the first bar, and its indicators are na until they have enough");
  const Sink append = [&](std::string_view piece) { text += piece; };
  for (const Table& table : {inputs_table(explanation.inputs), rules_table(explanation.rules)}) {
    if (table.rows == 0) continue;
    text += '\n';
    write_table(table, Format::kTable, append);
  }
  const std::vector<SharedWork>& work = explanation.work;
  const auto parameters = [&](std::size_t row) {
    return work[row].parameters.empty() ? "nothing" : fmt::format("{}", fmt::join(work[row].parameters, ", "));
  };
  const auto times = [&](std::size_t row) -> Cell {
    if (work[row].is_exact) return static_cast<double>(work[row].count);
    return fmt::format("at most {}", work[row].count);
  };
  const auto rows_sharing = [&](std::size_t row) -> Cell {
    const double mean = static_cast<double>(explanation.combinations) / static_cast<double>(work[row].count);
    if (work[row].is_exact) return std::round(10 * mean) / 10;
    return fmt::format("at least {}", std::floor(mean));
  };
  if (!work.empty()) {
    text += '\n';
    write_table({work.size(),
                 {member_field("line", work, &SharedWork::line),
                  member_field("call", work, &SharedWork::call),
                  member_field("computes", work, &SharedWork::kind),
                  member_field("on", work, &SharedWork::on),
                  {"depends on", parameters},
                  {"times", times},
                  {"mean rows sharing", rows_sharing}}},
                Format::kTable, append);
  }
  if (!explanation.advice.empty()) text += fmt::format("\nFor speed:\n- {}\n", fmt::join(explanation.advice, "\n- "));
  if (!with_plan) return text;
  return text + (explanation.symbols > 0 ? "\nThe expressions:\n" : "\nThe plan of the first combination:\n") +
         explanation.plan;
}

}  // namespace backsweep
