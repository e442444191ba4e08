#pragma once

#include "backsweep/portfolio.h"
#include "engine/setup/setup.h"

namespace backsweep {

/// `trace` is a portfolio's in that window, whose bar numbers count from the window's start.
PortfolioResult portfolio_of(const Setup& setup, const Window& window, const Trace& trace, bool with_holdings);

}  // namespace backsweep
