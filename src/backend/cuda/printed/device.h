#pragma once

#include <memory>

#include "backend/device/device.h"

namespace backsweep::cuda {

/// The GPU of that number, for kernels that are printed at run time. Throws BackendError, saying why, without CUDA in
/// the build or a usable GPU.
std::unique_ptr<device::Device> open_printed_device(int card = 0);

}  // namespace backsweep::cuda
