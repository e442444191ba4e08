#include "backend/cuda/step/steps.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "backend/cuda/step/kernel.h"

namespace backsweep::cuda {
namespace {

constexpr std::size_t kThreadsThatFillTheCard = 1 << 18;
constexpr std::size_t kMostSpans = 512;
constexpr unsigned kSpanGrowth = 4;

unsigned marks_in(int bars) { return blocks_for(bars, kMarkBars); }

unsigned first_span(std::size_t lanes, int bars) {
  return blocks_for(marks_in(bars), std::clamp<std::size_t>(kThreadsThatFillTheCard / lanes, 1, kMostSpans));
}

// Each mark has one place, and so has the end.
std::size_t places(std::size_t lanes, int bars) { return (marks_in(bars) + 1) * lanes; }

}  // namespace

std::size_t steps_room(const plan::StepProgram& program, std::size_t lanes, int bars) {
  return Arena::room<std::uint64_t>((program.inputs + program.outputs.size()) * lanes) +
         Arena::room<double>(program.constants * lanes) + Arena::room<double>(program.memory * lanes) +
         Arena::room<std::uint64_t>(program.carried * places(lanes, bars) + 1) +
         2 * Arena::room<std::uint8_t>(places(lanes, bars));
}

void run_steps(const plan::Plan& plan, std::span<const plan::NodeId> nodes,
               const std::function<std::uint64_t(plan::Mask)>& address_of, Arena& arena) {
  const plan::StepProgram& program = plan.program_of(plan.nodes[nodes.front()]);
  const std::size_t lanes = nodes.size();
  std::vector<std::uint64_t> operands((program.inputs + program.outputs.size()) * lanes);
  std::vector<double> constants(program.constants * lanes);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const plan::Node& node = plan.nodes[nodes[lane]];
    std::size_t slot = 0;
    for (const plan::Mask input : plan.inputs_of(node)) operands[slot++ * lanes + lane] = address_of(input);
    for (const plan::Mask output : plan.outputs_of(node)) operands[slot++ * lanes + lane] = address_of(output);
    slot = 0;
    for (const double constant : plan.constants_of(node)) constants[slot++ * lanes + lane] = constant;
  }

  const StepKernel& kernel = StepKernel::of(program);
  const int bars = plan.timelines[plan.nodes[nodes.front()].timeline];
  const unsigned marks = marks_in(bars);
  CycleArguments arguments{.lanes = {arena.copy(operands), arena.copy(constants), static_cast<std::uint32_t>(lanes)},
                           .memory_size = static_cast<std::uint64_t>(program.memory),
                           .words = blocks_for(bars, 64),
                           .span = program.memory > 0 || kernel.keeps_a_total() ? marks : first_span(lanes, bars)};
  if (program.memory > 0) {
    arguments.memory = arena.take<double>(program.memory * lanes);
    zero(arguments.memory, program.memory * lanes * sizeof(double));
  }
  if (arguments.span == marks) return kernel.launch(arguments, 1);

  arguments.marks = arena.take<std::uint64_t>(program.carried * places(lanes, bars) + 1);
  std::array changes{arena.take<std::uint8_t>(places(lanes, bars)), arena.take<std::uint8_t>(places(lanes, bars))};
  while (arguments.span_before < marks) {
    std::swap(changes[0], changes[1]);
    arguments.was_changed = changes[0];
    arguments.is_changed = changes[1];
    kernel.launch(arguments, blocks_for(marks, arguments.span));
    if (std::exchange(arguments.span_before, arguments.span) != 0) arguments.span *= kSpanGrowth;
  }
}

}  // namespace backsweep::cuda
