#include "trading/account/runs.h"

#include <algorithm>

#include "trading/account/pine/layout.h"
#include "trading/account/pine/simulator.h"
#include "trading/account/portfolio/cells.h"
#include "trading/account/portfolio/simulator.h"
#include "trading/account/score.h"
#include "trading/account/simulator.h"

namespace backsweep::trading::account {

Runs::Runs(const Job& job, std::span<const Window> windows, const Request& request, std::size_t log_size)
    : job_(job),
      request_(request),
      log_size_(log_size),
      tables_(job, request.metrics.has(Metric::kLongestDrawdownDays)) {
  for (const Window& window : windows) spans_.push_back(span_of(job, window));
  if (job.joint != nullptr)
    add_portfolio_tables(job, decision_times_.emplace(job.program, job.rules, job.market.bars()), tables_);
}

const RunProgram& Runs::program_for(const plan::StepProgram& decisions) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(decisions); found != programs_.end()) return found->second;
  const bool may_end_flat = std::ranges::any_of(spans_, &Span::close_at_end);
  if (job_.program.pine)
    return programs_[decisions] = emulator::record_script(job_, request_, tables_, may_end_flat, decisions);
  const auto record = job_.joint != nullptr ? record_portfolio : record_run;
  return programs_[decisions] = {record(job_, request_, tables_, may_end_flat, decisions),
                                 decisions.memory * static_cast<int>(symbol_count(job_)),
                                 decisions.carried > 0 || decisions.memory > 0};
}

std::vector<double> Runs::constants(const RunProgram& program, const Span& span) const {
  const TradingRules& rules = job_.rules;
  const bool ends_session = job_.joint == nullptr && tables_[Table::kEndedDay][span.end - 1] >= 0 && !span.goes_on;
  RunConstants<double> constants{
      .first_bar = static_cast<double>(span.begin),
      .last_bar = span.end - 1.0,
      .must_end_flat = span.close_at_end || (rules.flat_at_session_end && ends_session) ? 1.0 : 0,
      .goes_on = span.goes_on ? 1.0 : 0,
      .first_day = static_cast<double>(span.first_day),
      .days = static_cast<double>(span.days),
      .opening_money = rules.starting_cash(),
      .log_begin = static_cast<double>(program.steps.memory),
      .log_end = static_cast<double>(memory(program))};
  if (const auto starts = job_.market.finer_starts(); !starts.empty() && rules.interest_pct != 0) {
    for (int finer = starts[span.begin] + 1; finer < starts[span.begin + 1]; ++finer) {
      constants.opening_money +=
          constants.opening_money * (rules.interest_pct / 100 * tables_[Table::kDaysPassed][finer] / 365);
    }
  }
  std::vector<double> values;
  constants.for_each([&](double value) { values.push_back(value); });
  return values;
}

Outcome Runs::outcome(const Span& span, const double* results, std::span<BlockSums> blocks) const {
  return Score::read(job_, request_, span, results, blocks);
}

void Runs::read_log(const RunProgram& program, const double* results, Trace& trace) const {
  trace.endings.resize(symbol_count(job_));
  Log::read({results + (program.steps.memory - program.first_result), log_size_}, trace);
}

std::size_t Runs::log_size(const Job& job, const Window& window, const Outcome& outcome) {
  // The position, its exits and levels, and the outputs' orders.
  constexpr std::size_t kOtherEntries = 16;
  const std::size_t orders = job.program.pine ? emulator::Layout(job.program).most_next_orders(outcome.notices.fills)
                                              : job.program.orders.size();
  return Log::size_for(window.end - window.begin, outcome.notices.fills,
                       static_cast<std::int64_t>(outcome[Metric::kTrades]),
                       symbol_count(job) * (orders + kOtherEntries));
}

}  // namespace backsweep::trading::account
