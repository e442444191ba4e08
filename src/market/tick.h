#pragma once

#include "market/timeline.h"

namespace backsweep {

/// The largest step of which every price is a multiple, allowing for the rounding of 32-bit floats. It is 0 where
/// there is none of up to ten decimals, as in adjusted prices.
double find_tick(const Timeline& bars);

}  // namespace backsweep
