#include "report/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/count.h"
#include "report/table.h"

namespace backsweep {

std::string explanation_text(const Explanation& explanation, bool with_plan) {
  const int shortest = explanation.shortest_warm_up, longest = explanation.longest_warm_up;
  std::string text =
      fmt::format("route    {}: {}\nsweep    {} on {}{}\nwarm-up  {}{}\n", explanation.route, explanation.reason,
                  count_of(explanation.combinations, "combination"), count_of(explanation.bars, "bar"),
                  explanation.symbols > 0 ? " of " + count_of(explanation.symbols, "symbol") : "",
                  shortest < longest ? with_commas(shortest) + " to " : "", count_of(longest, "bar"));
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
                 {{"line", [&](std::size_t row) { return static_cast<double>(work[row].line); }},
                  {"call", [&](std::size_t row) { return work[row].call; }},
                  {"computes", [&](std::size_t row) { return work[row].kind; }},
                  {"on", [&](std::size_t row) { return work[row].on; }},
                  {"depends on", parameters},
                  {"times", times},
                  {"mean rows sharing", rows_sharing}}},
                Format::kTable, [&](std::string_view piece) { text += piece; });
  }
  if (!explanation.advice.empty()) text += fmt::format("\nFor speed:\n- {}\n", fmt::join(explanation.advice, "\n- "));
  if (!with_plan) return text;
  return text + (explanation.symbols > 0 ? "\nThe expressions:\n" : "\nThe plan of the first combination:\n") +
         explanation.plan;
}

}  // namespace backsweep
