#pragma once

#include <optional>
#include <span>
#include <vector>

#include "research/chooser.h"
#include "research/journal.h"
#include "research/paths/splits.h"
#include "research/search.h"

namespace backsweep::research {

struct SplitChoice {
  bool can_trade = false;  ///< Some row warms up inside a train window.
  std::optional<std::vector<double>> row;
  double score = 0;
};

/// Chooses a row for each split. As many splits as memory allows share their indicators, and any window that they have
/// in common.
class Trainer {
 public:
  /// All of these must outlive it.
  Trainer(const Setup& setup, const Search& search, const Chooser& rule, const Preview& preview, const Splits& splits,
          std::uint64_t verify);

  /// Those of each round of splits, one after another.
  std::vector<Window> windows() const;

  /// The meter counts a row once for each of `windows`. Sets `combinations` in `counts`, and adds its checks.
  std::vector<SplitChoice> choose(Backend& backend, Journal& journal, Meter& meter, const Monitor& monitor,
                                  SweepResult& counts) const;

 private:
  /// Splits that are run together.
  struct Round {
    std::vector<Window> windows;
    std::vector<std::vector<std::size_t>> splits;  ///< Each one's places in `windows`.
  };

  const Setup& setup_;
  const Search& search_;
  const Chooser& rule_;
  std::uint64_t rows_;
  std::uint64_t verify_;
  std::vector<Round> rounds_;
};

}  // namespace backsweep::research
