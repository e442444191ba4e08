#pragma once

#include <optional>
#include <vector>

#include "engine/setup/setup.h"

// A program is compiled for its parameters' labels, and a Pine script's also for the inputs that vary and their ranges.
// A caller's table of combinations may go beyond those. Both functions throw InputError.

namespace backsweep {

/// The table with each label as its position on the setup's axis. Nothing if the program cannot run some row.
std::optional<std::vector<Column>> fit_table(const Setup& setup, std::vector<Column> table);

/// The setup's options, with which a new one fits the table.
Options options_for_table(const Setup& setup, const std::vector<Column>& table);

}  // namespace backsweep
