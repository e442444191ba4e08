#pragma once

#include "backend/cpu/portfolio/feed.h"
#include "backend/fast_backend.h"

namespace backsweep::cpu {

/// Runs a portfolio's batch on the threads of the caller's arena: by a quick route where one can, else by the account's
/// program.
void run_portfolios(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Kernels& kernels,
                    const Progress& progress, const RunEnded& run_ended);

}  // namespace backsweep::cpu
