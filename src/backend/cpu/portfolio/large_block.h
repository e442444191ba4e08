#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <utility>

#include "core/large_vector.h"

namespace backsweep::cpu {

/// Zeroed memory that is handed out in order. It is in huge pages where the system gives them on request, since a walk
/// over symbols would otherwise meet another page at nearly every one.
class LargeBlock {
 public:
  explicit LargeBlock(std::size_t bytes)
      : size_(bytes + kLine),
        memory_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
    ask_for_huge_pages(memory_, size_);
  }
  LargeBlock(const LargeBlock&) = delete;
  LargeBlock& operator=(const LargeBlock&) = delete;
  ~LargeBlock() { munmap(memory_, size_); }

  /// What taking so many bytes uses up, as each piece starts a line of the cache.
  static constexpr std::size_t room(std::size_t bytes) { return (bytes + kLine - 1) / kLine * kLine; }
  std::byte* take(std::size_t bytes) {
    return static_cast<std::byte*>(memory_) + std::exchange(used_, used_ + room(bytes));
  }

 private:
  static constexpr std::size_t kLine = 64;

  std::size_t size_;
  void* memory_;
  std::size_t used_ = 0;
};

}  // namespace backsweep::cpu
