#pragma once

#include <string_view>

#include "backsweep/compare.h"
#include "report/table.h"

namespace backsweep {

/// Such as "other_price".
std::string_view name_of(Agreement agreement);

/// For a reader: how many trades match, the first that does not, and why.
void write_trade_comparison(const Comparison& comparison, const Sink& sink);

}  // namespace backsweep
