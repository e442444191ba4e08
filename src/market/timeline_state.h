#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "market/calendar.h"
#include "market/candles.h"
#include "market/timeline.h"

namespace backsweep {

/// A timeline is either given its series, or merges them from a parent's.
struct Timeline::State {
  State(const Calendar& sessions, std::span<const SeriesInfo> infos) : calendar(sessions), series(infos) {}

  const Calendar& calendar;
  std::span<const SeriesInfo> series;
  BarTimes times;  ///< On the calendar, where a bar of a day or more fills the sessions of its dates.
  std::span<const Time> stamps;
  std::span<const Time> dates;
  std::optional<Time> next_start;  ///< Of the bar that will follow these, where the user has said.
  /// No traded price is far from another, which spares a look at each for its scale.
  bool has_narrow_prices = false;

  std::vector<std::span<const double>> given;  ///< By SeriesId; empty for the clock.
  const Timeline* parent = nullptr;
  Cuts cuts;  ///< Of the parent's bars.
  std::vector<Time> candle_dates;

  // Made on first use. A map never moves what it holds, so views of it outlive the lock.
  std::mutex mutex;
  std::map<SeriesId, std::vector<double>> values;
  std::map<SeriesId, std::vector<double>> scales;
  std::map<const double*, int> steady_bars;  ///< By scale, which prices share.
  std::map<Time, Candles> candles;
};

}  // namespace backsweep
