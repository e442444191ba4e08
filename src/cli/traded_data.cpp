#include "cli/traded_data.h"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/inputs.h"
#include "core/suggest.h"

namespace backsweep::cli {
namespace {

Symbol read_benchmark(const Arguments& arguments, const Universe& universe) {
  const std::string name = arguments.text("--benchmark");
  if (const auto found = universe.find(name)) return universe.symbols()[*found];
  if (name == "demo" || access(name.c_str(), F_OK) == 0) return read_other_file(arguments, "benchmark", name);
  if (arguments.has("--symbol")) {
    // It may be among the symbols that are not traded.
    Arguments alone = arguments;
    alone.given["--symbol"] = {name};
    try {
      return read_all_data(alone, Expect::kUniverse).universe.symbols().front();
    } catch (const InputError& error) {
      throw InputError("--benchmark", error.finding(), error.remedy(), error.details());
    }
  }
  const auto nearest = nearest_name(name, universe.names());
  throw InputError("--benchmark", fmt::format("'{}' is neither a symbol of the data nor a file", name),
                   nearest ? fmt::format("did you mean '{}'?", *nearest) : "check the name or the path");
}

}  // namespace

Universe read_traded(const Arguments& arguments, const Strategy& strategy, Options& options) {
  Universe universe = read_symbols(arguments, options.market, strategy.is_portfolio());
  if (arguments.has("--benchmark")) options.benchmark = read_benchmark(arguments, universe);
  return universe;
}

ReportSubject subject_of(const Arguments& arguments, const Strategy& strategy, const Options& options,
                         const Universe& universe) {
  return {.strategy = strategy, .options = options, .command = shell_command(arguments), .universe = universe};
}

}  // namespace backsweep::cli
