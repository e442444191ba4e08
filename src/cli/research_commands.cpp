#include "backsweep/html_report.h"
#include "cli/account_files.h"
#include "cli/closing.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/outputs.h"
#include "cli/traded_data.h"
#include "report/cross_validation.h"
#include "report/research.h"

// The commands that choose rows on some bars and trade them on others.

namespace backsweep::cli {
namespace {

// Takes a WalkForwardResult or a CrossValidationResult.
template <typename Result>
void sign_off_research(const Result& result, const Period& period, const Options& options, double seconds) {
  sign_off({.combinations = result.combinations,
            .verified = result.verified,
            .resumed = result.resumed,
            .period = period,
            .backend = result.backend,
            .backend_reason = result.backend_reason,
            .parity = result.parity,
            .warnings = result.warnings,
            .rules = result.rules},
           options, seconds);
}

}  // namespace

void walk_forward_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  OptionValues values = values_from(arguments);
  Options& options = values.options;
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const AccountFiles files(outputs);
  values.folds.with_fills = arguments.has("--fills") || arguments.has("--report");
  const TableSink summary = outputs.open_table_if_given("--summary");
  const Sink report = outputs.open_if_given("--report");
  const Strategy strategy = strategy_from(arguments);
  const Universe universe = read_traded(arguments, strategy, options);

  const Stopwatch stopwatch;
  const WalkForwardResult result =
      walk_forward(strategy, universe, values.folds, options, values.selection, ProgressBar().monitor());
  const double seconds = stopwatch.seconds();

  if (format == Format::kTable) {
    write_folds(result, "--format csv writes every fold", out);
    write_stitched(result, out);
  } else {
    write_table(folds_table(result), format, out);
  }
  RunResult stitched = files.is_empty() ? RunResult() : stitched_run(result);
  files.write(stitched);
  if (summary) summary(summary_table(result));
  if (report) report(html_report(subject_of(arguments, strategy, options, universe), result));
  outputs.commit();
  if (format != Format::kTable) write_stitched(result, say_text);
  sign_off_research(result, {result.time.size()}, options, seconds);
}

void cross_validate_command(const Arguments& arguments) {
  const Format format = format_from(arguments);
  OptionValues values = values_from(arguments);
  Options& options = values.options;
  Outputs outputs(arguments);
  const Sink out = outputs.open("--output");
  const TableSink summary = outputs.open_table_if_given("--summary"), splits = outputs.open_table_if_given("--splits");
  const Sink report = outputs.open_if_given("--report");
  const Strategy strategy = strategy_from(arguments);
  const Universe universe = read_traded(arguments, strategy, options);

  const Stopwatch stopwatch;
  const CrossValidationResult result =
      cross_validate(strategy, universe, values.splits, options, values.selection, ProgressBar().monitor());
  const double seconds = stopwatch.seconds();

  if (format == Format::kTable) {
    write_paths(result, "--format csv writes every path", out);
    write_spreads(result, out);
  } else {
    write_table(paths_table(result), format, out);
  }
  if (summary) summary(summary_table(result));
  if (splits) splits(splits_table(result));
  if (report) report(html_report(subject_of(arguments, strategy, options, universe), result));
  outputs.commit();
  if (format != Format::kTable) write_spreads(result, say_text);
  sign_off_research(result, result.period, options, seconds);
}

}  // namespace backsweep::cli
