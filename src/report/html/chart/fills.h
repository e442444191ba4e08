#pragma once

#include "report/html/chart/candles.h"
#include "report/html/json.h"

namespace backsweep::html {

struct MarkedFill {
  FilledOrder fill;
  std::string_view kind;  ///< "entry", "add", "partial exit" or "exit".
};

/// By symbol. A result that has no fills gives each trade's two ends, with units of 1.
std::vector<std::vector<MarkedFill>> marked_fills(const History& history, std::size_t symbols);

/// With `candles`, only those on a bar that is a candle of its own.
Json fills_json(const History& history, std::vector<MarkedFill> fills, const SymbolBars& own_bars,
                const LastBars* candles);

}  // namespace backsweep::html
