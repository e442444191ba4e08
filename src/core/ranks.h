#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace backsweep {

template <typename Value>
struct Ranks {
  std::vector<Value> distinct;        ///< In rising order.
  std::vector<std::uint32_t> of_row;  ///< The position of each row's value in `distinct`.
};

/// Ranks `value_of(row)` for so many rows. A grid repeats few values, so only those not seen before are sorted.
template <typename ValueOf>
auto ranks_of(std::size_t rows, const ValueOf& value_of) {
  Ranks<std::decay_t<decltype(value_of(rows))>> ranks;
  auto& distinct = ranks.distinct;
  std::size_t sorted = 0;
  const auto sort_distinct = [&] {
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    sorted = distinct.size();
  };
  for (std::size_t row = 0; row < rows; ++row) {
    if (row > 0 && value_of(row) == value_of(row - 1)) continue;
    if (std::binary_search(distinct.begin(), distinct.begin() + sorted, value_of(row))) continue;
    distinct.push_back(value_of(row));
    if (distinct.size() > 2 * sorted) sort_distinct();
  }
  sort_distinct();
  ranks.of_row.reserve(rows);
  for (std::size_t row = 0, rank = 0; row < rows; ++row) {
    if (distinct[rank] != value_of(row))
      rank = std::lower_bound(distinct.begin(), distinct.end(), value_of(row)) - distinct.begin();
    ranks.of_row.push_back(rank);
  }
  return ranks;
}

}  // namespace backsweep
