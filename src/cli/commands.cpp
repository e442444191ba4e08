#include "cli/commands.h"

#include <fmt/format.h>

#include "backsweep/html_report.h"
#include "cli/account_files.h"
#include "cli/closing.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/outputs.h"
#include "cli/traded_data.h"
#include "core/count.h"
#include "engine/setup/names.h"
#include "report/comparison.h"
#include "report/explanation.h"
#include "report/inspection.h"
#include "report/results.h"
#include "report/standing.h"

namespace backsweep::cli {

void run_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  OptionValues values = values_from(arguments);
  Options& options = values.options;
  const Selection& selection = values.selection;
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const AccountFiles files(outputs);
  const Sink report = outputs.open_if_given("--report");
  const Strategy strategy = strategy_from(arguments);
  files.check_for(strategy);
  const auto list = arguments.has("--compare") ? std::optional(read_compared(arguments)) : std::nullopt;
  const Universe universe = read_traded(arguments, strategy, options);

  const Stopwatch stopwatch;
  RunResult result =
      run(strategy, universe, options, {selection.metrics, selection.verify > 0, arguments.has("--holdings")},
          ProgressBar().monitor());
  const double seconds = stopwatch.seconds();

  if (format != Format::kTable) write_table(rows_table(result.row), format, out);
  if (list) {
    const Comparison comparison = compare(strategy, universe, *list, options, ProgressBar().monitor());
    write_trade_comparison(comparison, format == Format::kTable ? out : say_text);
  } else if (format == Format::kTable) {
    write_run_summary(result, out);
  }
  files.write(result);
  if (report) report(html_report(subject_of(arguments, strategy, options, universe), result));
  outputs.commit();
  sign_off(result.row, options, seconds);
}

void orders_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  Options options = values_from(arguments).options;
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const Strategy strategy = strategy_from(arguments);
  const Universe universe = read_traded(arguments, strategy, options);

  const Stopwatch stopwatch;
  const OrdersResult result = orders(strategy, universe, options);
  const double seconds = stopwatch.seconds();

  format == Format::kTable ? write_orders(result, options.trading, out)
                           : write_table(standing_table(result.standing), format, out);
  outputs.commit();
  sign_off({.combinations = 1,
            .period = result.period,
            .backend = result.backend,
            .warnings = result.warnings,
            .rules = result.rules},
           options, seconds);
}

void eval_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  EvaluateOptions options{values_from(arguments).options};
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  if (arguments.has("--strategy")) options.strategy = Strategy::find(arguments.text("--strategy"));
  const Universe universe =
      read_symbols(arguments, options.market, is_of_portfolio(arguments.text("EXPR"), options.strategy));

  const Stopwatch stopwatch;
  const Evaluation result = evaluate(arguments.text("EXPR"), universe, options);
  const double seconds = stopwatch.seconds();

  const Table table = values_table(result);
  format == Format::kTable ? write_excerpt(table, "narrow with --from and --to, or get all with --format csv", out)
                           : write_table(table, format, out);
  outputs.commit();
  warn(result.warnings);
  say(fmt::format("{}; {}; {:.3f} s", count_of(table.rows, "bar"), result.backend, seconds));
}

void explain_command(const Arguments& arguments) {
  OptionValues values = values_from(arguments);
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const Strategy strategy = strategy_from(arguments);
  const Universe universe = read_traded(arguments, strategy, values.options);
  const Explanation explanation = explain(strategy, universe, values.options, values.selection);
  out(explanation_text(explanation, arguments.has("--plan")));
  outputs.commit();
  warn(explanation.warnings);
}

void inspect_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const TableSink copy = outputs.open_table_if_given("--export");
  UniverseReading reading = read_all_data(arguments, Expect::kEither);
  warn_of_intervals(reading);

  write_inspection(reading, format, out);
  if (copy) copy(bars_table(reading.universe));
  outputs.commit();
  if (format != Format::kTable || arguments.has("--output")) warn(reading.warnings);
}

}  // namespace backsweep::cli
