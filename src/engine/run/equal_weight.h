#pragma once

#include "engine/setup/setup.h"

namespace backsweep {

/// The metrics and the equity of holding the same value of each of a portfolio's symbols. At the window's first close
/// and at each month's last, the equity is spread anew over the symbols that are listed then, and members if there is
/// a table of those. It fills as the strategy does, and pays the fee and the slippage in percent but no other cost.
/// Where prices may be negative it holds one unit of each.
Trace equal_weight(const Setup& setup, const Window& window);

}  // namespace backsweep
