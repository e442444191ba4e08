#pragma once

#include <string>
#include <vector>

#include "research/compare/chart.h"

namespace backsweep::research {

/// What the differences themselves suggest, where no other setup removes them. There must be one.
std::vector<std::string> likely_causes(const Comparison& found, const Setup& setup, const TradeList& list);

}  // namespace backsweep::research
