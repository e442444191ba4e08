#include "backend/cpu/trades/account_route.h"

#include <algorithm>

#include "backend/cpu/columns/tile_runner.h"

namespace backsweep::cpu {
namespace {

using trading::account::RunProgram;
using trading::account::Runs;

// The more rows that run side by side, the more often one of them has an order to fill.
constexpr std::size_t kGroupRows = kMaxLanes;

}  // namespace

AccountRows::AccountRows(const plan::Plan& plan, const Runs& runs, AccountCodes& codes)
    : plan_(plan), runs_(runs), codes_(codes), results_(plan.rows.size() * runs.spans().size()) {
  for (const plan::StepProgram& decisions : plan.decision_programs) programs_.push_back(&runs.program_for(decisions));
}

std::size_t AccountRows::bytes() const {
  std::size_t items = 0;
  for (std::size_t row = 0; row < plan_.rows.size(); ++row)
    items += runs_.memory(program(row)) + program(row).steps.carried;
  return sizeof(double) * items * runs_.spans().size();
}

AccountLanes AccountRows::group_of(std::span<const int> rows, std::size_t window, const Schedule& schedule,
                                   const trading::Store& store) {
  const RunProgram& own = program(rows.front());
  AccountLanes group(runs_, own, runs_.spans()[window], rows.size(), kGroupRows,
                     [&](std::size_t row) { return plan_.constants_of(plan_.decisions[rows[row]]); });
  StepLanes& lanes = group.lanes;
  lanes.codes = &codes_.try_emplace(&own, own.steps).first->second;
  std::ranges::transform(runs_.tables().all(), lanes.tables.begin(), [](auto table) { return table.data(); });
  for (std::size_t lane = 0; lane < kGroupRows; ++lane) {
    const std::size_t row = rows[std::min(lane, rows.size() - 1)];
    for (std::size_t slot = 0; const plan::Mask input : plan_.inputs_of(plan_.decisions[row]))
      lanes.inputs[slot++ * kGroupRows + lane] = operand_in(store, input, plan_, schedule);
    results_[row * runs_.spans().size() + window] = group.results(lane);
    lanes.last_start = std::max(lanes.last_start, plan_.decisions[row].last_start);
  }
  return group;
}

void AccountRows::run(const Schedule& schedule, const Kernels& kernels, int first_row, int count,
                      const trading::Store& store, int end) {
  const auto [entry, is_new] = groups_.try_emplace(first_row);
  if (is_new) {
    std::map<int, std::vector<int>> by_program;
    for (int row = first_row; row < first_row + count; ++row) by_program[plan_.decisions[row].program].push_back(row);
    for (const auto& [number, rows] : by_program) {
      for (std::size_t first = 0; first < rows.size(); first += kGroupRows) {
        const std::span<const int> own = std::span(rows).subspan(first, std::min(kGroupRows, rows.size() - first));
        for (std::size_t window = 0; window < runs_.spans().size(); ++window)
          entry->second.push_back(group_of(own, window, schedule, store));
      }
    }
  }
  const Tile tile{store.origin, round_up(end - store.origin, 64), plan_.timelines.front()};
  for (AccountLanes& group : entry->second) {
    if (end <= group.lanes.first_bar || tile.begin >= group.lanes.end_bar) continue;
    kernels.run_steps(group.lanes, tile, registers_.room_for(group.lanes.codes->registers() * kRegisterSize));
  }
}

}  // namespace backsweep::cpu
