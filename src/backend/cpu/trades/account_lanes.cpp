#include "backend/cpu/trades/account_lanes.h"

#include <algorithm>

namespace backsweep::cpu {

AccountLanes::AccountLanes(const trading::account::Runs& runs, const trading::account::RunProgram& program,
                           const trading::Span& span, std::size_t rows, std::size_t width,
                           const std::function<std::span<const double>(std::size_t)>& constants_of)
    : lanes{.used = static_cast<int>(rows),
            .width = static_cast<int>(width),
            .last_start = -1,
            .inputs = std::vector<StepLanes::Operand>(program.steps.inputs * width),
            .constants = std::vector<double>(program.steps.constants * width),
            .carried = std::vector<double>(program.steps.carried * width),
            .first_bar = trading::account::Runs::first_bar(program, span),
            .end_bar = span.end},
      memory_(rows * runs.memory(program)),
      first_result_(program.first_result) {
  for (const plan::Step& step : program.steps.steps) {
    if (step.op == plan::StepOp::kVariable) std::fill_n(&lanes.carried[step.slot * width], width, step.literal());
  }
  const std::vector<double> of_window = runs.constants(program, span);
  // A spare lane also shares the last row's memory, to which it writes the same.
  for (std::size_t lane = 0; lane < width; ++lane) {
    const std::size_t row = std::min(lane, rows - 1);
    std::size_t slot = 0;
    for (const std::span<const double> values : {constants_of(row), std::span(of_window)}) {
      for (const double value : values) lanes.constants[slot++ * width + lane] = value;
    }
    lanes.memory.push_back(&memory_[row * runs.memory(program)]);
  }
}

}  // namespace backsweep::cpu
