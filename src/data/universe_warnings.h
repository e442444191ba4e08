#pragma once

#include <string>
#include <vector>

#include "backsweep/universe.h"

namespace backsweep::data {

/// What is suspect in the symbols' lifetimes: that none ends, that none overlaps another, or that one comes back.
std::vector<std::string> warn_of_lifetimes(const Universe& universe);

}  // namespace backsweep::data
