#pragma once

#include <functional>
#include <vector>

#include "plan/portfolio/plan.h"

namespace backsweep::cpu {

/// The rows that can run side by side: they have one program, one order of the symbols and one key. They visit every
/// symbol that any of them holds, so they come in an order in which neighbours should trade alike.
std::vector<std::vector<int>> rows_alike(const plan::PortfolioPlan& plan,
                                         const std::function<std::vector<double>(int row)>& key_of);

}  // namespace backsweep::cpu
