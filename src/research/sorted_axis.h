#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "language/grid.h"

namespace backsweep::research {

/// One axis of a grid with its values in rising order, however they were listed, for moving between neighbours.
class SortedAxis {
 public:
  /// `stride` is the product of the later axes' sizes.
  SortedAxis(const Axis& axis, std::uint64_t stride)
      : stride_(stride), digits_(axis.values.size()), ranks_(axis.values.size()) {
    std::iota(digits_.begin(), digits_.end(), 0);
    std::sort(digits_.begin(), digits_.end(),
              [&](int a, int b) { return std::pair(axis.values[a], a) < std::pair(axis.values[b], b); });
    for (int rank = 0; rank < size(); ++rank) ranks_[digits_[rank]] = rank;
  }

  int size() const { return static_cast<int>(digits_.size()); }
  /// Where a point of the grid stands on this axis, from 0 for the lowest value.
  int rank(std::uint64_t index) const { return ranks_[digit(index)]; }
  /// The same point, moved along this axis.
  std::uint64_t moved(std::uint64_t index, int rank) const {
    return index - digit(index) * stride_ + digits_[rank] * stride_;
  }

 private:
  std::uint64_t digit(std::uint64_t index) const { return index / stride_ % digits_.size(); }

  std::uint64_t stride_;
  std::vector<int> digits_;
  std::vector<int> ranks_;
};

inline std::vector<SortedAxis> sorted_axes_of(const Grid& grid) {
  std::vector<SortedAxis> axes;
  std::uint64_t stride = grid.size();
  for (const Axis& axis : grid.axes()) axes.emplace_back(axis, stride /= axis.values.size());
  return axes;
}

}  // namespace backsweep::research
