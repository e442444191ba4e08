#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backsweep/html_report.h"
#include "engine/setup/setup.h"

namespace backsweep::html {

/// The data that a result ran on. `symbol` picks one of several that were swept alone.
std::optional<PriceData> data_of(const ReportSubject& subject, std::string_view symbol);

/// What a run and a walk-forward have in common. Every curve has a value for each time, but `closes` may be empty.
struct History {
  /// Both throw InputError for a curve of another length.
  History(const ReportSubject& subject, const RunResult& run, std::span<const double> run_closes,
          std::string_view symbol);
  History(const ReportSubject& subject, const WalkForwardResult& result);

  /// Some bars that were traded with one combination: all of a run's, or a fold's.
  struct ChosenSpan {
    Window window;
    std::vector<double> parameters;
    std::optional<double> cash;
  };

  std::span<const Time> time;
  std::span<const double> closes;
  std::span<const double> equity;
  std::span<const double> held_equity;
  std::span<const Trade> trades;
  std::span<const FilledOrder> fills;
  const DailyReturns& returns;
  double start_equity;
  TradeFigures figures;
  std::string_view benchmark;
  std::span<const std::string> symbols;            ///< Of a portfolio.
  std::span<const std::string> order_ids;          ///< Of a Pine script.
  std::vector<std::pair<int, OpenPosition>> open;  ///< With their symbols.

  /// The strategy and its bars, set up again. Null where the subject lacks the data that the result came from.
  std::unique_ptr<Setup> setup;
  Window window;  ///< Of `time`, among the setup's bars.
  std::vector<ChosenSpan> spans;

  bool is_in_money() const { return figures != TradeFigures::kPercent; }
  /// A trade's result as the page counts it.
  double gain_of(const Trade& trade) const { return is_in_money() ? trade.profit : trade.pnl_pct; }
  /// The money that 1 of `equity` stands for.
  double money_per_equity() const;
  double point_value_of(int symbol) const { return setup ? setup->job_of(symbol).rules.point_value : 1; }
  /// The money of which a trade's percentages are.
  double entry_value_of(const Trade& trade) const {
    return trade.units * std::abs(trade.entry_price) * point_value_of(trade.symbol);
  }

 private:
  /// `choices` has a row for each of `spans`, whose parameters it fills in.
  void set_up(const ReportSubject& subject, std::string_view symbol, const std::vector<Column>& choices);
};

}  // namespace backsweep::html
