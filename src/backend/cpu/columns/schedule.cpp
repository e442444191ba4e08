#include "backend/cpu/columns/schedule.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "backend/cpu/columns/smooth.h"
#include "backend/cpu/kernels.h"
#include "plan/slot_pool.h"

namespace backsweep::cpu {
namespace {

using plan::Kind;
using plan::kNoNode;
using plan::Node;
using plan::NodeId;
using plan::Plan;

// Small enough for a few dozen columns to stay in the second-level cache. Step programs side by side may write many
// more.
constexpr int kTileBars = 2048;
constexpr int kStepTileBars = 1024;
constexpr int kTileCandles = 512;
// Rows whose sequential nodes are gathered to run side by side.
constexpr int kWaveRows = kMostStepLanes;
// Rows that trade one after another, so that none reads masks that are still on their way to the cache.
constexpr int kRowsAtOnce = 8;

bool is_sequential(const Node& node) { return node.kind == Kind::kSmooth || node.kind == Kind::kStep; }
bool is_long_window(const Node& node) {
  return node.kind >= Kind::kSum && node.kind <= Kind::kStddev && node.n > plan::kDirectWindow;
}

// How far before the tile a node reads its first operand.
int reach_of(const Node& node, const NodeStorage& place) {
  if (node.kind == Kind::kStill) return 1;
  if (node.kind == Kind::kPartials) return place.history + kMaxLanes;
  if (is_long_window(node)) return 2 * node.n + kMaxLanes;
  return (node.kind >= Kind::kLag && node.kind <= Kind::kSmooth) || node.kind == Kind::kGapTest ? node.n : 0;
}

void add_link(Stage& stage, int timeline, const Node& reader) {
  auto link = std::find_if(stage.links.begin(), stage.links.end(),
                           [&](const Link& old) { return old.timeline == timeline && old.map == reader.index; });
  if (link == stage.links.end()) link = stage.links.insert(link, {timeline, reader.index, 1});
  link->back = std::max(link->back, reader.n);
}

void find_needs(const Plan& plan, Schedule& schedule) {
  const std::vector<bool> has_float_copy = find_float_copied(plan);
  for (auto id = static_cast<NodeId>(plan.nodes.size()) - 1; id >= 0; --id) {
    const Node& node = plan.nodes[id];
    NodeStorage& place = schedule.places[id];
    place.has_float_copy = has_float_copy[id];
    place.history = round_up(place.history, kMaxLanes);
    const int reach = reach_of(node, place);
    const auto need = [&](NodeId operand) {
      schedule.places[operand].history = std::max(schedule.places[operand].history, reach);
    };
    if (reach > 0) need(node.in[0]);
    if (is_long_window(node) || node.kind == Kind::kGapTest) need(node.in[1]);
    int& longest = schedule.stages[node.timeline].history;
    longest = std::max(longest, place.history);
    if (node.reads_candles()) add_link(schedule.stages[node.timeline], plan.nodes[node.in[0]].timeline, node);
    plan.for_each_operand(node, [&](NodeId operand) {
      if (plan.nodes[operand].timeline != node.timeline) schedule.places[operand].is_kept = true;
    });
  }
  if (plan.shown != kNoNode) schedule.places[plan.shown].is_kept = true;
}

// Of the columns that are only compared, some need not be there whole.
void find_only_compared(const Plan& plan, Schedule& schedule) {
  std::vector<bool> is_read_whole(plan.nodes.size());
  const auto read_whole = [&](NodeId id) { is_read_whole[id] = true; };
  for (Node node : plan.nodes) {
    if (node.kind == Kind::kCompare) node.in[0] = node.in[1] = kNoNode;
    plan.for_each_operand(node, read_whole);
  }
  for (std::size_t row = 0; row < plan.rows.size(); ++row) plan.for_each_node_of(row, read_whole);
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const Node& node = plan.nodes[id];
    NodeStorage& place = schedule.places[id];
    if (is_read_whole[id] || place.is_kept) continue;
    place.is_threshold = node.kind == Kind::kFill && !place.has_float_copy;
    // Sums in f32 round more than an estimate allows for.
    place.is_estimated =
        node.kind == Kind::kSma && is_long_window(node) && place.has_float_copy && plan.precision == Precision::kF64;
    if (place.is_estimated) schedule.places[node.in[1]].has_totals = true;
  }
}

// Puts each node just before its first reader, so that it is read while still in cache.
class Ordering {
 public:
  Ordering(const Plan& plan, Schedule& schedule)
      : plan_(plan), schedule_(schedule), is_placed_(plan.nodes.size()), depth_(plan.nodes.size()) {}

  void run() {
    NodeId wave_begin = 0, wave_end = 0;
    const auto rows = static_cast<int>(plan_.rows.size());
    for (int first = 0; first < rows;) {
      // A wave ends after enough rows that bring new nodes.
      int end = first;
      for (int fresh = 0; end < rows && fresh < kWaveRows; ++end) {
        const NodeId before = wave_end;
        plan_.for_each_node_of(end, [&](NodeId id) { wave_end = std::max(wave_end, id + 1); });
        fresh += wave_end > before ? 1 : 0;
      }
      if (end == rows) wave_end = static_cast<NodeId>(plan_.nodes.size());
      place_sequential(std::exchange(wave_begin, wave_end), wave_end);
      for (; first < end; first += kRowsAtOnce) place_rows(first, std::min(kRowsAtOnce, end - first));
      first = end;
    }
    if (plan_.shown != kNoNode) place(plan_.shown);
  }

 private:
  void place_rows(int first, int count) {
    for (int row = first; row < first + count; ++row) plan_.for_each_node_of(row, [&](NodeId id) { place(id); });
    std::vector<Task>& tasks = schedule_.stages[0].tasks;
    if (!tasks.empty() && tasks.back().type == Task::Type::kRows) {
      tasks.back().count += count;
    } else {
      tasks.push_back({Task::Type::kRows, first, count});
    }
  }

  void place(NodeId root) {
    if (is_placed_[root] == 0) pending_.push_back(root);
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      const std::size_t waiting = pending_.size();
      plan_.for_each_operand(plan_.nodes[id], [&](NodeId operand) {
        if (is_placed_[operand] == 0 && pending_.size() == waiting) pending_.push_back(operand);
      });
      if (pending_.size() > waiting) continue;
      pending_.pop_back();
      add_task(Task::Type::kNode, {&id, 1});
    }
  }

  // Nodes that are equally many sequential nodes deep cannot depend on each other.
  void place_sequential(NodeId begin, NodeId end) {
    std::vector<NodeId> found;
    for (NodeId id = begin; id < end; ++id) {
      const Node& node = plan_.nodes[id];
      plan_.for_each_operand(node, [&](NodeId operand) { depth_[id] = std::max(depth_[id], depth_[operand]); });
      if (!is_sequential(node)) continue;
      ++depth_[id];
      found.push_back(id);
    }
    const auto family = [&](NodeId id) {
      const Node& node = plan_.nodes[id];
      return std::tuple(depth_[id], node.timeline, node.kind == Kind::kStep ? plan_.calls[node.index].program : -1);
    };
    std::stable_sort(found.begin(), found.end(), [&](NodeId a, NodeId b) { return family(a) < family(b); });
    for (auto first = found.begin(); first != found.end();) {
      const bool is_step = plan_.nodes[*first].kind == Kind::kStep;
      const auto limit = first + std::min<std::ptrdiff_t>(found.end() - first, is_step ? kMostStepLanes : kSmoothLanes);
      const auto last = std::find_if(first, limit, [&](NodeId id) { return family(id) != family(*first); });
      for (auto id = first; id != last; ++id) {
        plan_.for_each_operand(plan_.nodes[*id], [&](NodeId operand) { place(operand); });
      }
      add_task(is_step ? Task::Type::kSteps : Task::Type::kSmooth, {first, last});
      first = last;
    }
  }

  void add_task(Task::Type type, std::span<const NodeId> ids) {
    Stage& stage = schedule_.stages[plan_.nodes[ids.front()].timeline];
    stage.tasks.push_back({type, static_cast<int>(stage.nodes.size()), static_cast<int>(ids.size())});
    for (const NodeId id : ids) {
      stage.nodes.push_back(id);
      plan_.for_each_output(id, [&](NodeId output) { is_placed_[output] = 1; });
    }
  }

  const Plan& plan_;
  Schedule& schedule_;
  std::vector<char> is_placed_;
  std::vector<int> depth_;
  std::vector<NodeId> pending_;
};

void assign_slots(const Plan& plan, int timeline, Schedule& schedule) {
  Stage& stage = schedule.stages[timeline];
  const auto for_each_output = [&](const Task& task, auto visit) {
    for (int i = task.first; i < task.first + task.count && task.type != Task::Type::kRows; ++i) {
      plan.for_each_output(stage.nodes[i], visit);
    }
  };
  const auto for_each_touched = [&](const Task& task, auto visit) {
    // Any reader of an estimate may have to compute it.
    const auto visit_operand = [&](NodeId id) {
      visit(id);
      if (schedule.places[id].is_estimated) plan.for_each_operand(plan.nodes[id], visit);
    };
    for (int i = task.first; i < task.first + task.count; ++i) {
      task.type == Task::Type::kRows ? plan.for_each_node_of(i, visit)
                                     : plan.for_each_operand(plan.nodes[stage.nodes[i]], visit_operand);
    }
    for_each_output(task, visit);
  };
  std::vector<const Task*> last_use(plan.nodes.size());
  for (const Task& task : stage.tasks) for_each_touched(task, [&](NodeId id) { last_use[id] = &task; });

  plan::SlotPool columns, masks;
  for (const Task& task : stage.tasks) {
    for_each_output(task, [&](NodeId id) {
      const Node& node = plan.nodes[id];
      NodeStorage& place = schedule.places[id];
      place.slot = (node.is_mask() ? masks : columns).take();
      const bool is_weighted = node.kind == Kind::kPartials && static_cast<Kind>(node.index) == Kind::kWma;
      if (is_weighted || place.has_totals || place.has_float_copy) place.second_slot = columns.take();
    });
    for_each_touched(task, [&](NodeId id) {
      if (last_use[id] != &task || plan.nodes[id].timeline != timeline) return;
      last_use[id] = nullptr;
      const NodeStorage& place = schedule.places[id];
      (plan.nodes[id].is_mask() ? masks : columns).give_back(place.slot);
      if (place.second_slot >= 0) columns.give_back(place.second_slot);
    });
  }
  stage.column_slots = columns.size();
  stage.mask_slots = masks.size();
}

// Candles are computed a tile at a time, just ahead of their readers, and dropped once the slowest has passed them.
void size_kept_columns(const Plan& plan, Schedule& schedule) {
  int readers_lead = 0;  // How far readers that are candles themselves can be ahead of the bars.
  for (std::size_t reader = 0; reader < schedule.stages.size(); ++reader) {
    const Stage& stage = schedule.stages[reader];
    if (reader > 0 && !stage.links.empty()) readers_lead += stage.tile;
    for (const Link& link : stage.links) {
      const CandleIndex candle = plan.maps[link.map].candle;
      int widest = 0;
      for (int bar = 0; bar < candle.bars; bar += stage.tile)
        widest = std::max(widest, candle[std::min(bar + stage.tile, candle.bars - 1)] - candle[bar]);
      schedule.stages[link.timeline].kept_length += link.back + widest + 2;
    }
  }
  for (std::size_t timeline = 0; timeline < schedule.stages.size(); ++timeline) {
    Stage& stage = schedule.stages[timeline];
    const int length = plan.timelines[timeline];
    stage.kept_length = timeline == 0 ? length : std::min(length, stage.kept_length + readers_lead + stage.tile);
  }
}

}  // namespace

std::vector<bool> find_float_copied(const Plan& plan) {
  constexpr int kLeastComparisons = 4;
  std::vector<int> comparisons(plan.nodes.size());
  std::vector<bool> has_float_copy(plan.nodes.size());
  for (const Node& node : plan.nodes) {
    if (node.kind != Kind::kCompare) continue;
    plan.for_each_operand(
        node, [&](NodeId operand) { has_float_copy[operand] = ++comparisons[operand] >= kLeastComparisons; });
  }
  return has_float_copy;
}

// Kernels may run a vector past the tile. An odd number of cache lines keeps columns from sharing cache sets.
std::size_t Stage::column_stride() const { return (((history + tile) / kMaxLanes + 2) | 1) * std::size_t{kMaxLanes}; }

std::size_t Stage::plane_stride() const { return round_up(tile / 64, kMaxLanes); }

Schedule::Schedule(const Plan& plan) : stages(plan.timelines.size()), places(plan.nodes.size()) {
  find_needs(plan, *this);
  find_only_compared(plan, *this);
  Ordering(plan, *this).run();
  const bool has_step_columns = std::ranges::find(plan.nodes, Kind::kStepColumn, &Node::kind) != plan.nodes.end();
  for (std::size_t timeline = 0; timeline < stages.size(); ++timeline) {
    Stage& stage = stages[timeline];
    // Long windows redo some of their history for each tile, so tiles grow with them.
    const int least = timeline > 0 ? kTileCandles : has_step_columns ? kStepTileBars : kTileBars;
    const auto wanted = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(least, stage.history))));
    stage.tile = std::min(wanted, round_up(plan.timelines[timeline], 64));
    assign_slots(plan, static_cast<int>(timeline), *this);
    bytes +=
        sizeof(double) * (stage.column_slots * stage.column_stride() + stage.mask_slots * 2 * stage.plane_stride());
  }
  size_kept_columns(plan, *this);
  bytes += sizeof(double) * plan::step_memory(plan);
  for (std::size_t id = 0; id < places.size(); ++id) {
    bytes +=
        sizeof(double) * (places[id].history + (places[id].is_kept ? stages[plan.nodes[id].timeline].kept_length : 0));
  }
}

}  // namespace backsweep::cpu
