#pragma once

namespace backsweep {

/// Numbers a per-bar input. The data's own columns and other symbols' follow from `kFirstExtra`.
using SeriesId = int;

namespace series {
enum : SeriesId {
  kOpen,
  kHigh,
  kLow,
  kClose,
  kVolume,
  kHour,
  kMinute,
  kWeekday,
  kYear,
  kMonthOfYear,
  kDayOfMonth,
  kBarNumber,
  kOpenTime,  ///< In milliseconds, like the next.
  kCloseTime,
  kSessionStart,
  kSessionEnd,
  kWeekStart,
  kWeekEnd,
  kMonthStart,
  kMonthEnd,
  kFirstExtra,
};

constexpr bool is_clock(SeriesId id) { return id >= kHour && id < kFirstExtra; }
/// Whether it is a clock series that holds 1 or 0, which a strategy reads as a condition.
constexpr bool is_clock_flag(SeriesId id) { return id >= kSessionStart && id < kFirstExtra; }
/// Whether it marks where weeks or months begin or end, which in a portfolio the joint calendar decides.
constexpr bool is_period_flag(SeriesId id) { return id >= kWeekStart && id < kFirstExtra; }
}  // namespace series

}  // namespace backsweep
