#pragma once

#include "backend/backend.h"
#include "backend/reference/history.h"
#include "backend/reference/signals.h"

namespace backsweep::reference {

/// Trades one window bar by bar, by the rules in docs/trading.md and docs/orders.md.
History simulate(const Job& job, Signals& signals, const Window& window, const BarObserver& observer = {});

/// Whether that bar ends a session which must end flat. The last of data that `goes_on` does not.
bool must_end_session(const Job& job, int bar, bool goes_on);

}  // namespace backsweep::reference
