#pragma once

#include <string_view>

#include "data/layout.h"
#include "data/rows.h"

namespace backsweep::data {

/// Reads a text table, oldest row first and in UTC. `wanted` is the role it must have: `kClose` or `kRate`.
Rows read_table(std::string_view text, std::uint32_t file, Role wanted, const ReadOptions& options, Account& account);

/// The same, once the layout is known.
Rows read_rows(const Layout& layout, Role wanted, const ReadOptions& options, Account& account);

}  // namespace backsweep::data
