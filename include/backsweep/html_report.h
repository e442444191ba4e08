#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/options.h"
#include "backsweep/research.h"
#include "backsweep/results.h"
#include "backsweep/strategy.h"

// Each function returns one HTML file that opens offline and stays under 10 MB; docs/report.md describes it.

namespace backsweep {

/// What a result came from.
struct ReportSubject {
  Strategy strategy;
  Options options;
  std::vector<Bars> data;  ///< One for each symbol, as read.
  std::string command;     ///< That repeats the work. May be empty.
  /// The symbols with their names, as a portfolio needs them. Then `data` may be left empty.
  std::optional<Universe> universe;
};

/// What a sweep's page shows beside its rows. Any of it may be left out.
struct SweepReport {
  /// The column of `metrics` that ranks the rows. Empty: "sharpe", or else the first. Equal rows keep their order.
  std::string sort;
  const RunResult* best = nullptr;       ///< The best row in full.
  std::span<const double> closes;        ///< Of `best`, as for a run's page.
  std::string best_symbol;               ///< Whose bars `best` ran on, where there are several symbols.
  std::span<const std::string> symbols;  ///< Each row's symbol, where there are several and they are not pooled.
  const Audit* audit = nullptr;
};

/// The heat map is made of `rows`, in any order, so sweep without `Selection::top`. Its metrics may have any names,
/// such as pooled ones; lower is better where a name holds "max_drawdown_pct".
std::string html_report(const ReportSubject& subject, const SweepResult& rows, const SweepReport& report = {});

/// `closes` has the close at each of `run.time`. Those may be merged candles or a session's bars, so take the values
/// of `evaluate("close", ...)` with the same market options and bounds. Left empty, only the trades' prices are drawn.
/// Throws InputError if it has another length. A portfolio's page has no chart of prices, so leave it empty there.
std::string html_report(const ReportSubject& subject, const RunResult& run, std::span<const double> closes);

std::string html_report(const ReportSubject& subject, const WalkForwardResult& result);

}  // namespace backsweep
