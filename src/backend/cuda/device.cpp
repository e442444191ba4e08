#include "backend/cuda/device.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "backend/cuda/driver.h"
#include "backend/cuda/gpu_check.h"
#include "backsweep/error.h"

namespace backsweep::cuda {
namespace {

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // So that a later launch is not blamed for it.
  throw BackendError("", fmt::format("CUDA failed to {}: {}", doing, cudaGetErrorString(status)),
                     "use the cpu back end");
}

/// Returns the memory that was kept for the card before.
Memory* swap_spare(int card, Memory* memory) {
  static std::mutex mutex;
  static std::map<int, Memory*> spare;  // Never freed, since the CUDA runtime may be gone by then.
  const std::lock_guard lock(mutex);
  return std::exchange(spare[card], memory);
}

}  // namespace

const std::string& card_name(int card) {
  // Checking takes longer than a small sweep. A check that throws is made again by the next call.
  static std::mutex mutex;
  static std::map<int, std::string> names;
  const std::lock_guard lock(mutex);
  return names.contains(card) ? names.at(card) : names.emplace(card, check_gpu(card)).first->second;
}

OpenCard::OpenCard(int card) noexcept {
  static auto* const kGetContext = find_driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  if (kGetContext != nullptr) kGetContext(&earlier_context_);
  cudaSetDevice(card);
}

OpenCard::~OpenCard() {
  static auto* const kSetContext = find_driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  cudaStreamSynchronize(nullptr);
  if (kSetContext != nullptr) kSetContext(earlier_context_);
}

int open_card_number() {
  int card = 0;
  check(cudaGetDevice(&card), "tell which GPU is open");
  return card;
}

void wait_for_kernels() { check(cudaStreamSynchronize(nullptr), "run the kernels"); }

void check_launch() { check(cudaGetLastError(), "launch a kernel"); }

void download(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "run the kernels");
}

void download_each(void* to, const void* from, std::size_t bytes, std::size_t stride, std::size_t count) {
  if (bytes == stride || count == 1) return download(to, from, bytes * count);
  check(cudaMemcpy2D(to, bytes, from, stride, bytes, count, cudaMemcpyDeviceToHost), "run the kernels");
}

int multiprocessors() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, open_card_number()),
        "count the GPU's multiprocessors");
  return count;
}

CardBytes card_bytes() {
  CardBytes bytes;
  check(cudaMemGetInfo(&bytes.free, &bytes.total), "measure GPU memory");
  return bytes;
}

bool has_slow_doubles() {
  // A pair of floats takes over a dozen operations for each of a double's.
  constexpr int kMostRatio = 8;
  int ratio = 0;
  check(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, open_card_number()),
        "ask for the GPU's f64 rate");
  return ratio > kMostRatio;
}

Stream::Stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "create a stream"); }

Stream::~Stream() { cudaStreamDestroy(handle_); }

// From pageable memory, the copy returns once the host's array may be freed.
void Stream::upload(void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, handle_), "copy to the GPU");
}

void Stream::download(void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, handle_), "run the kernels");
  wait();
}

void Stream::zero(void* memory, std::size_t bytes) const {
  check(cudaMemsetAsync(memory, 0, bytes, handle_), "clear GPU memory");
}

void Stream::wait() const { check(cudaStreamSynchronize(handle_), "run the kernels"); }

void zero(void* memory, std::size_t bytes) { check(cudaMemsetAsync(memory, 0, bytes), "clear GPU memory"); }

MemoryLease lease_memory() {
  Memory* spare = swap_spare(open_card_number(), nullptr);
  return {spare != nullptr ? spare : new Memory, [](Memory* memory) {
            constexpr std::size_t kMostKept = std::size_t{2} << 30;
            std::size_t bytes = memory->for_prices.capacity();
            for (const Queue& queue : memory->queues) bytes += queue.arena.capacity();
            const OpenCard open(memory->for_prices.card());
            delete (bytes > kMostKept ? memory : swap_spare(memory->for_prices.card(), memory));
          }};
}

const void* PinnedMemory::fetch_bytes(const void* from, std::size_t bytes) {
  if (bytes > capacity_) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "allocate memory for its results");
    memory_.reset(memory);
    capacity_ = bytes;
  }
  download(memory_.get(), from, bytes);
  return memory_.get();
}

Arena::Arena() { check(cudaEventCreateWithFlags(&copied_, cudaEventDisableTiming), "create an event"); }

Arena::~Arena() {
  cudaFree(memory_);
  cudaEventDestroy(copied_);
}

void Arena::upload(void* to, const void* from, std::size_t bytes) {
  copies_.upload(to, from, bytes);
  check(cudaEventRecord(copied_, copies_.handle()), "copy to the GPU");
  check(cudaStreamWaitEvent(nullptr, copied_), "copy to the GPU");
}

void Arena::send(double* to, std::span<const double> values) const {
  check(cudaSetDevice(card_), "open a GPU");
  copies_.upload(to, values.data(), values.size_bytes());
  copies_.wait();
}

void Arena::reset(std::size_t bytes) {
  wait_for_kernels();
  used_ = 0;
  if (bytes <= capacity_) return;
  release();
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("allocate {} MB on the GPU", bytes >> 20));
  memory_ = static_cast<char*>(memory);
  capacity_ = bytes;
}

void Arena::release() {
  capacity_ = used_ = 0;
  if (memory_ != nullptr) check(cudaFree(std::exchange(memory_, nullptr)), "free GPU memory");
}

std::size_t Arena::limit() const { return capacity_ + usable_part_of(card_bytes().free); }

void* Arena::take_bytes(std::size_t bytes) {
  if (bytes > capacity_ - used_) throw std::logic_error("the GPU arena was sized too small");
  return memory_ + std::exchange(used_, used_ + bytes);
}

}  // namespace backsweep::cuda
