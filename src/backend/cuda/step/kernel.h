#pragma once

#include <cuda.h>

#include "backend/cuda/step/ptx.h"

namespace backsweep::cuda {

/// A step program, compiled by the driver for the GPU that is open.
class StepKernel {
 public:
  /// A program is compiled once in a process. Throws BackendError.
  static const StepKernel& of(const plan::StepProgram& program);

  bool keeps_a_total() const { return keeps_a_total_; }
  /// How many lanes of a program with statements the card runs at once.
  std::size_t resident_lanes() const;
  /// In order with the other kernels, and without waiting.
  void launch(CycleArguments arguments, unsigned spans) const;
  void launch(RunArguments arguments) const { launch(&arguments, arguments.lanes.count, 1, kRunThreads); }
  void launch(PortfolioArguments arguments) const {
    launch(&arguments, arguments.run.lanes.count, 1, kPortfolioThreads);
  }

  explicit StepKernel(const plan::StepProgram& program);

 private:
  void launch(void* arguments, unsigned lanes, unsigned spans, unsigned threads) const;

  CUfunction function_ = nullptr;
  bool keeps_a_total_;
};

}  // namespace backsweep::cuda
