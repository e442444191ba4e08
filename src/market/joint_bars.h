#pragma once

#include <vector>

#include "backsweep/universe.h"
#include "market/calendar.h"

namespace backsweep {

/// A universe's bars, made fit to trade together: they have the same extra columns, and those of one date one time.
struct JointBars {
  std::vector<Bars> symbols;
  Bars all_times;           ///< With prices of 1.
  Time interval;            ///< A symbol that seldom trades may seem to have a longer one.
  bool has_several_clocks;  ///< So that the bars of one date may close hours apart.
};

/// Throws InputError for symbols of different intervals.
JointBars join_bars(const Universe& universe, const Calendar& calendar);

}  // namespace backsweep
