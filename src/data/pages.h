#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

#include "core/large_vector.h"

namespace backsweep::data {

inline constexpr std::size_t kPage = 4096;

/// Takes the pages of room that is about to be filled. One fault at a time, they would be a large part of reading.
inline void take_pages([[maybe_unused]] void* from, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  if (bytes < 4 * kPage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(from) % kPage;
  madvise(static_cast<char*>(from) + skipped, (bytes - skipped) / kPage * kPage, MADV_POPULATE_WRITE);
#endif
}

/// Reserves room, and takes the pages of the first `sure` elements.
template <typename Container>
void reserve_pages(Container& container, std::size_t count, std::size_t sure) {
  reserve_large(container, count);
  take_pages(container.data(), sure * sizeof(typename Container::value_type));
}

/// Hands the whole pages of some text on the heap back to the system. That text must never be read again.
inline void release_pages([[maybe_unused]] const char* from, [[maybe_unused]] const char* to) {
#ifdef __linux__
  // A multiple of every system's page.
  constexpr std::size_t kBlock = 65536;
  from += kBlock - reinterpret_cast<std::uintptr_t>(from) % kBlock;
  to -= reinterpret_cast<std::uintptr_t>(to) % kBlock;
  if (from < to) madvise(const_cast<char*>(from), to - from, MADV_DONTNEED);
#endif
}

}  // namespace backsweep::data
