#include "backend/cpu/step/vector_registers.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace backsweep::cpu {
namespace {

using plan::kNoStep;
using plan::StepId;
using plan::StepOp;

constexpr StepId kNever = std::numeric_limits<StepId>::max();

}  // namespace

VectorRegisters::VectorRegisters(const plan::StepProgram& program, int count, Memory& memory)
    : steps_(program.steps), memory_(memory), readers_(plan::find_readers(program)), held_(count, kNoStep) {}

int VectorRegisters::holding(StepId id) const {
  const auto found = std::ranges::find(held_, id);
  return found == held_.end() ? -1 : static_cast<int>(found - held_.begin());
}

void VectorRegisters::load_carried() {
  for (StepId id = 0; id < std::ssize(steps_) && carried_ <= std::ssize(held_) / 3; ++id) {
    if (steps_[id].op != StepOp::kCarried) continue;
    memory_.restore(id, carried_);
    held_[carried_++] = id;
  }
}

void VectorRegisters::save_carried() {
  for (int each = 0; each < carried_; ++each) memory_.save(held_[each], each);
}

StepId VectorRegisters::next_reader(StepId id, StepId after) const {
  if (id == kNoStep) return kNever;
  const auto next = std::ranges::upper_bound(readers_[id], after);
  return next == readers_[id].end() ? kNever : *next;
}

// With no register free, the step that is needed last gives up its own.
int VectorRegisters::begin_step(StepId id) {
  const auto is_needed_sooner = [&](StepId a, StepId b) { return next_reader(a, id) < next_reader(b, id); };
  const auto out =
      static_cast<int>(std::max_element(held_.begin() + carried_, held_.end(), is_needed_sooner) - held_.begin());
  if (next_reader(held_[out], id) != kNever) memory_.save(held_[out], out);
  return out;
}

void VectorRegisters::end_step(StepId id, int out) { held_[out] = id; }

void VectorRegisters::end_block(StepId end) {
  const std::vector<StepId> inside = std::exchange(held_, before_blocks_.back());
  before_blocks_.pop_back();
  for (int each = carried_; each < std::ssize(held_); ++each) {
    if (held_[each] != inside[each] && next_reader(held_[each], end - 1) != kNever) memory_.restore(held_[each], each);
  }
}

bool VectorRegisters::is_read_in_place(StepId id) const {
  if (steps_[id].op != StepOp::kRead) return false;
  const std::vector<StepId>& uses = readers_[steps_[id].in[0]];
  const auto changes_it = [&](StepId use) { return steps_[use].op == StepOp::kAssign; };
  const auto change = std::find_if(std::ranges::upper_bound(uses, id), uses.end(), changes_it);
  return change == uses.end() || next_reader(id, *change - 1) == kNever;
}

}  // namespace backsweep::cpu
