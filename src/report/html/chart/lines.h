#pragma once

#include <string>
#include <vector>

#include "language/plots.h"
#include "report/html/chart/candles.h"

namespace backsweep::html {

/// A plot, or a kind of order, at the last bar of each candle.
struct ChartLine {
  std::string title;
  std::string pane;
  /// "line", "steps", "bars", "dots", "marks" or "marks above" for a plot; "stop", "target" or "entry" for an order.
  std::string_view style;
  std::vector<std::vector<double>> values;  ///< By symbol. NaN where it is not known.
  bool may_join_prices = false;
  std::string colour;  ///< As in a Plot.

  /// Whether a value says nothing of the other bars of a merged candle.
  bool is_of_one_bar() const {
    return style.starts_with("marks") || style == "stop" || style == "target" || style == "entry";
  }
};

struct ChartLines {
  std::vector<ChartLine> lines;
  bool is_guessed = false;  ///< As in a Drawing.
  std::vector<std::string> notes;
};

/// The strategy's plots, and the orders that it had standing. The history must have its setup.
ChartLines chart_lines(const History& history, const std::vector<SymbolBars>& symbol_bars,
                       const std::vector<LastBars>& candles);

/// A line with no values yet.
ChartLine blank_line(std::string title, std::string pane, std::string_view style, const std::vector<LastBars>& candles);

/// Sets a symbol's values in one span to what `read(bar)` gives, `shift` bars before each.
template <typename Read>
void fill_line(std::vector<double>& values, const SymbolBars& own_bars, const LastBars& candles, const Window& span,
               int shift, const Read& read) {
  const int begin = own_bars.bar_at(span.begin - own_bars.first_time - 1) + 1,
            last = own_bars.bar_at(span.end - own_bars.first_time - 1);
  for (auto bar = std::ranges::lower_bound(candles, begin); bar != candles.end() && *bar <= last; ++bar) {
    if (*bar - shift >= 0 && *bar - shift < own_bars.bars->size()) values[bar - candles.begin()] = read(*bar - shift);
  }
}

/// How many bars later a plot is drawn.
int shift_of(const language::ReadyPlot& plot, std::span<const double> parameters);

}  // namespace backsweep::html
