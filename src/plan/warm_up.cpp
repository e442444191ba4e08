#include "plan/warm_up.h"

#include <algorithm>
#include <optional>

#include "plan/planner.h"
#include "plan/portfolio/plan.h"

namespace backsweep {
namespace {

int first_in_portfolio(const Program& program, const JointMarket& joint, std::span<const double> parameters) {
  const std::span<const Listing> symbols = joint.symbols();
  // Without these, every symbol waits for as many bars, which the longest alone can tell.
  const bool differs = std::ranges::any_of(program.exprs, [](const Expr& expr) {
    return is_timeframe(expr.op) || expr.op == Op::kOf || (expr.op == Op::kSeries && expr.index >= series::kFirstExtra);
  });
  const auto longest = static_cast<int>(std::ranges::max_element(symbols, {}, &Listing::size) - symbols.begin());
  plan::PortfolioPlan plan(program, joint, Precision::kF64, {&parameters, 1});
  for (int stage = 0; stage < plan.stages(); ++stage) {
    plan.begin_stage(stage);
    for (int symbol = 0; symbol < std::ssize(symbols); ++symbol) {
      if (differs || symbol == longest) plan.plan_symbol(stage, symbol);
    }
  }
  plan.finish();
  if (differs) return plan.first_decision(plan.rows().front());
  const auto time = static_cast<int>(plan.first_bars()[plan.first_bars_of(plan.rows().front()).front()][longest]);
  const int bar = symbols[longest].bars_before(time);
  int first = joint.calendar().bars().size();
  for (const Listing& symbol : symbols) first = std::min(first, joint.time_or_never(symbol, bar));
  return first;
}

}  // namespace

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
  if (state_->joint != nullptr) return first_in_portfolio(state_->program, *state_->joint, parameters);
  // The plan is never run, so it is dropped before it grows large.
  constexpr std::size_t kRowsPerPlan = 4096;
  if (state_->rows++ % kRowsPerPlan == 0) state_->planner.emplace(state_->program, state_->market);
  return state_->planner->add_row(parameters);
}

}  // namespace backsweep
