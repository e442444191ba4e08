#include "report/research.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/count.h"
#include "core/terminal.h"
#include "report/results.h"

namespace backsweep {
namespace {

Field number(const std::string& name, double value) { return constant_field(name, value); }

// A parameter may have had a figure's name before there was such a figure, and keeps it.
void add_figures(std::vector<Field> figures, Table& table) {
  for (Field& figure : figures) {
    while (std::ranges::count(table.fields, figure.name, &Field::name) > 0) figure.name += '_';
    table.fields.push_back(std::move(figure));
  }
}

void add_evidence(const Evidence& evidence, Table& table) {
  add_figures(
      {number("luck_probability", evidence.luck_probability),
       number("permutations", evidence.permutation.sharpes.size()),
       number("permutations_as_good", evidence.permutation.as_good), number("sharpe_low", evidence.sharpe_low),
       number("sharpe_high", evidence.sharpe_high), number("expected_drawdown_pct", evidence.expected_drawdown_pct),
       number("bad_drawdown_pct", evidence.bad_drawdown_pct), number("beats_holding", evidence.beats_holding ? 1 : 0),
       number("is_too_good", evidence.is_too_good ? 1 : 0)},
      table);
}

void write_figures(const std::vector<Figure>& figures, const Sink& sink) {
  for (const auto& [name, value, meaning] : figures) sink(fmt::format("{:27}{:>15}  {}\n", name, value, meaning));
}

void write_years(const Evidence& evidence, const Sink& sink) {
  if (evidence.years.size() < 2) return;
  sink("\n");
  write_table(years_table(evidence), Format::kTable, sink);
}

void write_verdict(const std::string& verdict, const Sink& sink) {
  sink("\n" + wrapped("Verdict. " + without_controls(verdict), ""));
}

std::string typed_row(const std::vector<Column>& parameters) {
  std::string row;
  for (const Column& column : parameters) row += " " + without_controls(typed_parameter(column));
  return row;
}

void write_wander(const std::vector<Wander>& wander, const Sink& sink) {
  if (wander.empty()) return;
  sink("\nHow the choices wander; choices at random move about 33% of the axis:\n");
  write_table({wander.size(),
               {member_field("parameter", wander, &Wander::name), member_field("lowest", wander, &Wander::lowest),
                member_field("highest", wander, &Wander::highest), member_field("changes", wander, &Wander::changes),
                member_field("mean_move_pct", wander, &Wander::mean_move_pct, Digits::kTwoDecimals)}},
              Format::kTable, sink);
}

}  // namespace

Table symbols_table(const SymbolsResult& result) {
  Table table = rows_table(result.rows);
  table.fields.insert(table.fields.begin(), field_of("symbol", result.symbol));
  return table;
}

Table folds_table(const WalkForwardResult& result) {
  const std::vector<Fold>& folds = result.folds;
  const auto bound = [&](const char* name, Time Fold::* member) {
    return Field{name, [&folds, member](std::size_t row) { return folds[row].*member; }};
  };
  Table table{folds.size(),
              {{"fold", [](std::size_t row) { return row + 1.0; }},
               bound("train_from", &Fold::train_from),
               bound("train_to", &Fold::train_to),
               bound("test_from", &Fold::test_from),
               bound("test_to", &Fold::test_to)}};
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
  add_evidence(result.evidence, table);
  Table next{1};
  add_columns(result.next_parameters, {}, next);
  for (Field& field : next.fields) field.name = "next_" + field.name;
  add_figures(std::move(next.fields), table);
  add_figures({number("is_real", result.is_real ? 1 : 0), constant_field("verdict", result.verdict)}, table);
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
  add_evidence(audit.evidence, table);
  add_figures({number("shuffled_sharpe", audit.evidence.permutation.median_sharpe),
               number("independent_trials", audit.independent_trials)},
              table);
  return table;
}

Table years_table(const Evidence& evidence) {
  const std::vector<YearResult>& years = evidence.years;
  return {years.size(),
          {member_field("year", years, &YearResult::year), member_field("days", years, &YearResult::days),
           member_field("return_pct", years, &YearResult::return_pct, Digits::kTwoDecimals),
           member_field("sharpe", years, &YearResult::sharpe, Digits::kTwoDecimals),
           member_field("max_drawdown_pct", years, &YearResult::max_drawdown_pct, Digits::kTwoDecimals),
           member_field("held_return_pct", years, &YearResult::buy_and_hold_return_pct, Digits::kTwoDecimals)}};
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
  sink("\n");
  write_figures(verdict_figures(result), sink);
  write_years(result.evidence, sink);
  write_wander(result.wander, sink);
  if (const std::vector<Column>& next = result.next_parameters; !next.empty()) {
    sink(std::isnan(next.front().values.front())
             ? "\nThe latest bars give no choice for the next window.\n"
             : "\nFor the next window, the latest bars choose" + typed_row(next) + "\n");
  }
  write_verdict(result.verdict, sink);
}

void write_audit(const Audit& audit, const Sink& sink) {
  const std::string row = typed_row(audit.parameters);
  sink(fmt::format("\nAudit of the best row{}{}, over {}\n\n", row.empty() ? "" : ",", row,
                   count_of(audit.days, "day")));
  write_figures(verdict_figures(audit), sink);
  sink("\n");
  const std::vector<StressTest>& tests = audit.stress_tests;
  write_table({tests.size(),
               {member_field("", tests, &StressTest::name),
                member_field("return_pct", tests, &StressTest::return_pct, Digits::kTwoDecimals),
                member_field("sharpe", tests, &StressTest::sharpe, Digits::kTwoDecimals),
                member_field("max_drawdown_pct", tests, &StressTest::max_drawdown_pct, Digits::kTwoDecimals),
                member_field("trades", tests, &StressTest::trades)}},
              Format::kTable, sink);
  write_years(audit.evidence, sink);
  write_verdict(audit.verdict, sink);
  for (const std::string& caveat : audit.caveats) sink(wrapped("- " + caveat, "  "));
}

}  // namespace backsweep
