#include "backend/cuda/trades/account_route.h"

#include <algorithm>

#include "backend/cuda/step/kernel.h"
#include "core/large_vector.h"

namespace backsweep::cuda {

DeviceTables upload_tables(const trading::account::Tables& tables, Arena& arena) {
  std::size_t bytes = 0;
  for (const std::span<const double> table : tables.all()) bytes += Arena::room<double>(table.size());
  arena.reset(bytes);
  Uploads uploads(arena);
  DeviceTables copies{};
  std::ranges::transform(tables.all(), copies.begin(),
                         [&](std::span<const double> table) { return uploads.of(table); });
  return copies;
}

AccountLaunches::AccountLaunches(const plan::Plan& plan, const trading::account::Runs& runs) : runs_(runs) {
  for (const plan::StepProgram& decisions : plan.decision_programs) groups_.push_back({&runs.program_for(decisions)});
  for (std::uint32_t row = 0; row < plan.decisions.size(); ++row)
    groups_[plan.decisions[row].program].rows.push_back(row);
}

std::size_t AccountLaunches::room() const {
  std::size_t bytes = 0;
  for (const Group& group : groups_) {
    const plan::StepProgram& steps = group.program->steps;
    const std::size_t lanes = lanes_of(group);
    bytes += Arena::room<std::uint64_t>((steps.inputs + 2) * lanes) + Arena::room<double>(steps.constants * lanes) +
             Arena::room<double>(runs_.memory(*group.program) * lanes);
  }
  return bytes;
}

void AccountLaunches::launch(const plan::Plan& plan, const Columns& columns, const DeviceTables& tables, Arena& arena) {
  for (Group& group : groups_) {
    const plan::StepProgram& steps = group.program->steps;
    const std::size_t lanes = lanes_of(group), memory = runs_.memory(*group.program);
    std::vector<std::uint64_t> operands((steps.inputs + 2) * lanes);
    std::vector<double> constants(steps.constants * lanes);
    for (std::size_t lane = 0; const trading::Span& span : runs_.spans()) {
      const std::vector<double> of_window = runs_.constants(*group.program, span);
      for (const std::uint32_t row : group.rows) {
        const plan::StepCall& call = plan.decisions[row];
        std::size_t slot = 0;
        for (const plan::Mask input : plan.inputs_of(call))
          operands[slot++ * lanes + lane] = columns.address_of(0, input);
        for (const int bar : {trading::account::Runs::first_bar(*group.program, span), span.end})
          operands[slot++ * lanes + lane] = bar;
        slot = 0;
        for (const std::span<const double> values : {plan.constants_of(call), std::span(of_window)}) {
          for (const double value : values) constants[slot++ * lanes + lane] = value;
        }
        ++lane;
      }
    }
    group.memory = arena.take<double>(memory * lanes);
    zero(group.memory, memory * lanes * sizeof(double));
    StepKernel::of(steps).launch(
        RunArguments{{arena.copy(operands), arena.copy(constants), static_cast<std::uint32_t>(lanes)},
                     group.memory,
                     memory,
                     tables,
                     static_cast<std::uint32_t>(plan.timelines.front() - 1)});
  }
}

void AccountLaunches::report(const Ended& ended) const {
  for (const Group& group : groups_) {
    const std::size_t memory = runs_.memory(*group.program), first = group.program->first_result, size = memory - first;
    UnfilledVector<double> results(lanes_of(group) * size);
    download_each(results.data(), group.memory + first, size * sizeof(double), memory * sizeof(double),
                  lanes_of(group));
    for (std::size_t window = 0, lane = 0; window < runs_.spans().size(); ++window) {
      for (const std::uint32_t row : group.rows) ended(row, window, *group.program, &results[size * lane++]);
    }
  }
}

}  // namespace backsweep::cuda
