#include "engine/run/survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/setup/meter.h"
#include "engine/setup/names.h"
#include "engine/setup/nothing_to_run.h"
#include "plan/warm_up.h"

namespace backsweep {
namespace {

constexpr std::uint64_t kSampleSize = 512;
constexpr std::uint64_t kLeastStride = 16;

// A bit for each parameter in a window, a lag or a timeframe.
std::uint64_t warm_up_parameters(const Program& program) {
  std::uint64_t used = 0;
  for (const Expr& expr : program.exprs) {
    if (spans_bars(expr.op) || expr.op == Op::kKept) used |= program.exprs[expr.args[1]].parameters;
  }
  return used;
}

std::string bars_available(const Setup& setup) {
  const int end = setup.window().end;
  return fmt::format("the {} of {}{}", count_of(end, "bar"), setup.data_name(),
                     end < setup.market().bars().size() ? spell(" before `--to`") : "");
}

}  // namespace

Survey survey(const Setup& setup, const Combinations& combinations, const Monitor& monitor, bool is_exact) {
  Meter meter(monitor, Stage::kCheckingGrid, combinations.points);
  WarmUp warm_up(setup.program(), setup.market(), setup.joint());
  // A warm-up can cost more than a row's trading does on a GPU, so only a common start works them all out.
  const std::uint64_t stride =
      setup.options().common_start || is_exact ? 1 : std::max(kLeastStride, combinations.points / kSampleSize) | 1;
  Survey found;
  bool can_trade = false;
  const auto visit = [&](std::uint64_t /*index*/, std::span<const double> values) {
    if (found.count++ % stride != 0 && can_trade) return;
    const int first = warm_up.first_decision(values);
    if (found.count == 1) found.example.assign(values.begin(), values.end());
    can_trade |= first < setup.window().end;
    found.shortest_warm_up = found.count == 1 ? first : std::min(found.shortest_warm_up, first);
    found.longest_warm_up = std::max(found.longest_warm_up, first);
  };
  combinations.walk({visit, [&](std::uint64_t index) { meter.reach(index); }});
  if (found.count == 0) {
    throw NothingToRun(setup.strategy_name(), "the grid is empty: no combination meets every 'require'",
                       "loosen one, or give the parameters other values");
  }
  if (!can_trade) {
    throw NothingToRun(
        setup.strategy_name(),
        fmt::format("the warm-up of every combination is longer than {}, so nothing could trade",
                    bars_available(setup)),
        fmt::format("use shorter windows{} or more data", setup.options().delay > 0 ? spell(", less `--delay`") : ""));
  }
  return found;
}

Survey survey_grid(const Setup& setup, const Monitor& monitor, bool is_exact) {
  const std::uint64_t used = required_parameters(setup.program()) | warm_up_parameters(setup.program());
  std::vector<Axis> axes = setup.axes();
  const std::uint64_t points = Grid(axes).size();
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if ((used >> axis & 1) == 0) axes[axis].values.resize(1);
  }
  const Combinations walked = grid_combinations(setup.program(), std::move(axes));
  Survey found = survey(setup, walked, monitor, is_exact && walked.points <= 1'000'000);
  found.count *= points / walked.points;
  return found;
}

void require_one_combination(const Setup& setup, const Survey& grid, std::string_view command) {
  if (grid.count <= 1) return;
  Mention example{"--param"};
  for (const Axis& axis : setup.axes()) {
    if (axis.values.size() > 1) example.values.push_back(describe_value(axis, axis.values[axis.values.size() / 2]));
  }
  throw InputError(setup.strategy_name(),
                   fmt::format("{} takes one combination and the grid has {}", command, with_commas(grid.count)),
                   fmt::format("choose one, as in {}, or sweep them all for the best", mention(example)));
}

Window common_window(const Setup& setup, const Survey& grid) {
  if (grid.longest_warm_up >= setup.window().end) {
    throw InputError(
        mention("--common-start"),
        fmt::format("the longest warm-up is longer than {}, so there is no common start", bars_available(setup)),
        "use shorter windows or more data");
  }
  return {std::max(setup.window().begin, grid.longest_warm_up), setup.window().end};
}

}  // namespace backsweep
