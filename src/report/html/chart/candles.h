#pragma once

#include <cstddef>
#include <vector>

#include "report/html/chart/symbol_bars.h"

namespace backsweep::html {

/// Where a symbol's candles end: each holds the bars after the one before, up to this one. Most hold a single bar.
using LastBars = std::vector<int>;

/// Whether each bar from `first` to `last` is a candle of its own.
bool are_real(const SymbolBars& own_bars, const LastBars& candles, int first, int last);

/// Chooses the bars that a chart keeps as they are. The rest are merged into longer candles.
class CandleChoice {
 public:
  /// `listed` are positions among the history's trades.
  CandleChoice(const History& history, const std::vector<SymbolBars>& symbol_bars,
               const std::vector<std::size_t>& listed);

  /// By symbol, about `room` candles in all; none for a symbol that there is no room for. It gives no bar that an
  /// earlier call left out, so what was worked out for those still serves.
  std::vector<LastBars> choose(std::size_t room);

 private:
  struct Stretch {
    int symbol = 0;
    int begin = 0;
    int end = 0;
  };

  void want_trade(int symbol, int entry_time, int exit_time);

  const std::vector<SymbolBars>& symbol_bars_;
  std::vector<int> symbols_;     // Those whose trades moved the most money come first.
  std::vector<Stretch> wanted_;  // The most wanted first.
};

}  // namespace backsweep::html
