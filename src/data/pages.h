#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace backsweep::data {

/// Reserves room that is about to be filled. Taking its pages one fault at a time would be a large part of the cost
/// of reading, so the system is asked for large ones, and for the first `sure` elements' at once.
template <typename Container>
void reserve_pages(Container& container, std::size_t count, [[maybe_unused]] std::size_t sure) {
  container.reserve(count);
#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
  constexpr std::size_t kPage = 4096, kSize = sizeof(typename Container::value_type);
  if (sure * kSize < 16 * kPage) return;
  char* const start = reinterpret_cast<char*>(container.data());
  char* const aligned = start + (kPage - reinterpret_cast<std::uintptr_t>(start) % kPage);
  madvise(aligned, (count * kSize / kPage - 1) * kPage, MADV_HUGEPAGE);
  madvise(aligned, (sure * kSize / kPage - 1) * kPage, MADV_POPULATE_WRITE);
#endif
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
