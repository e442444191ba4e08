#pragma once

#include <map>
#include <tuple>

#include "plan/step/writer.h"

namespace backsweep::plan {

/// Where the latest bars go in rings of one size, which take a bar under one condition.
struct RingPlaces {
  StepId written = kNoStep;  ///< Every bar is written here, though it may not count.
  StepId latest = kNoStep;
  int size = 0;  ///< More than the bars that may be read.
};

/// Part of a row's memory, which holds a step's latest values. It takes no room unless something reads it.
struct Ring {
  int number = 0;
  StepId first_item = kNoStep;
  bool is_flag = false;
};

class Rings {
 public:
  explicit Rings(StepWriter& writer) : writer_(writer) {}

  /// A bar counts where `takes` holds, and the next one replaces it unless `stays` holds too.
  RingPlaces places(StepId takes, StepId stays, int size);
  Ring keep(const RingPlaces& places, StepId value);

  /// The place of the bar so many before the latest, which must be within the ring.
  StepId place_before(const RingPlaces& places, StepId bars);
  /// For any `bars`. Unless they are at least 0 and below `length`, the place holds 0.
  StepId place_within(const RingPlaces& places, StepId bars, StepId length);
  StepId read(const Ring& ring, StepId place);

 private:
  StepId either(StepId condition, StepId a, StepId b);

  StepWriter& writer_;
  std::map<std::tuple<StepId, StepId, int>, RingPlaces> places_;
  int count_ = 0;
};

/// Gives the rings that are left in a program their memory. Throws InputError if that is too much.
void place_rings(StepProgram& program);

}  // namespace backsweep::plan
