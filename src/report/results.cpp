#include "report/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/column_names.h"
#include "core/count.h"
#include "core/terminal.h"
#include "language/labels.h"
#include "report/portfolio.h"
#include "report/standing.h"

namespace backsweep {
namespace {

Digits digits_of(std::string_view metric) {
  if (is_expression(metric)) return Digits::kEightSignificant;
  return metric.ends_with("trades") ? Digits::kAll : Digits::kTwoDecimals;
}

template <typename Getter>
Field trade_field(const RunResult& result, const char* name, Getter get, Digits digits = Digits::kTwoDecimals) {
  constexpr bool kIsNumber = std::is_floating_point_v<std::decay_t<std::invoke_result_t<Getter, const Trade&>>>;
  return {name, [&result, get](std::size_t row) { return Cell(std::invoke(get, result.trades[row])); },
          kIsNumber ? digits : Digits::kAll};
}

// What every listing of trades starts with.
Table trade_outlines(const RunResult& result) {
  Table table{result.trades.size(),
              {trade_field(result, "side", [](const Trade& trade) { return std::string(name_of(trade.side)); }),
               trade_field(result, "entry_time", [&](const Trade& trade) { return result.time[trade.entry_bar]; }),
               trade_field(result, "entry_price", &Trade::entry_price, Digits::kEightSignificant),
               trade_field(result, "exit_time", [&](const Trade& trade) { return result.time[trade.exit_bar]; }),
               trade_field(result, "exit_price", &Trade::exit_price, Digits::kEightSignificant),
               trade_field(result, "pnl_pct", &Trade::pnl_pct),
               trade_field(result, "reason", [](const Trade& trade) { return std::string(name_of(trade.reason)); })}};
  if (!result.symbols.empty()) {
    table.fields.insert(table.fields.begin(), trade_field(result, "symbol", [&](const Trade& trade) {
                          return result.symbols[trade.symbol];
                        }));
  }
  return table;
}

// The broker's own orders, and `strategy.close_all`, have none.
std::string order_id(const RunResult& result, int id) { return id < 0 ? "" : result.order_ids.at(id); }

Table with_ids(Table table, const RunResult& result) {
  if (result.order_ids.empty()) return table;
  table.fields.insert(
      table.fields.end(),
      {trade_field(result, "entry_id", [&](const Trade& trade) { return order_id(result, trade.entry_id); }),
       trade_field(result, "exit_id", [&](const Trade& trade) { return order_id(result, trade.exit_id); })});
  return table;
}

// Adds the figures in money, or leaves out those in percent, as the result asks.
Table with_figures(Table table, const RunResult& result) {
  if (result.figures == TradeFigures::kPercent) return table;
  table.fields.push_back(trade_field(result, "units", &Trade::units, Digits::kEightSignificant));
  table.fields.push_back(trade_field(result, "profit", &Trade::profit));
  if (result.figures == TradeFigures::kMoney) {
    std::erase_if(table.fields,
                  [](const Field& field) { return field.name.ends_with("_pct") || field.name == "size"; });
  }
  return table;
}

double costs_pct(const Trade& trade) { return trade.fees_pct + trade.slippage_pct + trade.carry_pct; }

Verb verb_of(const FilledOrder& fill) {
  if (fill.is_entry) return fill.units > 0 ? Verb::kBuy : Verb::kShort;
  return fill.units > 0 ? Verb::kCover : Verb::kSell;
}

void write_exits(const RunResult& result, const Sink& sink) {
  const bool is_in_money = result.figures != TradeFigures::kPercent;
  std::vector<std::string> reasons;
  std::vector<double> counts, profits, costs;
  for (const Trade& trade : result.trades) {
    const std::size_t row = std::find(reasons.begin(), reasons.end(), name_of(trade.reason)) - reasons.begin();
    if (row == reasons.size()) {
      reasons.emplace_back(name_of(trade.reason));
      for (std::vector<double>* sums : {&counts, &profits, &costs}) sums->push_back(0);
    }
    ++counts[row];
    profits[row] += is_in_money ? trade.profit : trade.pnl_pct;
    costs[row] += costs_pct(trade);
  }
  Table table{reasons.size(),
              {field_of("ended by", reasons), field_of("trades", counts),
               field_of(is_in_money ? "profit" : "pnl_pct", profits, Digits::kTwoDecimals)}};
  if (!is_in_money) table.fields.push_back(field_of("costs_pct", costs, Digits::kTwoDecimals));
  write_table(table, Format::kTable, sink);
}

void write_trades(const RunResult& result, const Sink& sink) {
  sink("\n");
  write_exits(result, sink);
  if (result.row.notices.touched_both > 0) {
    sink(fmt::format("{} touched both the stop and the target; the stop was assumed first.\n",
                     count_of(result.row.notices.touched_both, "bar")));
  }
  sink("\n");
  Table trades = trade_outlines(result);
  trades.fields.push_back(trade_field(result, "level", &Trade::exit_level, Digits::kEightSignificant));
  trades.fields.push_back(trade_field(result, "costs_pct", costs_pct));
  write_excerpt(with_ids(with_figures(std::move(trades), result), result), "--trades FILE writes every trade", sink);
}

}  // namespace

void add_columns(std::span<const Column> parameters, std::span<const Column> metrics, Table& table) {
  for (const Column& column : parameters) {
    const auto label = [&column](std::size_t row) {
      const double position = column.values[row];
      return std::isnan(position) ? Cell(position) : Cell(column.labels[static_cast<std::size_t>(position)]);
    };
    table.fields.push_back(column.labels.empty() ? field_of(column.name, column.values, Digits::kEightSignificant)
                                                 : Field{column.name, label});
  }
  for (const Column& column : metrics) {
    table.fields.push_back(field_of(column.name, column.values, digits_of(column.name)));
  }
}

Table rows_table(const SweepResult& result) {
  Table table{result.rows()};
  add_columns(result.parameters, result.metrics, table);
  return table;
}

Table rows_table(const RowBatch& rows) {
  Table table{rows.index.size()};
  if (!rows.symbol.empty()) table.fields.push_back({"symbol", [&](std::size_t) { return std::string(rows.symbol); }});
  add_columns(rows.parameters, rows.metrics, table);
  return table;
}

Table trades_table(const RunResult& result) {
  Table table = trade_outlines(result);
  table.fields.insert(
      table.fields.end(),
      {trade_field(result, "size", &Trade::size), trade_field(result, "fees_pct", &Trade::fees_pct),
       trade_field(result, "slippage_pct", &Trade::slippage_pct), trade_field(result, "carry_pct", &Trade::carry_pct),
       trade_field(result, "worst_excursion_pct", &Trade::worst_excursion_pct),
       trade_field(result, "exit_level", &Trade::exit_level),
       trade_field(result, "bars_held", [](const Trade& trade) -> double { return trade.exit_bar - trade.entry_bar; }),
       trade_field(result, "touched_both", [](const Trade& trade) { return trade.touched_both ? 1.0 : 0.0; })});
  if (result.figures == TradeFigures::kBoth)
    table.fields.push_back(trade_field(result, "best_excursion_pct", &Trade::best_excursion_pct));
  return with_ids(with_figures(std::move(table), result), result);
}

Table fills_table(const RunResult& result) {
  const std::vector<FilledOrder>& fills = result.fills;
  Table table{
      fills.size(),
      {{"time", [&](std::size_t row) { return result.time[fills[row].bar]; }},
       {"symbol", [&](std::size_t row) { return result.symbols.empty() ? "" : result.symbols[fills[row].symbol]; }},
       member_field("units", fills, &FilledOrder::units, Digits::kEightSignificant),
       member_field("price", fills, &FilledOrder::price, Digits::kEightSignificant),
       member_field("fee", fills, &FilledOrder::fee, Digits::kTwoDecimals),
       {"action", [&](std::size_t row) { return std::string(name_of(verb_of(fills[row]))); }},
       {"moment", [&](std::size_t row) { return std::string(name_of(fills[row].moment)); }}}};
  if (!result.order_ids.empty())
    table.fields.push_back({"id", [&](std::size_t row) { return order_id(result, fills[row].id); }});
  return table;
}

Table equity_table(const RunResult& result) {
  return {result.time.size(), {field_of("time", result.time), field_of("equity", result.equity)}};
}

Table values_table(const Evaluation& evaluation) {
  Table table{evaluation.time.size(), {field_of("time", evaluation.time)}};
  if (!evaluation.symbols.empty())
    table.fields.push_back({"symbol", [&](std::size_t row) { return evaluation.symbols[evaluation.symbol[row]]; }});
  table.fields.push_back(field_of("value", evaluation.values, Digits::kEightSignificant));
  return table;
}

bool is_of_equity(std::string_view metric) {
  return std::ranges::any_of(kMetrics,
                             [&](const MetricInfo& each) { return each.name == metric && each.is_of_equity; });
}

void write_comparison(const std::vector<Column>& metrics, const std::vector<Column>& buy_and_hold,
                      const std::string& benchmark, const Sink& sink, bool only_compared) {
  std::vector<std::string> names;
  std::vector<Cell> own;
  std::vector<double> held;
  for (std::size_t row = 0; row < metrics.size(); ++row) {
    const bool compares = is_of_equity(metrics[row].name);
    if (only_compared && !compares) continue;
    const double value = metrics[row].values.front();
    names.push_back(metrics[row].name);
    own.push_back(metrics[row].name == "trades" ? Cell(format_number(value)) : Cell(value));
    held.push_back(compares ? buy_and_hold[row].values.front() : std::nan(""));
  }
  write_table({names.size(),
               {field_of("", names),
                {"strategy", [&](std::size_t row) { return own[row]; }, Digits::kTwoDecimals},
                field_of(benchmark, held, Digits::kTwoDecimals)}},
              Format::kTable, sink);
}

std::string typed_parameter(const Column& parameter) {
  return parameter.name + "=" + typed_value(parameter.labels, parameter.values.front());
}

void write_parameters(const std::vector<Column>& parameters, const Sink& sink) {
  for (const Column& parameter : parameters)
    sink(without_controls(typed_parameter(parameter)) + (&parameter == &parameters.back() ? "\n" : " "));
}

void write_run_summary(const RunResult& result, const Sink& sink) {
  write_parameters(result.row.parameters, sink);
  const Period& period = result.row.period;
  const std::string symbols = result.portfolio ? " of " + count_of(result.symbols.size(), "symbol") : "";
  sink(fmt::format("{}{} from {} to {}\n\n", count_of(period.bars, "bar"), symbols, format_time(period.first_time),
                   format_time(period.last_time)));
  write_comparison(result.row.metrics, result.buy_and_hold_metrics, result.benchmark, sink);
  if (const auto& ready = result.after_warm_up) {
    sink(fmt::format("\nFrom the first decision, at {}:\n", format_time(ready->from)));
    write_comparison(ready->metrics, ready->buy_and_hold_metrics, result.benchmark, sink, true);
  }
  if (result.portfolio && result.benchmark == kEqualWeight)
    sink("Equal weight holds every listed symbol, rebalanced monthly, with the same fill and costs in percent.\n");
  if (result.portfolio) write_portfolio(result, sink);
  if (!result.trades.empty()) write_trades(result, sink);
  write_open_position(result.standing, sink);
}

}  // namespace backsweep
