#include "backsweep/sweep.h"

#include <mutex>

#include "engine/run/sweeper.h"
#include "engine/setup/warnings.h"

namespace backsweep {

struct PreparedSweep::State {
  State(const Strategy& strategy, const PriceData& data, const Options& options) : setup(strategy, data, options) {
    for (const Axis& axis : setup.axes()) parameters.push_back({axis.name, axis.values});
  }

  Setup setup;
  Sweeper sweeper{setup};
  std::vector<Parameter> parameters;
  std::mutex turn;
};

PreparedSweep::PreparedSweep(const Strategy& strategy, const PriceData& data, const Options& options)
    : state_(std::make_unique<State>(strategy, data, options)) {}
PreparedSweep::PreparedSweep(PreparedSweep&& other) noexcept = default;
PreparedSweep& PreparedSweep::operator=(PreparedSweep&& other) noexcept = default;
PreparedSweep::~PreparedSweep() = default;

const std::vector<Parameter>& PreparedSweep::parameters() const { return state_->parameters; }

std::uint64_t PreparedSweep::combinations(const Monitor& monitor) {
  const std::lock_guard lock(state_->turn);
  return state_->sweeper.grid_survey(monitor).count;
}

SweepResult PreparedSweep::sweep(const Selection& selection, const Monitor& monitor) {
  const std::lock_guard lock(state_->turn);
  const Setup& setup = state_->setup;
  const auto checkpoint = Checkpoint::open(setup, selection, [&](Fingerprint& call) { call.add_data(setup); });
  SweepResult result = state_->sweeper.sweep_grid(selection, monitor, checkpoint.get());
  if (checkpoint) checkpoint->report(result);
  return result;
}

SweepResult PreparedSweep::sweep_chosen(const std::vector<Column>& table, const Selection& selection,
                                        const Monitor& monitor) {
  const std::lock_guard lock(state_->turn);
  const Setup& setup = state_->setup;
  const Combinations chosen = table_combinations(setup.program(), setup.axes(), table);
  const auto checkpoint = Checkpoint::open(setup, selection, [&](Fingerprint& call) {
    call.add_data(setup);
    call.add("the table of combinations", table);
  });
  SweepResult result = state_->sweeper.sweep(chosen, selection, monitor, checkpoint.get());
  if (checkpoint) checkpoint->report(result);
  if (const auto warning = dropped_rows_warning(result, chosen.points))
    result.warnings.insert(result.warnings.begin(), *warning);
  return result;
}

RunResult PreparedSweep::run(const std::map<std::string, double>& values, const RunSelection& selection,
                             const Monitor& monitor) {
  const std::lock_guard lock(state_->turn);
  const Setup& setup = state_->setup;
  if (values.empty()) {
    require_one_combination(setup, state_->sweeper.grid_survey(monitor), "run");
    return state_->sweeper.run(grid_combinations(setup.program(), setup.axes()), selection, monitor);
  }
  std::vector<Column> table;
  table.reserve(values.size());
  for (const auto& [name, value] : values) table.push_back({name, {value}});
  return state_->sweeper.run(table_combinations(setup.program(), setup.axes(), table), selection, monitor);
}

SweepResult sweep(const Strategy& strategy, const PriceData& data, const Options& options, const Selection& selection,
                  const Monitor& monitor) {
  return PreparedSweep(strategy, data, options).sweep(selection, monitor);
}

RunResult run(const Strategy& strategy, const PriceData& data, const Options& options, const RunSelection& selection,
              const Monitor& monitor) {
  return PreparedSweep(strategy, data, options).run({}, selection, monitor);
}

std::string_view version() { return BACKSWEEP_VERSION; }

}  // namespace backsweep
