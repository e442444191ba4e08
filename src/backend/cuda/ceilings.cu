// Kernels that do nothing but compute, or nothing but move memory.

#include "backend/cuda/ceilings.h"

#include <algorithm>

#include "backend/cuda/device.h"
#include "backend/cuda/gpu_check.h"
#include "core/stopwatch.h"

namespace backsweep::cuda {
namespace {

constexpr unsigned kThreadsPerBlock = 256;
constexpr std::size_t kComputeThreads = 1 << 21;
constexpr int kChains = 8;
constexpr int kRounds = 4096;
constexpr std::size_t kMostStreamedBytes = std::size_t{2} << 30;

template <class Real>
__global__ void multiply_add_kernel(Real factor, Real term, double* results) {
  Real chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = static_cast<Real>(threadIdx.x + i);
#pragma unroll 32
  for (int round = 0; round < kRounds; ++round) {
    for (Real& chain : chains) chain = fma(chain, factor, term);
  }
  Real sum = 0;
  for (const Real chain : chains) sum += chain;
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void stream_kernel(double2* values, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= count) return;
  const double2 value = values[index];
  values[index] = {value.y, value.x};
}

// The best of several launches, each waited for by fetching a value from `written`.
template <class Launch>
double best_launch_seconds(const void* written, const Launch& launch) {
  return best_seconds(false, [&] {
    launch();
    check_launch();
    double value = 0;
    download(&value, written, sizeof(value));
  });
}

template <class Real>
double flops(Arena& arena) {
  arena.reset(Arena::room<double>(kComputeThreads));
  auto* results = arena.take<double>(kComputeThreads);
  const double seconds = best_launch_seconds(results, [&] {
    multiply_add_kernel<Real><<<blocks_for(kComputeThreads, kThreadsPerBlock), kThreadsPerBlock>>>(0.75, 1, results);
  });
  return 2.0 * kComputeThreads * kChains * kRounds / seconds;
}

double bandwidth(Arena& arena) {
  const std::size_t count = std::min(kMostStreamedBytes, arena.limit() / 2) / sizeof(double2);
  arena.reset(Arena::room<double2>(count));
  auto* values = arena.take<double2>(count);
  zero(values, count * sizeof(double2));
  const double seconds = best_launch_seconds(
      values, [&] { stream_kernel<<<blocks_for(count, kThreadsPerBlock), kThreadsPerBlock>>>(values, count); });
  return 2.0 * count * sizeof(double2) / seconds;
}

}  // namespace

Ceilings measure_ceilings() {
  const OpenCard open(0);
  card_name(0);
  Arena arena;
  return {flops<double>(arena), flops<float>(arena), bandwidth(arena)};
}

std::string versions() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return "runtime " + dotted(CUDART_VERSION) + ", driver " + (driver > 0 ? dotted(driver) : "none");
}

}  // namespace backsweep::cuda
