#pragma once

#include <vector>

#include "backsweep/standing.h"
#include "language/pine_commands.h"
#include "trading/dealings.h"

namespace backsweep {

/// As Standing::orders. A Pine script's next orders are its liquidation, the exits of each entry that is held, and then
/// each waiting order with the exits that await it. A share of 1 reverses what is held, and a stop of NaN units is the
/// first half of a stop-limit order.
std::vector<Ticket> pine_tickets(const pine::Commands& commands, const Ending& ending);

}  // namespace backsweep
