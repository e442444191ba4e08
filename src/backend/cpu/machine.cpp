#include "backend/cpu/machine.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "backend/cpu/masks.h"
#include "backend/cpu/smooth.h"

namespace backsweep::cpu {

using plan::Kind;
using plan::kNoNode;
using plan::NodeId;

double* aligned(std::vector<double>& memory, std::size_t count) {
  if (memory.size() < count + kMaxLanes) memory = std::vector<double>(count + kMaxLanes);
  void* start = memory.data();
  std::size_t room = memory.size() * sizeof(double);
  return static_cast<double*>(std::align(kMaxLanes * sizeof(double), count * sizeof(double), start, room));
}

/// One stage's steps, bound to memory, and what they keep from tile to tile.
class Machine::StageRun {
 public:
  StageRun(Machine& machine, int timeline, int first_bar)
      : machine_(machine),
        plan_(machine.plan_),
        places_(machine.schedule_.places),
        stage_(machine.schedule_.stages[timeline]),
        timeline_(timeline),
        first_bar_(first_bar),
        planes_((stage_.mask_slots + 1) * 2 * stage_.plane_stride() + kMaxLanes),
        smoothed_(stage_.nodes.size()) {
    std::size_t longest_body = 0;
    for (const plan::LoopBody& body : plan_.bodies) longest_body = std::max(longest_body, body.steps.size());
    const std::size_t scratch_size = std::max<std::size_t>(stage_.history, (longest_body + 1) * kLoopStepSize);
    const std::size_t columns_size = stage_.column_slots * stage_.column_stride();
    double* memory = aligned(machine.workspace_.tiles, stage_.history + columns_size + scratch_size);
    columns_ = memory + stage_.history;
    scratch_ = memory + columns_size;
    for (int index = 0; index < stage_.column_slots; ++index) sketches_.push_back(sketch_in(slot(index)));
    steps_.reserve(stage_.nodes.size());
    for (const Task& task : stage_.tasks) bind(task);
  }

  void run_tile(int begin, int end, const RowsReady& rows_ready) {
    const Tile tile{begin, (end - begin + 63) / 64 * 64, plan_.timelines[timeline_], scratch_, plan_.precision};
    const trading::Store store{planes_.data(), stage_.plane_stride(), columns_, stage_.column_stride(), begin};
    for (std::size_t index = 0; index < stage_.tasks.size(); ++index) {
      const Task& task = stage_.tasks[index];
      TaskState& state = states_[index];
      switch (task.type) {
        case Task::Type::kRows: rows_ready(task.first, task.count, store, end); break;
        case Task::Type::kNode: compute(steps_[task.first], tile, state); break;
        case Task::Type::kSmooth:
          smooth(std::span(steps_).subspan(task.first, task.count), tile, std::span(smoothed_).subspan(task.first));
          break;
        case Task::Type::kLoops:
          machine_.kernels_.run_loops(plan_.bodies[plan_.loops[steps_[task.first].node->index].body], state.lanes, tile,
                                      scratch_);
          break;
      }
      for (Keeper& keeper : state.keepers) keeper.keep(tile, machine_.kernels_);
    }
  }

 private:
  /// Keeps what is wanted of a column besides the tile: its last bars for the next tile, all of it, or a sketch.
  struct Keeper {
    double* column;
    std::vector<double> tail;
    double* whole;
    const Sketch* sketch;

    void keep(const Tile& tile, const Kernels& kernels) {
      if (sketch != nullptr) kernels.sketch(column, *sketch, tile.count);
      std::copy(tail.begin(), tail.end(), column - tail.size());
      std::copy_n(column + tile.count - tail.size(), tail.size(), tail.begin());
      if (whole != nullptr) std::copy_n(column, std::min(tile.count, tile.length - tile.begin), whole + tile.begin);
    }
  };

  struct TaskState {
    std::vector<Keeper> keepers;
    std::vector<std::uint64_t> words;
    std::vector<LoopLane> lanes;
  };

  double* slot(int index) const { return index < 0 ? nullptr : columns_ + index * stage_.column_stride(); }
  std::uint64_t* plane(plan::Mask mask) { return planes_.data() + mask.plane_number() * stage_.plane_stride(); }

  const Sketch* sketch_of(NodeId id) const {
    return id != kNoNode && places_[id].is_sketched() ? &sketches_[places_[id].second_slot] : nullptr;
  }

  /// It takes little more than half of a column's slot.
  Sketch sketch_in(double* memory) const {
    float* const values = reinterpret_cast<float*>(memory);
    float* const highs = values + stage_.tile;
    return {values, highs, highs + stage_.tile / 64, highs + 2 * (stage_.tile / 64)};
  }

  double* operand(NodeId id) const {
    if (id == kNoNode) return nullptr;
    return plan_.nodes[id].timeline == timeline_ ? slot(places_[id].slot) : machine_.whole_[id];
  }

  void bind(const Task& task) {
    TaskState& state = states_.emplace_back();
    if (task.type == Task::Type::kRows) return;
    for (const NodeId id : std::span(stage_.nodes).subspan(task.first, task.count)) {
      const plan::Node& node = plan_.nodes[id];
      steps_.push_back(step_of(id));
      if (is_word_logic(node.kind)) state.words.resize(words_kept(node));
      if (node.kind == Kind::kLoop) state.lanes.push_back(lane_of(id));
      // Partials are computed over their history too.
      for (NodeId output = id; output < id + plan_.outputs_of(node) && node.kind != Kind::kPartials; ++output) {
        const Place& place = places_[output];
        if (place.history == 0 && !place.is_whole && !place.is_sketched()) continue;
        state.keepers.push_back(
            {slot(place.slot), std::vector<double>(place.history), machine_.whole_[output], sketch_of(output)});
      }
    }
  }

  Step step_of(NodeId id) {
    const plan::Node& node = plan_.nodes[id];
    const Place& place = places_[id];
    Step step{.node = &node, .history = place.history};
    for (std::size_t i = 0; i < node.in.size(); ++i) step.in[i] = operand(node.in[i]);
    for (std::size_t i = 0; i < node.masks.size(); ++i) {
      const plan::Mask mask = node.masks[i];
      step.masks[i] = {plane(mask.node() == kNoNode ? mask : mask.moved_to(places_[mask.node()].slot)), mask.flip()};
    }
    if (node.is_mask()) {
      step.planes = {plane(plan::Mask(place.slot, 0)), plane(plan::Mask(place.slot, 1))};
    } else {
      step.out = slot(place.slot);
    }
    step.second = slot((node.kind == Kind::kWma && node.in[1] != kNoNode ? places_[node.in[1]] : place).second_slot);
    for (std::size_t i = 0; i < node.in.size() && node.kind == Kind::kCompare; ++i)
      step.sketches[i] = sketch_of(node.in[i]);
    if (node.reads_candles()) step.map = &plan_.maps[node.index];
    return step;
  }

  LoopLane lane_of(NodeId id) const {
    const plan::Loop& loop = plan_.loops[plan_.nodes[id].index];
    LoopLane lane{
        .start = plan_.nodes[id].n, .constants = loop.constants, .carried = std::vector<double>(loop.seeds.size())};
    for (const NodeId input : loop.inputs) lane.inputs.push_back(operand(input));
    for (const NodeId seed : loop.seeds) {
      lane.seeds.push_back(operand(seed));
      lane.outputs.push_back(slot(places_[id++].slot));
    }
    return lane;
  }

  void compute(const Step& step, const Tile& tile, TaskState& state) const {
    if (is_word_logic(step.node->kind)) {
      compute_words(step, tile, state.words);
    } else if (step.node->kind == Kind::kSeries) {
      const int count = std::min(tile.count, tile.length - tile.begin);
      const double* values = plan_.series[step.node->index].data() + (tile.begin - first_bar_);
      std::fill(std::copy_n(values, count, step.out), step.out + tile.count, values[count - 1]);
    } else if (step.node->kind == Kind::kScreened) {
      machine_.screener_(step, tile);
    } else {
      machine_.kernels_.compute(step, tile);
    }
  }

  Machine& machine_;
  const plan::Plan& plan_;
  const std::vector<Place>& places_;
  const Stage& stage_;
  int timeline_;
  int first_bar_;
  double* columns_ = nullptr;
  double* scratch_ = nullptr;
  std::vector<std::uint64_t> planes_;
  std::vector<Sketch> sketches_;   // By slot, for when it holds one.
  std::vector<double> smoothed_;   // By step.
  std::vector<Step> steps_;        // As `Stage::nodes`.
  std::vector<TaskState> states_;  // By task.
};

Machine::Machine(const plan::Plan& plan, const Schedule& schedule, const Kernels& kernels, Workspace& workspace,
                 Screener screener)
    : plan_(plan),
      schedule_(schedule),
      kernels_(kernels),
      workspace_(workspace),
      screener_(std::move(screener)),
      whole_(plan.nodes.size()) {
  const auto length = [&](std::size_t id) {
    return schedule.places[id].is_whole ? plan.timelines[plan.nodes[id].timeline] : 0;
  };
  std::size_t total = 0;
  for (std::size_t id = 0; id < whole_.size(); ++id) total += length(id);
  double* next = aligned(workspace.whole_columns, total);
  for (std::size_t id = 0; id < whole_.size(); ++id) {
    if (length(id) > 0) whole_[id] = std::exchange(next, next + length(id));
  }
}

void Machine::run(int first, int end, const RowsReady& rows_ready, const TileDone& tile_done) {
  for (auto timeline = static_cast<int>(plan_.timelines.size()) - 1; timeline >= 0; --timeline) {
    StageRun stage(*this, timeline, first);
    const int length = timeline == 0 ? end : plan_.timelines[timeline], tile = schedule_.stages[timeline].tile;
    for (int begin = first; begin < length; begin += tile) {
      const int tile_end = std::min(begin + tile, length);
      stage.run_tile(begin, tile_end, rows_ready);
      tile_done(timeline == 0 ? static_cast<double>(tile_end - begin) / length : 0);
    }
  }
}

}  // namespace backsweep::cpu
