#include "engine/setup/pine_script.h"

#include <algorithm>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "engine/setup/metric_menu.h"
#include "engine/setup/names.h"
#include "market/tick.h"

namespace backsweep {
namespace {

pine::Chart chart_of(const Symbol& symbol, const Market& market, const Options& options) {
  const Timeline& bars = market.bars();
  const std::string& session = options.market.session;
  pine::Chart chart{.symbol = symbol.name,
                    .zone = session.empty() ? "UTC" : session.substr(session.find('@') + 1),
                    .interval = bars.interval(),
                    .bars = bars.size(),
                    .first_open = bars.time().front(),
                    .last_open = bars.time().back(),
                    .last_close = bars.end(bars.size() - 1),
                    .tick = options.trading.tick,
                    .lot = options.trading.lot,
                    .point_value = options.trading.point_value,
                    .allows_negative = market.allows_negative(),
                    .is_magnified = !market.finer_starts().empty()};
  for (SeriesId id = series::kFirstExtra; id < std::ssize(market.series()); ++id)
    chart.columns.push_back({market.series()[id].name, bars.first_defined(id) > 0});
  return chart;
}

void take_declared(const TradingRules& declared, TradingRules& rules) {
  if (!rules.cash) rules.cash = declared.cash;
  if (rules.fill == Fill::kNextOpen) rules.fill = declared.fill;
  if (rules.fee_pct == 0 && rules.fee_per_unit == 0 && rules.fee_per_order == 0) {
    rules.fee_pct = declared.fee_pct;
    rules.fee_per_unit = declared.fee_per_unit;
    rules.fee_per_order = declared.fee_per_order;
  }
  if (rules.slippage_ticks == 0 && rules.slippage_pct == 0) rules.slippage_ticks = declared.slippage_ticks;
  if (rules.limit_through_ticks == 0) rules.limit_through_ticks = declared.limit_through_ticks;
}

}  // namespace

pine::Translation compile_pine(const Strategy& script, const std::optional<Source>& expression, const Symbol& symbol,
                               const Market& market, Options& options) {
  if (options.delay != 0) {
    throw InputError(mention("--delay"), "a Pine script cannot be delayed",
                     "lag its conditions in the script, as in goLong[1]");
  }
  if (options.trading.tick == 0 && market.adjustment().empty()) options.trading.tick = find_tick(market.finer().bars());
  pine::Request request{.chart = chart_of(symbol, market, options),
                        .is_column = [](const std::string& name) { return is_column_name(name, true); },
                        .expression = expression};
  for (const Parameter& parameter : options.params) {
    if (parameter.values.empty()) continue;
    const auto [least, most] = std::ranges::minmax(parameter.values);
    request.swept.push_back({parameter.name, least, most});
  }
  pine::Translation translation = pine::compile({script.name, script.text}, request);
  std::vector<std::string> names;
  for (const pine::Input& input : translation.inputs) names.push_back(input.name);
  for (const Parameter& parameter : options.params) find_name(parameter.name, names, mention("--param"), "input");
  take_declared(translation.rules, options.trading);
  return translation;
}

}  // namespace backsweep
