#include "backend/cpu/portfolio/quick/unit_values.h"

#include <algorithm>

#include "backend/cpu/portfolio/panel_filler.h"

namespace backsweep::cpu {

void UnitValues::move_to(int first, int end) {
  first_ = first;
  stride_ = end - first + kSlack;
  delistings_.clear();
  for (int number = 0; const QuickSymbol& symbol : symbols_) {
    is_adjusted_ |= symbol.adjustment != nullptr;
    if (symbol.delisting >= first && symbol.delisting < end) delistings_.emplace_back(symbol.delisting, number);
    ++number;
  }
  std::ranges::sort(delistings_);
  closes_.resize(symbols_.size() * stride_);
  opens_.resize(row(end));
  per_money_.resize(row(end));
  adjustments_.resize(is_adjusted_ ? row(end) : symbols_.size(), 1);
  for_each_strip(static_cast<int>(symbols_.size()), [&](int first_symbol, int end_symbol) {
    for (int symbol = first_symbol; symbol < end_symbol; ++symbol) fill(symbol, end);
  });
}

void UnitValues::fill(std::size_t symbol, int end) {
  const QuickSymbol own = symbols_[symbol];
  BarFinder bars = finders_[symbol];
  const std::span<const std::int32_t> decisions_before = decisions_.counts_before();
  double* close = &closes_[symbol * stride_];
  std::size_t cell = symbol;
  for (int time = first_; time < end; ++time, ++close, cell += symbols_.size()) {
    bars.move_to(own, time);
    const int bar = std::max(bars.latest_bar(time), 0);
    *close = own.close[bar] * own.point_value;
    opens_[cell] = bars.has_bar() ? own.open[bar] * own.point_value : 0;
    if (decisions_before[time + 1] > decisions_before[time])
      per_money_[cell] = bars.has_bar() && time != own.delisting ? 1 / *close : 0;
    if (is_adjusted_) adjustments_[cell] = own.adjustment_at(bar);
  }
  finders_[symbol] = bars;
}

}  // namespace backsweep::cpu
