#include "engine/verify/parity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/setup/names.h"

namespace backsweep {
namespace {

// A trade that moved counts once, and so does one that appeared or vanished.
std::size_t without_twin(std::vector<Trade> ours, std::vector<Trade> theirs) {
  const auto key = [](const Trade& trade) {
    return std::tuple(trade.entry_bar, trade.exit_bar, trade.side, trade.symbol);
  };
  // A portfolio's trades are in the order of their exits.
  for (std::vector<Trade>* trades : {&ours, &theirs}) std::ranges::sort(*trades, {}, key);
  std::size_t twins = 0;
  for (auto a = ours.begin(), b = theirs.begin(); a != ours.end() && b != theirs.end();) {
    const auto order = key(*a) <=> key(*b);
    twins += order == 0 ? 1 : 0;
    if (order <= 0) ++a;
    if (order >= 0) ++b;
  }
  return std::max(ours.size(), theirs.size()) - twins;
}

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
}

}  // namespace

Job with_precision(Job job, Precision precision) {
  job.precision = precision;
  return job;
}

Job with_cash(Job job, std::optional<double> cash) {
  if (cash) job.rules.cash = cash;
  return job;
}

void Parity::add(std::span<const double> parameters, const Outcome& f32, const Outcome& f64) {
  const double count_change = distance(f32[Metric::kTrades], f64[Metric::kTrades]);
  const double count_change_pct = 100 * count_change / std::max(1.0, f64[Metric::kTrades]);
  const double pnl_change = distance(f32[Metric::kPnlPct], f64[Metric::kPnlPct]);
  ++report_.rows;
  report_.trades += static_cast<std::uint64_t>(f64[Metric::kTrades]);
  report_.shifted_by_count += static_cast<std::uint64_t>(count_change);
  report_.largest_count_change_pct = std::max(report_.largest_count_change_pct, count_change_pct);
  report_.largest_pnl_change = std::max(report_.largest_pnl_change, pnl_change);
  if (f32.fingerprint != f64.fingerprint) {
    const auto trades = [&](Precision precision) {
      return backend_.trace(with_precision(job_, precision), parameters, window_).trades;
    };
    report_.shifted_by_bars += without_twin(trades(Precision::kF32), trades(Precision::kF64));
  }

  const double share =
      std::max(count_change_pct / ParityReport::kMostCountChangePct, pnl_change / ParityReport::kMostPnlChange);
  if (share <= worst_share_) return;
  worst_share_ = share;
  worst_row_ = fmt::format("The worst row{}{} has {} trades and pnl_pct {:.4f} in f32, but {} and {:.4f} in f64",
                           parameters.empty() ? "" : " ", describe_combination(axes_, parameters), f32[Metric::kTrades],
                           f32[Metric::kPnlPct], f64[Metric::kTrades], f64[Metric::kPnlPct]);
}

void Parity::carry(CheckpointRecord& record) {
  record.carry(report_.rows, report_.trades, report_.shifted_by_count, report_.shifted_by_bars,
               report_.largest_count_change_pct, report_.largest_pnl_change, worst_share_, worst_row_);
}

void Parity::require_pass() const {
  if (report_.passes()) return;
  throw VerifyError(
      spell("`--precision f32` changes a row by more than {}% of its trades or {} points of pnl_pct.\n{}.\n{}.\n"
            "Use `--precision f64` for this strategy and data.",
            ParityReport::kMostCountChangePct, ParityReport::kMostPnlChange, to_string(report_), worst_row_));
}

std::string to_string(const ParityReport& report) {
  return fmt::format(
      "f32 against f64 on {}: of {}, {} shifted by count and {} by bars; largest change in a row's count {:.3g}%, in "
      "pnl_pct {:.3g}",
      count_of(report.rows, "row"), count_of(report.trades, "trade"), with_commas(report.shifted_by_count),
      with_commas(report.shifted_by_bars), report.largest_count_change_pct, report.largest_pnl_change);
}

}  // namespace backsweep
