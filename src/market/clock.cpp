#include "market/clock.h"

#include "core/dates.h"
#include "market/days.h"
#include "market/next_bar.h"

namespace backsweep {
namespace {

std::vector<double> wall_clock(SeriesId id, const Timeline::State& bars) {
  const bool by_date = id == series::kWeekday && !bars.dates.empty();
  std::vector<double> values;
  values.reserve(bars.stamps.size());
  const std::vector<Time> local_times = by_date ? std::vector<Time>() : bars.calendar.local_times(bars.stamps);
  for (const Time local : by_date ? bars.dates : local_times) {
    values.push_back(static_cast<double>(id == series::kWeekday ? weekday_of(date_of(local))
                                         : id == series::kHour  ? time_of_day(local) / kHour
                                                                : time_of_day(local) % kHour / kMinute));
  }
  return values;
}

std::vector<double> counts(SeriesId id, const Timeline::State& bars) {
  constexpr Time kMillisecond = kSecond / 1000;
  std::vector<double> values(bars.times.size());
  for (int bar = 0; bar < bars.times.size(); ++bar) {
    const Time time = id == series::kOpenTime ? bars.stamps[bar] : bars.times.end(bar);
    values[bar] = static_cast<double>(id == series::kBarNumber ? bar : floor_divide(time, kMillisecond));
  }
  return values;
}

std::vector<double> session_marks(SeriesId id, const BarTimes& bars, const Calendar& calendar) {
  std::vector<double> marks(bars.size());
  Session session;
  for (int bar = 0; bar < bars.size(); ++bar) {
    const bool is_first = bar == 0 || bars.start[bar] >= session.end;
    if (is_first) session = calendar.session_at(bars.start[bar]);
    marks[bar] = (id == series::kSessionStart ? is_first : bars.end(bar) >= session.end) ? 1 : 0;
  }
  return marks;
}

std::int64_t part_of_date(SeriesId id, std::int64_t date) {
  const std::int64_t month = month_of(date), years = floor_divide(month, 12);
  if (id == series::kYear) return 1970 + years;
  return id == series::kMonthOfYear ? month - 12 * years + 1 : date - first_date_of(month) + 1;
}

std::vector<double> date_parts(SeriesId id, const Timeline::State& bars) {
  std::vector<double> values;
  values.reserve(bars.times.size());
  for (const Day& day : find_days(bars.times, bars.calendar)) {
    values.resize(day.last_bar + 1, static_cast<double>(part_of_date(id, day.date)));
  }
  return values;
}

// The first or the last bar of each week or month.
std::vector<double> period_marks(SeriesId id, const Timeline::State& bars) {
  const bool marks_starts = id == series::kWeekStart || id == series::kMonthStart;
  const bool is_weekly = id == series::kWeekStart || id == series::kWeekEnd;
  const auto period_of = [&](std::int64_t date) { return is_weekly ? monday_of(date) : month_of(date); };
  const std::vector<Day> days = find_days(bars.times, bars.calendar);
  std::vector<double> marks(bars.times.size());
  for (std::size_t day = 0; day + 1 < days.size(); ++day) {
    if (period_of(days[day].date) != period_of(days[day + 1].date))
      marks[days[day].last_bar + (marks_starts ? 1 : 0)] = 1;
  }
  if (marks_starts) {
    marks.front() = 1;
    return marks;
  }
  const Time next = bars.next_start ? *bars.next_start : earliest_next_start(bars.times, days, bars.calendar);
  // A month that closes early in a week is still the only bar of that week.
  const bool fills_period = is_weekly && bars.times.interval > kWeek;
  marks.back() = fills_period || period_of(bars.calendar.session_at(next).date) != period_of(days.back().date) ? 1 : 0;
  return marks;
}

}  // namespace

std::vector<double> read_clock(SeriesId id, const Timeline::State& bars) {
  switch (id) {
    case series::kHour:
    case series::kMinute:
    case series::kWeekday: return wall_clock(id, bars);
    case series::kYear:
    case series::kMonthOfYear:
    case series::kDayOfMonth: return date_parts(id, bars);
    case series::kBarNumber:
    case series::kOpenTime:
    case series::kCloseTime: return counts(id, bars);
    case series::kSessionStart:
    case series::kSessionEnd: return session_marks(id, bars.times, bars.calendar);
    default: return period_marks(id, bars);
  }
}

}  // namespace backsweep
