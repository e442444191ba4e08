#include "backend/cuda/step/kernel.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "backend/cuda/device.h"
#include "backend/cuda/driver.h"
#include "backsweep/error.h"

namespace backsweep::cuda {
namespace {

template <class Function>
Function* driver_function(const char* name) {
  auto* const function = find_driver_function<Function>(name);
  if (function == nullptr)
    throw BackendError("", fmt::format("the NVIDIA driver has no {}", name), "use the cpu back end");
  return function;
}

void check(CUresult status, std::string_view doing) {
  if (status == CUDA_SUCCESS) return;
  const char* problem = "an unknown error";
  driver_function<decltype(cuGetErrorString)>("cuGetErrorString")(status, &problem);
  throw BackendError("", fmt::format("CUDA failed to {}: {}", doing, problem), "use the cpu back end");
}

}  // namespace

const StepKernel& StepKernel::of(const plan::StepProgram& program) {
  static std::mutex mutex;
  static std::map<int, std::map<plan::StepProgram, StepKernel>> by_card;
  const std::lock_guard lock(mutex);
  return by_card[open_card_number()].try_emplace(program, program).first->second;
}

StepKernel::StepKernel(const plan::StepProgram& program)
    : PtxKernel(print_ptx(program)), keeps_a_total_(!program.outputs.empty() && plan::keeps_a_total(program)) {}

PtxKernel::PtxKernel(const std::string& ptx) {
  CUmodule module = nullptr;
  check(driver_function<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module, ptx.c_str()),
        "compile a step program");
  check(driver_function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&function_, module, kStepKernelName),
        "load a step program");
}

void StepKernel::launch(CycleArguments arguments, unsigned spans) const {
  const unsigned lanes = arguments.lanes.count;
  PtxKernel::launch(&arguments, lanes, spans, lanes * spans > 1U << 14 && lanes >= 128 ? 128 : 32);
}

void PtxKernel::launch(void* arguments, unsigned lanes, unsigned spans, unsigned threads, CUstream stream) const {
  static auto* const kLaunch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  std::array<void*, 1> pointers{arguments};
  check(kLaunch(function_, blocks_for(lanes, threads), spans, 1, threads, 1, 1, 0, stream, pointers.data(), nullptr),
        "launch a step program");
}

}  // namespace backsweep::cuda
