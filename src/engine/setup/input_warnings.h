#pragma once

#include <string>
#include <vector>

#include "engine/setup/setup.h"

namespace backsweep {

/// From the strategy's text and the data, and about the files beside the data that nothing reads or that lack a symbol.
std::vector<std::string> input_warnings(const Setup& setup);

}  // namespace backsweep
