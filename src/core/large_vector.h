#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace backsweep {

/// Reserves room that is about to be filled, in huge pages where the system gives them on request. Touching small
/// pages for the first time is otherwise most of what a large result costs.
template <typename Value>
void reserve_large(std::vector<Value>& values, std::size_t count) {
  values.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t bytes = count * sizeof(Value);
  if (bytes < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(values.data()) % kHugePage;
  madvise(reinterpret_cast<char*>(values.data()) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace backsweep
