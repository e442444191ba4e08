#include "plan/step/rings.h"

#include <fmt/format.h>

#include "backsweep/error.h"
#include "core/count.h"

namespace backsweep::plan {

StepId Rings::either(StepId condition, StepId a, StepId b) {
  if (writer_[condition].op == StepOp::kLiteral) return writer_[condition].bits != 0 ? a : b;
  return writer_.apply(StepOp::kSelect, a, b, condition);
}

RingPlaces Rings::places(StepId takes, StepId stays, int size) {
  const auto [entry, is_new] = places_.try_emplace({takes, stays, size});
  if (!is_new) return entry->second;
  const StepId zero = writer_.literal(0), last = writer_.literal(size - 1), before = writer_.add_carried(false);
  const StepId after = writer_.apply(StepOp::kAdd, before, writer_.literal(1));
  const StepId written = either(writer_.apply(StepOp::kGreater, last, zero, before), after, zero);
  const StepId latest = either(takes, written, before);
  writer_.carry(before, either(stays, latest, before));
  return entry->second = {written, latest, size};
}

// Until `place_rings`, the literal of the first item holds the ring's number and its count of items. One more than its
// size stays 0.
Ring Rings::keep(const RingPlaces& places, StepId value) {
  const int number = ++count_;
  const Ring ring{number, writer_.add({.slot = number, .bits = std::bit_cast<std::uint64_t>(places.size + 1.0)}),
                  writer_[value].is_flag};
  if (ring.is_flag) {
    const StepId one = writer_.literal(1);
    value = either(value, one, writer_.literal(0));
  }
  const StepId item = writer_.apply(StepOp::kAdd, places.written, ring.first_item);
  writer_.add({StepOp::kStore, false, {item, value, kNoStep}, number});
  return ring;
}

StepId Rings::place_before(const RingPlaces& places, StepId bars) {
  const StepId zero = writer_.literal(0), place = writer_.apply(StepOp::kSubtract, places.latest, bars);
  const StepId wrapped = writer_.apply(StepOp::kAdd, place, writer_.literal(places.size));
  return either(writer_.apply(StepOp::kGreater, zero, zero, place), wrapped, place);
}

StepId Rings::place_within(const RingPlaces& places, StepId bars, StepId length) {
  const StepId zero = writer_.literal(0), place = place_before(places, writer_.apply(StepOp::kFloor, bars));
  const StepId is_past = writer_.apply(StepOp::kAtMost, zero, zero, bars);
  const StepId is_kept = writer_.apply(StepOp::kAnd, is_past, writer_.apply(StepOp::kGreater, length, zero, bars));
  return either(is_kept, place, writer_.literal(places.size));
}

StepId Rings::read(const Ring& ring, StepId place) {
  const StepId item = writer_.apply(StepOp::kAdd, place, ring.first_item), zero = writer_.literal(0);
  const StepId value = writer_.add({StepOp::kLoad, false, {item, kNoStep, writer_.block()}, ring.number});
  return ring.is_flag ? writer_.apply(StepOp::kGreater, value, zero, zero) : value;
}

void place_rings(StepProgram& program) {
  constexpr int kMostItems = 50'000'000;
  for (Step& step : program.steps) {
    if (step.op != StepOp::kLiteral || step.slot == 0) continue;
    const auto items = static_cast<int>(step.literal());
    step = {.bits = std::bit_cast<std::uint64_t>(static_cast<double>(program.memory))};
    program.memory += items;
    if (program.memory <= kMostItems) continue;
    throw InputError("",
                     fmt::format("each row would remember more than the limit of {} values", with_commas(kMostItems)),
                     "read fewer or shorter stretches of earlier bars");
  }
}

}  // namespace backsweep::plan
