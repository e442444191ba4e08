#include "data/containers/stream.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <span>

#include "backsweep/error.h"
#include "core/parallel.h"
#include "data/limits.h"
#include "data/pages.h"

namespace backsweep::data {

namespace {

// A large file's bytes, a stretch to a thread. Empty, with room for them, if it is small or any cannot be read.
std::string read_stretches(int file, std::size_t size, int threads) {
  constexpr std::size_t kStretch = 4 << 20;
  const std::size_t stretches = (size + kStretch - 1) / kStretch;
  const auto length_of = [&](std::size_t number) { return std::min(kStretch, size - number * kStretch); };
  std::string bytes;
  reserve_large(bytes, size);
  in_parallel(stretches, threads,
              [&](std::size_t number) { take_pages(bytes.data() + number * kStretch, length_of(number)); });
  if (stretches <= 1) return bytes;
  bytes.resize(size);
  std::atomic<std::size_t> loaded = 0;
  in_parallel(stretches, threads, [&](std::size_t number) {
    // Some processors copy several times as slowly to a place just after the source's within a page, which is where
    // the string's bytes lie. So they go by way of the middle of a page.
    alignas(kPage) std::array<char, kPage / 2 + (1 << 16)> pages;
    const std::span block = std::span(pages).subspan(kPage / 2);
    for (std::size_t at = number * kStretch, end = at + length_of(number); at < end; at += block.size()) {
      const ssize_t count = pread(file, block.data(), std::min(block.size(), end - at), at);
      if (count <= 0) return;
      std::memcpy(&bytes[at], block.data(), count);
      loaded += count;
    }
  });
  if (loaded != size) bytes.clear();
  return bytes;
}

}  // namespace

std::string read_all(std::FILE* stream, const std::string& name, int threads) {
  const auto within_limit = [&](std::size_t size) {
    if (size <= kMaxBytes) return size;
    throw InputError(name, fmt::format("is larger than the limit of {} GiB", kMaxBytes >> 30), "read a part of it");
  };
  std::string bytes;
  struct stat status{};
  if (fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) && ftello(stream) == 0) {
    bytes = read_stretches(fileno(stream), within_limit(status.st_size), threads);
    fseeko(stream, bytes.size(), SEEK_SET);
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream)) {
    within_limit(bytes.size() + count);
    bytes.append(block.data(), count);
  }
  if (std::ferror(stream) != 0) throw InputError(name, fmt::format("cannot be read: {}", std::strerror(errno)), "");
  return bytes;
}

}  // namespace backsweep::data
