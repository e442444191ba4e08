#include "backend/cpu/columns/tile_runner.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "backend/cpu/columns/masks.h"
#include "backend/cpu/columns/smooth.h"

namespace backsweep::cpu {

using plan::Kind;
using plan::kNoNode;
using plan::NodeId;

StepLanes::Operand operand_in(const trading::Store& store, plan::Mask operand, const plan::Plan& plan,
                              const Schedule& schedule) {
  const NodeId node = operand.node();
  if (node != kNoNode && !plan.nodes[node].is_mask())
    return {const_cast<double*>(store.columns + schedule.places[node].slot * store.column_stride)};
  const plan::Mask placed = node == kNoNode ? operand : operand.moved_to(schedule.places[node].slot);
  return {nullptr, const_cast<std::uint64_t*>(store.planes + placed.plane_number() * store.plane_stride),
          operand.flip()};
}

/// One stage's nodes, bound to memory, and what they keep from tile to tile.
class TileRunner::StageRun {
 public:
  StageRun(TileRunner& runner, int timeline, int first_bar)
      : runner_(runner),
        plan_(runner.plan_),
        places_(runner.schedule_.places),
        stage_(runner.schedule_.stages[timeline]),
        timeline_(timeline),
        first_bar_(first_bar),
        planes_((stage_.mask_slots + 1) * 2 * stage_.plane_stride() + kMaxLanes) {
    double* memory = runner.workspace_.tiles[timeline].room_for(runner.tile_memory(timeline));
    columns_ = memory + stage_.history;
    scratch_ = memory + stage_.column_slots * stage_.column_stride();
    for (int index = 0; index < stage_.column_slots; ++index) float_copies_.push_back(float_copy_in(slot(index)));
    totals_summaries_.resize(stage_.column_slots);
    bound_.reserve(stage_.nodes.size());
    states_.reserve(stage_.tasks.size());
    for (const Task& task : stage_.tasks) bind(task);
  }

  /// What its nodes keep from tile to tile, all of which starts as zeros.
  std::span<const std::span<std::byte>> carried() {
    if (!carried_.empty()) return carried_;
    const auto add = [&](auto& items) {
      if (!items.empty()) carried_.push_back(std::as_writable_bytes(std::span(items)));
    };
    for (TaskState& state : states_) {
      for (ColumnUpkeep& column : state.upkeep) add(column.tail);
      add(state.smoothed);
      add(state.words);
      add(state.memory);
      if (state.lanes) add(state.lanes->carried);
    }
    return carried_;
  }

  void run_tile(int begin, int end, const RowsReady& rows_ready) {
    const Tile tile{begin, (end - begin + 63) / 64 * 64, plan_.timelines[timeline_], scratch_, plan_.precision};
    for (std::size_t index = 0; index < stage_.tasks.size(); ++index) {
      const Task& task = stage_.tasks[index];
      TaskState& state = states_[index];
      if (task.type != Task::Type::kRows) {
        prefetch<BoundNode>(bound_, task.first + 4);
        if (task.first + 2 < std::ssize(bound_)) prefetch<plan::Node>({bound_[task.first + 2].node, 1}, 0);
      }
      switch (task.type) {
        case Task::Type::kRows: rows_ready(task.first, task.count, store(begin), end); break;
        case Task::Type::kNode: compute(bound_[task.first], tile, state); break;
        case Task::Type::kSmooth:
          smooth(std::span(bound_).subspan(task.first, task.count), tile, state.smoothed);
          break;
        case Task::Type::kSteps: runner_.kernels_.run_steps(*state.lanes, tile, scratch_); break;
      }
      for (ColumnUpkeep& column : state.upkeep)
        column.keep(tile, runner_.timelines_[timeline_].first, runner_.kernels_);
    }
  }

 private:
  /// Keeps what is wanted of a column besides the tile: its last bars for the next tile, a copy for other readers, or a
  /// float copy.
  struct ColumnUpkeep {
    double* column;
    std::vector<double> tail;
    double* kept;
    FloatCopy* float_copy;

    void keep(const Tile& tile, int first_kept, const Kernels& kernels) {
      if (float_copy != nullptr) kernels.copy_to_floats(column, *float_copy, tile.count);
      std::copy(tail.begin(), tail.end(), column - tail.size());
      std::copy_n(column + tile.count - tail.size(), tail.size(), tail.begin());
      if (kept != nullptr)
        std::copy_n(column, std::min(tile.count, tile.length - tile.begin), kept + (tile.begin - first_kept));
    }
  };

  struct TaskState {
    std::vector<ColumnUpkeep> upkeep;
    std::vector<std::uint64_t> words;
    std::vector<double> smoothed;
    std::unique_ptr<StepLanes> lanes;
    std::vector<double> memory;  // Of the lanes.
  };

  trading::Store store(int origin) const {
    return {planes_.data(), stage_.plane_stride(), columns_, stage_.column_stride(), origin};
  }
  double* slot(int index) const { return index < 0 ? nullptr : columns_ + index * stage_.column_stride(); }
  std::uint64_t* plane(plan::Mask mask) { return planes_.data() + mask.plane_number() * stage_.plane_stride(); }

  FloatCopy* float_copy_of(NodeId id) {
    return id != kNoNode && places_[id].has_float_copy ? &float_copies_[places_[id].second_slot] : nullptr;
  }

  /// It takes little more than half of a column's slot.
  FloatCopy float_copy_in(double* memory) const {
    float* const values = reinterpret_cast<float*>(memory);
    float* const highs = values + stage_.tile;
    return {values, highs, highs + stage_.tile / kHalfBars, highs + 2 * (stage_.tile / kHalfBars)};
  }

  double* operand(NodeId id) const {
    if (id == kNoNode) return nullptr;
    return plan_.nodes[id].timeline == timeline_ ? slot(places_[id].slot) : runner_.kept_[id];
  }

  void bind(const Task& task) {
    TaskState& state = states_.emplace_back();
    if (task.type == Task::Type::kRows) return;
    const std::span<const NodeId> ids = std::span(stage_.nodes).subspan(task.first, task.count);
    if (task.type == Task::Type::kSmooth) state.smoothed.resize(ids.size());
    if (task.type == Task::Type::kSteps) state.lanes = std::make_unique<StepLanes>(lanes_of(ids, state.memory));
    for (const NodeId id : ids) {
      const plan::Node& node = plan_.nodes[id];
      bound_.push_back(bound_node(id));
      if (is_word_logic(node.kind)) state.words.resize(words_kept(node));
      // Partials are computed over their history too, and an estimate makes its own float copy.
      if (node.kind == Kind::kPartials || places_[id].is_estimated) continue;
      plan_.for_each_output(id, [&](NodeId output) {
        const NodeStorage& place = places_[output];
        if (place.history == 0 && !place.is_kept && !place.has_float_copy) return;
        state.upkeep.push_back(
            {slot(place.slot), std::vector<double>(place.history), runner_.kept_[output], float_copy_of(output)});
      });
    }
  }

  std::uint64_t* plane_of(plan::Mask mask) {
    return plane(mask.node() == kNoNode ? mask : mask.moved_to(places_[mask.node()].slot));
  }

  BoundNode bound_node(NodeId id) {
    const plan::Node& node = plan_.nodes[id];
    const NodeStorage& place = places_[id];
    BoundNode bound{.node = &node, .history = place.history};
    for (std::size_t i = 0; i < node.in.size(); ++i) bound.in[i] = operand(node.in[i]);
    for (std::size_t i = 0; i < node.masks.size(); ++i) {
      bound.masks[i] = {plane_of(node.masks[i]), node.masks[i].flip()};
    }
    if (node.is_mask()) {
      bound.planes = {plane(plan::Mask(place.slot, 0)), plane(plan::Mask(place.slot, 1))};
    } else {
      bound.out = slot(place.slot);
    }
    const bool reads_second = (node.kind == Kind::kWma && node.in[1] != kNoNode) || place.is_estimated;
    const int second_slot = (reads_second ? places_[node.in[1]] : place).second_slot;
    bound.second = slot(second_slot);
    if (second_slot >= 0) bound.totals_summary = &totals_summaries_[second_slot];
    if (place.is_estimated) bound.float_copies[0] = float_copy_of(id);
    for (std::size_t i = 0; i < node.in.size() && node.kind == Kind::kCompare; ++i)
      bound.float_copies[i] = float_copy_of(node.in[i]);
    if (node.kind == Kind::kCompare)
      bound.is_threshold = {places_[node.in[0]].is_threshold, places_[node.in[1]].is_threshold};
    if (node.reads_candles()) {
      bound.map = &plan_.maps[node.index];
      bound.first_candle = &runner_.timelines_[plan_.nodes[node.in[0]].timeline].first;
    }
    return bound;
  }

  StepLanes lanes_of(std::span<const NodeId> ids, std::vector<double>& memory) {
    const int number = plan_.calls[plan_.nodes[ids.front()].index].program;
    const plan::StepProgram& program = plan_.programs[number];
    const std::size_t width = std::bit_ceil(std::max<std::size_t>(ids.size(), std::max(4, runner_.kernels_.lanes)));
    StepLanes lanes{.codes = &runner_.codes_[number],
                    .used = static_cast<int>(ids.size()),
                    .width = static_cast<int>(width),
                    .inputs = std::vector<StepLanes::Operand>(program.inputs * width),
                    .outputs = std::vector<StepLanes::Operand>(program.outputs.size() * width),
                    .constants = std::vector<double>(program.constants * width),
                    .carried = std::vector<double>(program.carried * width)};
    const auto operand_of = [&](plan::Mask each) { return operand_in(store(0), each, plan_, runner_.schedule_); };
    memory.resize(ids.size() * program.memory);
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::size_t row = std::min(lane, ids.size() - 1);
      const plan::Node& node = plan_.nodes[ids[row]];
      lanes.memory.push_back(memory.data() + row * program.memory);
      const auto spread = [&](auto items, auto& by_slot, auto convert) {
        for (std::size_t i = 0; i < items.size(); ++i) by_slot[i * width + lane] = convert(items[i]);
      };
      spread(plan_.inputs_of(node), lanes.inputs, operand_of);
      spread(plan_.outputs_of(node), lanes.outputs, operand_of);
      spread(plan_.constants_of(node), lanes.constants, std::identity());
      lanes.last_start = std::max(lanes.last_start, node.n);
    }
    return lanes;
  }

  void compute(const BoundNode& bound, const Tile& tile, TaskState& state) const {
    if (is_word_logic(bound.node->kind)) {
      compute_words(bound, tile, state.words);
    } else if (bound.node->kind == Kind::kSeries) {
      const int count = std::min(tile.count, tile.length - tile.begin);
      const double* values = plan_.series[bound.node->index].data() + (tile.begin - first_bar_);
      std::fill(std::copy_n(values, count, bound.out), bound.out + tile.count, 0);
    } else if (bound.node->kind == Kind::kFill && places_[bound.node - plan_.nodes.data()].is_threshold) {
      runner_.kernels_.compute(bound, {.count = 64});
    } else if (bound.node->kind == Kind::kGapTest || bound.node->kind == Kind::kFed) {
      runner_.other_nodes_(bound, tile);
    } else {
      runner_.kernels_.compute(bound, tile);
    }
  }

  TileRunner& runner_;
  const plan::Plan& plan_;
  const std::vector<NodeStorage>& places_;
  const Stage& stage_;
  int timeline_;
  int first_bar_;
  double* columns_ = nullptr;
  double* scratch_ = nullptr;
  std::vector<std::uint64_t> planes_;
  // By slot, for when it holds such a thing.
  std::vector<FloatCopy> float_copies_;
  std::vector<TotalsSummary> totals_summaries_;
  std::vector<BoundNode> bound_;   // As `Stage::nodes`.
  std::vector<TaskState> states_;  // By task.
  std::vector<std::span<std::byte>> carried_;
};

TileRunner::TileRunner(const plan::Plan& plan, const Schedule& schedule, const Kernels& kernels, Workspace& workspace,
                       OtherNodes other_nodes)
    : plan_(plan),
      schedule_(schedule),
      kernels_(kernels),
      workspace_(workspace),
      other_nodes_(std::move(other_nodes)),
      codes_(plan.programs.begin(), plan.programs.end()),
      kept_(plan.nodes.size()),
      timelines_(plan.timelines.size()) {
  workspace.tiles.resize(std::max(workspace.tiles.size(), timelines_.size()));
  for (int timeline = 0; timeline < std::ssize(timelines_); ++timeline)
    workspace.tiles[timeline].room_for(tile_memory(timeline));
  place_kept_columns(workspace.kept_columns);
}

TileRunner::~TileRunner() = default;

std::size_t TileRunner::tile_memory(int timeline) const {
  const Stage& stage = schedule_.stages[timeline];
  int scratch_size = stage.history;
  for (const StepCodes& codes : codes_) scratch_size = std::max(scratch_size, codes.registers() * kRegisterSize);
  return stage.history + stage.column_slots * stage.column_stride() + scratch_size;
}

void TileRunner::place_kept_columns(AlignedMemory& memory) {
  const auto length = [&](std::size_t id) {
    return schedule_.places[id].is_kept ? schedule_.stages[plan_.nodes[id].timeline].kept_length : 0;
  };
  std::size_t total = 0;
  for (std::size_t id = 0; id < kept_.size(); ++id) total += length(id);
  double* next = memory.room_for(total);
  for (Kept& kept : timelines_) kept.columns.clear();
  for (std::size_t id = 0; id < kept_.size(); ++id) {
    if (length(id) == 0) continue;
    kept_[id] = std::exchange(next, next + length(id));
    timelines_[plan_.nodes[id].timeline].columns.push_back(kept_[id]);
  }
}

void TileRunner::start(int first) {
  for (int timeline = 0; timeline < std::ssize(timelines_); ++timeline)
    stages_.push_back(std::make_unique<StageRun>(*this, timeline, first));
  timelines_[0].end = first;
}

void TileRunner::run(int first, int end, const RowsReady& rows_ready, const TileDone& tile_done) {
  start(first);
  for (int begin = first; begin < end; begin = timelines_[0].end) {
    run_tile(0, end, rows_ready);
    tile_done(static_cast<double>(timelines_[0].end - begin) / end);
  }
}

// The kept candles have room for the tiles of a whole run, so none of these may span two of those.
void TileRunner::advance(int end, const RowsReady& rows_ready) {
  if (stages_.empty()) start(0);
  while (timelines_[0].end < end)
    run_tile(0, std::min(end, round_up(timelines_[0].end + 1, schedule_.stages[0].tile)), rows_ready);
}

void TileRunner::advance(Bookmark& bookmark, int end, const RowsReady& rows_ready) {
  if (bookmark.bar >= end) return;
  if (stages_.empty()) start(0);
  const std::span<const std::span<std::byte>> pieces = stages_.front()->carried();
  std::size_t size = 0;
  for (const std::span<std::byte> piece : pieces) size += piece.size();
  bookmark.carried.resize(size);
  for (auto from = bookmark.carried.begin(); const std::span<std::byte> piece : pieces)
    from = std::ranges::copy_n(from, std::ssize(piece), piece.begin()).in;
  timelines_[0].end = bookmark.bar;
  advance(end, rows_ready);
  bookmark.bar = timelines_[0].end;
  for (auto to = bookmark.carried.begin(); const std::span<std::byte> piece : pieces)
    to = std::ranges::copy(piece, to).out;
}

// Runs a timeline's next tile, and before it those of the candles that it reads.
void TileRunner::run_tile(int timeline, int end, const RowsReady& rows_ready) {
  const Stage& stage = schedule_.stages[timeline];
  const int begin = timelines_[timeline].end, tile_end = std::min(begin + stage.tile, end);
  for (const Link& link : stage.links) {
    while (timelines_[link.timeline].end <= std::max(plan_.maps[link.map].candle[tile_end - 1], 0)) {
      drop_read_candles(link.timeline);
      run_tile(link.timeline, plan_.timelines[link.timeline], rows_ready);
    }
  }
  stages_[timeline]->run_tile(begin, tile_end, rows_ready);
  timelines_[timeline].end = tile_end;
}

void TileRunner::drop_read_candles(int timeline) {
  Kept& kept = timelines_[timeline];
  int needed = kept.end;
  for (int reader = 0; reader < timeline; ++reader) {
    for (const Link& link : schedule_.stages[reader].links) {
      const int next = timelines_[reader].end;
      if (link.timeline == timeline && next < plan_.timelines[reader])
        needed = std::min(needed, plan_.maps[link.map].candle[next] - link.back);
    }
  }
  if (needed <= kept.first) return;
  for (double* column : kept.columns)
    std::copy(column + (needed - kept.first), column + (kept.end - kept.first), column);
  kept.first = needed;
}

}  // namespace backsweep::cpu
