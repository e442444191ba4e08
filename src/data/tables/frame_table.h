#pragma once

#include "data/frame.h"
#include "data/tables/table.h"

namespace backsweep::data {

/// As `read_table`. Its rows are numbered from 0.
TableContent read_frame(Frame frame, const TableRequest& request);

}  // namespace backsweep::data
