#pragma once

#include <span>

#include "backsweep/results.h"
#include "report/html/json.h"

namespace backsweep::html {

/// What a run and a walk-forward have in common. Every series has a value for each time, but `closes` may be empty.
struct History {
  std::span<const Time> time;
  std::span<const double> closes;
  std::span<const double> equity;
  std::span<const double> buy_and_hold_equity;
  std::span<const Trade> trades;
  double start_equity = 1;
  TradeFigures figures = TradeFigures::kPercent;
  std::string_view benchmark = kBuyAndHold;
  std::span<const std::string> symbols;    ///< Of a portfolio.
  std::span<const std::string> order_ids;  ///< Of a Pine script.
};

/// Equity, drawdown, prices and trades, thinned so that their extremes survive.
Json history_json(const History& history);

}  // namespace backsweep::html
