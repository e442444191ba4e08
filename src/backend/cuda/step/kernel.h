#pragma once

#include <cuda.h>

#include "backend/cuda/step/ptx.h"

namespace backsweep::cuda {

/// PTX, compiled by the driver for the GPU that is open.
class PtxKernel {
 public:
  /// Throws BackendError.
  explicit PtxKernel(const std::string& ptx);

  /// In order with the stream's other kernels, and without waiting.
  void launch(void* arguments, unsigned lanes, unsigned spans, unsigned threads,
              CUstream stream = CU_STREAM_PER_THREAD) const;

 private:
  CUfunction function_ = nullptr;
};

class StepKernel : private PtxKernel {
 public:
  /// A program is compiled once in a process for each GPU. Throws BackendError.
  static const StepKernel& of(const plan::StepProgram& program);

  bool keeps_a_total() const { return keeps_a_total_; }
  void launch(CycleArguments arguments, unsigned spans) const;
  void launch(RunArguments arguments) const { PtxKernel::launch(&arguments, arguments.lanes.count, 1, kRunThreads); }
  void launch(PortfolioArguments arguments) const {
    PtxKernel::launch(&arguments, arguments.run.lanes.count, 1, kPortfolioThreads);
  }

  explicit StepKernel(const plan::StepProgram& program);

 private:
  bool keeps_a_total_;
};

}  // namespace backsweep::cuda
