#pragma once

#include "language/pine_commands.h"
#include "pine/builtins/arguments.h"

namespace backsweep::pine {

/// Reads a call of `strategy`. Throws InputError for what is not supported.
void read_declaration(Toolkit& tools, Arguments& call, Declaration& declaration, TradingRules& rules);

}  // namespace backsweep::pine
