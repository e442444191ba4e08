#pragma once

#include <map>
#include <vector>

#include "backend/cpu/aligned_memory.h"
#include "backend/cpu/columns/schedule.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/trades/account_lanes.h"
#include "trading/single/signals.h"

namespace backsweep::cpu {

/// A plan's rows on Route::kAccount. Those that share a program run side by side, in each window.
class AccountRows {
 public:
  AccountRows(const plan::Plan& plan, const trading::account::Runs& runs, AccountCodes& codes);

  /// What their runs will take.
  std::size_t bytes() const;
  const trading::account::RunProgram& program(std::size_t row) const {
    return *programs_[plan_.decisions[row].program];
  }
  const double* results(std::size_t row, std::size_t window) const {
    return results_[row * runs_.spans().size() + window];
  }

  /// As TileRunner::RowsReady.
  void run(const Schedule& schedule, const Kernels& kernels, int first_row, int count, const trading::Store& store,
           int end);

 private:
  AccountLanes group_of(std::span<const int> rows, std::size_t window, const Schedule& schedule,
                        const trading::Store& store);

  const plan::Plan& plan_;
  const trading::account::Runs& runs_;
  AccountCodes& codes_;
  std::vector<const trading::account::RunProgram*> programs_;  // By program of decisions.
  std::map<int, std::vector<AccountLanes>> groups_;            // By the first of the rows that are ready together.
  std::vector<const double*> results_;                         // By row, then window.
  AlignedMemory registers_;
};

}  // namespace backsweep::cpu
