#pragma once

#include "market/timeline.h"

namespace backsweep {

/// The largest step of which every price is a multiple, allowing for the rounding of 32-bit floats. It is 0 where
/// there is none of up to ten decimals, as in adjusted prices.
double find_tick(const Timeline& bars);

/// The largest round step above `tick` on which most of the latest prices lie, or 0. There is one where a few trades
/// fell between ticks, as those of US shares do, or where early prices were adjusted for splits.
double find_usual_step(const Timeline& bars, double tick);

}  // namespace backsweep
