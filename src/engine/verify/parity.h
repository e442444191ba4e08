#pragma once

#include <optional>
#include <span>
#include <string>

#include "backend/backend.h"
#include "backsweep/parity.h"
#include "engine/checkpoint/record.h"
#include "language/grid.h"

namespace backsweep {

/// The same job in another precision.
Job with_precision(Job job, Precision precision);
/// The same job with other starting cash, if any is given.
Job with_cash(Job job, std::optional<double> cash);

/// Builds a ParityReport from rows that one back end has run both in f32 and in f64.
class Parity {
 public:
  Parity(Backend& backend, const Job& job, const Window& window, std::span<const Axis> axes)
      : backend_(backend), job_(job), window_(window), axes_(axes) {}

  /// Traces the row in both precisions if its trades differ.
  void add(std::span<const double> parameters, const Outcome& f32, const Outcome& f64);
  const ParityReport& report() const { return report_; }
  /// Throws VerifyError, with the report and its worst row, unless the report passes.
  void require_pass() const;
  void carry(CheckpointRecord& record);

 private:
  Backend& backend_;
  Job job_;
  Window window_;
  std::span<const Axis> axes_;
  ParityReport report_;
  double worst_share_ = 0;  ///< Of a limit.
  std::string worst_row_;
};

}  // namespace backsweep
