#pragma once

#include "research/compare/chart.h"

namespace backsweep::research {

/// Runs the setup's one combination, and gives all of a Comparison but its causes. Throws InputError.
Comparison match_trades(const Setup& setup, const TradeList& list);

}  // namespace backsweep::research
