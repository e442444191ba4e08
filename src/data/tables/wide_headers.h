#pragma once

#include <vector>

#include "data/tables/wide_layout.h"

namespace backsweep::data {

/// Which symbol and field each column of the layout's sample holds, or nothing if it is one symbol's table. The rows
/// are equally long, and blank above the time. In a table of closes, the fields are empty.
std::vector<WideColumn> read_wide_headers(const Layout& layout, const std::vector<HeaderRow>& above, Expect expect,
                                          ReadLog& log);

}  // namespace backsweep::data
