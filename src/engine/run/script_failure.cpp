#include "engine/run/script_failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/count.h"
#include "engine/setup/names.h"
#include "engine/setup/needs.h"
#include "language/pine_commands.h"

namespace backsweep {
namespace {

Job job_with(const Setup& setup, const Program& program) { return {program, setup.market(), setup.options().trading}; }

std::string at_bar(const Setup& setup, std::string_view cause, int bar, bool may_be_earlier = false) {
  return fmt::format("{}, at {}the bar of {}", cause, may_be_earlier ? "or before " : "",
                     format_time(setup.market().bars().time()[bar]));
}

// With only that condition as the script's failure.
bool fails_by(const Setup& setup, pine::Slot condition, std::span<const double> parameters, const Window& window) {
  Program program = setup.program();
  pine::Commands commands = *program.pine;
  commands.fails = condition;
  program.pine = std::make_shared<pine::Commands>(std::move(commands));
  return run_one(*make_cpu_backend(1), job_with(setup, program), parameters, window, {}).notices.script_errors > 0;
}

}  // namespace

void warn_of_failure(const Setup& setup, std::span<const double> parameters, const Window& window,
                     std::vector<std::string>& warnings) {
  const pine::Slot any = setup.program().pine->fails;
  // Values that were rounded to f32 may fail where these do not.
  if (!fails_by(setup, any, parameters, window)) return;
  Window failing = window;
  for (int sound_end = window.begin; failing.end - sound_end > 1;) {
    const int middle = std::midpoint(sound_end, failing.end);
    (fails_by(setup, any, parameters, {window.begin, middle}) ? failing.end : sound_end) = middle;
  }
  const auto is_met = [&](const pine::Failure& each) { return fails_by(setup, each.holds, parameters, failing); };
  const auto found = fails_by(setup, pine::kNoSlot, parameters, failing)
                         ? setup.failures().end()
                         : std::ranges::find_if(setup.failures(), is_met);
  const std::string cause = found != setup.failures().end()
                                ? found->cause
                                : fmt::format("{}: the script would hold more than {}", setup.strategy_name(),
                                              count_of(pine::kMostOpenTrades, "trade"));
  const int bar = failing.end - 1;
  warnings.push_back(at_bar(setup, cause, bar, bar > 0 && bar == window.begin) +
                     (parameters.empty() ? "" : ", with " + describe_combination(setup.axes(), parameters)));
}

std::optional<std::string> failure_of_evaluation(const Setup& setup, Backend& backend,
                                                 std::span<const double> parameters) {
  std::optional<std::string> earliest;
  int end = setup.window().end;
  for (const pine::Failure& failure : setup.failures()) {
    Program program = setup.program();
    program.shown = program.pine_values[failure.holds];
    const std::vector<double> holds = backend.evaluate(job_with(setup, program), parameters);
    const auto bar = static_cast<int>(std::ranges::find(holds, 1) - holds.begin());
    if (bar >= end) continue;
    end = bar;
    earliest = at_bar(setup, failure.cause, bar) + "; TradingView stops there, so the later values mean nothing";
  }
  return earliest;
}

}  // namespace backsweep
