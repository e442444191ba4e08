#pragma once

#include "data/tables/table.h"

namespace backsweep::data {

/// Gives each symbol the rows at which it has a price. `all.rows.extra` holds the picked ones of `layout.wide`, in
/// order.
TableContent split_wide(const Layout& layout, const TableRequest& request, SymbolRows all, ReadLog& log);

}  // namespace backsweep::data
