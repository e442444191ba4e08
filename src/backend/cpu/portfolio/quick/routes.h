#pragma once

#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/fast_backend.h"
#include "trading/route.h"

namespace backsweep::cpu {

/// Runs a portfolio's batch by a quick route. Returns, by row and then window, 1 for each run that it leaves to the
/// account's program. Which those are does not depend on the other rows.
std::vector<char> run_quick_portfolios(trading::PortfolioRoute route, const Job& job, const Batch& batch,
                                       const trading::account::Runs& runs, const Kernels& kernels,
                                       const Progress& progress, const RunEnded& run_ended);

}  // namespace backsweep::cpu
