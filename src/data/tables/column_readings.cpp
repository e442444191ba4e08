#include "data/tables/column_readings.h"

#include <fmt/format.h>

namespace backsweep::data {

void describe_roles(const Layout& layout, Role wanted, bool has_several_symbols, Rows& rows, ReadLog& log) {
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    const Role role = layout.role_of(column);
    ColumnReading& reading = rows.columns.emplace_back(ColumnReading{layout.label(column), "", "not used"});
    if (role == kClock) reading = {reading.header, "time", "time of day"};
    if (role == kSymbol && has_several_symbols) reading = {reading.header, "symbol", "text"};
    if (role <= kTime) reading = {reading.header, std::string(kRoleNames[role]), "numbers"};
    if (role >= kTime || rows.size() == 0 || role == wanted || has_value(rows.values[role])) continue;
    reading = {reading.header, "", "empty"};
    rows.values[role].clear();
    if (role < kClose) log.warn(fmt::format("the {} column is empty, and is left out", kRoleNames[role]));
  }
}

void add_own_columns(const Layout& layout, const std::vector<OwnColumn>& columns,
                     std::vector<std::vector<double>> all_values, Rows& rows, ReadLog& log) {
  SeriesNames names;
  for (std::size_t number = 0; number < columns.size(); ++number) {
    const OwnColumn& own = columns[number];
    ColumnReading& reading = rows.columns[own.column];
    if (own.text.count > 0 || !own.has_value) {
      reading = {reading.header, "", own.text.count > 0 ? "text" : "empty"};
      const FrameColumn* typed = layout.rows.typed(own.column);
      if (own.has_value || (typed != nullptr && !typed->numbers.empty()))
        log.harmless(own.text, "the column is left out");
      continue;
    }
    const std::string name = names.add(layout.headers[own.column], own.column);
    if (layout.role_of(own.column) <= kClose) {
      reading.note += ", also named " + name;
    } else {
      reading = {reading.header, name, "numbers"};
    }
    rows.extra.push_back({name, std::move(all_values[number])});
  }
}

}  // namespace backsweep::data
