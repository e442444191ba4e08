#include "report/research.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/count.h"
#include "core/terminal.h"
#include "report/results.h"

namespace backsweep {
namespace {

template <typename Row, typename Value>
Field member_field(const std::string& name, const std::vector<Row>& rows, Value Row::* member,
                   Digits digits = Digits::kAll) {
  return {name, [&rows, member](std::size_t row) { return Cell(rows[row].*member); }, digits};
}

Field number(const std::string& name, double value) { return constant_field(name, value); }

std::string shown(double value, int decimals, std::string_view unit = "") {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}{}", value, decimals, unit);
}

}  // namespace

Table symbols_table(const SymbolsResult& result) {
  Table table = rows_table(result.rows);
  table.fields.insert(table.fields.begin(), field_of("symbol", result.symbol));
  return table;
}

Table folds_table(const WalkForwardResult& result) {
  const std::vector<Fold>& folds = result.folds;
  Table table{folds.size(),
              {{"fold", [](std::size_t row) { return row + 1.0; }},
               member_field("train_from", folds, &Fold::train_from),
               member_field("train_to", folds, &Fold::train_to),
               member_field("test_from", folds, &Fold::test_from),
               member_field("test_to", folds, &Fold::test_to)}};
  add_columns(result.parameters, result.test_metrics, table);
  return table;
}

Table summary_table(const WalkForwardResult& result) {
  Table table{1,
              {number("folds", result.folds.size()), constant_field("test_from", result.folds.front().test_from),
               constant_field("test_to", result.folds.back().test_to)}};
  add_columns({}, result.stitched_metrics, table);
  table.fields.insert(table.fields.end(),
                      {constant_field("sort", result.sort), number("in_sample", result.in_sample),
                       number("out_of_sample", result.out_of_sample), number("efficiency_pct", result.efficiency_pct)});
  for (const Wander& wander : result.wander) {
    table.fields.push_back(number(wander.name + "_mean_move_pct", wander.mean_move_pct));
  }
  return table;
}

Table summary_table(const Audit& audit) {
  Table table{1};
  add_columns(audit.parameters, {}, table);
  table.fields.insert(
      table.fields.end(),
      {number("trials", audit.trials), number("sample_days", audit.days), number("sharpe", audit.sharpe),
       number("skewness", audit.skewness), number("kurtosis", audit.kurtosis),
       number("trial_sharpe_deviation", audit.trial_sharpe_deviation), number("luck_sharpe", audit.luck_sharpe),
       number("deflated_sharpe", audit.deflated_sharpe),
       number("overfitting_probability", audit.overfitting_probability),
       number("loss_probability", audit.loss_probability), number("break_even_fee_pct", audit.break_even_fee_pct)});
  for (const StressTest& test : audit.stress_tests) {
    std::string prefix = test.name;
    std::replace(prefix.begin(), prefix.end(), ' ', '_');
    table.fields.insert(table.fields.end(),
                        {number(prefix + "_return_pct", test.return_pct), number(prefix + "_sharpe", test.sharpe)});
  }
  table.fields.insert(table.fields.end(),
                      {number("is_real", audit.is_real ? 1 : 0), constant_field("verdict", audit.verdict)});
  return table;
}

RunResult stitched_run(const WalkForwardResult& result) {
  return {.row = {.metrics = result.stitched_metrics},
          .trades = result.trades,
          .time = result.time,
          .equity = result.equity,
          .fills = result.fills,
          .figures = result.figures,
          .symbols = result.symbols,
          .order_ids = result.order_ids};
}

void write_folds(const WalkForwardResult& result, std::string_view how_to_see_all, const Sink& sink) {
  // To fit a screen, the test window's start stands for all four times.
  Table table = folds_table(result);
  table.fields.erase(table.fields.begin() + 4);
  table.fields.erase(table.fields.begin() + 1, table.fields.begin() + 3);
  for (const Column& column : result.train_metrics) {
    if (column.name != (result.sort == kPlateau ? "sharpe" : result.sort)) continue;
    table.fields.insert(table.fields.begin() + 2 + result.parameters.size(),
                        field_of("train_" + column.name, column.values, Digits::kTwoDecimals));
  }
  write_excerpt(table, how_to_see_all, sink);
}

void write_stitched(const WalkForwardResult& result, const Sink& sink) {
  sink(fmt::format("\nOut of sample, {} end to end, from {} to {}:\n", count_of(result.folds.size(), "test window"),
                   format_time(result.folds.front().test_from), format_time(result.folds.back().test_to)));
  write_comparison(result.stitched_metrics, result.buy_and_hold_metrics, result.benchmark, sink);
  sink(fmt::format("\nThe chosen rows' mean {} is {} in sample and {} out of sample.\n",
                   result.sort == kPlateau ? "sharpe" : result.sort, shown(result.in_sample, 2),
                   shown(result.out_of_sample, 2)));
  if (!std::isnan(result.efficiency_pct)) {
    sink(fmt::format("Out of sample they earn {:.0f}% of what they did in sample, bar for bar.\n",
                     result.efficiency_pct));
  }
  if (result.wander.empty()) return;
  const std::vector<Wander>& wander = result.wander;
  sink("\nHow the choices wander; choices at random move about 33% of the axis:\n");
  write_table({wander.size(),
               {member_field("parameter", wander, &Wander::name),
                member_field("lowest", wander, &Wander::lowest),
                member_field("highest", wander, &Wander::highest),
                {"changes", [&](std::size_t row) { return static_cast<double>(wander[row].changes); }},
                member_field("mean_move_pct", wander, &Wander::mean_move_pct, Digits::kTwoDecimals)}},
              Format::kTable, sink);
}

void write_audit(const Audit& audit, const Sink& sink) {
  std::string row;
  for (const Column& column : audit.parameters) row += " " + without_controls(typed_parameter(column));
  sink(fmt::format("\nAudit of the best row{}{}, over {}\n\n", row.empty() ? "" : ",", row,
                   count_of(audit.days, "day")));
  const auto line = [&](std::string_view name, const std::string& value, std::string_view meaning) {
    sink(fmt::format("{:28}{:>9}  {}\n", name, value, meaning));
  };
  line("sharpe", shown(audit.sharpe, 2), "annual");
  line("sharpe by luck", shown(audit.luck_sharpe, 2), "expected of the best of " + count_of(audit.trials, "trial"));
  line("deflated Sharpe ratio", shown(audit.deflated_sharpe, 4), "the chance that it truly beats luck");
  line("probability of overfitting", shown(audit.overfitting_probability, 4),
       "that the winner of half the days is no better than the median in the rest");
  line("probability of loss", shown(audit.loss_probability, 4), "that it makes no profit in the rest");
  if (audit.takes_fee_pct) {
    line("break-even fee", shown(audit.break_even_fee_pct, 4, "%"),
         std::isnan(audit.break_even_fee_pct) ? "it makes no profit even with no fee"
                                              : "a side, beside the other costs");
  }
  sink("\n");
  const std::vector<StressTest>& tests = audit.stress_tests;
  write_table({tests.size(),
               {member_field("", tests, &StressTest::name),
                member_field("return_pct", tests, &StressTest::return_pct, Digits::kTwoDecimals),
                member_field("sharpe", tests, &StressTest::sharpe, Digits::kTwoDecimals),
                member_field("max_drawdown_pct", tests, &StressTest::max_drawdown_pct, Digits::kTwoDecimals),
                member_field("trades", tests, &StressTest::trades)}},
              Format::kTable, sink);
  sink("\n" + wrapped("Verdict. " + audit.verdict, ""));
  for (const std::string& caveat : audit.caveats) sink(wrapped("- " + caveat, "  "));
}

}  // namespace backsweep
