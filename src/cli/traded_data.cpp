#include "cli/traded_data.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/inputs.h"
#include "core/suggest.h"

namespace backsweep::cli {
namespace {

// The files' names without folders and endings, or where two would be the same, the paths as typed.
std::vector<std::string> names_of_files(const std::vector<std::string>& paths) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"/", ".gz", ".zst", ".zip", ".csv", ".tsv", ".txt", ".json", ".parquet", ".feather"});
  std::vector<std::string> names;
  for (std::string name : paths) {
    for (const std::string_view ending : kEndings) {
      if (name.ends_with(ending)) name.resize(name.size() - ending.size());
    }
    name.erase(0, name.rfind('/') + 1);
    if (name.empty() || std::find(names.begin(), names.end(), name) != names.end()) return paths;
    names.push_back(name);
  }
  return names;
}

Universe read_files(const Arguments& arguments, MarketOptions& market, bool /*is_portfolio*/) {
  std::vector<std::string> paths = arguments.all("MORE_DATA");
  paths.insert(paths.begin(), arguments.text("DATA"));
  const std::vector<std::string> names = names_of_files(paths);
  std::vector<Symbol> symbols{{names.front(), read_data(arguments, market)}};
  for (std::size_t i = 1; i < paths.size(); ++i) symbols.push_back({names[i], read_prices(arguments, paths[i])});
  return Universe(std::move(symbols), "the data");
}

Symbol read_benchmark(const Arguments& arguments, const Universe& universe) {
  const std::string name = arguments.text("--benchmark");
  if (const auto found = universe.find(name)) return universe.symbols()[*found];
  if (name == "demo" || access(name.c_str(), F_OK) == 0)
    return {names_of_files({name}).front(), read_prices(arguments, name)};
  const auto nearest = nearest_name(name, universe.names());
  throw InputError("--benchmark", fmt::format("'{}' is neither a symbol of the data nor a file", name),
                   nearest ? fmt::format("did you mean '{}'?", *nearest) : "check the name or the path");
}

}  // namespace

Universe read_traded(const Arguments& arguments, const Strategy& strategy, Options& options) {
  Universe universe = read_files(arguments, options.market, strategy.is_portfolio());
  if (arguments.has("--benchmark")) options.benchmark = read_benchmark(arguments, universe);
  return universe;
}

ReportSubject subject_of(const Arguments& arguments, const Strategy& strategy, const Options& options,
                         const Universe& universe) {
  return {.strategy = strategy, .options = options, .command = shell_command(arguments), .universe = universe};
}

}  // namespace backsweep::cli
