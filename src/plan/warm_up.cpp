#include "plan/warm_up.h"

#include <optional>

#include "plan/planner.h"

namespace backsweep {

struct WarmUp::State {
  const Program& program;
  const Market& market;
  const JointMarket* joint;
  std::optional<plan::Planner> planner;
  std::size_t rows = 0;
};

WarmUp::WarmUp(const Program& program, const Market& market, const JointMarket* joint)
    : state_(new State{program, market, joint}) {}

WarmUp::~WarmUp() = default;

int WarmUp::first_decision(std::span<const double> parameters) {
  // The plan is never run, so it is dropped before it grows large.
  constexpr std::size_t kRowsPerPlan = 4096;
  if (state_->rows++ % kRowsPerPlan == 0) state_->planner.emplace(state_->program, state_->market);
  return state_->planner->add_row(parameters);
}

}  // namespace backsweep
