// The only file that includes Boost.

#include "research/sampling.h"

#include <array>
#include <bit>
#include <boost/random/sobol.hpp>
#include <random>
#include <utility>

#include "core/split_mix.h"

namespace backsweep::research {

Sampler shuffled_points(std::uint64_t points, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::array<std::uint64_t, 6> keys{};
  for (std::uint64_t& key : keys) key = random();
  const int half = static_cast<int>(std::bit_width(points) + 1) / 2;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  // A Feistel network permutes the numbers of 2 * half bits; those past the grid's end are skipped.
  return [=, next = std::uint64_t{0}]() mutable {
    while (true) {
      std::uint64_t left = next >> half, right = next & mask;
      ++next;
      for (const std::uint64_t key : keys) left = std::exchange(right, left ^ (mixed(right + key) & mask));
      if (const std::uint64_t index = left << half | right; index < points) return index;
    }
  };
}

Sampler sobol_points(const std::vector<SortedAxis>& axes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::pair<SortedAxis, std::uint64_t>> shifted;
  for (const SortedAxis& axis : axes) {
    if (axis.size() > 1) shifted.emplace_back(axis, random());
  }
  boost::random::sobol sequence(std::max<std::size_t>(shifted.size(), 1));
  return [shifted, sequence]() mutable {
    std::uint64_t index = 0;
    for (const auto& [axis, shift] : shifted) {
      index = axis.moved(index, static_cast<int>(((sequence() ^ shift) >> 32) * axis.size() >> 32));
    }
    return index;
  };
}

}  // namespace backsweep::research
