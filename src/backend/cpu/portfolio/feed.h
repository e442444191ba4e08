#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/cpu/portfolio/panel_filler.h"
#include "trading/account/portfolio/cells.h"
#include "trading/account/runs.h"

// What does not depend on the account is worked out here for every fast back end, on the threads of the caller's arena.

namespace backsweep::cpu {

/// All that some rows of a portfolio read, for one stretch of time after another.
class PortfolioFeed {
 public:
  /// Only the account's program needs cells, which are the `tables`.
  PortfolioFeed(const Job& job, const trading::account::Runs& runs, plan::PortfolioPlan& plan, const Kernels& kernels,
                bool needs_cells);

  /// Moves to the next stretch. False after the last that a window reaches.
  bool advance();
  int first_time() const { return first_time_; }
  int end_time() const { return end_time_; }
  /// Of all the stretches.
  double share() const { return static_cast<double>(end_time_ - first_time_) / last_end_; }

  const Panels& panels() const { return filler_.panels(); }
  const plan::PortfolioPlan& plan() const { return panels().plan(); }
  const trading::account::RunProgram& program_of(const plan::PortfolioRow& row) const {
    return *programs_[row.program];
  }
  const trading::account::TableSpans& tables() const { return cells_->all(); }
  /// By the slots of the row's program.
  std::vector<std::span<const std::byte>> inputs_of(const plan::PortfolioRow& row) const;

 private:
  PanelFiller filler_;
  std::optional<trading::account::Cells> cells_;
  std::vector<const trading::account::RunProgram*> programs_;
  int stretch_ = 0;
  int last_end_ = 0;
  int first_time_ = 0;
  int end_time_ = 0;
};

/// What the runs of one part may take on the CPU.
inline constexpr std::size_t kMostRunBytes = std::size_t{160} << 20;

/// The bytes that one run of a program keeps for all its symbols.
std::size_t symbol_bytes(const Job& job, const plan::StepProgram& program);

/// Plans a batch in parts, each with as many rows as fit in memory. `share_of_memory` is what a part's runs would take,
/// over what they may.
void plan_portfolio_in_parts(
    const Job& job, const Batch& batch, const trading::account::Runs& runs,
    const std::function<double(const plan::PortfolioPlan& plan, RowNumbers rows)>& share_of_memory,
    const std::function<void(plan::PortfolioPlan& plan, RowNumbers rows)>& run_part);

/// Feeds such parts to the account's program, whose runs may take `most_run_bytes`.
void feed_in_parts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Kernels& kernels,
                   std::size_t most_run_bytes,
                   const std::function<void(PortfolioFeed& feed, RowNumbers rows)>& run_part);

/// As Backend::evaluate.
std::vector<double> evaluate_portfolio(const Job& job, std::span<const double> parameters, const Kernels& kernels);

}  // namespace backsweep::cpu
