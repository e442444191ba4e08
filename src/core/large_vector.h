#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace backsweep {

inline constexpr std::size_t kHugePage = 2 << 20;

/// For room that is about to be filled, where the system gives huge pages on request. Touching small pages for the
/// first time is otherwise most of what a large result costs.
inline void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

template <typename Container>
void reserve_large(Container& values, std::size_t count) {
  values.reserve(count);
  ask_for_huge_pages(values.data(), count * sizeof(typename Container::value_type));
}

template <typename Value>
struct UnfilledAllocator : std::allocator<Value> {
  static_assert(std::is_trivially_copyable_v<Value>);

  UnfilledAllocator() = default;
  template <typename Other>
  explicit UnfilledAllocator(const UnfilledAllocator<Other>& /*other*/) {}

  Value* allocate(std::size_t count) {
    Value* values = std::allocator<Value>::allocate(count);
    ask_for_huge_pages(values, count * sizeof(Value));
    return values;
  }
  void construct(Value* /*place*/) {}
};

/// Given a size and no value, it leaves its items unset, so that the threads which fill it also touch its pages.
template <typename Value>
using UnfilledVector = std::vector<Value, UnfilledAllocator<Value>>;

}  // namespace backsweep
