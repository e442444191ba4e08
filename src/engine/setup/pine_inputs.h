#pragma once

#include <span>
#include <vector>

#include "backsweep/explain.h"
#include "pine/compile.h"

namespace backsweep {

/// Throws InputError for a name that no input has, and for a value that its input cannot take. What is merely odd goes
/// into the program's warnings.
void check_inputs(std::span<const Parameter> params, pine::Translation& translation);

std::vector<ScriptInput> describe_inputs(std::span<const pine::Input> inputs, std::span<const Axis> axes);

}  // namespace backsweep
