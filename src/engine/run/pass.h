#pragma once

#include <cstdint>
#include <span>

#include "engine/checkpoint/checkpoint.h"
#include "engine/run/pacer.h"
#include "engine/run/row_review.h"
#include "engine/select/collector.h"
#include "engine/setup/combinations.h"

namespace backsweep {

/// One trip of some combinations through a back end, in one window: from batches to a result.
class Pass {
 public:
  /// `verify` is how many of the `count` combinations to rerun.
  Pass(const Setup& setup, Backend& backend, Collector collector, const Window& window, std::uint64_t count,
       std::uint64_t verify, const Monitor& monitor);

  /// Runs them all, but those that the checkpoint holds, if there is one.
  void sweep(const Combinations& combinations, Checkpoint* checkpoint);
  /// For a row that was run elsewhere.
  void add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome);
  /// Gives the monitor its turn.
  void tick() { meter_.add(0); }
  /// Throws VerifyError.
  SweepResult finish() &&;

 private:
  void resume(Checkpoint& checkpoint);
  void run(Batch batch, std::span<const std::uint64_t> indices, Checkpoint* checkpoint);
  void add_all(std::span<const std::uint64_t> indices, const Batch& batch, std::span<const Outcome> outcomes);
  void carry(CheckpointRecord& record);

  const Setup& setup_;
  Backend& backend_;
  Collector collector_;
  Objective ranking_;
  Window window_;
  std::uint64_t count_;
  RowReview review_;
  Meter meter_;
  Pacer pacer_;
};

}  // namespace backsweep
