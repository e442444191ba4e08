#include "report/html/chart/panes.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace backsweep::html {
namespace {

// An oscillator may lie near the price by chance, but it does not move with it.
bool follows_prices(const ChartLine& line, const std::vector<SymbolBars>& symbol_bars,
                    const std::vector<LastBars>& candles) {
  constexpr double kNear = 0.35, kVeryNear = 0.03, kLeastCorrelation = 0.3;
  double count = 0, near = 0, very_near = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  std::optional<std::pair<double, double>> origin;
  for (std::size_t symbol = 0; symbol < symbol_bars.size(); ++symbol) {
    const Timeline& bars = *symbol_bars[symbol].bars;
    const std::span<const double> close = bars.values(series::kClose), size = bars.scale(series::kClose);
    for (std::size_t place = 0; place < candles[symbol].size(); ++place) {
      const int bar = candles[symbol][place];
      const double value = line.values[symbol][place], distance = std::abs(value - close[bar]) / size[bar];
      if (!std::isfinite(value)) continue;
      if (!origin) origin = {value, close[bar]};
      const double dx = value - origin->first, dy = close[bar] - origin->second;
      count += 1;
      near += distance <= kNear ? 1 : 0;
      very_near += distance <= kVeryNear ? 1 : 0;
      x += dx;
      y += dy;
      xx += dx * dx;
      yy += dy * dy;
      xy += dx * dy;
    }
  }
  const double spread = std::sqrt((count * xx - x * x) * (count * yy - y * y));
  return 2 * very_near > count || (2 * near > count && count * xy - x * y >= kLeastCorrelation * spread);
}

}  // namespace

void join_prices(const std::vector<SymbolBars>& symbol_bars, const std::vector<LastBars>& candles,
                 std::vector<ChartLine>& lines) {
  std::set<std::string> apart;
  for (const ChartLine& line : lines) {
    if (!line.may_join_prices || !follows_prices(line, symbol_bars, candles)) apart.insert(line.pane);
  }
  for (ChartLine& line : lines) {
    if (!apart.contains(line.pane)) line.pane = language::kPricePane;
  }
}

}  // namespace backsweep::html
