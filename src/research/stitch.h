#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/reference/history.h"
#include "backsweep/research.h"
#include "engine/setup/meter.h"
#include "engine/setup/setup.h"

namespace backsweep::research {

/// Joins test windows that follow one another into one account.
class Stitch {
 public:
  /// The setup must outlive it.
  Stitch(const Setup& setup, const Window& whole) : setup_(setup), whole_(whole) {}

  /// What the next test window starts with: the equity so far with its interest, or after ruin the first cash again.
  double cash() const;
  /// The trace started with `cash`. A fold that is sat out has none.
  void add(const Window& test, const std::optional<Trace>& trace);
  /// Once every window is added: the account's metrics.
  Outcome outcome() const;
  /// Fills in the trades, fills, time, close and equity, and returns `outcome`.
  Outcome finish(WalkForwardResult& result) &&;

 private:
  /// The equity as the next bar opens, or as it closes, with nothing held since the last close.
  reference::Equity with_interest(bool is_at_close) const;

  const Setup& setup_;
  Window whole_;
  reference::History record_;
  int windows_in_profit_ = 0;
};

struct TestedRow {
  Window window;
  std::optional<std::vector<double>> row;  ///< None for a window that is sat out.
};

/// The Sharpe that a Stitch of these would have on that job's market, mostly at less cost.
double stitched_sharpe(const Setup& setup, Backend& backend, const Job& job, std::span<const TestedRow> tests,
                       double periods_per_year, Meter& meter);

}  // namespace backsweep::research
