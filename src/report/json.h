#pragma once

#include <string>
#include <string_view>

#include "backsweep/read.h"
#include "report/table.h"

namespace backsweep {

/// Quoted and escaped.
std::string json_string(std::string_view text);

/// What `inspect` writes with --format json.
std::string reading_as_json(const Reading& reading);
std::string universe_as_json(const UniverseReading& reading, const Table& symbols);

}  // namespace backsweep
