#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/options.h"
#include "backsweep/strategy.h"

namespace backsweep {

/// The windows, timeframes and cycles of one call in the strategy that run on the same bars or candles, and that depend
/// on the same parameters.
struct SharedWork {
  int line = 0;
  std::string call;  ///< As written, such as "supertrend".
  std::string kind;  ///< Such as "rma", "latch" or "step program".
  std::string on;    ///< Such as "bars", "4h candles" or "live 4h candles".
  std::vector<std::string> parameters;
  /// How many different results the grid needs of it. Of several parts, such as the averages of `hma`, the most.
  std::uint64_t count = 0;
  bool is_exact = true;  ///< If not, the grid was too large to plan whole, and `count` is an upper bound.
};

/// One call of `input` in a Pine script.
struct ScriptInput {
  std::string name;  ///< As a parameter.
  std::string title;
  int line = 0;
  std::string type;           ///< "int", "float", "time", "bool", "text" or "source".
  std::string default_value;  ///< As `parse_parameter` reads it, like the choices.
  std::optional<double> least, most, step;
  std::vector<std::string> choices;  ///< Empty where it takes any number, time or text.
  std::size_t swept_values = 0;      ///< 0 unless it is a parameter.
};

/// A rule by which a Pine script trades.
struct ScriptRule {
  std::string name;  ///< Such as "commission".
  std::string value;
  std::string origin;  ///< "the script", "the prices" or "the options".
};

/// How a sweep would be computed. It runs no row.
struct Explanation {
  std::string route;  ///< "signals", "brackets", "events", "account", "rebalancing" or "shared trades".
  std::string reason;
  std::uint64_t combinations = 0;
  std::size_t bars = 0;
  /// In bars, over the grid. In a large grid they are found from a sample.
  int shortest_warm_up = 0;
  int longest_warm_up = 0;
  std::vector<SharedWork> work;
  std::vector<std::string> advice;  ///< What would make it faster.
  /// Of the first combination, for a reader: its plan, its step programs and a legend. The notation may change.
  std::string plan;
  std::vector<std::string> warnings;
  std::size_t symbols = 0;  ///< Of a portfolio, whose `plan` is its checked expressions. Otherwise 0.
  std::vector<ScriptInput> inputs;
  std::vector<ScriptRule> rules;
};

/// Throws InputError.
Explanation explain(const Strategy& strategy, const PriceData& data, const Options& options = {},
                    const Selection& selection = {});

}  // namespace backsweep
