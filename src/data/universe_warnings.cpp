#include "data/universe_warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/count.h"
#include "core/merged_warnings.h"

namespace backsweep::data {
namespace {

// A few symbols were picked by hand, and in a short span none need end.
constexpr std::size_t kLeastForSurvivors = 10;
constexpr Time kShortestForSurvivors = 360 * kDay;

// A halt lasts days or weeks.
constexpr Time kLongestHalt = 180 * kDay;

std::vector<std::string> warn_of_returns(const Universe& universe) {
  std::vector<SymbolWarnings> returns;
  for (const auto& [name, bars] : universe.symbols()) {
    const std::vector<Time>& time = bars.columns().time;
    const Time longest = std::max(kLongestHalt, 4 * bars.interval());
    const auto before = std::ranges::adjacent_find(time, [&](Time one, Time next) { return next - one > longest; });
    SymbolWarnings& symbol = returns.emplace_back(SymbolWarnings{name, bars.columns().source});
    if (before == time.end()) continue;
    symbol.warnings.push_back(fmt::format(
        "{} has no bars from {} to {}, and a position is held through that. If the ticker came back as another asset, "
        "give that one another name",
        name, format_time(*before), format_time(*std::next(before))));
  }
  return merge_warnings(returns);
}

}  // namespace

std::vector<std::string> warn_of_lifetimes(const Universe& universe) {
  if (universe.size() < 2) return {};
  std::vector<std::pair<Time, Time>> lifetimes;
  for (const Symbol& symbol : universe.symbols())
    lifetimes.emplace_back(symbol.bars.columns().time.front(), symbol.bars.columns().time.back());
  std::ranges::sort(lifetimes);
  const auto [earliest, latest] = std::ranges::minmax(lifetimes, {}, &std::pair<Time, Time>::second);
  const Time holidays = std::max(7 * kDay, universe.symbols().front().bars.interval());

  std::vector<std::string> warnings = warn_of_returns(universe);
  if (universe.size() >= kLeastForSurvivors && latest.second - lifetimes.front().first >= kShortestForSurvivors &&
      latest.second - earliest.second <= holidays) {
    warnings.push_back(fmt::format(
        "{}: none of the {} ends before the data does, so they are probably only the survivors, which flatters a "
        "backtest. Add those that were delisted",
        universe.source(), count_of(universe.size(), "symbol")));
  }
  const auto overlap = [](const auto& one, const auto& next) { return next.first <= one.second; };
  if (std::ranges::adjacent_find(lifetimes, overlap) == lifetimes.end()) {
    warnings.push_back(fmt::format(
        "{}: no two of the {} have bars at the same time. If they are parts of one series, give them one name in a "
        "symbol column, or join them in one file that has none",
        universe.source(), count_of(universe.size(), "symbol")));
  }
  return warnings;
}

}  // namespace backsweep::data
