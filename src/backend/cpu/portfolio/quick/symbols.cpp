#include "backend/cpu/portfolio/quick/symbols.h"

#include <algorithm>
#include <limits>

namespace backsweep::cpu {

std::vector<QuickSymbol> quick_symbols(const Job& job) {
  std::vector<QuickSymbol> symbols;
  symbols.reserve(symbol_count(job));
  for (const Listing& listing : job.joint->symbols()) {
    const auto prices = [&](SeriesId series) { return listing.market->bars().values(series).data(); };
    const std::span<const double> adjustment = listing.market->adjustment();
    const TradingRules rules = rules_for(job.rules, listing.instrument);
    symbols.push_back({prices(series::kOpen), prices(series::kHigh), prices(series::kLow), prices(series::kClose),
                       adjustment.empty() ? nullptr : adjustment.data(), rules.point_value, rules.lot,
                       rules.fee_per_unit,
                       job.joint->ends_early(listing) ? listing.time_of(listing.size() - 1) : job.market.bars().size(),
                       listing.runs});
  }
  return symbols;
}

void BarFinder::find(const QuickSymbol& symbol, int time) {
  const auto next = std::ranges::upper_bound(symbol.runs, time, {}, &BarRun::time);
  const BarRun run = next == symbol.runs.begin() ? BarRun() : *std::prev(next);
  has_bar_ = time < run.time + run.count;
  offset_ = has_bar_ ? run.bar - run.time : run.bar + run.count - 1;
  until_ = has_bar_ ? run.time + run.count : next != symbol.runs.end() ? next->time : std::numeric_limits<int>::max();
}

}  // namespace backsweep::cpu
