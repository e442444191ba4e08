#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/plan.h"

namespace backsweep::cpu {

/// Work on the current tile: one node, sequential nodes side by side, or consecutive rows' trades.
struct Task {
  enum class Type : std::uint8_t { kNode, kSmooth, kSteps, kRows };

  Type type = Type::kNode;
  int first = 0;  ///< Into `Stage::nodes`, or `Plan::rows`.
  int count = 1;
};

/// How a timeline reads the candles of a later one: those that its bars map to, and up to `back` before them.
struct Link {
  int timeline = 0;
  int map = 0;
  int back = 0;
};

/// The work on one timeline. It runs tile by tile, in slots that are reused as soon as their readers have run.
struct Stage {
  std::vector<Task> tasks;
  std::vector<plan::NodeId> nodes;
  int tile = 0;     ///< Bars.
  int history = 0;  ///< Room before the tile in each column.
  int column_slots = 0;
  int mask_slots = 0;
  std::vector<Link> links;
  int kept_length = 0;  ///< Room in each column that is kept beyond the tile.

  std::size_t column_stride() const;
  std::size_t plane_stride() const;
};

/// Where a node lives.
struct NodeStorage {
  int slot = -1;
  int second_slot = -1;  ///< For weighted partials, running totals or a float copy.
  int history = 0;       ///< Bars before the tile that its readers need.
  bool is_kept = false;  ///< Beyond the tile: until other timelines have read it, or whole for the caller.
  bool has_float_copy = false;
  bool is_threshold = false;  ///< A constant that is only compared, so that one word of it serves for all.
  bool is_estimated = false;  ///< An average that is only compared, and so seldom computed; see float_copies-inl.h.
  bool has_totals = false;    ///< Partials from which such averages are estimated.
};

constexpr int round_up(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

/// By node: whether enough comparisons read it to repay a float copy.
std::vector<bool> find_float_copied(const plan::Plan& plan);

struct Schedule {
  explicit Schedule(const plan::Plan& plan);

  std::vector<Stage> stages;        ///< By timeline.
  std::vector<NodeStorage> places;  ///< By node.
  std::size_t bytes = 0;            ///< Of all columns, kept and tiled, and the step programs' memory.
};

}  // namespace backsweep::cpu
