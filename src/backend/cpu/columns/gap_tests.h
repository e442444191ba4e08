#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "backend/cpu/columns/tile_runner.h"

namespace backsweep::cpu {

/// Decides comparisons of averages without computing the averages. The gap between the two sides is read from running
/// totals that all such comparisons share, with a bound on its error. Where it is too near 0 for its sign to be sure,
/// the comparison's own nodes are run after all, so the masks are the same as without these tests.
class GapTests {
 public:
  /// One thread's, like a Workspace.
  struct Memory {
    AlignedMemory totals;
    Workspace in_doubt;
  };

  /// Replaces the comparisons for which that pays by kGapTest nodes, and drops what only they read.
  GapTests(plan::Plan& plan, const Kernels& kernels, Memory& memory);

  /// Computes one of those nodes.
  void operator()(const BoundNode& bound, const Tile& tile);

 private:
  struct Source {
    plan::NodeId column;
    plan::NodeId anchor;
    int windows = 0;  ///< That gap tests on it would spare.
    Totals totals;
  };

  struct Entry {
    GapTest test;
    std::size_t source;
    plan::Plan exact;  ///< The comparison alone, as one row. Its two series are the source and the anchor.
    std::optional<Schedule> schedule;
  };

  std::size_t source_of(const LinearFilter& gap);
  void compare_exactly(Entry& entry, const BoundNode& bound, const Tile& tile, const UnsureBars& unsure);

  const Kernels& kernels_;
  Memory& memory_;
  std::vector<Source> sources_;
  std::vector<Entry> entries_;
  std::pair<std::size_t, int> in_memory_{0, -1};  // The source and tile whose totals were found last.
};

}  // namespace backsweep::cpu
