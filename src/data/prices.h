#pragma once

#include <string>
#include <vector>

#include "backsweep/read.h"
#include "data/tables/rows.h"

namespace backsweep::data {

/// Makes every row a sound bar, with all four prices, or drops it. The log holds what that took.
void mend_prices(Rows& rows, bool allow_negative, ReadLog& log);

/// Scales the prices by the adjusted close, and returns BarColumns::adjustment. If the options do not ask for that, it
/// returns nothing, and warns if the adjusted close differs from the close.
std::vector<double> adjust_prices(Rows& rows, const ReadOptions& options, const std::string& source, ReadLog& log);

/// Divides the prices, or with a divisor of 0 warns of those that look scaled.
void scale_prices(Rows& rows, double divisor, const std::string& source, ReadLog& log);

/// Warns of jumps between bars by a ratio that splits use, and of tenfold ones.
void warn_of_jumps(const Rows& rows, bool adjusted, ReadLog& log);

}  // namespace backsweep::data
