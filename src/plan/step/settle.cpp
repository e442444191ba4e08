#include "plan/step/settle.h"

#include <algorithm>
#include <vector>

namespace backsweep::plan {
namespace {

class Settler {
 public:
  explicit Settler(const StepProgram& program) : steps_(program.steps), is_unchanging_(find_unchanging(program)) {
    const auto is_end = [](const Step& step) { return step.op == StepOp::kEnd; };
    end_ = static_cast<StepId>(std::find_if(steps_.rbegin(), steps_.rend(), is_end).base() - steps_.begin()) - 1;
    if (end_ == kNoStep) return;
    find_settled();
    find_kept();
  }

  bool has_work() const { return std::ranges::find(is_kept_, true) != is_kept_.end(); }

  std::vector<Step> rewritten() {
    std::vector<StepId> moved(steps_.size(), kNoStep);
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (is_unchanging_[id] || steps_[id].op == StepOp::kVariable) moved[id] = copy(id, moved);
    }
    const StepId yes = add({.is_flag = true, .bits = ~std::uint64_t{0}}), no = add({.is_flag = true});
    const StepId is_stale = add({.op = StepOp::kVariable, .is_flag = true, .bits = ~std::uint64_t{0}});
    std::vector<StepId> variables(steps_.size(), kNoStep);
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (is_kept_[id]) variables[id] = add({.op = StepOp::kVariable, .is_flag = steps_[id].is_flag});
    }

    const StepId block = add({StepOp::kIf, true, {read(is_stale), kNoStep, kNoStep}});
    std::vector<StepId> inside = moved;
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (is_settled_[id] && !is_unchanging_[id]) inside[id] = copy(id, inside);
      if (is_kept_[id]) add({StepOp::kAssign, false, {variables[id], inside[id], block}});
    }
    add({StepOp::kAssign, false, {is_stale, no, block}});
    add({StepOp::kEnd, false, {block, kNoStep, kNoStep}});

    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (id == end_) add({StepOp::kAssign, false, {is_stale, yes, moved[steps_[id].in[0]]}});
      if (moved[id] == kNoStep) moved[id] = is_kept_[id] ? read(variables[id]) : copy(id, moved);
    }
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (steps_[id].op == StepOp::kCarried) result_[moved[id]].in[0] = moved[steps_[id].in[0]];
    }
    return std::move(result_);
  }

 private:
  void find_settled() {
    const StepId begin = steps_[end_].in[0];
    std::vector<bool> changes_elsewhere(steps_.size());
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (steps_[id].op == StepOp::kAssign && (id < begin || id > end_)) changes_elsewhere[steps_[id].in[0]] = true;
    }
    is_settled_ = is_unchanging_;
    for (StepId id = 0; id <= begin; ++id) {
      const Step& step = steps_[id];
      if (step.is_source()) continue;
      is_settled_[id] = step.op == StepOp::kRead
                            ? !changes_elsewhere[step.in[0]]
                            : step.is_unchanging([&](StepId operand) -> bool { return is_settled_[operand]; });
    }
  }

  void find_kept() {
    is_kept_.resize(steps_.size());
    for (StepId id = 0; id <= steps_[end_].in[0]; ++id) {
      if (is_settled_[id]) continue;
      for (const StepId operand : steps_[id].in) {
        if (operand != kNoStep && is_settled_[operand] && !is_unchanging_[operand] &&
            steps_[operand].op != StepOp::kRead)
          is_kept_[operand] = true;
      }
    }
  }

  StepId add(const Step& step) {
    result_.push_back(step);
    return static_cast<StepId>(result_.size()) - 1;
  }
  StepId read(StepId variable) { return add({StepOp::kRead, result_[variable].is_flag, {variable, kNoStep, kNoStep}}); }
  StepId copy(StepId id, const std::vector<StepId>& moved) {
    Step step = steps_[id];
    for (StepId& operand : step.in) operand = operand == kNoStep ? kNoStep : moved[operand];
    return add(step);
  }

  const std::vector<Step>& steps_;
  std::vector<bool> is_unchanging_;
  StepId end_;  // Of the last block.
  std::vector<bool> is_settled_;
  std::vector<bool> is_kept_;  // In a variable, since a step that is not settled reads it before the last block.
  std::vector<Step> result_;
};

}  // namespace

void settle_between_blocks(StepProgram& program) {
  if (Settler settler(program); settler.has_work()) program.steps = settler.rewritten();
}

}  // namespace backsweep::plan
