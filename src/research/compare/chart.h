#pragma once

#include <optional>

#include "backsweep/compare.h"
#include "engine/setup/setup.h"

namespace backsweep::research {

/// The traded bars, as a place for a list's fills. The setup must outlive it.
class Chart {
 public:
  Chart(const Setup& setup, const TradeList& list);

  const Timeline& bars() const { return bars_; }
  const Window& window() const { return window_; }
  /// Bars of a day or more go by date, since vendors stamp them at different times of day.
  bool is_daily() const { return bars_.interval() >= kDay; }
  Time start() const { return start_of(window_.begin); }
  Time end() const { return end_of(window_.end - 1); }
  /// The traded bar that holds this time.
  std::optional<int> bar_at(Time time) const;
  /// The last traded bar that starts by this time, or else the first.
  int bar_up_to(Time time) const;

  double price(SeriesId series, int bar) const { return bars_.values(series)[bar]; }
  /// To half a tick.
  bool is_same_price(double a, double b) const;
  /// Whether a fill could have had this price, slippage included.
  bool reaches(int bar, double fill) const;
  /// Likewise, at one of the bar's prices.
  bool is_fill_at(SeriesId series, int bar, double fill) const;

 private:
  Time start_of(int bar) const;
  Time end_of(int bar) const;
  double slack_at(double fill) const;

  const Timeline& bars_;
  const TradingRules& rules_;
  Window window_;
  double tolerance_;
};

/// The largest power of ten, up to 1, of which all the list's prices are multiples.
double price_step(const TradeList& list);
/// Likewise for its sizes.
double size_step(const TradeList& list);

/// Calls `visit` with each fill of a trade, and whether it buys.
template <typename Trade, typename Visit>
void for_each_fill(Trade& trade, const Visit& visit) {
  visit(trade.entry, trade.side == Side::kLong);
  if (trade.exit) visit(*trade.exit, trade.side != Side::kLong);
}

}  // namespace backsweep::research
