#pragma once

#include <vector>

#include "backend/cuda/columns/columns.h"
#include "trading/account/runs.h"

namespace backsweep::cuda {

/// A batch's tables in device memory.
using DeviceTables = std::array<const double*, plan::kMostTables>;
/// Takes all of `arena`.
DeviceTables upload_tables(const trading::account::Tables& tables, Arena& arena);

/// A plan's rows on Route::kAccount. A thread runs one row in one window, and those with one program are one launch.
class AccountLaunches {
 public:
  AccountLaunches(const plan::Plan& plan, const trading::account::Runs& runs);

  /// What `launch` takes from the arena.
  std::size_t room() const;
  void launch(const plan::Plan& plan, const Columns& columns, const DeviceTables& tables, Arena& arena);

  using Ended = std::function<void(std::size_t row, std::size_t window, const trading::account::RunProgram& program,
                                   const double* results)>;
  /// Waits for the kernels.
  void report(const Ended& ended) const;

 private:
  struct Group {
    const trading::account::RunProgram* program;
    std::vector<std::uint32_t> rows;
    double* memory = nullptr;  // By window, then row.
  };

  std::size_t lanes_of(const Group& group) const { return group.rows.size() * runs_.spans().size(); }

  const trading::account::Runs& runs_;
  std::vector<Group> groups_;
};

}  // namespace backsweep::cuda
