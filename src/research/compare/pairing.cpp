#include "research/compare/pairing.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace backsweep::research {
namespace {

constexpr int kNearBars = 3;

// They are known to share the side, and the bar by which this level is looked up.
bool agrees(const PlacedTrade& listed, const PlacedTrade& ours, Agreement level, const Chart& chart) {
  if (level > Agreement::kOtherPrice) return true;
  if (listed.exit_bar != ours.exit_bar) return false;
  if (level == Agreement::kOtherPrice) return true;
  return chart.is_same_price(listed.trade.entry.price, ours.trade.entry.price) &&
         chart.is_same_price(listed.trade.exit.value().price, ours.trade.exit.value().price) &&
         (level == Agreement::kOtherSize || is_same_size(listed.trade, ours.trade));
}

}  // namespace

bool is_same_size(const ListedTrade& listed, const ListedTrade& ours) {
  return !listed.units ||
         std::abs(*listed.units - ours.units.value_or(0)) <= Comparison::kSizeTolerance * *listed.units;
}

std::vector<TradePair> pair_trades(const std::vector<PlacedTrade>& listed, const std::vector<PlacedTrade>& ours,
                                   const Chart& chart) {
  std::vector<TradePair> pairs;
  pairs.reserve(listed.size());
  for (const PlacedTrade& each : listed) pairs.push_back({Agreement::kOnlyListed, each.trade});
  std::vector<bool> is_taken(ours.size());
  for (const Agreement level : {Agreement::kSame, Agreement::kOtherSize, Agreement::kOtherPrice, Agreement::kOtherExit,
                                Agreement::kOtherEntry, Agreement::kOtherBars}) {
    const auto bar = level == Agreement::kOtherEntry ? &PlacedTrade::exit_bar : &PlacedTrade::entry_bar;
    const int reach = level == Agreement::kOtherBars ? kNearBars : 0;
    std::multimap<std::pair<Side, int>, std::size_t> free;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      if (!is_taken[i]) free.emplace(std::pair(ours[i].trade.side, (ours[i].*bar).value()), i);
    }
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const std::optional<int>& own = listed[i].*bar;
      if (pairs[i].ours || !own) continue;
      const Side side = listed[i].trade.side;
      const auto end = free.upper_bound({side, *own + reach});
      const auto found = std::find_if(free.lower_bound({side, *own - reach}), end, [&](const auto& entry) {
        return agrees(listed[i], ours[entry.second], level, chart);
      });
      if (found == end) continue;
      pairs[i].agreement = level;
      pairs[i].ours = ours[found->second].trade;
      is_taken[found->second] = true;
      free.erase(found);
    }
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (!is_taken[i]) pairs.push_back({.agreement = Agreement::kOnlyOurs, .ours = ours[i].trade});
  }
  std::ranges::stable_sort(pairs, {}, [](const TradePair& pair) { return pair.either().entry.time; });
  return pairs;
}

}  // namespace backsweep::research
