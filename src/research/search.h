#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/study.h"
#include "engine/setup/combinations.h"
#include "engine/setup/meter.h"
#include "engine/setup/setup.h"

namespace backsweep::research {

/// Combinations to run at once.
struct Trials {
  std::vector<std::uint64_t> indices;  ///< In the grid.
  std::vector<double> parameters;      ///< Row after row.
  std::vector<std::uint64_t> ranks;    ///< For the runner to fill in: a descent heads for the smallest.
};

/// What is to be run on one symbol, known before any of it is.
struct Preview {
  std::uint64_t count = 0;  ///< A search runs fewer if `require` lets fewer through.
  Window window;
  std::vector<double> example;  ///< One of the combinations.
};

/// Throws InputError for a search with no budget, and the reverse.
void check_search(const Search& search);

/// Throws likewise, and for a grid that could not trade.
Preview preview_of(const Setup& setup, const Search& search, const Monitor& monitor);

/// Hands `run` the combinations of the grid or of a search, at most `batch_rows` at a time. None comes twice, and each
/// meets the requirements. Returns how many there were.
std::uint64_t explore(const Setup& setup, const Search& search, std::size_t batch_rows, Meter& meter,
                      const std::function<void(Trials&)>& run);

/// The combinations of a random or Sobol search, which no result steers. The setup must outlive them.
Combinations sampled_combinations(const Setup& setup, const Search& search);

/// Says so if a search ran fewer combinations than its budget.
void warn_of_budget(const Search& search, std::uint64_t tried, std::vector<std::string>& warnings);

}  // namespace backsweep::research
