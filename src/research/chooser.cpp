#include "research/chooser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/column_names.h"
#include "core/count.h"
#include "core/spelling.h"

namespace backsweep::research {

Chooser::Chooser(const Setup& setup, const Selection& selection, const Search& search)
    : setup_(setup), filter_(selection.where, setup.metrics()), is_plateau_(selection.sort == kPlateau) {
  if (!is_plateau_) {
    // A misspelt name may be meant for a plateau, which an expression cannot read.
    const std::vector<std::string> others(is_expression(selection.sort) ? 0 : 1, std::string(kPlateau));
    if (!selection.sort.empty()) objective_ = Objective(selection.sort, setup.metrics(), mention("--sort"), others);
    return;
  }
  if (search.kind != SearchKind::kGrid) {
    throw InputError("", spell("`--sort plateau` needs every row's neighbours, which a search does not run"),
                     "leave out one of them");
  }
  if (const std::uint64_t points = Grid(setup.axes()).size(); points > kMaxPlateauPoints) {
    throw InputError(spell("`--sort plateau`"),
                     fmt::format("the grid has {} points, past the limit of {}", with_commas(points),
                                 with_commas(kMaxPlateauPoints)),
                     "take larger steps");
  }
}

Needs Chooser::needs() const { return filter_.needs() | objective_.needs(); }

std::optional<std::uint64_t> Chooser::add(std::uint64_t index, std::span<const double> parameters,
                                          const Outcome& outcome) {
  const bool passes = filter_.passes(parameters, outcome);
  const double value = objective_.value(parameters, outcome);
  if (is_plateau_) {
    if (sharpes_.empty()) {
      sharpes_.assign(Grid(setup_.axes()).size(), std::nan(""));
      was_run_ = passes_ = std::vector<bool>(sharpes_.size());
    }
    sharpes_[index] = value;
    was_run_[index] = true;
    passes_[index] = passes;
  }
  if (!passes) return std::nullopt;
  return is_plateau_ ? rank_of_score(value) : consider(index, value);
}

std::uint64_t Chooser::consider(std::uint64_t index, double value) {
  const std::uint64_t rank = rank_of_score(value, objective_.lower_is_better());
  if (best_ && rank >= best_rank_) return rank;
  best_ = index;
  best_value_ = value;
  return best_rank_ = rank;
}

std::optional<std::vector<double>> Chooser::finish() {
  const Grid grid(setup_.axes());
  if (!sharpes_.empty()) plateaus_ = plateaus_of(grid, was_run_, std::exchange(sharpes_, {}));
  for (std::uint64_t index = 0; index < plateaus_.scores.size(); ++index) {
    if (passes_[index]) consider(index, plateaus_.scores[index]);
  }
  if (!best_) return std::nullopt;
  std::vector<double> values(grid.axes().size());
  grid.point(*best_, values);
  return values;
}

}  // namespace backsweep::research
