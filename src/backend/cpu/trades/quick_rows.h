#pragma once

#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/cpu/columns/schedule.h"
#include "backend/cpu/trades/section.h"
#include "backend/cpu/trades/shared_trades.h"
#include "trading/single/broker.h"

namespace backsweep::cpu {

/// The rows of a plan, on the routes that need no account.
class QuickRows {
 public:
  /// One thread's. It outlives a plan, so that its pages are touched once.
  struct Memory {
    std::vector<trading::RunState> states;
    TradeSharing::Memory for_sharing;
  };

  /// Where the batch's answers go: by row, then window.
  struct Results {
    trading::Detail detail;
    trading::RunOutputs outputs;  ///< The first run's.
    Outcome* outcomes;
  };

  /// `numbers` has each row's place in the batch. The plan's rows are moved to the schedule's slots.
  QuickRows(plan::Plan& plan, const Schedule& schedule, RowNumbers numbers, const Results& results,
            TapeSection& section, Memory& memory);

  /// As TileRunner::RowsReady. After a window's last bar, it writes the outcomes.
  void run(int first_row, int count, const trading::Store& store, int end);

 private:
  template <trading::Detail kDetail>
  void run_window(std::size_t window, int first_row, int count, const trading::Store& store, int end);

  std::span<const plan::Row> rows_;
  RowNumbers numbers_;
  Results results_;
  TapeSection& section_;
  std::span<trading::RunState> states_;  // By window, then row.
  std::vector<TradeSharing> sharings_;   // By row, or none.
};

}  // namespace backsweep::cpu
