#pragma once

#include "backsweep/read.h"
#include "report/table.h"

namespace backsweep {

/// What was read, and how. CSV holds the main figures, in a row for each symbol.
void write_inspection(const UniverseReading& reading, Format format, const Sink& sink);

/// Adds a warning if the symbols could not trade in one portfolio.
void warn_of_intervals(UniverseReading& reading);

/// A row for each symbol. `missing` counts the times in its life at which only others have a bar.
Table lifetimes_table(const Universe& universe);

/// The bars in the plainest layout, which reads back with no option. Several symbols make a long table.
Table bars_table(const Universe& universe);

}  // namespace backsweep
