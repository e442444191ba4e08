#pragma once

#include <vector>

#include "backsweep/explain.h"
#include "language/pine_commands.h"

namespace backsweep {

/// Which of the options replace the script's rules: those that are off their defaults, and those that `overrides` has.
Overrides overrides_of(const Options& given);

/// Puts into `rules` what the script declares and nothing overrides.
void take_declared(const TradingRules& declared, const Overrides& overrides, TradingRules& rules);

/// `used` is what became of `given`.
std::vector<ScriptRule> describe_rules(const Options& given, const TradingRules& used,
                                       const pine::Declaration& declaration);

}  // namespace backsweep
