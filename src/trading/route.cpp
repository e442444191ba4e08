#include "trading/route.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/spelling.h"
#include "language/pine_commands.h"
#include "plan/given_side.h"

namespace backsweep::trading {
namespace {

// A faster route is taken only for the outputs that are listed for it, so a new one cannot go wrong in silence.
Route first_route_for(Output output) {
  switch (output) {
    case Output::kLong:
    case Output::kShort:
    case Output::kExitLong:
    case Output::kExitShort: return Route::kSignals;
    case Output::kSize:
    case Output::kMaxBars:
    case Output::kStopLoss:
    case Output::kTakeProfit:
    case Output::kTrailingStop: return Route::kBrackets;
    case Output::kEntryPrice:
    case Output::kExitStopLong:
    case Output::kExitStopShort:
    case Output::kExitLimitLong:
    case Output::kExitLimitShort: return Route::kEvents;
    default: return kGeneralRoute;
  }
}

bool suits_quick_portfolios(const Listing& symbol) {
  const Market& market = *symbol.market;
  return market.finer_starts().empty() && market.funding().empty() && !market.allows_negative() &&
         symbol.instrument.tick.value_or(0) == 0;
}

bool only_rebalances(const Program& program) {
  const auto is_hold = [](const OrderStatement& order) { return order.verb == Verb::kHold; };
  return !program.portfolio->has_limits() && std::ranges::all_of(program.orders, is_hold) &&
         std::ranges::count(program.outputs, kNoExpr) == std::ssize(program.outputs);
}

bool can_share_trades(const Program& program) {
  // Any other condition is worked out among the decisions, and has no panel.
  const auto is_panel = [&](const OutputInfo& each) {
    const ExprId id = program.output(each.output);
    return each.kind != OutputKind::kCondition || id == kNoExpr ||
           (program.exprs[id].stage == 0 && !program.exprs[id].is_constant);
  };
  const PortfolioStatement& portfolio = *program.portfolio;
  return program.orders.empty() && std::ranges::all_of(kOutputs, is_panel) && portfolio.max_size == kNoExpr &&
         (portfolio.max_positions == kNoExpr || program.exprs[portfolio.max_positions].is_constant);
}

// That route has a bit of a word for each call, and one more.
constexpr std::size_t kMostMarketCalls = 63;

constexpr std::array kMetricsOfMarketOrders{Metric::kProfit, Metric::kExpectancy, Metric::kFees,
                                            Metric::kVolatilityPct};

/// Empty if the route for market orders knows the call.
std::string_view obstacle_in(const Program& script, const pine::Command& command) {
  // This stops compiling when a call gets another argument. The last five are only an exit's.
  [[maybe_unused]] const auto& [call, line, when, id, side, from_entry, oca_name, oca, immediately, qty, qty_percent,
                                limit, stop, profit, loss, trail_points, trail_offset, trail_price] = command;
  const auto is_constant = [&](pine::Slot slot) {
    return slot == pine::kNoSlot || script.exprs[script.pine_values[slot]].is_constant;
  };
  if (call == pine::Call::kExit) return "strategy.exit";
  if (call == pine::Call::kOrder) return "strategy.order";
  if (call != pine::Call::kEntry && !command.closes()) return "cancelling orders";
  if (command.may_rest()) return "stop or limit entries";
  if (oca != pine::Oca::kNone) return "groups of orders";
  if (immediately != pine::kNoSlot) return "closing immediately";
  if (command.closes() && (qty.may_be_given() || qty_percent.may_be_given())) return "partial closes";
  return is_constant(qty.value) && is_constant(qty.is_given) ? "" : "a qty that varies";
}

bool limits_more_than_sides(const pine::Risk& risk) {
  [[maybe_unused]] const auto& [allows_long, allows_short, size, orders, days, drawdown, loss] = risk;
  return std::ranges::any_of(std::array{size, orders, days, drawdown.amount, loss.amount},
                             &pine::Argument::may_be_given);
}

}  // namespace

std::vector<RouteNeed> route_needs(const Job& job) {
  std::vector<RouteNeed> needs;
  for (const OutputInfo& info : kOutputs) {
    if (job.program.output(info.output) == kNoExpr) continue;
    needs.push_back({std::string(output_name(job.program, info.output)), first_route_for(info.output)});
  }
  // This stops compiling when a rule is added, until it is given a route. Those not tested below are known to all.
  const TradingRules& rules = job.rules;
  [[maybe_unused]] const auto& [fill, fee_pct, round_trip_fee_pct, slippage_pct, borrow_pct, maintenance_pct, reentry,
                                entry_bar, flat_at_session_end, periods_per_year, cash, point_value, lot, tick,
                                slippage_ticks, limit_through_ticks, maker_fee_pct, fee_per_unit, fee_per_order,
                                min_fee, interest_pct] = rules;
  const auto need_account = [&](bool is_used, std::string_view option) {
    if (is_used) needs.push_back({mention(option), Route::kAccount});
  };
  const auto need_money = [&](bool is_used, std::string_view option) {
    if (is_used) needs.push_back({mention(option), Route::kAccount, true, true});
  };
  const auto need_prices = [&](bool is_used, std::string_view option) {
    if (is_used) needs.push_back({mention(option), Route::kAccount, false, true});
  };
  if (job.program.portfolio) needs.push_back({"a portfolio", Route::kAccount, true});
  if (job.program.pine) needs.push_back({"a Pine script", Route::kAccount, false, true});
  if (!job.program.orders.empty()) needs.push_back({"order statements", Route::kAccount, true});
  if (job.program.reads_account())
    needs.push_back(
        {"reading the account", Route::kAccount, false, job.program.pine && plan::reads_only_the_side(job.program)});
  need_money(point_value != 1, "--point-value");
  need_money(lot != 0, "--lot");
  need_prices(tick != 0, "--tick");
  need_prices(slippage_ticks != 0, "--slippage-ticks");
  need_prices(limit_through_ticks != 0, "--limit-through-ticks");
  need_prices(maker_fee_pct.has_value(), "--maker-fee-pct");
  need_money(fee_per_unit != 0, "--fee-per-unit");
  need_money(fee_per_order != 0, "--fee-per-order");
  need_money(min_fee.has_value(), "--min-fee");
  need_account(interest_pct != 0, "--interest-pct");
  need_account(!job.market.finer_starts().empty(), "--magnify");
  need_account(job.market.allows_negative(), "--allow-negative");
  if (rules.borrow_pct != 0) needs.push_back({mention("--borrow-pct"), Route::kEvents});
  if (rules.reentry == Reentry::kFresh) needs.push_back({spell("`--reentry fresh`"), Route::kEvents});
  if (rules.flat_at_session_end) needs.push_back({mention("--flat-at-session-end"), Route::kEvents});
  if (!job.market.funding().empty()) needs.push_back({mention("--funding"), Route::kEvents});
  return needs;
}

Route route_of(const Job& job) {
  Route route = job.least_route;
  for (const RouteNeed& need : route_needs(job)) route = std::max(route, need.route);
  return route;
}

PortfolioRoute portfolio_route_of(const Job& job) {
  const auto is_known = [](const RouteNeed& need) {
    return need.route <= Route::kBrackets || need.suits_quick_portfolios;
  };
  if (job.least_route == Route::kAccount || job.rules.round_trip_fee_pct != 0 ||
      !std::ranges::all_of(route_needs(job), is_known) ||
      !std::ranges::all_of(job.joint->symbols(), suits_quick_portfolios))
    return PortfolioRoute::kAccount;
  if (only_rebalances(job.program)) return PortfolioRoute::kRebalancing;
  return can_share_trades(job.program) ? PortfolioRoute::kSharedTrades : PortfolioRoute::kAccount;
}

std::vector<std::string> market_route_obstacles(const Job& job, MetricSet metrics) {
  std::vector<std::string> obstacles;
  const auto add = [&](bool is_met, std::string_view name) {
    if (is_met && std::ranges::count(obstacles, name) == 0) obstacles.emplace_back(name);
  };
  const pine::Commands& commands = *job.program.pine;
  for (const pine::Command& command : commands.calls) {
    const std::string_view obstacle = obstacle_in(job.program, command);
    add(!obstacle.empty(), obstacle);
  }
  add(commands.calls.size() > kMostMarketCalls, fmt::format("more than {} calls", kMostMarketCalls));
  add(commands.declaration.pyramiding > 1, "pyramiding");
  add(limits_more_than_sides(commands.risk), "strategy.risk limits");
  for (const RouteNeed& need : route_needs(job)) add(!need.suits_market_orders, need.name);
  for (const MetricInfo& each : kMetrics) {
    if (each.needs_account && metrics.has(each.metric) && std::ranges::count(kMetricsOfMarketOrders, each.metric) == 0)
      obstacles.push_back(fmt::format("the metric {}", each.name));
  }
  return obstacles;
}

bool takes_market_route(const Job& job, MetricSet metrics) {
  return job.program.pine && job.least_route != Route::kAccount && market_route_obstacles(job, metrics).empty();
}

bool needs_account(const Job& job) {
  return std::ranges::any_of(route_needs(job), [](const RouteNeed& need) { return need.route == Route::kAccount; });
}

void add_account_metrics(Outcome& outcome, const Outcome& of_account) {
  for (const MetricInfo& each : kMetrics) {
    if (each.needs_account) outcome[each.metric] = of_account[each.metric];
  }
}

Notices as_on_quick_routes(const Notices& notices) {
  return {notices.skipped_no_room, notices.skipped_liquidated, notices.skipped_no_size + notices.skipped_under_lot,
          notices.touched_both, notices.entry_bar_stops};
}

}  // namespace backsweep::trading
