#include "trading/route.h"

#include <algorithm>

#include "core/spelling.h"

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
  if (job.program.portfolio) needs.push_back({"a portfolio", Route::kAccount});
  if (job.program.pine) needs.push_back({"a Pine script", Route::kAccount});
  if (!job.program.orders.empty()) needs.push_back({"order statements", Route::kAccount});
  if (job.program.reads_account()) needs.push_back({"reading the account", Route::kAccount});
  need_account(point_value != 1, "--point-value");
  need_account(lot != 0, "--lot");
  need_account(tick != 0, "--tick");
  need_account(slippage_ticks != 0, "--slippage-ticks");
  need_account(limit_through_ticks != 0, "--limit-through-ticks");
  need_account(maker_fee_pct.has_value(), "--maker-fee-pct");
  need_account(fee_per_unit != 0, "--fee-per-unit");
  need_account(fee_per_order != 0, "--fee-per-order");
  need_account(min_fee.has_value(), "--min-fee");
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
