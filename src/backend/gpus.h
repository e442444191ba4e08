#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/backend.h"
#include "backend/device/probe.h"
#include "backsweep/devices.h"
#include "backsweep/options.h"

namespace backsweep {

/// Which GPUs may be used, and how. As in Options.
struct GpuRequest {
  BackendKind kind = BackendKind::kAuto;
  Precision precision = Precision::kAuto;
  std::string device;
  int threads = 0;
  bool needs_gpu = kind == BackendKind::kAuto;  ///< Otherwise OpenCL may take a CPU, if it has nothing else.
};

/// One that is open, or several that work as one, in the precision that suits it.
struct Gpu {
  std::unique_ptr<Backend> backend;
  BackendKind kind = BackendKind::kCuda;
  /// Whether it takes every row through every bar, as a DeviceBackend does.
  bool takes_every_bar = false;
  /// It may take a few hundredths of a second, and throw BackendError.
  std::function<device::Rates()> measure;
};

/// Those in Options::device, which commas part.
std::vector<std::string> device_ids(const std::string& listed);

using TakeGpu = std::function<bool(Gpu gpu)>;

/// Opens those that suit the request and the job, CUDA's first, for as long as `take` returns true. Throws
/// BackendError, saying why, if there is none.
void open_gpus(const GpuRequest& request, const Job& job, const TakeGpu& take);

/// Of those that `open` gives: CUDA's, or else the fastest.
Gpu best_gpu(const std::function<void(const TakeGpu& take)>& open);

/// Opens, tests and times every device.
DeviceListing list_devices();

}  // namespace backsweep
