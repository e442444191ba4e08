#include "cli/bench/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/outputs.h"
#include "engine/setup/names.h"

namespace backsweep::cli {
namespace {

// A built-in workload is fixed, so that its figures compare between machines.
void refuse_sweep_options(const Arguments& arguments) {
  constexpr auto kAlways =
      std::to_array<std::string_view>({"NAME", "--threads", "--device", "--quick", "--format", "--output", "--plot"});
  for (const auto& [name, values] : arguments.given) {
    if (std::find(kAlways.begin(), kAlways.end(), name) != kAlways.end()) continue;
    throw InputError(fmt::format("{} applies only to 'bench roofline STRATEGY DATA'; leave it out", name));
  }
}

bench::SweepInput own_sweep(const Arguments& arguments, Options options) {
  if (!arguments.has("DATA")) throw InputError("DATA is missing: give a price file, or demo, after the strategy");
  Strategy strategy = strategy_from(arguments);
  if (strategy.is_portfolio())
    throw InputError(strategy.name, "the roofline is that of one symbol's columns",
                     "give a strategy that is no portfolio");
  Bars bars = read_data(arguments, options.market);
  return {std::move(strategy), std::move(bars), std::move(options), values_from(arguments).selection.metrics};
}

}  // namespace

void bench_command(const Arguments& arguments) {
  const std::vector<std::string> names(kBenchmarks.begin(), kBenchmarks.end());
  const std::string& name = names[find_name(arguments.text("NAME"), names, "bench", "benchmark")];
  const bool has_own_sweep = name == "roofline" && arguments.has("STRATEGY");
  if (!has_own_sweep) refuse_sweep_options(arguments);
  if (const std::string plot = arguments.text("--plot", ".svg"); !plot.ends_with(".svg")) {
    throw InputError(fmt::format("--plot: '{}' does not end in .svg, the only kind of picture drawn", plot));
  }
  if (arguments.has("--device") && name != "ladder" && name != "precision")
    throw InputError("--device applies only to 'bench ladder' and 'bench precision'; leave it out");
  const Format format = format_from(arguments);
  const Options options = values_from(arguments).options;
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const Sink plot = outputs.open_if_given("--plot");

  const bench::Settings settings{options.threads, arguments.has("--quick"), options.device};
  const bench::Findings findings = name == "ladder"       ? bench::ladder(settings)
                                   : name == "precision"  ? bench::precision(settings)
                                   : name == "timeframes" ? bench::timeframes(settings)
                                   : has_own_sweep        ? bench::roofline(settings, own_sweep(arguments, options))
                                                          : bench::roofline(settings);
  bench::write_findings(findings, format, out);
  if (plot) plot(bench::plot_of(findings));
  outputs.commit();
}

}  // namespace backsweep::cli
