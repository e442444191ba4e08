#include <algorithm>

#include "backsweep/error.h"
#include "backsweep/html_report.h"
#include "core/count.h"
#include "report/html/curves.h"
#include "report/html/heat_map.h"
#include "report/html/subject.h"
#include "report/portfolio.h"
#include "report/results.h"
#include "report/standing.h"

namespace backsweep {

namespace embedded {
std::string_view page_html();
std::string_view page_css();
std::string_view plotly_js();
std::string_view elements_js();
std::string_view charts_js();
std::string_view heat_map_js();
std::string_view page_js();
}  // namespace embedded

namespace html {
namespace {

constexpr std::size_t kMaxTableRows = 500;
constexpr std::size_t kMaxTableCells = 15'000;

std::size_t table_rows(std::size_t columns) { return std::min(kMaxTableRows, 1 + kMaxTableCells / (columns + 1)); }

// The data stands in a script element. Without a "<", nothing in it can end that element or start a comment.
std::string page(const Json& data) {
  std::string inert;
  // A file's name need not be UTF-8.
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? inert += "\\u003c" : inert += letter;
  using namespace embedded;
  return fmt::format(fmt::runtime(page_html()), fmt::arg("style", page_css()), fmt::arg("data", inert),
                     fmt::arg("plotly", plotly_js()), fmt::arg("elements", elements_js()),
                     fmt::arg("charts", charts_js()), fmt::arg("heat_map", heat_map_js()), fmt::arg("page", page_js()));
}

Json number_columns(const std::vector<Column>& columns, std::string_view kind, const std::vector<std::size_t>& rows) {
  return array(columns, [&](const Column& own) {
    return column(own.name, own.labels.empty() ? kind : "text", rows,
                  [&](std::size_t row) { return value_in(own, own.values[row]); });
  });
}

// Columns of one value, as pairs of a name and that value.
Json first_values(const std::vector<Column>& columns) {
  return array(columns, [](const Column& own) { return array({name(own.name), value_in(own, own.values.front())}); });
}

Json values_of_equity(std::vector<Column> metrics) {
  std::erase_if(metrics, [](const Column& metric) { return !is_of_equity(metric.name); });
  return first_values(metrics);
}

// Its first rows, as the page's columns.
Json table_json(const Table& table) {
  constexpr int kDigits = 8;
  const std::vector<std::size_t> rows = positions(std::min(table.rows, table_rows(table.fields.size())));
  if (rows.empty()) return Json();
  return array(table.fields, [&](const Field& field) {
    const Cell first = field.cell(0);
    if (std::holds_alternative<Time>(first))
      return column(field.name, "time", rows,
                    [&](std::size_t row) { return milliseconds(std::get<Time>(field.cell(row))); });
    if (std::holds_alternative<std::string>(first))
      return column(field.name, "text", rows,
                    [&](std::size_t row) { return name(std::get<std::string>(field.cell(row))); });
    const bool is_metric = field.digits == Digits::kTwoDecimals;
    return column(field.name, is_metric ? "metric" : "exact", rows, [&](std::size_t row) {
      const double value = std::get<double>(field.cell(row));
      return is_metric ? number(value) : rounded(value, kDigits);
    });
  });
}

// Null where nothing is held.
Json open_json(const Standing& standing) {
  Table table = position_table(standing);
  std::erase_if(table.fields, [](const Field& field) { return field.name == "liquidation_price"; });
  return table_json(table);
}

Json portfolio_json(const RunResult& run) {
  if (!run.portfolio) return Json();
  const PortfolioResult& portfolio = *run.portfolio;
  return object({{"meanHeld", number(portfolio.mean_held)},
                 {"mostHeld", portfolio.most_held},
                 {"turnover", number(portfolio.turnover)},
                 {"noSlot", portfolio.admissions.no_slot},
                 {"noRoom", portfolio.admissions.no_room},
                 {"traded", portfolio.contributions.size()},
                 {"contributions", table_json(contributions_table(run))}});
}

Json run_json(const RunResult& run, std::span<const double> closes, std::string_view symbol) {
  const RunResult::AfterWarmUp ready = run.after_warm_up.value_or(RunResult::AfterWarmUp());
  return object({{"parameters", first_values(run.row.parameters)},
                 {"symbol", name(symbol)},
                 {"metrics", first_values(run.row.metrics)},
                 {"heldMetrics", values_of_equity(run.buy_and_hold_metrics)},
                 {"readyMetrics", values_of_equity(ready.metrics)},
                 {"readyHeldMetrics", values_of_equity(ready.buy_and_hold_metrics)},
                 {"history", history_json({run.time, closes, run.equity, run.buy_and_hold_equity, run.trades,
                                           run.start_equity, run.figures, run.benchmark, run.symbols, run.order_ids})},
                 {"open", open_json(run.standing)},
                 {"portfolio", portfolio_json(run)}});
}

Json work_json(std::uint64_t combinations, const Period& period, std::string_view backend,
               const std::vector<std::string>& warnings) {
  constexpr std::size_t kMaxWarnings = 50;
  Notes shown(warnings.begin(), warnings.begin() + std::min(warnings.size(), kMaxWarnings));
  if (shown.size() < warnings.size()) shown.push_back(fmt::format("And {} more.", warnings.size() - shown.size()));
  return object({{"combinations", combinations},
                 {"bars", period.bars},
                 {"firstTime", milliseconds(period.first_time)},
                 {"lastTime", milliseconds(period.last_time)},
                 {"backend", text(backend)},
                 {"warnings", sentences(shown)}});
}

Json work_json(const SweepResult& rows) {
  return work_json(rows.combinations, rows.period, rows.backend, rows.warnings);
}

std::string ranking_metric(const SweepResult& rows, const std::string& sort) {
  if (!sort.empty() || rows.metrics.empty()) return sort;
  const auto is_sharpe = [](const Column& metric) { return metric.name == "sharpe"; };
  return std::any_of(rows.metrics.begin(), rows.metrics.end(), is_sharpe) ? "sharpe" : rows.metrics.front().name;
}

std::vector<std::size_t> best_rows(const SweepResult& rows, const std::string& sort) {
  const std::vector<double>& values = rows.column(sort);
  const double sign = lower_is_better(sort) ? 1 : -1;
  const auto key = [&](std::size_t row) {
    return std::isnan(values[row]) ? std::tuple(true, 0.0, row) : std::tuple(false, sign * values[row], row);
  };
  std::vector<std::size_t> order = positions(rows.rows());
  const std::size_t count = std::min(order.size(), table_rows(rows.parameters.size() + rows.metrics.size()));
  std::partial_sort(order.begin(), order.begin() + count, order.end(),
                    [&](std::size_t left, std::size_t right) { return key(left) < key(right); });
  order.resize(count);
  return order;
}

Json sweep_json(const SweepResult& rows, const SweepReport& report) {
  if (!report.symbols.empty() && report.symbols.size() != rows.rows()) {
    throw InputError("",
                     fmt::format("the report was given {} for {}", count_of(report.symbols.size(), "symbol"),
                                 count_of(rows.rows(), "row")),
                     "it needs one for each row");
  }
  const std::string sort = ranking_metric(rows, report.sort);
  const std::vector<std::size_t> top = best_rows(rows, sort);
  Notes notes;
  if (rows.matched < rows.combinations) {
    notes.push_back(fmt::format("--where dropped {} of {}, here and in the heat map.",
                                with_commas(rows.combinations - rows.matched), count_of(rows.combinations, "row")));
  }
  if (rows.rows() < rows.matched) {
    notes.push_back(fmt::format("Only {} of {} were kept for this page and its heat map.", with_commas(rows.rows()),
                                count_of(rows.matched, "row")));
  }
  if (top.size() < rows.rows()) {
    notes.push_back(fmt::format("Thinned to the best {} of {} by {}. Sorting by another column reorders only these.",
                                top.size(), count_of(rows.rows(), "row"), sort));
  }
  const auto symbol = [&](std::size_t row) { return name(report.symbols[row]); };
  return object({{"sort", name(sort)},
                 {"symbols", report.symbols.empty() ? Json::array() : array({column("symbol", "text", top, symbol)})},
                 {"parameters", number_columns(rows.parameters, "exact", top)},
                 {"metrics", number_columns(rows.metrics, "metric", top)},
                 {"notes", sentences(notes)},
                 {"heatMap", heat_map_json(rows, report.symbols)}});
}

Json stress_test_json(const StressTest& test) {
  return object({{"name", text(test.name)},
                 {"return_pct", number(test.return_pct)},
                 {"sharpe", number(test.sharpe)},
                 {"max_drawdown_pct", number(test.max_drawdown_pct)},
                 {"trades", number(test.trades)}});
}

Json audit_json(const Audit& audit) {
  return object({{"isReal", audit.is_real},
                 {"verdict", text(audit.verdict)},
                 {"caveats", sentences(audit.caveats)},
                 {"parameters", first_values(audit.parameters)},
                 {"trials", audit.trials},
                 {"priorTrials", audit.prior_trials},
                 {"days", audit.days},
                 {"blocks", audit.blocks},
                 {"sharpe", number(audit.sharpe)},
                 {"skewness", number(audit.skewness)},
                 {"kurtosis", number(audit.kurtosis)},
                 {"luckSharpe", number(audit.luck_sharpe)},
                 {"deflatedSharpe", number(audit.deflated_sharpe)},
                 {"overfittingProbability", number(audit.overfitting_probability)},
                 {"lossProbability", number(audit.loss_probability)},
                 {"breakEvenFeePct", number(audit.break_even_fee_pct)},
                 {"takesFeePct", audit.takes_fee_pct},
                 {"stressTests", array(audit.stress_tests, stress_test_json)}});
}

Json wander_json(const Wander& wander) {
  return object({{"name", name(wander.name)},
                 {"lowest", number(wander.lowest)},
                 {"highest", number(wander.highest)},
                 {"changes", wander.changes},
                 {"mean_move_pct", number(wander.mean_move_pct)}});
}

Json folds_json(const WalkForwardResult& result) {
  const std::size_t count = result.folds.size();
  const std::size_t shown = std::min(count, table_rows(result.parameters.size() + 2 * result.test_metrics.size()));
  std::vector<std::size_t> rows = positions(shown);
  Notes notes;
  if (shown < count) {
    for (std::size_t& row : rows) row = row * (count - 1) / std::max<std::size_t>(shown - 1, 1);
    notes.push_back(fmt::format("Thinned to {} of {}, evenly spread. The equity and the summary count every fold.",
                                shown, count_of(count, "fold")));
  }
  const auto times = [&](std::string_view title, Time Fold::* bound) {
    return column(title, "time", rows, [&](std::size_t row) { return milliseconds(result.folds[row].*bound); });
  };
  const auto sat_out = [](const Fold& fold) { return !fold.has_choice; };
  return object({{"count", count},
                 {"satOut", std::count_if(result.folds.begin(), result.folds.end(), sat_out)},
                 {"windows", array({column("fold", "exact", rows, [](std::size_t row) { return row + 1; }),
                                    times("train_from", &Fold::train_from), times("train_to", &Fold::train_to),
                                    times("test_from", &Fold::test_from), times("test_to", &Fold::test_to)})},
                 {"parameters", number_columns(result.parameters, "exact", rows)},
                 {"trainMetrics", number_columns(result.train_metrics, "metric", rows)},
                 {"testMetrics", number_columns(result.test_metrics, "metric", rows)},
                 {"sort", name(result.sort)},
                 {"inSample", number(result.in_sample)},
                 {"outOfSample", number(result.out_of_sample)},
                 {"efficiencyPct", number(result.efficiency_pct)},
                 {"wander", array(result.wander, wander_json)},
                 {"notes", sentences(notes)}});
}

Json stitched_json(const WalkForwardResult& result) {
  const History history{result.time,   result.close,        result.equity,  result.buy_and_hold_equity,
                        result.trades, result.start_equity, result.figures, result.benchmark,
                        result.symbols};
  return object({{"parameters", "[]"},
                 {"metrics", first_values(result.stitched_metrics)},
                 {"heldMetrics", values_of_equity(result.buy_and_hold_metrics)},
                 {"history", history_json(history)}});
}

}  // namespace
}  // namespace html

std::string html_report(const ReportSubject& subject, const SweepResult& rows, const SweepReport& report) {
  using namespace html;
  return page(object({{"subject", subject_json(subject, rows.rules)},
                      {"work", work_json(rows)},
                      {"sweep", sweep_json(rows, report)},
                      {"run", report.best ? run_json(*report.best, report.closes, report.best_symbol) : Json()},
                      {"audit", report.audit ? audit_json(*report.audit) : Json()}}));
}

std::string html_report(const ReportSubject& subject, const RunResult& run, std::span<const double> closes) {
  using namespace html;
  return page(object({{"subject", subject_json(subject, run.row.rules)},
                      {"work", work_json(run.row)},
                      {"run", run_json(run, closes, "")}}));
}

std::string html_report(const ReportSubject& subject, const WalkForwardResult& result) {
  using namespace html;
  const std::vector<Time>& time = result.time;
  const Period period = time.empty() ? Period{} : Period{time.size(), time.front(), time.back()};
  return page(object({{"subject", subject_json(subject, result.rules)},
                      {"work", work_json(result.combinations, period, result.backend, result.warnings)},
                      {"folds", folds_json(result)},
                      {"run", stitched_json(result)}}));
}

}  // namespace backsweep
