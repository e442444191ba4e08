#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "market/candles.h"
#include "market/dated_bars.h"

namespace backsweep {

/// When a symbol's bars open and close: on a calendar, and in real time. The two differ only for bars of a day or more,
/// which on the calendar fill the sessions of their own dates.
class BarSchedule {
 public:
  BarSchedule(const Bars& bars, const Calendar& calendar);
  /// For one symbol of a portfolio, whose times `joint` all has. That must outlive this.
  BarSchedule(const Bars& bars, const Calendar& calendar, const BarSchedule& joint, Time interval);
  BarSchedule(const BarSchedule&) = delete;
  BarSchedule& operator=(const BarSchedule&) = delete;

  /// Drops the bars that open outside the sessions, and returns the rest. Nothing, if all stay.
  std::optional<std::vector<int>> keep_session(std::vector<std::string>& warnings);
  /// Goes over to candles, and returns how they were cut. Throws InputError, with no place in it.
  const Cuts& merge(Time frame);

  const Bars& data() const { return data_; }
  const BarTimes& on_calendar() const { return times_; }
  BarTimes in_real_time() const { return dated() ? BarTimes{dated_->open, dated_->close, times_.interval} : times_; }
  /// The times that are printed.
  std::span<const Time> stamps() const { return stamps_; }
  /// As in Timeline.
  std::span<const Time> dates() const { return dates_; }
  /// Only one thread may call this.
  const std::optional<DatedBars>& dated() const;

 private:
  void warn_of_sessions(std::vector<std::string>& warnings) const;
  void take_dates();

  Bars data_;
  const Calendar& calendar_;
  // A portfolio's symbols seldom need their own, which are picked from the joint ones on first use.
  const BarSchedule* joint_ = nullptr;
  mutable std::optional<DatedBars> dated_;
  // Views of the data, or of what follows.
  BarTimes times_;
  std::span<const Time> stamps_;
  std::span<const Time> dates_;
  std::vector<Time> own_dates_;
  std::vector<Time> starts_;
  std::vector<Time> ends_;
  Cuts cuts_;
};

/// A warning if the times of bars shorter than a day fall just before whole minutes, as closing times do.
void warn_of_last_moments(const Bars& bars, std::vector<std::string>& warnings);

}  // namespace backsweep
