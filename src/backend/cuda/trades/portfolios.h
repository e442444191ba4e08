#pragma once

#include "backend/cuda/device.h"
#include "backend/fast_backend.h"

namespace backsweep::cuda {

/// Runs a portfolio's batch. The host's cores work out each stretch of its panels while the card trades the one before,
/// with a thread for each row and window.
void run_portfolios(const Job& job, const Batch& batch, const trading::account::Runs& runs, Memory& memory,
                    const Progress& progress, const RunEnded& run_ended);

/// As Backend::evaluate. No account is run, so it is all the host's work.
std::vector<double> evaluate_portfolio(const Job& job, std::span<const double> parameters);

}  // namespace backsweep::cuda
