#pragma once

#include "backend/reference/history.h"
#include "backend/reference/signals.h"

namespace backsweep::reference::emulator {

/// Trades a Pine script in one window, bar by bar.
History simulate(const Job& job, Signals& signals, const Window& window, const BarObserver& observer = {});

}  // namespace backsweep::reference::emulator
