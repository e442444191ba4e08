#pragma once

#include <optional>
#include <string_view>

#include "backsweep/time.h"

namespace backsweep::data {

enum class DateOrder { kYmd, kDmy, kMdy };

/// A time as a cell writes it.
struct Stamp {
  Time wall = 0;               ///< The date and time of day, counted as if in UTC.
  std::optional<Time> offset;  ///< How far that is ahead of UTC, where the cell says.
  std::string_view zone;       ///< Or a name such as US/Eastern.
  bool has_clock = false;
};

/// Reads a date, with a time of day and a zone if it has them. A leading four-digit year or a month's name fixes the
/// order by itself; `order` is for the rest.
bool read_stamp(std::string_view cell, DateOrder order, Stamp& stamp);

/// Reads a date as `read_stamp` does, but only in the commonest spellings: 2024-01-31, perhaps with T09:30:00, and then
/// perhaps with Z or -05:00. `stamp` must hold its default values.
bool read_iso(std::string_view cell, Stamp& stamp);

/// Adds a time of day from a column of its own: 09:30, 9:30:00 PM, 930 or 93000. `digits` is the length of the
/// column's longest cell, which tells how many zeros a bare number has lost.
bool add_clock(std::string_view cell, std::size_t digits, Stamp& stamp);

/// "Z", "UTC", "+02:00", "GMT-0500", "EST".
std::optional<Time> read_offset(std::string_view text);

/// Whether a cell is a date in any order.
bool is_date(std::string_view cell);

/// Whether a cell is a time of day with a colon, such as 09:30.
bool is_time_of_day(std::string_view cell);

}  // namespace backsweep::data
