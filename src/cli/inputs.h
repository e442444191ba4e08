#pragma once

#include <string>

#include "backsweep/backsweep.h"
#include "cli/arguments.h"

// From the command line's text to the API's values. Everything here throws InputError.

namespace backsweep::cli {

/// All but the other symbols and funding, so that a mistyped option is found before any file is read.
OptionValues values_from(const Arguments& arguments);
/// Of STRATEGY. It says so if that and DATA seem to be swapped.
Strategy strategy_from(const Arguments& arguments);

/// DATA and MORE_DATA.
std::vector<std::string> data_paths(const Arguments& arguments);
/// Their symbols, after --symbol. It prints nothing.
UniverseReading read_all_data(const Arguments& arguments, Expect expect);
/// The same symbols, and in `market` the files of --with, --funding, --members and --instruments. Prints the warnings.
/// A lone symbol's funding is always `market.funding`.
Universe read_symbols(const Arguments& arguments, MarketOptions& market, bool is_portfolio);

/// A file of one symbol that --read-as knows by `name`. Prints its warnings.
Symbol read_other_file(const Arguments& arguments, const std::string& name, const std::string& path);
/// Of --compare.
TradeList read_compared(const Arguments& arguments);
/// As `read_symbols`, for one symbol.
Bars read_data(const Arguments& arguments, MarketOptions& market);

}  // namespace backsweep::cli
