#pragma once

#include <optional>
#include <vector>

#include "research/compare/chart.h"

namespace backsweep::research {

/// A closed trade, and the bars of its fills. The data may have no bar at a listed time.
struct PlacedTrade {
  ListedTrade trade;
  std::optional<int> entry_bar, exit_bar;
};

/// Within the tolerance, or the list gives none.
bool is_same_size(const ListedTrade& listed, const ListedTrade& ours);

/// Gives each trade the most like of the other side's, or none. The pairs are in the order of their entries.
std::vector<TradePair> pair_trades(const std::vector<PlacedTrade>& listed, const std::vector<PlacedTrade>& ours,
                                   const Chart& chart);

}  // namespace backsweep::research
