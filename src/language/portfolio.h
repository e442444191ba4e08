#pragma once

#include <span>

#include "language/orders.h"

// Both throw InputError.

namespace backsweep::language {

/// Checks the statement's arguments.
PortfolioStatement make_portfolio(Graph& graph, std::span<const NamedOperand> arguments);

/// Checks where a finished program uses what only a portfolio has.
void check_portfolio(Program& program);

}  // namespace backsweep::language
