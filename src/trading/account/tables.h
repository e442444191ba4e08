#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

#include "plan/step/program.h"
#include "trading/job.h"

namespace backsweep::trading::account {

/// The numbers that all rows share.
enum class Table : std::uint8_t {
  // By traded bar, and in a portfolio by time.
  kDay,         ///< Its number.
  kEndedDay,    ///< The number of the day that this bar ends, or else -1.
  kEndTime,     ///< Since the first bar's.
  kOpenTime,    ///< In milliseconds, for a Pine script that reads a trade's times.
  kNextUpkeep,  ///< The next later bar that ends a session which must be flat, or after which some carry is due.
  // By time, only in a portfolio.
  kInterestDays,  ///< Since the time before.
  kDecides,       ///< 1 at the DecisionTimes.
  kEndsSome,      ///< 1 where some symbol may have to close, as its data or its session ends.
  // By symbol.
  kPointValue,
  kLot,
  kTick,
  kFeePerUnit,
  kDelisting,  ///< The time of its last bar, if that is before the calendar's.
  // By traded bar. In a portfolio, these and all below are by time and symbol, and hold the symbol's latest bar.
  kHigh,
  kLow,
  kClose,
  kLastFiner,  ///< Its last finer bar.
  // Only in a portfolio.
  kFirstFiner,
  kOwnBar,       ///< Its number; -1 at a time at which the symbol has none.
  kEndsSession,  ///< 1 on the last bar of a day.
  // By finer bar, which without `magnify` is the same. With it, a portfolio's are one symbol's after another's.
  kFinerOpen,
  kFinerHigh,
  kFinerLow,
  kFinerClose,
  kScale,
  kAdjustment,
  kFundingInBar,
  kFundedBefore,  ///< That of the bar before, only in a portfolio.
  kFundingDue,
  kDaysPassed,  ///< Since the bar before.
};
static_assert(static_cast<int>(Table::kDaysPassed) < plan::kMostTables);

using TableSpans = std::array<std::span<const double>, plan::kMostTables>;

/// By bar: the days since the bar before, from `first` on.
void fill_days_passed(const Market& market, int first, std::span<double> passed);

/// Those that the job has no use for are empty.
class Tables {
 public:
  Tables(const Job& job, bool needs_times);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables() = default;

  std::span<const double> operator[](Table table) const { return all_[static_cast<std::size_t>(table)]; }
  bool has(Table table) const { return !(*this)[table].empty() || is_promised_[static_cast<std::size_t>(table)]; }
  const TableSpans& all() const { return all_; }

  std::span<double> make(Table table, std::size_t count, double value = 0);
  /// For one that is filled later, a stretch of time after another.
  void promise(Table table) { is_promised_[static_cast<std::size_t>(table)] = true; }

 private:
  void set(Table table, std::span<const double> values) { all_[static_cast<std::size_t>(table)] = values; }
  void add_bars(const Job& job);
  void find_upkeep(const Job& job);

  TableSpans all_;
  std::array<bool, plan::kMostTables> is_promised_{};
  std::deque<std::vector<double>> made_;
};

}  // namespace backsweep::trading::account
