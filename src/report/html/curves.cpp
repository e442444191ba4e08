#include "report/html/curves.h"

#include <algorithm>

#include "backsweep/error.h"
#include "backsweep/results.h"
#include "core/count.h"

namespace backsweep::html {
namespace {

constexpr std::size_t kMaxPoints = 8000;
constexpr std::size_t kMaxTrades = 2000;
constexpr int kCurveDigits = 8;

// At most `limit` positions, rising: both ends, and the lowest and highest value of each of some equal stretches.
std::vector<std::size_t> extremes(std::span<const double> values, std::size_t limit) {
  if (values.size() <= limit) return positions(values.size());
  const std::size_t stretches = (limit - 2) / 2;
  std::vector<std::size_t> kept{0};
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const auto start = [&](std::size_t place) { return values.begin() + place * values.size() / stretches; };
    const auto [lowest, highest] = std::minmax_element(start(stretch), start(stretch + 1));
    kept.push_back(std::min(lowest, highest) - values.begin());
    kept.push_back(std::max(lowest, highest) - values.begin());
  }
  kept.push_back(values.size() - 1);
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  return kept;
}

Json curve(std::span<const Time> time, std::span<const double> values) {
  if (!values.empty() && values.size() != time.size()) {
    throw InputError(
        "",
        fmt::format("the report was given {} for {}", count_of(values.size(), "value"), count_of(time.size(), "bar")),
        "it needs one for each bar that was traded");
  }
  const std::vector<std::size_t> bars = extremes(values, kMaxPoints);
  return object({{"time", array(bars, [&](std::size_t bar) { return milliseconds(time[bar]); })},
                 {"values", array(bars, [&](std::size_t bar) { return rounded(values[bar], kCurveDigits); })}});
}

std::vector<double> drawdown_pct(std::span<const double> equity, double start) {
  std::vector<double> falls;
  falls.reserve(equity.size());
  double peak = start;
  for (const double value : equity) {
    peak = std::max(peak, value);
    falls.push_back(100 * (value / peak - 1));
  }
  return falls;
}

Json trade_columns(const History& history, Notes& notes) {
  const std::span<const Trade> trades = history.trades;
  std::vector<double> profits;
  profits.reserve(trades.size());
  for (const Trade& trade : trades)
    profits.push_back(history.figures == TradeFigures::kPercent ? trade.pnl_pct : trade.profit);
  const std::vector<std::size_t> rows = extremes(profits, kMaxTrades);
  if (rows.size() < trades.size()) {
    notes.push_back(fmt::format("Thinned to {} of {}: the first, the last, and the best and worst of each stretch.",
                                with_commas(rows.size()), count_of(trades.size(), "trade")));
  }
  const auto numbers = [&](std::string_view title, std::string_view kind, double Trade::* member) {
    return column(title, kind, rows, [&](std::size_t row) { return rounded(trades[row].*member, kCurveDigits); });
  };
  const auto times = [&](std::string_view title, std::int32_t Trade::* bar) {
    return column(title, "time", rows, [&](std::size_t row) { return milliseconds(history.time[trades[row].*bar]); });
  };
  Json columns = array({column("trade", "exact", rows, [](std::size_t row) { return row + 1; }),
                        column("side", "text", rows, [&](std::size_t row) { return text(name_of(trades[row].side)); }),
                        times("entry_time", &Trade::entry_bar), numbers("entry_price", "exact", &Trade::entry_price),
                        times("exit_time", &Trade::exit_bar), numbers("exit_price", "exact", &Trade::exit_price)});
  if (!history.symbols.empty()) {
    const auto symbol = [&](std::size_t row) { return name(history.symbols[trades[row].symbol]); };
    columns.insert(columns.begin() + 1, column("symbol", "text", rows, symbol));
  }
  if (history.figures != TradeFigures::kPercent) {
    columns.push_back(numbers("units", "exact", &Trade::units));
    columns.push_back(numbers("profit", "metric", &Trade::profit));
  }
  if (history.figures != TradeFigures::kMoney) columns.push_back(numbers("pnl_pct", "metric", &Trade::pnl_pct));
  columns.push_back(column("reason", "text", rows, [&](std::size_t row) { return text(name_of(trades[row].reason)); }));
  if (history.order_ids.empty()) return columns;
  for (const auto& [title, id] : {std::pair{"entry_id", &Trade::entry_id}, {"exit_id", &Trade::exit_id}}) {
    columns.push_back(column(title, "text", rows, [&, member = id](std::size_t row) {
      return trades[row].*member < 0 ? text("") : name(history.order_ids[trades[row].*member]);
    }));
  }
  return columns;
}

}  // namespace

Json history_json(const History& history) {
  Notes curve_notes;
  if (history.time.size() > kMaxPoints) {
    curve_notes.push_back(
        fmt::format("Thinned from {} to at most {} points a line: the highest and lowest of every {} or so. "
                    "Peaks and troughs are exact; zooming in shows no more bars.",
                    count_of(history.time.size(), "bar"), with_commas(kMaxPoints),
                    count_of(history.time.size() / (kMaxPoints / 2), "bar")));
  }
  Notes trade_notes;
  const Json trades = trade_columns(history, trade_notes);
  return object({{"close", curve(history.time, history.closes)},
                 {"equity", curve(history.time, history.equity)},
                 {"drawdown", curve(history.time, drawdown_pct(history.equity, history.start_equity))},
                 {"heldEquity", curve(history.time, history.buy_and_hold_equity)},
                 {"heldDrawdown", curve(history.time, drawdown_pct(history.buy_and_hold_equity, history.start_equity))},
                 {"heldName", name(history.benchmark)},
                 {"isPortfolio", !history.symbols.empty()},
                 {"startEquity", number(history.start_equity)},
                 {"curveNotes", sentences(curve_notes)},
                 {"trades", trades},
                 {"tradeNotes", sentences(trade_notes)}});
}

}  // namespace backsweep::html
