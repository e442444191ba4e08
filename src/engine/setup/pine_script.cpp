#include "engine/setup/pine_script.h"

#include <algorithm>
#include <ranges>

#include "core/dates.h"
#include "core/spelling.h"
#include "engine/setup/metric_menu.h"
#include "engine/setup/pine_inputs.h"
#include "engine/setup/pine_rules.h"
#include "language/outputs.h"
#include "market/calendar.h"
#include "market/tick.h"

namespace backsweep {
namespace {

std::string lack_of_tick(const Market& market, const Options& options) {
  if (!market.adjustment().empty())
    return spell("this needs a tick, which adjusted prices do not have; leave out `--adjusted`");
  return overrides_of(options).tick
             ? spell("this needs a tick, and `--tick` is 0; leave that out, or give a size such as 0.01")
             : spell("the prices lie on no tick; give its size with `--tick`, such as 0.01");
}

std::string doubt_of(double found_tick, const Market& market) {
  const double usual = find_usual_step(market.finer().bars(), found_tick);
  if (usual == 0) return "";
  return spell(
      "this counts ticks of {0}, the largest step that all prices lie on, but most of the latest lie on {1}; "
      "if that is the symbol's tick, give `--tick` {1}",
      found_tick, usual);
}

bool is_saturday(const Day& day) { return day.date - monday_of(day.date) == 5; }

pine::Chart chart_of(const Symbol& symbol, const Market& market, const Options& options, bool is_tick_given) {
  const Timeline& bars = market.bars();
  pine::Chart chart{.symbol = symbol.name,
                    .zone = Calendar(options.market.session).zone_name(),
                    .interval = bars.interval(),
                    .bars = bars.size(),
                    .first_open = bars.time().front(),
                    .last_open = bars.time().back(),
                    .last_close = bars.end(bars.size() - 1),
                    .tick = options.trading.tick,
                    .lack_of_tick = lack_of_tick(market, options),
                    .doubt_of_tick = is_tick_given ? "" : doubt_of(options.trading.tick, market),
                    .lot = options.trading.lot,
                    .point_value = options.trading.point_value,
                    .allows_negative = market.allows_negative(),
                    .is_magnified = !market.finer_starts().empty(),
                    .trades_on_saturdays = std::ranges::any_of(market.days(), is_saturday)};
  for (SeriesId id = series::kFirstExtra; id < std::ssize(market.series()); ++id)
    chart.columns.push_back({market.series()[id].name, bars.first_defined(id) > 0});
  for (const OtherSymbol& other : options.market.others) {
    const std::vector<Time>& times = other.bars.columns().time;
    const std::ranges::subrange within(std::ranges::lower_bound(times, chart.first_open),
                                       std::ranges::upper_bound(times, chart.last_open));
    if (!std::ranges::equal(within, bars.time())) chart.symbols_on_other_bars.push_back(other.name);
  }
  return chart;
}

}  // namespace

pine::Translation compile_pine(const Strategy& script, const std::optional<Source>& expression, const Symbol& symbol,
                               const Market& market, Options& options, pine::Plots* plots, Starts starts) {
  const Overrides overrides = overrides_of(options);
  if (!overrides.tick && market.adjustment().empty()) options.trading.tick = find_tick(market.finer().bars());
  pine::Translation translation = pine::compile(
      {script.name, script.text}, {.chart = chart_of(symbol, market, options, overrides.tick),
                                   .swept = options.params,
                                   .is_column = [](const std::string& name) { return is_column_name(name, true); },
                                   .expression = expression,
                                   .plots = plots,
                                   .starts_late = !expression && (starts == Starts::kAnywhere || options.from),
                                   .delay = expression ? 0 : options.delay});
  if (plots != nullptr) return translation;
  if (expression) language::refuse_account(translation.compiled.program);
  check_inputs(options.params, translation);
  take_declared(translation.rules, overrides, options.trading);
  return translation;
}

}  // namespace backsweep
