#pragma once

#include "report/html/chart/lines.h"

namespace backsweep::html {

/// Trades the history again on the reference, which can tell where the account stands at every close. It fills in the
/// plots that read the account, and adds lines for the orders. `lines` has one for each of the drawing's. What it has
/// to leave out goes into the drawing's notes.
void replay(const History& history, const std::vector<SymbolBars>& symbol_bars, const std::vector<LastBars>& candles,
            language::Drawing& drawing, std::vector<ChartLine>& lines);

}  // namespace backsweep::html
