#pragma once

#include <vector>

#include "data/tables/layout.h"
#include "data/tables/rows.h"

// Fills in `Rows::columns`, once a table's values show which columns are empty or text.
namespace backsweep::data {

/// One of the user's own columns. It is a series until a cell proves it to be text.
struct OwnColumn {
  std::size_t column;
  FaultyRows text;
  bool has_value = false;  ///< For any symbol, so that those of one table have the same columns.
};

/// A role whose column is all blank is taken out of the rows.
void describe_roles(const Layout& layout, Role wanted, bool has_several_symbols, Rows& rows, ReadLog& log);

/// Makes a named series of each that holds numbers. Call it after `describe_roles`.
void add_own_columns(const Layout& layout, const std::vector<OwnColumn>& columns,
                     std::vector<std::vector<double>> all_values, Rows& rows, ReadLog& log);

}  // namespace backsweep::data
