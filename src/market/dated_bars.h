#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backsweep/bars.h"
#include "market/calendar.h"

namespace backsweep {

/// What the times of bars of a day or more say about their market's clock.
enum class OwnClock : std::uint8_t {
  kNone,     ///< They are bare dates.
  kKnown,    ///< They have offsets, or the session gives the zone.
  kUnknown,  ///< They are times in UTC, or in no zone.
};

/// Bars of a day or more: the dates that they cover, and when they open and close. Dates count days since 1970-01-01.
struct DatedBars {
  std::vector<std::int64_t> date;  ///< The bar's own: its first, or for a bar stamped at its close, its last.
  std::vector<std::int64_t> last_date;
  std::vector<Time> open;
  std::vector<Time> close;
  std::vector<Time> stamp_in_date;  ///< From the midnight in UTC that begins `date` to the bar's time.
  OwnClock clock = OwnClock::kNone;
  Time utc_offset = 0;  ///< The least offset that a known clock has.
  bool is_stamped_at_close = false;
  bool has_closing_times = false;  ///< The stamps or the session give the very moment, and not only the date.
  /// How long before `close` trading may have ended, for a market that closes in its afternoon.
  Time closes_early_by = 0;
  bool trades_at_weekends = false;
  /// The times could be opens or closes. They are taken as opens, which is safe for any bars but the ones traded.
  bool is_in_doubt = false;
  bool are_dates_in_doubt = false;

  auto columns() { return std::array{&date, &last_date, &open, &close, &stamp_in_date}; }
};

constexpr bool is_dated(Time interval) { return interval >= kDay && (interval % kDay == 0 || interval % kMonth == 0); }

/// Needs `is_dated(interval)`. Under a calendar with a session, each date is that session.
DatedBars date_bars(const Bars& bars, const Calendar& calendar, Time interval);

}  // namespace backsweep
