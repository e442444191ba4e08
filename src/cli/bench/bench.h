#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/ceilings.h"
#include "backsweep/options.h"
#include "cli/bench/findings.h"

// The benchmarks of `backsweep bench`. Each throws VerifyError rather than time a step that gives other results.

namespace backsweep::bench {

struct Settings {
  int threads = 0;
  bool is_quick = false;  ///< Few bars and short timings.
  std::string device;     ///< OpenCL's. Empty: its fastest GPU.
  /// These throw BackendError where there is no GPU.
  std::function<std::unique_ptr<Backend>()> open_gpu = [] { return make_cuda_backend(); };
  std::function<Ceilings()> gpu_ceilings = cuda::measure_ceilings;
};

struct SweepInput {
  Strategy strategy;
  Bars bars;
  Options options;
  std::vector<std::string> metrics;
};

Findings precision(const Settings& settings);
Findings ladder(const Settings& settings);
Findings timeframes(const Settings& settings);
/// Without a sweep of the user's own, that of `timeframes`.
Findings roofline(const Settings& settings, const std::optional<SweepInput>& own = {});

}  // namespace backsweep::bench
