#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>

#include "backend/backend.h"

namespace backsweep {

/// Calls `run_share` with each number below `count`, each on a thread of its own. Once one has failed, the progress
/// that it is given stops the others.
void run_shares(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t share, const Progress& progress)>& run_share);

/// Runs some of a batch's rows, and writes them to their places in the whole batch's `result`.
void run_rows_into(BatchResult& result, Backend& backend, const Job& job, const Batch& batch, RowNumbers rows,
                   const Progress& progress);

/// Puts the items of each of `rows`, which lie one row after another, in that row's place in `all`.
template <class Items, class All>
void put_rows(const Items& items, RowNumbers rows, All& all) {
  const std::size_t width = items.size() / rows.size();
  for (std::size_t at = 0; at < rows.size(); ++at)
    std::copy_n(items.begin() + at * width, width, all.begin() + rows[at] * width);
}

}  // namespace backsweep
