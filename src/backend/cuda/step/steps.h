#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "backend/cuda/device.h"
#include "plan/plan.h"

// Most cycles forget where they began, to the last bit. So the bars are cut into spans, which all run at once from
// guesses. Each span then runs again from what the one before left, until it meets what it stored, and so on with ever
// longer spans. The result has the bits of one pass from the first bar, and takes at worst about twice its time. No
// guess can stand for a row's memory, so a program that has some runs in one piece.

namespace backsweep::cuda {

/// What `run_steps` takes from the arena for so many rows.
std::size_t steps_room(const plan::StepProgram& program, std::size_t lanes, int bars);

/// Launches kStep nodes of one program and timeline. `address_of` gives an operand as in LaneArguments.
void run_steps(const plan::Plan& plan, std::span<const plan::NodeId> nodes,
               const std::function<std::uint64_t(plan::Mask)>& address_of, Arena& arena);

}  // namespace backsweep::cuda
