#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/strategy.h"
#include "core/suggest.h"
#include "language/grid.h"

namespace backsweep {

/// "fast=5", as `--param` takes it.
std::string describe_value(const Axis& axis, double value);
/// "fast=5 src=hl2".
std::string describe_combination(std::span<const Axis> axes, std::span<const double> values);

/// Whether an expression is meant for a portfolio: by the strategy that lends it names, or with none, by what it calls.
bool is_of_portfolio(std::string_view expression, const std::optional<Strategy>& lender);

}  // namespace backsweep
