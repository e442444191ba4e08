#include "trading/account/tables.h"

#include <limits>

#include "trading/account/pine/layout.h"

namespace backsweep::trading::account {

void fill_days_passed(const Market& market, int first, std::span<double> passed) {
  std::ranges::fill(passed, 0);
  const std::span<const Day> days = market.days_of(std::max(first - 1, 0), first + static_cast<int>(passed.size()));
  for (std::size_t day = 1; day < days.size(); ++day)
    passed[days[day - 1].last_bar + 1 - first] = days[day].date - days[day - 1].date;
}

Tables::Tables(const Job& job, bool needs_times) {
  const Timeline& bars = job.market.bars();
  const std::span<double> ended = make(Table::kEndedDay, bars.size(), -1);
  for (int number = 0; const Day& day : job.market.days()) ended[day.last_bar] = number++;
  if (job.program.reads(AccountValue::kTradesToday)) {
    for (int bar = 0, number = 0; double& day : make(Table::kDay, bars.size())) {
      day = number;
      number += ended[bar++] >= 0 ? 1 : 0;
    }
  }
  if (needs_times) {
    for (int bar = 0; double& time : make(Table::kEndTime, bars.size())) time = bars.end(bar++) - bars.end(0);
  }
  if (job.program.pine && (emulator::reads(job.program, pine::TradeField::kEntryTime) ||
                           emulator::reads(job.program, pine::TradeField::kExitTime))) {
    for (int bar = 0; double& time : make(Table::kOpenTime, bars.size()))
      time = static_cast<double>(floor_divide(bars.time()[bar++], kSecond / 1000));
  }
  if (job.joint == nullptr) add_bars(job);
}

void Tables::add_bars(const Job& job) {
  const Market &market = job.market, &finer = market.finer();
  const Timeline& bars = market.bars();
  set(Table::kHigh, bars.values(series::kHigh));
  set(Table::kLow, bars.values(series::kLow));
  set(Table::kClose, bars.values(series::kClose));
  set(Table::kFinerOpen, finer.bars().values(series::kOpen));
  set(Table::kFinerHigh, finer.bars().values(series::kHigh));
  set(Table::kFinerLow, finer.bars().values(series::kLow));
  set(Table::kFinerClose, finer.bars().values(series::kClose));
  set(Table::kAdjustment, finer.adjustment());
  set(Table::kFundingInBar, finer.funding_in_bar());
  set(Table::kFundingDue, finer.funding());
  if (finer.allows_negative()) set(Table::kScale, finer.bars().scale(series::kClose));
  if (const std::span<const std::int32_t> starts = market.finer_starts(); !starts.empty()) {
    for (int bar = 0; double& last : make(Table::kLastFiner, bars.size())) last = starts[++bar] - 1;
  }
  if (job.rules.borrow_pct != 0 || job.rules.interest_pct != 0) {
    fill_days_passed(finer, 0, make(Table::kDaysPassed, finer.bars().size()));
  }
  if (has(Table::kDaysPassed) || has(Table::kFundingDue) || job.rules.flat_at_session_end) find_upkeep(job);
}

std::span<double> Tables::make(Table table, std::size_t count, double value) {
  std::vector<double>& values = made_.emplace_back(count, value);
  set(table, values);
  return values;
}

void Tables::find_upkeep(const Job& job) {
  const std::span<const std::int32_t> starts = job.market.finer_starts();
  const auto has_any = [&](Table table, int bar) {
    if (!has(table)) return false;
    const int first = starts.empty() ? bar : starts[bar], count = starts.empty() ? 1 : starts[bar + 1] - first;
    return std::ranges::any_of((*this)[table].subspan(first, count), [](double value) { return value != 0; });
  };
  const int bars = job.market.bars().size();
  const std::span<double> next = make(Table::kNextUpkeep, bars, std::numeric_limits<double>::infinity());
  for (int bar = bars - 2; bar > 0; --bar) {
    const bool is_due = (job.rules.flat_at_session_end && (*this)[Table::kEndedDay][bar] >= 0) ||
                        has_any(Table::kDaysPassed, bar + 1) || has_any(Table::kFundingDue, bar + 1);
    next[bar - 1] = is_due ? bar : next[bar];
  }
}

}  // namespace backsweep::trading::account
