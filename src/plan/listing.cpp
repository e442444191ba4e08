#include "plan/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "language/builtins.h"
#include "language/pine_commands.h"
#include "plan/step/decisions.h"

namespace backsweep::plan {
namespace {

struct LegendEntry {
  std::string_view word;
  std::string_view meaning;
};

constexpr std::string_view kNodeNotation = R"(
Legend of the plan. %3 is a column, with a number for each bar. ?%3 is a mask, with a condition for each bar; !%3 is
its opposite, and ?%3' its second condition. Below, a to d are a line's columns and p to r its masks, in order. An n or
k that is left out is 0. "on 1" puts a line on the candles of the first timeframe. A tie band is how far apart two
values may be and still count as equal.
)";

constexpr LegendEntry kNodeLegend[] = {
    {"series", "a column of the data or its candles, or the size of one, for a tie band"},
    {"fill", "k0 at every bar"},
    {"linear", "k0 a + k1 b + k2 c + k3"},
    {"largest", "the largest of k0 |a|, k1 |b|, k2 |c| and k3; mostly a tie band"},
    {"multiply", "a times b"},
    {"divide", "a over b where p holds, else 0"},
    {"min", "the smaller of a and b"},
    {"max", "the larger of a and b"},
    {"sqrt", "the square root of a"},
    {"log", "the natural logarithm of a"},
    {"exp", "e to the power of a"},
    {"pow", "a to the power of b"},
    {"sin", "the sine of a"},
    {"cos", "the cosine of a"},
    {"atan", "the angle whose tangent is a"},
    {"floor", "a rounded down"},
    {"select", "a where p holds, else b"},
    {"lag", "a, n bars earlier"},
    {"partials", "summaries of short stretches of a, which its long windows share"},
    {"sum", "the sum of the last n of a; b is their partials"},
    {"sma", "the mean of the last n of a; b is their partials, and p says that they are all equal"},
    {"wma", "the weighted mean of the last n of a; b is their partials, and p says that they are all equal"},
    {"highest", "the largest of the last n of a; b is their partials"},
    {"lowest", "the smallest of the last n of a; b is their partials"},
    {"stddev", "the deviation of the last n of a; b is their partials, and p says that they are all equal"},
    {"mean_deviation", "the mean distance of the last n of a from b; p says that they are all equal"},
    {"smooth", "an ema or rma: it starts as the mean of n of a, then moves k0 of the way to a"},
    {"step", "runs a step program on these inputs and constants; its last cycle starts at bar n"},
    {"step_column", "a number that the step a puts out"},
    {"step_mask", "one or two conditions that the step a puts out"},
    {"gather", "the candles' column a as each bar sees it, n candles back"},
    {"live_average", "k0 a + k1 c, for the closed candles' average a and the live value c; c if within d of b"},
    {"live_deviation", "the mean distance from d of the live value and the n - 1 closed candles of a"},
    {"compare", "a is above b, and second, b is above a, by more than the band max(k0, k1 |c|, k2 |d|)"},
    {"still", "a is within b of the bar before"},
    {"and", "p and q"},
    {"lag_mask", "p, n bars earlier"},
    {"held", "p at each of the last n bars"},
    {"since", "holds from bar n on"},
    {"latch", "a remembered condition: r at bar n, then the bar before's p if it held there, else its q"},
};

constexpr std::string_view kStepNotation = R"(
Legend of the steps. $3 is a number or a condition, which each row works out at each bar. Below, a to c are a line's
operands, in order. Inputs and constants are counted from 0, in the order in which the plan lists them after "of".
)";

constexpr LegendEntry kStepLegend[] = {
    {"literal", "the same for every row"},
    {"constant", "the row's constant of that number"},
    {"input", "this bar of the row's input of that number"},
    {"carried", "what a was at the bar before"},
    {"starting", "this bar is no later than a, so a cycle takes its seed, or a value that starts later is filled in"},
    {"bar", "this bar's number"},
    {"account", "a value of the account at this close"},
    {"variable", "a place that a loop reads and assigns"},
    {"copy", "a"},
    {"add", "a + b"},
    {"subtract", "a - b"},
    {"multiply", "a times b"},
    {"divide", "a over b"},
    {"min", "the smaller of a and b"},
    {"max", "the larger of a and b"},
    {"abs", "|a|"},
    {"sqrt", "the square root of a"},
    {"floor", "a rounded down"},
    {"exponent", "the power of two in a, for a logarithm"},
    {"fraction", "a over that power of two"},
    {"power_of_two", "2 to the power of a, for an exponential"},
    {"widen", "max(a, |b| c), which builds a tie band"},
    {"select", "a where c holds, else b"},
    {"greater", "a - b > c, where c is the tie band"},
    {"at_most", "a - b <= c"},
    {"and", "a and b"},
    {"or", "a or b"},
    {"and_not", "a and not b"},
    {"not", "not a"},
    {"read", "the variable a"},
    {"assign", "sets the variable a to b, inside the loop c"},
    {"load", "item a of the row's own memory, which holds earlier bars"},
    {"store", "sets item a of that memory to b"},
    {"if", "begins a loop, where a holds"},
    {"end", "ends the loop a, which runs again where b holds"},
};

// The entries for the words that follow "=" in a listing.
std::string legend_of(std::string_view text, std::span<const LegendEntry> entries) {
  std::string legend;
  for (const LegendEntry& entry : entries) {
    const auto has = [&](char next) { return text.find(fmt::format("= {}{}", entry.word, next)) != text.npos; };
    if (has(' ') || has('\n')) legend += fmt::format("  {:<16}{}\n", entry.word, entry.meaning);
  }
  return legend;
}

// A line such as "%0 is close, %1 is high", for the columns that are the bars' own.
std::string name_series(const Plan& plan, const Program& program, const Timeline& bars) {
  std::set<SeriesId> read{series::kHigh, series::kLow, series::kClose};
  for (const Expr& expr : program.exprs) {
    if (expr.op == Op::kSeries) read.insert(expr.index);
  }
  std::vector<std::string> names;
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    if (plan.nodes[id].kind != Kind::kSeries) continue;
    for (const SeriesId each : read) {
      if (bars.values(each).data() == plan.series[plan.nodes[id].index].data())
        names.push_back(fmt::format("%{} is {}", id, bars.info(each).name));
    }
  }
  return names.empty() ? "" : fmt::format("Here {}.\n", fmt::join(names, ", "));
}

// Calls with an equal value share its slot, which takes the name of the first.
void name_calls(const Program& program, Decisions<std::string, std::string>& names) {
  for (const pine::Command& call : program.pine->calls) {
    const auto name = [&](pine::Slot slot, std::string_view what) {
      if (slot == pine::kNoSlot) return;
      auto& [number, holds] = names.pine[slot];
      std::string& own = program.exprs[program.pine_values[slot]].is_condition ? holds : number;
      if (own.empty()) own = fmt::format("the {} on line {}", what, call.line);
    };
    name(call.when, "condition");
    name(call.qty.value, "qty");
    name(call.qty_percent.value, "qty_percent");
    name(call.limit.value, "limit");
    name(call.stop.value, "stop");
    name(call.profit.value, "profit");
    name(call.loss.value, "loss");
    name(call.trail_points.value, "trail_points");
    name(call.trail_offset.value, "trail_offset");
    name(call.trail_price.value, "trail_price");
  }
}

// What the account reads from each output of the decisions, and which of its values they read.
std::string name_decisions(const Program& program) {
  Decisions<std::string, std::string> names(program);
  for (const auto [output, kind] : kOutputs) {
    if (program.output(output) == kNoExpr) continue;
    const std::string name(output_name(program, output));
    names.holds(output) = kind == OutputKind::kCondition ? name : "whether " + name + " is on";
    if (kind != OutputKind::kCondition) names.number(output) = name;
  }
  for (auto own = names.statements.begin(); const OrderStatement& order : program.orders) {
    own->when = fmt::format("the condition on line {}", order.line);
    own->amount = "its amount";
    if (order.level != kNoExpr) {
      own->level = "its level";
      own->level_is_positive = "whether that is above 0";
    }
    ++own;
  }
  if (program.pine) {
    name_calls(program, names);
  } else {
    names.max_positions = "max_positions";
    names.max_size = "max_size";
  }
  names.first_bar = "the first bar that decides";
  std::string text = "The decisions are the steps that each row runs with its account, which reads:\n";
  int number = 0;
  names.for_each([&](const std::string& name) {
    if (!name.empty()) text += fmt::format("  output {:<9}{}\n", number, name);
    ++number;
  });
  std::vector<std::string> values;
  for (const language::Primitive& each : language::primitives()) {
    if (each.op == Op::kAccount && program.reads(static_cast<AccountValue>(each.index)))
      values.push_back(fmt::format("account {} is {}", each.index, each.name()));
  }
  return values.empty() ? text : text + fmt::format("Here {}.\n", fmt::join(values, ", "));
}

}  // namespace

std::string listing(const Plan& plan, const Program& program, const Timeline& bars) {
  const std::string nodes = to_string(plan), outputs = to_string(plan, 0, program);
  std::string programs;
  for (std::size_t number = 0; number < plan.programs.size(); ++number) {
    programs += fmt::format("\nprogram {}, once its cycles have started:\n{}", number,
                            to_string(once_started(plan.programs[number])));
  }
  std::string text = nodes + outputs + programs;
  text.append(kNodeNotation).append(legend_of(nodes, kNodeLegend)).append(name_series(plan, program, bars));
  const bool has_decisions = !plan.decisions.empty();
  if (has_decisions || !programs.empty())
    text.append(kStepNotation).append(legend_of(programs + (has_decisions ? outputs : ""), kStepLegend));
  return has_decisions ? text + name_decisions(program) : text;
}

}  // namespace backsweep::plan
