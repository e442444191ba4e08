#pragma once

#include "backsweep/market.h"
#include "backsweep/read.h"
#include "data/sources.h"

namespace backsweep::data {

/// `read_bars` and `read_funding` for a file that is in memory already.
Reading read_bars(File file, const ReadOptions& options = {});
Funding read_funding(File file, const ReadOptions& options = {});

/// `read_universe` for sources of any kind. One with a `symbol` is that symbol alone.
UniverseReading read_universe(std::vector<Source> sources, const ReadOptions& options = {},
                              const UniverseOptions& universe = {});

/// `read_members` and `read_instruments` for a file that is in memory already.
Members read_members(File file, const ReadOptions& options = {});
std::vector<Instrument> read_instruments(File file, const ReadOptions& options = {});
/// Likewise `read_trade_list`.
TradeList read_trade_list(File file, const ReadOptions& options = {});

/// What funding is read for.
struct FundedSymbols {
  std::vector<std::string> names;  ///< In byte order.
  bool is_portfolio = false;
  bool are_picked = false;  ///< The data has others, whose funding may be given too.
};

/// Sets the market's `funding` and `symbol_fundings`, and returns the warnings that no result will repeat. A source is
/// for its `symbol`, for those that its own symbol column or files name, or else for all.
std::vector<std::string> read_fundings(std::vector<Source> sources, const FundedSymbols& symbols,
                                       const ReadOptions& options, MarketOptions& market);

/// Names the Python that reads Parquet and Feather where BACKSWEEP_PYTHON names none. Call it before any reading.
void set_default_python(std::string path);

}  // namespace backsweep::data
