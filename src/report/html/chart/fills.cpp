#include "report/html/chart/fills.h"

#include "engine/run/holdings.h"
#include "report/html/packed.h"

namespace backsweep::html {

std::vector<std::vector<MarkedFill>> marked_fills(const History& history, std::size_t symbols) {
  std::vector<std::vector<MarkedFill>> all(symbols);
  std::vector<double> held(symbols);
  for (const FilledOrder& fill : history.fills) {
    const double before = held[fill.symbol], after = held[fill.symbol] = units_after(before, fill);
    all[fill.symbol].push_back(
        {fill, fill.is_entry ? (before == 0 ? "entry" : "add") : (after == 0 ? "exit" : "partial exit")});
  }
  for (const Trade& trade : history.fills.empty() ? history.trades : std::span<const Trade>()) {
    all[trade.symbol].insert(
        all[trade.symbol].end(),
        {{{.bar = trade.entry_bar, .units = sign(trade.side), .price = trade.entry_price}, "entry"},
         {{.bar = trade.exit_bar, .units = -sign(trade.side), .price = trade.exit_price}, "exit"}});
  }
  return all;
}

Json fills_json(const History& history, std::vector<MarkedFill> fills, const SymbolBars& own_bars,
                const LastBars* candles) {
  const auto bar_of = [&](const MarkedFill& own) { return own_bars.bar_at(own.fill.bar); };
  if (candles != nullptr)
    std::erase_if(fills,
                  [&](const MarkedFill& own) { return !are_real(own_bars, *candles, bar_of(own), bar_of(own)); });
  const auto numbers = [&](double FilledOrder::* member) {
    return packed(fills, kPriceDigits, [&](const MarkedFill& own) { return own.fill.*member; });
  };
  Json json =
      object({{"bar", packed(fills, kWholeDigits, [&](const MarkedFill& own) { return bar_of(own) - own_bars.begin; })},
              {"kind", packed_texts(fills, [](const MarkedFill& own) { return own.kind; })},
              {"units", numbers(&FilledOrder::units)},
              {"price", numbers(&FilledOrder::price)}});
  // Without money, a fill's size would be that of a made-up account.
  if (history.is_in_money() && !history.fills.empty()) json["fee"] = numbers(&FilledOrder::fee);
  if (history.order_ids.empty()) return json;
  json["id"] = packed_texts(
      fills, [&](const MarkedFill& own) { return own.fill.id < 0 ? std::string() : history.order_ids[own.fill.id]; });
  return json;
}

}  // namespace backsweep::html
