#include "backsweep/orders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backsweep/error.h"
#include "core/merged_warnings.h"
#include "core/spelling.h"
#include "engine/run/standing.h"
#include "engine/run/survey.h"
#include "engine/run/traces.h"
#include "engine/setup/backends.h"
#include "engine/setup/warnings.h"

namespace backsweep {
namespace {

// A backtest decides only on whole candles, and so must the orders that follow it.
Window decided_window(const Setup& setup, std::vector<std::string>& warnings) {
  const Market& market = setup.market();
  Window window = setup.window();
  if (window.end < market.bars().size()) {
    if (setup.options().market.next_bar)
      warnings.push_back(spell("`--next-bar` changes nothing: the data goes on after `--to`"));
    return window;
  }
  if (!market.last_bar_is_unfinished()) {
    window.goes_on = market.last_session_goes_on();
    return window;
  }
  const std::string candle = format_time(market.bars().time()[--window.end]);
  const std::string remedy = spell("if it is complete, give `--next-bar`, or the market's hours with `--session`");
  if (window.begin == window.end)
    throw InputError(mention("--bars"), fmt::format("the only candle to trade, of {}, is unfinished", candle), remedy);
  warnings.push_back(fmt::format(
      "the last candle, of {}, is unfinished, so these are the orders placed before it, and some may have filled; {}",
      candle, remedy));
  return window;
}

// Data that was fetched a little too early for some symbols would close their positions unremarked.
void warn_of_stale_symbols(const JointMarket& joint, const Window& window, std::vector<std::string>& warnings) {
  constexpr int kRecentTimes = 5;
  std::vector<std::string> stale;
  for (const Listing& symbol : joint.symbols()) {
    const int last = symbol.time_of(symbol.size() - 1);
    if (joint.ends_early(symbol) && last < window.end && last >= window.end - 1 - kRecentTimes)
      stale.push_back(symbol.name);
  }
  if (stale.empty()) return;
  warnings.push_back(
      fmt::format("the data of {} stops just short of the others', which counts as a delisting; if that is wrong, "
                  "bring it up to date",
                  a_few_of(stale)));
}

void warn_of_orders(const Setup& setup, const Window& window, const Trace& trace, std::vector<std::string>& warnings) {
  const JointMarket* joint = setup.joint();
  std::map<std::string, std::vector<std::string>> symbols_of_empty;
  std::vector<std::string> adjusted;
  for (std::size_t symbol = 0; symbol < trace.endings.size(); ++symbol) {
    const Ending& ending = trace.endings[symbol];
    if (joint != nullptr && !ending.open && ending.next_orders.empty()) continue;
    const std::string& name = setup.universe().symbols()[symbol].name;
    for (const NextOrder& order : ending.next_orders) {
      if (!is_entry(order.verb) || order.units > 0 || setup.program().pine) continue;
      const std::string line = order.line > 0 ? fmt::format(", of line {},", order.line) : "";
      symbols_of_empty[fmt::format("'{}'{}", name_of(order.verb), line)].push_back(name);
    }
    const int last = (joint != nullptr ? joint->symbols()[symbol].bars_before(window.end) : window.end) - 1;
    if (const auto ratios = setup.job_of(symbol).market.adjustment(); !ratios.empty() && ratios[last] != 1)
      adjusted.push_back(fmt::format("{:.8g}{}", ratios[last], joint != nullptr ? " for " + name : ""));
  }
  for (const auto& [order, symbols] : symbols_of_empty) {
    warnings.push_back(fmt::format("the next {} comes to no units{}, so it is left out", order,
                                   joint != nullptr ? " for " + a_few_of(symbols) : ""));
  }
  if (trace.equity.back() == 0) warnings.emplace_back("the account is ruined, so it places no order");
  if (trace.outcome.first_decision >= window.end)
    warnings.emplace_back("the warm-up is not over, so there is no order");
  if (!adjusted.empty()) {
    warnings.push_back(
        fmt::format("units and prices are adjusted ones; to trade them, multiply the units and divide the prices by {}",
                    fmt::join(adjusted, ", ")));
  }
  if (joint != nullptr) warn_of_stale_symbols(*joint, window, warnings);
}

// The fills' prices are not known yet, so this goes by the last closes.
void warn_of_margin(const Setup& setup, const Standing& whole, std::vector<std::string>& warnings) {
  double value = 0;
  bool enters = false;
  for (const Standing& own : whole.is_portfolio ? std::span(whole.by_symbol) : std::span(&whole, 1)) {
    double units = own.position ? sign(own.position->side) * own.position->units : 0;
    for (const Ticket& ticket : own.orders) {
      if (ticket.kind != OrderKind::kMarket || std::isnan(ticket.units)) continue;
      units += ticket.units;
      enters |= is_entry(ticket.verb);
    }
    const std::size_t symbol = setup.universe().find(own.symbol).value_or(0);
    value += std::abs(units * own.close) * setup.job_of(symbol).rules.point_value;
  }
  if (!enters || whole.equity > setup.options().trading.maintenance_pct / 100 * value) return;
  warnings.push_back(spell(
      "after these market orders, equity would not cover `--maintenance-pct`, so the backtest will {}; trade less",
      whole.is_portfolio ? "liquidate the account" : "skip the entry"));
}

}  // namespace

OrdersResult orders(const Strategy& strategy, const PriceData& data, const Options& options) {
  Options exact = options;
  if (exact.precision == Precision::kF32) exact.precision = Precision::kF64;
  const Setup setup(strategy, data, exact);
  const Survey grid = survey_grid(setup, {});
  require_one_combination(setup, grid, "orders");
  OrdersResult result;
  Window window = decided_window(setup, result.warnings);
  if (options.common_start) window.begin = std::min(common_window(setup, grid).begin, window.end - 1);

  const std::unique_ptr<Backend> opened = make_backend(setup.options(), setup.job());
  // These levels and units go to a broker, and a pair of floats would give 4.273 as 4.272999999999996.
  Backend& backend = opened->is_in_pairs() ? opened->for_lone_rows() : *opened;
  Job job = setup.job();
  job.least_route = Route::kAccount;
  Trace trace = backend.trace(job, grid.example, window);
  renumber(trace, window.begin);
  warn_of_orders(setup, window, trace, result.warnings);
  // Whether any trade has closed yet is nothing to warn of here.
  for (std::string& warning : sweep_warnings(setup, {.combinations = 1, .matched = 1, .notices = trace.outcome.notices},
                                             {.has_trades = true})) {
    result.warnings.push_back(std::move(warning));
  }

  result.parameters = setup.columns_of(grid.example);
  result.rules = setup.script_rules();
  result.standing = standing_of(setup, window, trace);
  warn_of_margin(setup, result.standing, result.warnings);
  result.period = {trace.equity.size(), setup.market().bars().time()[window.begin], result.standing.time};
  result.backend = backend.description();
  return result;
}

}  // namespace backsweep
