#pragma once

#include "backend/reference/history.h"
#include "backend/reference/joint_signals.h"

namespace backsweep::reference {

/// Trades one combination's symbols on one account, a time of the joint calendar after another.
History simulate(const Job& job, JointSignals& signals, const Window& window, const BarObserver& observer = {});

}  // namespace backsweep::reference
