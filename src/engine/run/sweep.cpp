#include "backsweep/sweep.h"

#include <algorithm>
#include <mutex>

#include "core/spelling.h"
#include "engine/run/sweeper.h"
#include "engine/setup/chosen_table.h"
#include "engine/setup/warnings.h"

namespace backsweep {

struct PreparedSweep::State {
  State(const Strategy& strategy, const PriceData& data, const Options& options) : setup(strategy, data, options) {
    for (const Axis& axis : setup.axes()) parameters.push_back({axis.name, axis.values, axis.labels});
  }

  /// Calls `work` with a state whose program can run the table, and the table in that state's terms.
  template <typename Work>
  auto with_table(const std::vector<Column>& table, const Work& work) {
    if (const auto fitted = fit_table(setup, table)) return work(*this, *fitted);
    State wider(setup.strategy(), setup.universe(), options_for_table(setup, table));
    return work(wider, fit_table(wider.setup, table).value());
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

std::optional<TradingRules> PreparedSweep::rules() const { return state_->setup.script_rules(); }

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
  return state_->with_table(table, [&](State& state, const std::vector<Column>& fitted) {
    const Setup& setup = state.setup;
    const Combinations chosen = table_combinations(setup.program(), setup.axes(), fitted);
    const auto checkpoint = Checkpoint::open(setup, selection, [&](Fingerprint& call) {
      call.add_data(setup);
      call.add("the table of combinations", fitted);
    });
    SweepResult result = state.sweeper.sweep(chosen, selection, monitor, checkpoint.get());
    if (checkpoint) checkpoint->report(result);
    if (const auto warning = dropped_rows_warning(result, chosen.points))
      result.warnings.insert(result.warnings.begin(), *warning);
    return result;
  });
}

RunResult PreparedSweep::run(const std::map<std::string, double>& values, const RunSelection& selection,
                             const Monitor& monitor) {
  std::vector<Column> row;
  row.reserve(values.size());
  for (const auto& [name, value] : values) {
    const auto axis = std::ranges::find(parameters(), name, &Parameter::name);
    row.push_back({name, {value}, axis != parameters().end() ? axis->labels : std::vector<std::string>()});
  }
  return run_chosen(row, selection, monitor);
}

RunResult PreparedSweep::run_chosen(const std::vector<Column>& row, const RunSelection& selection,
                                    const Monitor& monitor) {
  const std::lock_guard lock(state_->turn);
  if (row.empty()) {
    const Setup& setup = state_->setup;
    require_one_combination(setup, state_->sweeper.grid_survey(monitor), "run");
    return state_->sweeper.run(grid_combinations(setup.program(), setup.axes()), selection, monitor);
  }
  if (row.front().values.size() > 1)
    throw InputError(mention(kCombinationsArgument), "run takes one combination", "give one row");
  return state_->with_table(row, [&](State& state, const std::vector<Column>& fitted) {
    return state.sweeper.run(table_combinations(state.setup.program(), state.setup.axes(), fitted), selection, monitor);
  });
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
