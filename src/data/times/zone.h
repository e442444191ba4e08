#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backsweep/time.h"
#include "core/time_zone.h"
#include "data/times/stamps.h"

namespace backsweep::data {

/// A zone of the system's database, or a fixed offset.
class Zone {
 public:
  /// Throws InputError, whose message starts with `what`.
  Zone(std::string_view name, std::string_view what);
  Instants to_utc(Time wall);
  /// Nothing for a zone of the database.
  std::optional<Time> fixed_offset() const { return zone_ ? std::nullopt : std::optional(offset_); }

 private:
  std::optional<TimeZone> zone_;
  Time offset_ = 0;
  // The wall times for which `offset_` is known to hold.
  Time from_ = 0;
  Time to_ = 0;
};

/// Reads a cell by a strptime pattern.
bool read_by_pattern(const std::string& cell, const std::string& pattern, Stamp& stamp);

}  // namespace backsweep::data
