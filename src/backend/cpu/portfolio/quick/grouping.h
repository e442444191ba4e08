#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "plan/portfolio/plan.h"
#include "trading/route.h"

namespace backsweep::cpu {

/// The most vectors of rows that share their trades.
inline constexpr int kMostSharingVectors = 64;

/// Whether a row's decisions read one rank and a few flags, and nothing else that differs from symbol to symbol.
bool decides_by_rank(const plan::PortfolioPlan& plan, const plan::PortfolioRow& row);

/// Cuts a plan's rows into groups of at most `width`, which a quick route runs side by side. `numbers` gives each row's
/// place in the batch.
std::vector<std::vector<int>> quick_groups(trading::PortfolioRoute route, const plan::PortfolioPlan& plan,
                                           const Batch& batch, RowNumbers numbers, std::size_t width);

}  // namespace backsweep::cpu
