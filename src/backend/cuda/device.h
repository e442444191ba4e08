#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace backsweep::cuda {

/// Turns this thread to a GPU, and at its end back to where the caller had it. Each thread's kernels run in order, and
/// beside those of other threads. The end waits for them, so that their memory can pass to another thread.
class OpenCard {
 public:
  /// Whoever first opens a card calls `card_name` next, which says what is wrong with it.
  explicit OpenCard(int card) noexcept;
  OpenCard(const OpenCard&) = delete;
  OpenCard& operator=(const OpenCard&) = delete;
  ~OpenCard();

 private:
  CUcontext earlier_context_ = nullptr;
};

/// Throws BackendError if no kernel can run there.
const std::string& card_name(int card);

// Of the GPU that is open.
int open_card_number();
int multiprocessors();
struct CardBytes {
  std::size_t free = 0, total = 0;
};
CardBytes card_bytes();
bool has_slow_doubles();

inline unsigned blocks_for(std::size_t threads, unsigned per_block) { return (threads + per_block - 1) / per_block; }

/// Throws BackendError if a kernel could not be launched.
void check_launch();

// These run in order with this thread's kernels. A download waits for them.
void download(void* to, const void* from, std::size_t bytes);
/// The first `bytes` of each of `count` items that lie `stride` bytes apart.
void download_each(void* to, const void* from, std::size_t bytes, std::size_t stride, std::size_t count);
void zero(void* memory, std::size_t bytes);
void wait_for_kernels();

/// Work that runs in order, beside all other work. A copy returns once the host's memory is free.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  cudaStream_t handle() const { return handle_; }
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  void zero(void* memory, std::size_t bytes) const;
  void wait() const;

 private:
  cudaStream_t handle_ = nullptr;
};

/// Host memory that the card writes to directly, which threads can do at once. It is kept between calls.
class PinnedMemory {
 public:
  /// Waits for this thread's kernels. The items last until the next call.
  template <class T>
  std::span<const T> fetch(const T* from, std::size_t count) {
    return {static_cast<const T*>(fetch_bytes(from, count * sizeof(T))), count};
  }

 private:
  const void* fetch_bytes(const void* from, std::size_t bytes);

  std::unique_ptr<void, decltype(&cudaFreeHost)> memory_{nullptr, cudaFreeHost};
  std::size_t capacity_ = 0;
};

/// Memory of the GPU that is open, handed out in order and taken back all at once. It is kept between calls, since
/// allocating costs more than a small sweep.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Takes everything back, and makes room for `bytes`.
  void reset(std::size_t bytes);
  /// Returns its memory to the card.
  void release();
  /// The most that `reset` can be given now.
  std::size_t limit() const;
  int card() const { return card_; }
  std::size_t capacity() const { return capacity_; }

  /// What `count` items add to the room needed.
  template <class T>
  static constexpr std::size_t room(std::size_t count) {
    return (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
  }

  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(take_bytes(room<T>(count)));
  }

  /// Runs beside the kernels already launched, and before any launched later. Null for no items.
  template <class T>
  T* copy(std::span<const T> items) {
    if (items.empty()) return nullptr;
    T* memory = take<T>(items.size());
    upload(static_cast<void*>(memory), static_cast<const void*>(items.data()), items.size_bytes());
    return memory;
  }

  template <class T>
  T* copy(const std::vector<T>& items) {
    return copy(std::span(items));
  }

  /// Copies to memory already taken, and returns once it is there. Any thread may call it.
  void send(double* to, std::span<const double> values) const;

 private:
  static constexpr std::size_t kAlignment = 256;

  void* take_bytes(std::size_t bytes);
  void upload(void* to, const void* from, std::size_t bytes);

  int card_ = open_card_number();
  Stream copies_;
  cudaEvent_t copied_ = nullptr;
  char* memory_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

/// What one thread of the host needs to run parts of a batch.
struct Queue {
  Arena arena;
  PinnedMemory outcomes;
};

/// Kernels need some for their stacks, and a desktop for its screen.
constexpr std::size_t usable_part_of(std::size_t bytes) { return bytes / 4 * 3; }

struct Memory {
  Arena for_prices;
  std::deque<Queue> queues{1};
  std::size_t budget = 0;  ///< For all the queues, when the driver was last asked.
};

using MemoryLease = std::unique_ptr<Memory, void (*)(Memory*)>;

/// On the GPU that is open. Up to 2 GB outlives its lease, for the process's next back end there.
MemoryLease lease_memory();

}  // namespace backsweep::cuda
