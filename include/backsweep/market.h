#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/universe.h"

namespace backsweep {

/// Another symbol, whose columns a strategy reads as `name.close` and so on.
struct OtherSymbol {
  std::string name;
  Bars bars;
};

/// What is done to the bars, and set beside them, before a strategy sees them.
struct MarketOptions {
  std::string session;  ///< Such as "09:30-16:00@America/New_York". Empty: a session is a UTC date.
  Time bars = 0;        ///< Merges the data into candles of this length; 0 leaves it as it is.
  std::vector<OtherSymbol> others;
  std::optional<Funding> funding;
  bool magnify = false;  ///< Orders fill on the data's own bars, inside each of the candles that `bars` makes.
  /// The opening time of the bar that will follow the data, or its date as a midnight in UTC. It decides whether the
  /// last bar ends its week or month, which a holiday would otherwise hide.
  std::optional<Time> next_bar;

  std::optional<Members> members;              ///< For a portfolio.
  std::vector<Instrument> instruments;         ///< Those of symbols that the data lacks are ignored.
  std::vector<SymbolFunding> symbol_fundings;  ///< Each replaces `funding` for its symbol.
};

}  // namespace backsweep
