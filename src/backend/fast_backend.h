#pragma once

#include "backend/backend.h"
#include "trading/account/runs.h"

namespace backsweep {

/// A run on the account route that has ended.
struct EndedRun {
  std::size_t row;
  std::size_t window;
  int first_decision;
  const trading::account::RunProgram& program;
  const double* results;
};
/// Called from any thread.
using RunEnded = std::function<void(const EndedRun& run)>;

/// Runs accounts, and makes outcomes and traces of what they leave.
class AccountRunner {
 public:
  virtual ~AccountRunner() = default;

  /// As Backend's calls, by Route::kAccount.
  BatchResult run_on_account(const Job& job, const Batch& batch, const Progress& progress);
  Trace trace_on_account(const Job& job, std::span<const double> parameters, const Window& window);

 protected:
  /// It may leave rows for its caller to run elsewhere. Their outcomes stay unset, and a trace empty.
  virtual void run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs,
                            const Progress& progress, const RunEnded& run_ended) = 0;
};

/// What the CPU and CUDA back ends share: the choice between the account route and the quick ones.
class FastBackend : public Backend, protected AccountRunner {
 public:
  BatchResult run(const Job& job, const Batch& batch, const Progress& progress) final;
  Trace trace(const Job& job, std::span<const double> parameters, const Window& window) final;

 protected:
  virtual BatchResult run_quickly(const Job& job, const Batch& batch, const Progress& progress) = 0;
  virtual Trace trace_quickly(const Job& job, std::span<const double> parameters, const Window& window) = 0;
};

}  // namespace backsweep
