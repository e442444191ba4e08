#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace backsweep::cuda {

/// Creates the context on the GPU of that number, loads a kernel on it and returns its name. Throws BackendError,
/// saying what is lacking, unless this build's kernels can run there.
std::string check_gpu(int number = 0);

/// Has the driver load an empty kernel that was compiled for the same GPUs as all the others.
cudaError_t load_probe_kernel();

/// Such as "12.4" for CUDA's 12040.
inline std::string dotted(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace backsweep::cuda
