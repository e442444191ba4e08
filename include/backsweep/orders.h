#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/options.h"
#include "backsweep/results.h"
#include "backsweep/standing.h"
#include "backsweep/strategy.h"

namespace backsweep {

struct OrdersResult {
  std::vector<Column> parameters;  ///< Columns of one value.
  Standing standing;
  Period period;
  std::string backend;
  std::vector<std::string> warnings;
  std::optional<TradingRules> rules;  ///< As in a SweepResult.
};

/// The position after the last bar, and the orders for the next. `options.params` must leave one combination. Unlike
/// `run`, it takes the data to go on: its last session need not be over, and an unfinished last candle is left out.
/// It always computes in f64. Throws InputError.
OrdersResult orders(const Strategy& strategy, const PriceData& data, const Options& options = {});

}  // namespace backsweep
