#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/tables/layout.h"

// A wide table has a row for each time, and for each symbol a column of closes or a column of each price.
namespace backsweep::data {

using HeaderRow = std::vector<std::string>;

/// Of text that starts with the records `head`. Nothing if it is no wide table.
std::optional<Layout> find_wide_layout(Cursor cursor, const std::vector<TableRow>& head, const TableRequest& request,
                                       ReadLog& log);

/// Fills in the layout of a frame from its headers and sample. False, with the layout as it was, if it is no wide
/// table.
bool assign_wide_columns(Layout& layout, const TableRequest& request, ReadLog& log);

}  // namespace backsweep::data
