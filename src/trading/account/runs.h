#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "plan/portfolio/decision_times.h"
#include "trading/account/request.h"
#include "trading/account/tables.h"
#include "trading/dealings.h"
#include "trading/terms.h"

namespace backsweep::trading::account {

/// One program for the runs whose decisions have the same steps.
struct RunProgram {
  plan::StepProgram steps;
  int first_result = 0;    ///< The memory from this item on is a run's results.
  bool remembers = false;  ///< Whether its decisions depend on the bars before a window.
};

/// All that a back end needs to take a batch down Route::kAccount. A run is one row in one window: it has its row's
/// inputs, these constants, and memory of its own. Any thread may call.
class Runs {
 public:
  /// `log_size` is for a Request that needs the log.
  Runs(const Job& job, std::span<const Window> windows, const Request& request, std::size_t log_size = 0);

  const Request& request() const { return request_; }
  std::span<const Span> spans() const { return spans_; }
  const Tables& tables() const { return tables_; }
  /// Only of a portfolio.
  const plan::DecisionTimes& decision_times() const { return *decision_times_; }
  /// It lasts as long as this object.
  const RunProgram& program_for(const plan::StepProgram& decisions) const;

  std::vector<double> constants(const RunProgram& program, const Span& span) const;
  std::size_t memory(const RunProgram& program) const { return program.steps.memory + log_size_; }
  /// The program must run from this bar or an earlier one, up to the span's end or further.
  static int first_bar(const RunProgram& program, const Span& span) { return program.remembers ? 0 : span.begin; }

  /// From a run's results. The notices are all that were counted.
  Outcome outcome(const Span& span, const double* results, std::span<BlockSums> blocks) const;
  void read_log(const RunProgram& program, const double* results, Trace& trace) const;
  /// For a run that gave this outcome.
  static std::size_t log_size(const Job& job, const Window& window, const Outcome& outcome);

 private:
  const Job& job_;
  Request request_;
  std::size_t log_size_;
  std::vector<Span> spans_;
  Tables tables_;
  std::optional<plan::DecisionTimes> decision_times_;
  mutable std::mutex mutex_;
  mutable std::map<plan::StepProgram, RunProgram> programs_;
};

}  // namespace backsweep::trading::account
