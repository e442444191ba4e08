#include <algorithm>
#include <map>

#include "core/count.h"
#include "engine/run/holdings.h"
#include "report/html/chart/symbol_bars.h"
#include "report/html/sheet/sheet.h"

namespace backsweep::html {
namespace {

constexpr std::size_t kMostStretches = 400;
constexpr std::size_t kMostHeldSymbols = 30;
constexpr int kWeightDigits = 4;

// The symbols that were held the most, with their weights in each stretch.
Json holdings_json(const History& history, const std::map<int, std::vector<double>>& weights, Notes& notes) {
  std::vector<std::pair<double, int>> by_weight;
  for (const auto& [symbol, own] : weights) {
    const auto add_size = [](double sum, double weight) { return sum + std::abs(weight); };
    by_weight.emplace_back(-std::accumulate(own.begin(), own.end(), 0.0, add_size), symbol);
  }
  std::ranges::sort(by_weight);
  if (by_weight.size() > kMostHeldSymbols) {
    notes.push_back(fmt::format("Thinned to the {} most held of {}. The exposure counts them all.", kMostHeldSymbols,
                                count_of(by_weight.size(), "symbol")));
    by_weight.resize(kMostHeldSymbols);
  }
  return array(by_weight, [&](const auto& each) {
    return object(
        {{"name", name(history.symbols[each.second])}, {"pct", packed(weights.at(each.second), kWeightDigits)}});
  });
}

}  // namespace

Json exposure_json(const History& history, const Clock& clock) {
  if (!history.setup || history.fills.empty()) return Json();
  const std::vector<SymbolBars> symbol_bars = symbol_bars_of(history);
  const std::size_t closes = history.time.size(), length = (closes + kMostStretches - 1) / kMostStretches;
  const std::size_t stretches = (closes + length - 1) / length;
  std::vector<double> longs(stretches), shorts(stretches), money_per_point;
  for (int symbol = 0; symbol < std::ssize(symbol_bars); ++symbol)
    money_per_point.push_back(history.point_value_of(symbol));
  std::map<int, std::vector<double>> weights;
  const double money_per_equity = history.money_per_equity();
  double closes_held = 0, sum = 0, peak = 0;
  follow_fills(history.fills, closes, [&](int time, const auto& held) {
    const std::size_t stretch = time / length;
    const auto share = 1 / static_cast<double>(std::min(length, closes - stretch * length));
    const double equity = history.equity[time] * money_per_equity;
    double gross = 0;
    for (const auto& [symbol, units] : held) {
      const double close = symbol_bars[symbol].bars->values(series::kClose)[symbol_bars[symbol].bar_at(time)];
      const double pct = 100 * units * std::abs(close) * money_per_point[symbol] / equity;
      if (!std::isfinite(pct)) continue;
      (units > 0 ? longs : shorts)[stretch] += share * pct;
      gross += std::abs(pct);
      if (!history.symbols.empty()) weights.try_emplace(symbol, stretches).first->second[stretch] += share * pct;
    }
    closes_held += held.empty() ? 0 : 1;
    sum += gross;
    peak = std::max(peak, gross);
  });

  Notes notes, holding_notes;
  if (length > 1) notes.push_back(fmt::format("Each step is the mean of {}.", count_of(length, "close")));
  const Json holdings = holdings_json(history, weights, holding_notes);
  const auto start_of = [&](std::size_t stretch) {
    return clock(history.time[std::min(stretch * length, closes - 1)]);
  };
  return object({{"time", packed(positions(stretches + 1), kWholeDigits, start_of)},
                 {"longPct", packed(longs, kWeightDigits)},
                 {"shortPct", packed(shorts, kWeightDigits)},
                 {"heldPct", number(100 * closes_held / static_cast<double>(closes))},
                 {"meanPct", number(sum / static_cast<double>(closes))},
                 {"peakPct", number(peak)},
                 {"holdings", holdings},
                 {"notes", sentences(notes)},
                 {"holdingNotes", sentences(holding_notes)}});
}

Json contributions_json(const History& history) {
  constexpr std::size_t kMostListed = 1000;
  if (history.symbols.empty()) return Json();
  std::vector<Contribution> all = contributions_of(history.trades, history.open);
  if (all.empty()) return Json();
  Notes notes;
  if (all.size() > kMostListed) {
    notes.push_back(fmt::format("Thinned to the best {0} and the worst {0} of {1}.", kMostListed / 2,
                                count_of(all.size(), "symbol")));
    all.erase(all.begin() + kMostListed / 2, all.end() - kMostListed / 2);
  }
  const Json columns =
      array({column("symbol", "text", all, [&](const Contribution& own) { return name(history.symbols[own.symbol]); }),
             column("trades", "metric", all, [](const Contribution& own) { return own.trades; }),
             column("total_profit", "metric", all, [](const Contribution& own) { return number(own.profit); }),
             column("share_pct", "metric", all,
                    [](const Contribution& own) { return rounded(own.share_pct, kPriceDigits); })});
  return object({{"columns", columns}, {"notes", sentences(notes)}});
}

}  // namespace backsweep::html
