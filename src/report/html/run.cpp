#include "report/html/run.h"

#include "report/html/curves.h"
#include "report/html/sheet/sheet.h"
#include "report/html/trade_list.h"
#include "report/results.h"
#include "report/standing.h"

namespace backsweep::html {
namespace {

Json values_of_equity(std::vector<Column> metrics) {
  std::erase_if(metrics, [](const Column& metric) { return !is_of_equity(metric.name); });
  return first_values(metrics);
}

// Null where nothing is held.
Json open_json(const RunResult& run, const Clock& clock) {
  Table table = position_table(run.standing);
  // Without money, the units and the profit would be those of a made-up account.
  const bool is_in_percent = run.figures == TradeFigures::kPercent;
  std::erase_if(table.fields, [&](const Field& field) {
    return field.name == "liquidation_price" || (is_in_percent && (field.name == "units" || field.name == "profit"));
  });
  if (const std::optional<OpenPosition>& own = run.standing.position; own && is_in_percent) {
    const double pct = 100 * own->profit / (own->units * own->entry_price);
    table.fields.push_back(constant_field("pnl_pct", pct, Digits::kTwoDecimals));
  }
  return table_json(table, clock);
}

Json portfolio_json(const RunResult& run) {
  if (!run.portfolio) return Json();
  const PortfolioResult& portfolio = *run.portfolio;
  return object({{"meanHeld", number(portfolio.mean_held)},
                 {"mostHeld", portfolio.most_held},
                 {"turnover", number(portfolio.turnover)},
                 {"noSlot", portfolio.admissions.no_slot},
                 {"noRoom", portfolio.admissions.no_room}});
}

}  // namespace

Json summary_json(const RunResult& run, std::string_view symbol, const Clock& clock) {
  const RunResult::AfterWarmUp ready = run.after_warm_up.value_or(RunResult::AfterWarmUp());
  return object({{"parameters", first_values(run.row.parameters)},
                 {"symbol", name(symbol)},
                 {"metrics", first_values(run.row.metrics)},
                 {"heldMetrics", values_of_equity(run.buy_and_hold_metrics)},
                 {"readyMetrics", values_of_equity(ready.metrics)},
                 {"readyHeldMetrics", values_of_equity(ready.buy_and_hold_metrics)},
                 {"readyTime", number(clock(ready.from))},
                 {"open", open_json(run, clock)},
                 {"portfolio", portfolio_json(run)}});
}

Json summary_json(const WalkForwardResult& result) {
  return object({{"parameters", Json::array()},
                 {"metrics", first_values(result.stitched_metrics)},
                 {"heldMetrics", values_of_equity(result.buy_and_hold_metrics)}});
}

Json history_json(const History& history, const std::vector<std::size_t>& listed, const Clock& clock) {
  return object({{"heldName", name(history.benchmark)},
                 {"isPortfolio", !history.symbols.empty()},
                 {"unit", history.is_in_money() ? "money" : "%"},
                 {"curves", curves_json(history, clock)},
                 {"trades", trade_list_json(history, listed, clock)},
                 {"performance", performance_json(history)},
                 {"calendar", calendar_json(history)},
                 {"rolling", rolling_json(history)},
                 {"drawdowns", drawdowns_json(history, clock)},
                 {"sides", sides_json(history)},
                 {"spreads", spreads_json(history, clock)},
                 {"costs", costs_json(history)},
                 {"exposure", exposure_json(history, clock)},
                 {"contributions", contributions_json(history)}});
}

}  // namespace backsweep::html
