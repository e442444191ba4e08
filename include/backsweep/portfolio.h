#pragma once

#include <cstdint>
#include <vector>

#include "backsweep/trading.h"

namespace backsweep {

/// One symbol that a portfolio holds at one close.
struct Holding {
  std::int32_t bar = 0;  ///< A position in the result's `time`.
  std::int32_t symbol = 0;
  double units = 0;   ///< Negative for a short, as is the weight.
  double price = 0;   ///< Its latest close.
  double value = 0;   ///< In money.
  double weight = 0;  ///< The value over the equity, with the sign of the units.
};

/// What one symbol added to a portfolio.
struct Contribution {
  std::int32_t symbol = 0;
  std::int64_t trades = 0;  ///< That were closed.
  double profit = 0;        ///< In money, net of every cost, and with that of a trade that is still open.
  double share_pct = 0;     ///< Of the size of all the symbols' profit or loss. NaN if that is 0.
};

/// What a run of a portfolio gives beyond that of one symbol.
struct PortfolioResult {
  static constexpr std::size_t kMaxHoldings = 10'000'000;

  /// Under RunSelection::holdings: positions in the result's `time`, and what was held at each, by symbol. They are
  /// every close, or where that would make more than kMaxHoldings, each day's last.
  std::vector<std::int32_t> holding_bars;
  std::vector<Holding> holdings;
  /// Likewise for a few evenly spread closes, the last among them. These are always there.
  std::vector<std::int32_t> sample_bars;
  std::vector<Holding> samples;

  double mean_held = 0;  ///< Symbols, over the closes.
  std::int32_t most_held = 0;
  double mean_long_pct = 0;  ///< Of equity, over the closes.
  double mean_short_pct = 0;
  double turnover = 0;  ///< As the metric.

  std::vector<Contribution> contributions;  ///< Of each symbol that was traded, the most profitable first.
  Admissions admissions;
};

}  // namespace backsweep
