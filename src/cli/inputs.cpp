#include "cli/inputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/messages.h"
#include "data/demo.h"
#include "data/read.h"
#include "data/reading_error.h"
#include "data/text.h"

namespace backsweep::cli {
namespace {

bool is_absent(const std::string& path) { return access(path.c_str(), F_OK) != 0; }

Bars read_and_warn(const std::string& path, const ReadOptions& options) {
  const Reading reading = read_bars(path, options);
  warn(reading.warnings);
  return reading.bars;
}

// Applies one --read-as, such as "time-format=dmy" or "repair".
void set_reading_option(std::string_view setting, ReadOptions& options) {
  const std::size_t equals = setting.find('=');
  const std::string name = "--" + std::string(setting.substr(0, equals));
  const OptionInfo* option = find_option(name);
  if (option == nullptr || option->group != kReadingGroup || !option->has_field()) {
    throw InputError("--read-as", fmt::format("'{}' is not an option for reading", name.substr(2)),
                     "write one without its dashes, as in btc:time-format=dmy or funding:columns=rate=open");
  }
  if (equals == std::string_view::npos && !option->value.empty()) {
    throw InputError("--read-as", fmt::format("'{}' needs a value", setting),
                     fmt::format("write {}={}", setting, option->value));
  }
  OptionValues values{.reading = options};
  option->read(equals == std::string_view::npos ? "yes" : setting.substr(equals + 1), values);
  options = values.reading;
  if (name == "--adjusted") options.adjusted_if_present = false;
}

// Calls `read` with the options of the file of that name, and says in an error how to give it others.
template <typename Read>
auto read_named(const Arguments& arguments, const std::string& name, const Read& read) {
  ReadOptions options = values_from(arguments).reading.for_other_files();
  for (const std::string& given : arguments.all("--read-as")) {
    if (given.starts_with(name + ":")) set_reading_option(std::string_view(given).substr(name.size() + 1), options);
  }
  try {
    return read(options);
  } catch (const data::NeedsReadOption& error) {
    throw InputError(
        fmt::format("{}\nOptions for this file go after its name, as in --read-as {}:{}", error.what(), name,
                    name == "funding" ? "columns=rate=2" : (name == "instruments" ? "decimal=." : "time-format=dmy")));
  }
}

OtherSymbol read_other(const Arguments& arguments, const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size()) {
    throw InputError(fmt::format("--with: '{}' is not NAME=FILE; write it like btc=btcusdt.csv", argument));
  }
  const std::string name = argument.substr(0, equals);
  return {name, read_named(arguments, name, [&](const ReadOptions& options) {
            return read_and_warn(argument.substr(equals + 1), options);
          })};
}

void check_file_names(const Arguments& arguments) {
  for (const std::string& given : arguments.all("--read-as")) {
    const std::string name = given.substr(0, given.find(':'));
    const auto is_named = [&](const std::string& other) { return other.starts_with(name + "="); };
    const bool is_known =
        std::ranges::any_of(arguments.all("--with"), is_named) ||
        (data::is_among(name, "funding members instruments benchmark compare") && arguments.has("--" + name));
    if (is_known && name != given) continue;
    throw InputError("--read-as", fmt::format("'{}' names no other file of this command", given),
                     "start with the name of a --with file, or with funding, members, instruments, benchmark or "
                     "compare, as in btc:time-format=dmy");
  }
}

// Both a path and a symbol such as ES=F may hold an equals sign.
data::Source funding_source(const std::string& argument, const Universe& universe) {
  if (!is_absent(argument)) return {argument};
  std::size_t best = std::string::npos;
  for (std::size_t at = 0; (at = argument.find('=', at + 1)) != std::string::npos;) {
    if (!is_absent(argument.substr(at + 1))) return {argument.substr(at + 1), argument.substr(0, at)};
    if (universe.find(argument.substr(0, at))) best = at;
  }
  if (best == std::string::npos) return {argument};
  return {argument.substr(best + 1), argument.substr(0, best)};
}

void read_fundings(const Arguments& arguments, const Universe& universe, bool is_portfolio, MarketOptions& market) {
  std::vector<data::Source> sources;
  for (const std::string& argument : arguments.all("--funding")) sources.push_back(funding_source(argument, universe));
  warn(read_named(arguments, "funding", [&](const ReadOptions& options) {
    return data::read_fundings(sources, {universe.names(), is_portfolio, arguments.has("--symbol")}, options, market);
  }));
}

}  // namespace

OptionValues values_from(const Arguments& arguments) {
  if (arguments.text("--checkpoint") == "-")
    throw InputError("--checkpoint", "it is read back, so give a file's path", "");
  if (arguments.has("--seed") && !arguments.has("--search") && !arguments.has("--audit") &&
      !arguments.has("--permutations")) {
    throw InputError("", "--seed belongs to a search, or to shuffles", "add --search random, sobol or descent");
  }
  OptionValues values;
  for (const OptionInfo& option : all_options()) {
    if (!option.has_field() || !arguments.has(option.name)) continue;
    option.read(option.value.empty() ? "yes" : arguments.text(option.name), values);
    values.note_given(option.name);
  }
  for (const std::string& text : arguments.all("--param")) values.options.params.push_back(parse_parameter(text));
  values.finish();
  return values;
}

Strategy strategy_from(const Arguments& arguments) {
  const std::string strategy = arguments.text("STRATEGY"), data = arguments.text("DATA");
  const bool strategy_is_data =
      strategy.ends_with(".csv") || (data::is_among(strategy, "demo demo-universe -") && is_absent(strategy));
  const bool data_is_strategy = data.ends_with(".strategy") || data.ends_with(".pine") ||
                                (find_bundled_strategy(data) != nullptr && is_absent(data));
  if (strategy_is_data || data_is_strategy) {
    throw InputError(
        fmt::format("'{}' looks like {}; name the strategy first, then the data, as in: sma-cross prices.csv",
                    data_is_strategy ? data : strategy,
                    data_is_strategy ? "a strategy, but stands where the data belongs"
                                     : "data, but stands where the strategy belongs"));
  }
  return Strategy::find(strategy);
}

Symbol read_other_file(const Arguments& arguments, const std::string& name, const std::string& path) {
  return read_named(arguments, name, [&](const ReadOptions& options) {
    const UniverseReading reading = read_universe({path}, options, {.expect = Expect::kOneSymbol});
    warn(reading.warnings);
    return reading.universe.symbols().front();
  });
}

TradeList read_compared(const Arguments& arguments) {
  // A chart's zone has nothing to do with the data's.
  Arguments own = arguments;
  own.given.erase("--timezone");
  return read_named(own, "compare",
                    [&](const ReadOptions& options) { return read_trade_list(arguments.text("--compare"), options); });
}

std::vector<std::string> data_paths(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.all("MORE_DATA");
  paths.insert(paths.begin(), arguments.text("DATA"));
  return paths;
}

UniverseReading read_all_data(const Arguments& arguments, Expect expect) {
  const OptionValues values = values_from(arguments);
  UniverseOptions universe{.expect = expect};
  for (const std::string& list : arguments.all("--symbol")) {
    for (const std::string_view name : data::split(list, ',')) universe.symbols.emplace_back(name);
  }
  return read_universe(data_paths(arguments), values.reading, universe);
}

Universe read_symbols(const Arguments& arguments, MarketOptions& market, bool is_portfolio) {
  check_file_names(arguments);
  const UniverseReading reading = read_all_data(arguments, is_portfolio ? Expect::kUniverse : Expect::kSeries);
  warn(reading.warnings);
  for (const std::string& path : data_paths(arguments)) {
    if (path == "demo") say("note: the demo series is random noise, so any profit on it is luck");
    if (data::is_demo_universe(path))
      say("note: the demo universe is random noise under invented tickers, so no profit on it means anything");
  }
  for (const std::string& other : arguments.all("--with")) market.others.push_back(read_other(arguments, other));
  if (arguments.has("--funding")) read_fundings(arguments, reading.universe, is_portfolio, market);
  if (arguments.has("--members")) {
    market.members = read_named(arguments, "members", [&](const ReadOptions& options) {
      return read_members(arguments.text("--members"), options);
    });
  }
  if (arguments.has("--instruments")) {
    market.instruments = read_named(arguments, "instruments", [&](const ReadOptions& options) {
      return read_instruments(arguments.text("--instruments"), options);
    });
  }
  return reading.universe;
}

Bars read_data(const Arguments& arguments, MarketOptions& market) {
  const Universe universe = read_symbols(arguments, market, false);
  if (universe.size() > 1) throw InputError(universe.source(), "holds several symbols", "pick one with --symbol");
  return universe.symbols().front().bars;
}

}  // namespace backsweep::cli
