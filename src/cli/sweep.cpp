#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/closing.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/outputs.h"
#include "cli/traded_data.h"
#include "core/column_names.h"
#include "core/count.h"
#include "core/terminal.h"
#include "report/html/pages.h"
#include "report/research.h"
#include "report/results.h"

namespace backsweep::cli {
namespace {

constexpr std::uint64_t kTableRows = 20;

// A table shows the best rows, and the metric that makes them so.
void select_for_table(const Strategy& strategy, Selection& selection, bool is_pooled) {
  if (selection.top == 0) selection.top = kTableRows;
  if (selection.sort.empty()) selection.sort = "sharpe";
  if (!is_pooled) show_metric(strategy, selection, selection.sort);
}

// The command that reproduces a row with these parameters' first values.
std::string run_line(Arguments arguments, const SweepResult& result, std::span<const Column> parameters) {
  arguments.command = kRun;
  for (const OptionInfo& option : all_options()) {
    const bool is_output = option.group == kOutputGroup && option.name != "--metrics";
    if (is_output || (option.commands & kRun) == 0) arguments.given.erase(option.name);
  }
  std::vector<std::string>& params = arguments.given["--param"];
  params.clear();
  for (const Column& column : parameters) params.push_back(typed_parameter(column));
  if (result.common_start) {
    arguments.given.erase("--common-start");
    arguments.given["--from"] = {format_time(*result.common_start)};
  }
  return shell_command(arguments);
}

void write_table_footer(const SweepResult& result, const std::string& sort, const std::string& run, const Sink& out) {
  out("\n");
  if (result.matched < result.combinations) {
    out(fmt::format("--where dropped {} of {}.\n", with_commas(result.combinations - result.matched),
                    count_of(result.combinations, "row")));
  }
  if (result.rows() < result.matched) {
    out(fmt::format("The best {} by {}; {} left out. --top N shows more, and --output FILE.csv writes all.\n",
                    result.rows(), without_controls(ranking_column(sort)),
                    count_of(result.matched - result.rows(), "row")));
  }
  if (!run.empty()) out(fmt::format("To see the first row's trades:\n  {}\n", run));
}

// Rows come file by file as typed, and a file's symbols by name.
std::vector<Symbol> in_typed_order(const Universe& universe, const std::vector<std::string>& paths) {
  std::vector<Symbol> symbols(universe.symbols().begin(), universe.symbols().end());
  std::ranges::stable_sort(symbols, {}, [&](const Symbol& symbol) {
    return std::ranges::find(paths, symbol.bars.columns().source) - paths.begin();
  });
  return symbols;
}

// The arguments for one symbol of several: its own file where that is enough, or else --symbol.
Arguments narrowed_to(const Symbol& symbol, const Universe& universe, Arguments arguments) {
  const std::string& source = symbol.bars.columns().source;
  const auto shares_source = [&](const Symbol& other) { return other.bars.columns().source == source; };
  const bool is_a_file = std::ranges::count(data_paths(arguments), source) == 1 &&
                         std::ranges::count_if(universe.symbols(), shares_source) == 1;
  if (is_a_file && std::ranges::none_of(std::array{"--symbol", "--funding", "--benchmark"},
                                        [&](const char* option) { return arguments.has(option); })) {
    arguments.given["DATA"] = {source};
    arguments.given.erase("MORE_DATA");
  } else {
    arguments.given["--symbol"] = {symbol.name};
  }
  return arguments;
}

class SweepCommand {
 public:
  explicit SweepCommand(const Arguments& arguments) : arguments_(arguments) {
    if (format_ == Format::kTable) select_for_table(strategy_, selection_, arguments.has("--pool"));
    if (report_) selection_ = page_.emplace(strategy_, selection_, arguments.has("--pool")).selection();
    if (summary_ && !plan_.audit) throw InputError("--summary writes the audit's figures; add --audit");
    const bool is_sorted = !selection_.sort.empty() || selection_.top > 0 || arguments.has("--pool");
    if (!is_sorted && !page_) {
      selection_.sink = [this](const RowBatch& rows) {
        writing_seconds_ += seconds_of([&] { writer_.write(rows_table(rows)); });
      };
    }
  }

  void run() {
    const Universe universe = read_traded(arguments_, strategy_, options_);
    if (options_.benchmark && !plan_.audit && !report_)
      warn({"--benchmark changes nothing: a sweep shows it only with --audit or --report"});
    const bool is_each_alone = arguments_.has("--pool") || (universe.size() > 1 && !strategy_.is_portfolio());
    is_each_alone ? sweep_several(universe) : sweep_one(universe);
  }

 private:
  void sweep_one(const Universe& universe) {
    const Stopwatch stopwatch;
    Study result = study(strategy_, universe, options_, selection_, plan_, ProgressBar().monitor());
    const double seconds = stopwatch.seconds() - writing_seconds_;

    const auto command = [&](std::string_view /*symbol*/) { return run_line(arguments_, result.rows, {}); };
    const SweepReport parts{.audit = result.audit ? &*result.audit : nullptr, .run_command = command};
    if (page_) report_(page_->write(subject(universe), result.rows, parts));
    write_rest(rows_table(result.rows));
    if (format_ == Format::kTable) {
      write_table_footer(result.rows, selection_.sort,
                         result.best ? run_line(arguments_, result.rows, result.rows.parameters) : "", out_);
      if (result.audit) write_audit(*result.audit, out_);
    }
    if (summary_) {
      if (!result.audit) throw InputError("--summary: no row passes --where, so there is no audit to write; loosen it");
      summary_(summary_table(*result.audit));
    }
    outputs_.commit();
    if (format_ != Format::kTable && result.audit) write_audit(*result.audit, say_text);
    for (const std::string& note : result.notes) say("note: " + note);
    sign_off(result.rows, options_, seconds);
  }

  void sweep_several(const Universe& universe) {
    if (plan_.audit || plan_.prior_trials > 0 || plan_.permutations.count) {
      throw InputError(
          "--audit judges one symbol or a portfolio; audit each by itself, with the others' rows as --prior-trials");
    }
    const std::vector<Symbol> symbols = in_typed_order(universe, data_paths(arguments_));
    const bool is_pooled = arguments_.has("--pool");
    const Stopwatch stopwatch;
    SymbolsResult result =
        sweep_symbols(strategy_, symbols, options_, selection_, values_.symbols, ProgressBar().monitor());
    const double seconds = stopwatch.seconds() - writing_seconds_;

    // A common start is each symbol's own, and `run` would move it to its one row's.
    const auto command = [&](std::string_view name, std::span<const Column> parameters) {
      const Symbol& symbol = name.empty() ? symbols.front() : universe.symbols()[*universe.find(name)];
      return options_.common_start ? "" : run_line(narrowed_to(symbol, universe, arguments_), result.rows, parameters);
    };
    if (page_) {
      ReportSubject listed = subject(universe);
      for (const Symbol& symbol : symbols) listed.data.push_back(symbol.bars);
      const auto start = [&](std::string_view name) { return command(name, {}); };
      report_(page_->write(listed, result.rows, {.symbols = result.symbol, .run_command = start}));
    }
    write_rest(is_pooled ? rows_table(result.rows) : symbols_table(result));
    if (format_ == Format::kTable) {
      const std::string first = result.symbol.empty() ? "" : result.symbol.front();
      write_table_footer(result.rows, selection_.sort,
                         result.rows.rows() > 0 ? command(first, result.rows.parameters) : "", out_);
    }
    outputs_.commit();
    sign_off(result.rows, options_, seconds);
  }

  // Rows that went to the sink are written already.
  void write_rest(const Table& rows) {
    selection_.sink ? writer_.finish() : write_table(rows, format_, out_, options_.threads);
  }

  ReportSubject subject(const Universe& universe) const {
    return subject_of(arguments_, strategy_, options_, universe);
  }

  const Arguments& arguments_;
  const Format format_ = format_from(arguments_);
  OptionValues values_ = values_from(arguments_);
  Options& options_ = values_.options;
  Selection& selection_ = values_.selection;
  const StudyOptions& plan_ = values_.study;
  Outputs outputs_{arguments_};
  const Sink out_ = outputs_.open("--output");
  const TableSink summary_ = outputs_.open_table_if_given("--summary");
  const Sink report_ = outputs_.open_if_given("--report");
  RowWriter writer_{format_, out_, options_.threads};
  double writing_seconds_ = 0;
  std::optional<SweepPage> page_;
  const Strategy strategy_ = strategy_from(arguments_);
};

}  // namespace

void sweep_command(const Arguments& arguments) { SweepCommand(arguments).run(); }

}  // namespace backsweep::cli
