#pragma once

#include "report/html/chart/lines.h"

namespace backsweep::html {

/// Moves onto the prices each pane that may join them, if all its lines stay near the close and move with it.
void join_prices(const std::vector<SymbolBars>& symbol_bars, const std::vector<LastBars>& candles,
                 std::vector<ChartLine>& lines);

}  // namespace backsweep::html
