#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "research/chooser.h"
#include "research/journal.h"

namespace backsweep::research {

/// What a search found in each of some windows.
struct Choices {
  struct InWindow {
    bool can_trade = false;  ///< Some row warms up inside it.
    std::optional<std::vector<double>> row;
  };

  std::vector<InWindow> windows;
  std::uint64_t tried = 0;  ///< Combinations.
  double trades = 0;        ///< Of them all, in all the windows.
};

/// Hears of each row in each window, and of its rank if it passes `where`.
using RowObserver = std::function<void(std::size_t window, std::span<const double> row, const Outcome& outcome,
                                       std::optional<std::uint64_t> rank)>;

/// A way to choose a row: which combinations are tried, and how they are ranked.
struct Method {
  const Setup& setup;
  const Search& search;
  const Chooser& rule;
  Needs needs;  ///< Beyond the rule's.

  /// The windows share their indicators. A descent takes one window.
  Choices choose(Backend& backend, const Job& job, std::span<const Window> windows, Journal& journal, Meter& meter,
                 const RowObserver& observer = {}) const;
};

}  // namespace backsweep::research
