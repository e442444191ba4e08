#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "research/sorted_axis.h"

namespace backsweep::research {

/// Gives the index of a point of the grid at each call. The same seed gives the same points on every machine.
using Sampler = std::function<std::uint64_t()>;

/// Every index below `points` once, in a random order and in no memory. It may be called `points` times.
Sampler shuffled_points(std::uint64_t points, std::uint64_t seed);

/// A Sobol sequence with a random digital shift. It can come back to a point.
Sampler sobol_points(const std::vector<SortedAxis>& axes, std::uint64_t seed);

}  // namespace backsweep::research
