#pragma once

#include <vector>

#include "backsweep/research.h"
#include "language/grid.h"

namespace backsweep::research {

/// How far each parameter moves from one fold's choice to the next.
/// `chosen` has a column for each axis, with NaN for no choice.
std::vector<Wander> wander_of(const std::vector<Axis>& axes, const std::vector<Column>& chosen);

}  // namespace backsweep::research
