#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/html/history.h"

namespace backsweep::html {

/// One symbol's bars. A *bar* is a position among all of its own, and a *time* one in History::time.
struct SymbolBars {
  const Timeline* bars = nullptr;  ///< Null where only the result is known. Then a bar is a time.
  const Listing* listing = nullptr;
  int first_time = 0;  ///< Where the history starts among the setup's bars.
  int begin = 0;       ///< The bars that lie in the history.
  int end = 0;

  /// Its latest bar at that time.
  int bar_at(int time) const {
    return listing != nullptr ? listing->bars_before(first_time + time + 1) - 1 : first_time + time;
  }
};

/// By symbol.
inline std::vector<SymbolBars> symbol_bars_of(const History& history) {
  if (!history.setup) return {SymbolBars{.end = static_cast<int>(history.time.size())}};
  const Window& window = history.window;
  const JointMarket* joint = history.setup->joint();
  if (joint == nullptr)
    return {SymbolBars{&history.setup->market().bars(), nullptr, window.begin, window.begin, window.end}};
  std::vector<SymbolBars> symbol_bars;
  for (const Listing& own : joint->symbols())
    symbol_bars.push_back(
        {&own.market->bars(), &own, window.begin, own.bars_before(window.begin), own.bars_before(window.end)});
  return symbol_bars;
}

}  // namespace backsweep::html
