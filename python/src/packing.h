#pragma once

#include <string>
#include <string_view>

#include "backsweep/results.h"

// Values as bytes, for pickle. They pass between processes of one version, and are not for keeping.

namespace backsweep::python {

/// For BarColumns, Funding, Instrument, Members and SweepResult.
template <typename Value>
std::string pack(const Value& value);

/// Throws InputError for the bytes of another version.
template <typename Value>
Value unpack(std::string_view bytes);

}  // namespace backsweep::python
