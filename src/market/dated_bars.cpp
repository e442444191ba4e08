#include "market/dated_bars.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "core/dates.h"

namespace backsweep {
namespace {

// What a file's times mark.
enum class Stamping : std::uint8_t {
  kOpens,
  kMorningOpens,  // Of an exchange that closes on the same date.
  kEveningOpens,  // Of the next date, as for currencies, or midnight in the east written in UTC.
  kCloses,
  kLastDates,       // The bar lasts through that date.
  kMidnightCloses,  // The bar belongs to the date before.
  kInDoubt,
};

// Files have stray rows, such as a last one stamped with the moment of the download.
template <typename Test>
bool most(std::span<const Time> times, const Test& test) {
  return 2 * std::count_if(times.begin(), times.end(), test) > std::ssize(times);
}

auto count_on(Weekday weekday, std::span<const Time> times) {
  return std::count_if(times.begin(), times.end(), [&](Time time) { return weekday_of(date_of(time)) == weekday; });
}

bool is_midnight(Time time) { return time_of_day(time) == 0; }
bool starts_month(Time time) { return month_of(date_of(time) - 7) != month_of(date_of(time)); }
bool ends_month(Time time) { return month_of(date_of(time) + 7) != month_of(date_of(time)); }
bool ends_week(Time time) { return weekday_of(date_of(time)) >= kFriday; }

// Whether the times keep to the weekdays, so that no bar can belong to the date after its time.
bool runs_monday_to_friday(std::span<const Time> times) {
  return count_on(kFriday, times) > 10 * (count_on(kSaturday, times) + count_on(kSunday, times));
}

// Vendors of American shares write these in UTC, for summer and winter.
bool is_new_york_midnight(Time time) { return time_of_day(time) == 4 * kHour || time_of_day(time) == 5 * kHour; }
bool is_new_york_open(Time time) {
  return time_of_day(time) == 13 * kHour + 30 * kMinute || time_of_day(time) == 14 * kHour + 30 * kMinute;
}

// Crypto exchanges in China, Korea and Japan start their days there.
bool is_far_east_midnight(Time time) { return time_of_day(time) == 15 * kHour || time_of_day(time) == 16 * kHour; }

auto is_from(Time hours) {
  return [hours](Time time) { return time_of_day(time) >= hours * kHour; };
}

class Stamps {
 public:
  Stamps(const Bars& bars, const Calendar& calendar, Time interval)
      : columns_(bars.columns()), interval_(interval), utc_(columns_.time), local_(columns_.time) {
    if (most(utc_, is_midnight) && (columns_.utc_offset.empty() || !most(with_offsets(), is_midnight))) return;
    clock_ = OwnClock::kKnown;
    if (!columns_.utc_offset.empty()) {
      local_ = with_offsets();
    } else if (calendar.has_session() && columns_.zone_known) {
      local_ = calendar.local_times(utc_);
    } else {
      clock_ = OwnClock::kUnknown;
    }
  }

  OwnClock clock() const { return clock_; }
  std::span<const Time> local() const { return local_; }

  Stamping stamping() const {
    if (columns_.times == Times::kClose) return as_closes();
    const Stamping found = most(local_, is_midnight) ? judge_dates() : judge_clocks();
    if (columns_.times == Times::kAuto) return found;
    if (found == Stamping::kMorningOpens || found == Stamping::kEveningOpens) return found;
    return most(local_, is_from(15)) && !runs_monday_to_friday(local_) ? Stamping::kEveningOpens : Stamping::kOpens;
  }

 private:
  std::vector<Time> with_offsets() const {
    std::vector<Time> local = columns_.time;
    for (std::size_t bar = 0; bar < local.size(); ++bar) local[bar] += columns_.utc_offset[bar];
    return local;
  }

  bool looks_like_last_dates() const {
    return is_months(interval_) ? most(local_, ends_month) : interval_ % kWeek == 0 && most(local_, ends_week);
  }

  Stamping as_closes() const {
    if (!most(local_, is_midnight)) return Stamping::kCloses;
    const bool are_dates = interval_ == kDay ? count_on(kSaturday, local_) == 0 : looks_like_last_dates();
    return are_dates ? Stamping::kLastDates : Stamping::kMidnightCloses;
  }

  Stamping judge_dates() const {
    // No month starts at its end, but some vendors start their weeks on a Friday or a Sunday.
    if (looks_like_last_dates()) return is_months(interval_) ? Stamping::kLastDates : Stamping::kInDoubt;
    const bool runs_tuesday_to_saturday = count_on(kSaturday, local_) > 1 && count_on(kMonday, local_) == 0;
    return interval_ == kDay && runs_tuesday_to_saturday ? Stamping::kInDoubt : Stamping::kOpens;
  }

  Stamping judge_clocks() const {
    const bool is_zoned = columns_.zone_known, is_in_utc = is_zoned && clock_ == OwnClock::kUnknown;
    const bool is_on_the_half_hour = most(local_, [](Time time) { return time % (kHour / 2) == 0; });
    if (is_on_the_half_hour && most(local_, is_from(clock_ == OwnClock::kKnown ? 17 : 13)) && !is_months(interval_) &&
        count_on(kSunday, local_) > 4 * count_on(kFriday, local_)) {
      return Stamping::kEveningOpens;
    }
    if (looks_like_last_dates()) return Stamping::kInDoubt;
    const bool is_weekdays = interval_ == kDay && runs_monday_to_friday(local_);
    if (is_zoned && most(utc_, is_new_york_open)) {
      return is_weekdays && !most(local_, is_from(15)) ? Stamping::kMorningOpens : Stamping::kOpens;
    }
    // No exchange opens its day so late on a Friday.
    const bool is_late = is_in_utc ? most(utc_, is_from(15)) : most(local_, is_from(12));
    if (is_zoned && is_weekdays && is_late && !most(utc_, is_new_york_midnight)) return Stamping::kCloses;
    if (is_in_utc && count_on(kSaturday, utc_) > 0 && count_on(kSunday, utc_) > 0) {
      if (most(utc_, is_far_east_midnight)) return Stamping::kEveningOpens;
      if (most(utc_, [](Time time) { return time_of_day(time) == 8 * kHour; })) return Stamping::kOpens;  // Deribit.
    }
    if (is_in_utc) return most(utc_, is_new_york_midnight) ? Stamping::kOpens : Stamping::kInDoubt;
    if (most(local_, is_from(12))) return Stamping::kInDoubt;
    return is_weekdays && most(local_, is_from(8)) ? Stamping::kMorningOpens : Stamping::kOpens;
  }

  const BarColumns& columns_;
  Time interval_;
  std::span<const Time> utc_;
  std::vector<Time> local_;
  OwnClock clock_ = OwnClock::kNone;
};

std::vector<std::int64_t> own_dates(std::span<const Time> local, Stamping stamping) {
  std::vector<std::int64_t> dates;
  dates.reserve(local.size());
  for (const Time time : local) {
    const int shift = stamping == Stamping::kEveningOpens && is_from(12)(time)     ? 1
                      : stamping == Stamping::kMidnightCloses && is_midnight(time) ? -1
                                                                                   : 0;
    dates.push_back(dates.empty() ? date_of(time) + shift : std::max(date_of(time) + shift, dates.back()));
  }
  return dates;
}

void place_from_closes(DatedBars& dated, const Bars& bars, Time interval, Stamping stamping,
                       std::span<const Time> local) {
  const std::vector<Time>& stamps = bars.columns().time;
  dated.last_date = dated.date;
  for (std::size_t bar = 0; bar < stamps.size(); ++bar) {
    const Time rest_of_day = stamping == Stamping::kLastDates ? kDay - time_of_day(local[bar]) : 0;
    const Time close = rounded_end(stamps[bar]) + rest_of_day, open = close - interval;
    const bool follows = bar > 0 && open < dated.close.back() + interval / 4;
    dated.open.push_back(follows ? dated.close.back() : open);
    dated.close.push_back(std::max(close, dated.open.back()));
  }
}

void place_from_opens(DatedBars& dated, const Bars& bars, Time interval, Stamping stamping,
                      std::span<const Time> local) {
  const std::int64_t months = is_months(interval) ? interval / kMonth : 0;
  // A month's first bar may be days late, and its time in UTC a day early.
  const bool are_whole_months = months > 0 && (most(local, starts_month) || most(local, ends_month));
  const auto date_after = [&](std::int64_t date) {
    if (months == 0) return date + interval / kDay;
    return are_whole_months ? first_date_of(month_of(date + 7) + months) : date_of(add_months(date * kDay, months));
  };
  dated.open = bars.columns().time;
  for (std::size_t bar = 0; bar < dated.open.size(); ++bar) {
    const bool is_last = bar + 1 == dated.open.size();
    const std::int64_t date = dated.date[bar];
    const std::int64_t after = is_last ? date_after(date) : std::clamp(dated.date[bar + 1], date + 1, date_after(date));
    Time close = dated.open[bar] + (after - date) * kDay;
    if (stamping == Stamping::kMorningOpens) close -= time_of_day(local[bar]);
    // A day lasts an hour more when the clocks go back.
    if (!is_last && dated.open[bar + 1] <= close + kHour) close = dated.open[bar + 1];
    dated.last_date.push_back(after - 1);
    dated.close.push_back(close);
  }
}

// Bars that open inside sessions take those sessions' dates, as shorter bars do.
bool take_session_dates(DatedBars& dated, const Bars& bars, const Calendar& calendar) {
  const std::vector<Time>& stamps = bars.columns().time;
  if (!most(stamps, [&](Time time) { return calendar.session_at(time).start <= time; })) return false;
  std::transform(stamps.begin(), stamps.end(), dated.date.begin(),
                 [&](Time time) { return calendar.session_at(time).date; });
  return true;
}

}  // namespace

DatedBars date_bars(const Bars& bars, const Calendar& calendar, Time interval) {
  const Stamps stamps(bars, calendar, interval);
  const std::span<const Time> local = stamps.local();
  const Stamping stamping = stamps.stamping();
  DatedBars dated{.date = own_dates(local, stamping), .clock = stamps.clock()};
  dated.is_stamped_at_close =
      stamping == Stamping::kCloses || stamping == Stamping::kLastDates || stamping == Stamping::kMidnightCloses;
  dated.has_closing_times = stamping == Stamping::kCloses ? bars.columns().zone_known : calendar.has_session();
  dated.trades_at_weekends = interval == kDay && count_on(kSaturday, local) > 0 && count_on(kSunday, local) > 0;
  if (!dated.has_closing_times && !dated.trades_at_weekends && stamping != Stamping::kEveningOpens) {
    // The shortest half days end at 13:00 on the market's clock, which in New York is by 18:00 in UTC.
    const bool ends_at_own_midnight = dated.clock == OwnClock::kKnown || most(local, is_new_york_midnight);
    dated.closes_early_by = ends_at_own_midnight ? 11 * kHour : stamping == Stamping::kMorningOpens ? 6 * kHour : 0;
  }
  dated.is_in_doubt = stamping == Stamping::kInDoubt;
  dated.utc_offset = kDay;
  for (std::size_t bar = 0; bar < local.size(); ++bar) {
    dated.utc_offset = std::min(dated.utc_offset, local[bar] - bars.columns().time[bar]);
  }

  if (calendar.has_session() && dated.clock == OwnClock::kKnown && !dated.is_stamped_at_close &&
      !most(local, is_midnight)) {
    const bool opens_inside = take_session_dates(dated, bars, calendar);
    if (!opens_inside && interval == kDay) dated.is_in_doubt = false;
  }
  for (std::size_t bar = 0; bar < local.size(); ++bar) {
    dated.stamp_in_date.push_back(bars.columns().time[bar] - dated.date[bar] * kDay);
  }
  dated.are_dates_in_doubt = dated.is_in_doubt && !(interval == kDay && runs_monday_to_friday(local));
  (dated.is_stamped_at_close ? place_from_closes : place_from_opens)(dated, bars, interval, stamping, local);
  if (!calendar.has_session() || stamping == Stamping::kCloses) return dated;
  for (std::size_t bar = 0; bar < local.size(); ++bar) {
    if (!dated.is_stamped_at_close) dated.open[bar] = calendar.session_on(dated.date[bar]).start;
    dated.close[bar] = calendar.session_on(dated.last_date[bar]).end;
    dated.open[bar] = std::min(dated.open[bar], dated.close[bar]);
  }
  return dated;
}

}  // namespace backsweep
