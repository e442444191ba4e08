#include "data/tables/wide_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/merged_warnings.h"
#include "data/tables/symbol_column.h"

namespace backsweep::data {
namespace {

struct WideField {
  const WideColumn* place;
  std::vector<double> values;
};

void refuse_repeats(const std::vector<WideField>& fields, const std::string& file) {
  std::map<std::string_view, std::size_t> columns;
  for (const WideField& field : fields) {
    const auto [first, is_new] = columns.try_emplace(field.place->field, field.place->column);
    if (is_new) continue;
    throw InputError(file,
                     fmt::format("the symbol '{}' is given twice, by columns {} and {}", printable(field.place->symbol),
                                 first->second + 1, field.place->column + 1),
                     "leave one out, or rename it");
  }
}

Rows rows_of_symbol(const Rows& all, const ColumnReading& time, std::vector<WideField> fields) {
  Rows rows{.time = all.time, .utc_offset = all.utc_offset, .place = all.place, .columns = {time}};
  rows.zone_known = all.zone_known;
  SeriesNames names;
  for (auto& [place, values] : fields) {
    const std::string header = place->field.empty() ? place->symbol : place->field;
    ColumnReading& reading = rows.columns.emplace_back(ColumnReading{printable(header), "", "empty"});
    if (!has_value(values)) continue;
    const Meaning meaning = place->field.empty() ? Meaning{kClose} : meaning_of(header).value_or(Meaning{kRoleCount});
    const bool has_role = meaning.role <= kAdjustedClose && meaning.doubt == 0 && rows.values[meaning.role].empty();
    const bool is_series = !has_role || meaning.role == kAdjustedClose;
    reading.name = is_series ? names.add(header, place->column) : kRoleNames[meaning.role];
    reading.note = "numbers";
    if (is_series) rows.extra.push_back({reading.name, values});
    if (has_role) rows.values[meaning.role] = std::move(values);
  }
  if (rows.values[kClose].empty() && rows.values[kOpen].empty()) rows.values[kClose] = rows.values[kAdjustedClose];

  // The times are those of all the symbols, so a blank is no fault.
  std::vector<std::size_t> priced;
  for (std::size_t row = 0; row < rows.size() && !rows.values[kClose].empty(); ++row) {
    const auto has_price = [&](const std::vector<double>& prices) {
      return !prices.empty() && !std::isnan(prices[row]);
    };
    if (std::any_of(rows.values.begin(), rows.values.begin() + kClose + 1, has_price)) priced.push_back(row);
  }
  rows.select(priced);
  return rows;
}

}  // namespace

TableContent split_wide(const Layout& layout, const TableRequest& request, SymbolRows all, ReadLog& log) {
  const std::string& file = log.name(layout.sample.front().place.file);
  std::map<std::string, std::vector<WideField>> picked;
  std::set<std::string> unpicked;
  auto column = all.rows.extra.begin();
  for (const WideColumn& each : layout.wide) {
    if (request.keeps(each.symbol)) {
      picked[each.symbol].push_back({&each, std::move(column++->values)});
    } else {
      unpicked.insert(each.symbol);
    }
  }
  if (picked.size() > Universe::kMaxSymbols) refuse_too_many_symbols(file);

  std::vector<SymbolRows> symbols;
  std::vector<std::string> unpriced;
  for (auto& [symbol, fields] : picked) {
    refuse_repeats(fields, file);
    Rows rows = rows_of_symbol(all.rows, all.rows.columns[layout.columns[kTime]], std::move(fields));
    // One that was asked for by name is kept, to be refused.
    if (rows.size() == 0 && request.picked.empty()) {
      unpriced.push_back(printable(symbol));
    } else {
      symbols.push_back({symbol, std::move(rows), log.branch()});
    }
  }
  log.absorb(all.log);
  log.note(layout.wide.front().field.empty() ? "a column of closes for each symbol" : "columns for each symbol");
  if (!unpriced.empty()) {
    log.warn(fmt::format("{}: left out {} with no close: {}", file, count_of(unpriced.size(), "symbol"),
                         a_few_of(unpriced)));
  }
  return {log, std::move(symbols), {unpicked.begin(), unpicked.end()}, true};
}

}  // namespace backsweep::data
