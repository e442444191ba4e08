#include "backend/cuda/gpu_check.h"

#include <fmt/format.h>

#include <string_view>

#include "backsweep/error.h"

namespace backsweep::cuda {
namespace {

[[noreturn]] void refuse(std::string_view cause, std::string_view remedy = "") {
  cudaGetLastError();  // So that a later launch is not blamed for it.
  throw BackendError("", fmt::format("no GPU can be used, since {}", cause),
                     fmt::format("use the cpu back end{}{}", remedy.empty() ? "" : ", or ", remedy));
}

}  // namespace

std::string check_gpu(int number) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) refuse("no NVIDIA driver is installed");
  const std::string versions = fmt::format("this build is for CUDA {} and the NVIDIA driver for CUDA {}",
                                           dotted(CUDART_VERSION), dotted(driver));

  cudaDeviceProp card{};
  cudaError_t status = cudaSetDevice(number);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&card, number);
  if (status == cudaErrorInsufficientDriver) refuse(versions, "update the driver");
  if (status != cudaSuccess) refuse(fmt::format("CUDA failed to open one: {}", cudaGetErrorString(status)));

  // A context opens on any card that the driver knows. Only loading a kernel shows that the build has code for it.
  status = load_probe_kernel();
  const std::string capability = fmt::format("{} (compute capability {}.{})", card.name, card.major, card.minor);
  if (status == cudaErrorUnsupportedPtxVersion) {
    refuse(fmt::format("the driver must compile the kernels for the {}, and {}", capability, versions),
           "update the driver");
  }
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    const int architecture = 10 * card.major + card.minor;
    // CUDA 13 dropped the cards before compute capability 7.5.
    refuse(fmt::format("this build has no code for the {}", capability),
           fmt::format("build again in a new folder with {}CUDAARCHS={}", architecture < 75 ? "CUDA 12 and " : "",
                       architecture));
  }
  if (status != cudaSuccess) {
    refuse(fmt::format("CUDA failed to load a kernel on the {}: {}", capability, cudaGetErrorString(status)));
  }
  return card.name;
}

}  // namespace backsweep::cuda
