#include "research/chooser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/count.h"
#include "core/spelling.h"
#include "engine/select/collector.h"
#include "research/ladder.h"

namespace backsweep::research {
namespace {

// Replaces each point by its sum over the box of one step each way, an axis at a time.
void sum_over_neighbours(const std::vector<Ladder>& ladders, std::vector<double>& values) {
  for (const Ladder& ladder : ladders) {
    for (std::uint64_t start = 0; start < values.size() && ladder.size() > 1; ++start) {
      if (ladder.rung(start) != 0) continue;
      double before = 0;
      for (int rung = 0; rung < ladder.size(); ++rung) {
        double& value = values[ladder.moved(start, rung)];
        const double after = rung + 1 < ladder.size() ? values[ladder.moved(start, rung + 1)] : 0;
        value += std::exchange(before, value) + after;
      }
    }
  }
}

// A neighbour that never traded counts as 0; one that `require` dropped does not count.
void smooth(const Grid& grid, const std::vector<bool>& was_run, std::vector<double>& sharpes) {
  std::vector<double> sums(sharpes.size()), counts(was_run.begin(), was_run.end());
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = std::isnan(sharpes[i]) ? 0 : sharpes[i];
  std::vector<Ladder> ladders;
  // Labels have no order, so none is another's neighbour.
  for (std::size_t axis = 0; Ladder& ladder : ladders_of(grid)) {
    if (grid.axes()[axis++].labels.empty()) ladders.push_back(std::move(ladder));
  }
  sum_over_neighbours(ladders, sums);
  sum_over_neighbours(ladders, counts);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (!std::isnan(sharpes[i])) sharpes[i] = sums[i] / counts[i];
  }
}

}  // namespace

Chooser::Chooser(const Setup& setup, const Selection& selection, const Search& search)
    : setup_(setup), filter_(selection.where, setup.metrics()), is_plateau_(selection.sort == kPlateau) {
  if (!is_plateau_) {
    if (!selection.sort.empty())
      metric_ = setup.metrics().find(selection.sort, mention("--sort"), std::array{std::string(kPlateau)});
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

Needs Chooser::needs() const {
  Needs needs = filter_.needs();
  needs.add(metric_);
  return needs;
}

std::optional<std::uint64_t> Chooser::add(std::uint64_t index, std::span<const double> parameters,
                                          const Outcome& outcome) {
  const bool passes = filter_.passes(parameters, outcome);
  if (is_plateau_) {
    if (plateau_.empty()) {
      plateau_.assign(Grid(setup_.axes()).size(), std::nan(""));
      was_run_ = passes_ = std::vector<bool>(plateau_.size());
    }
    plateau_[index] = outcome[metric_];
    was_run_[index] = true;
    passes_[index] = passes;
  }
  if (!passes) return std::nullopt;
  const std::uint64_t own = rank(metric_, outcome);
  if (!is_plateau_) consider(index, own);
  return own;
}

void Chooser::consider(std::uint64_t index, std::uint64_t rank) {
  if (best_ && rank >= best_rank_) return;
  best_ = index;
  best_rank_ = rank;
}

std::optional<std::vector<double>> Chooser::finish() {
  const Grid grid(setup_.axes());
  if (!plateau_.empty()) smooth(grid, was_run_, plateau_);
  for (std::uint64_t index = 0; index < plateau_.size(); ++index) {
    if (passes_[index]) consider(index, rank_of_score(plateau_[index]));
  }
  if (!best_) return std::nullopt;
  std::vector<double> values(grid.axes().size());
  grid.point(*best_, values);
  return values;
}

std::uint64_t rank_of_score(double score) {
  Outcome outcome;
  outcome[Metric::kSharpe] = score;
  return rank(Metric::kSharpe, outcome);
}

std::string edge_note(const std::vector<Axis>& axes, std::span<const double> best) {
  std::string edges;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto [lowest, highest] = std::minmax_element(axes[i].values.begin(), axes[i].values.end());
    if (axes[i].values.size() < 3 || !axes[i].labels.empty() || (best[i] != *lowest && best[i] != *highest)) continue;
    edges += fmt::format("{}{}={} is the {}", edges.empty() ? "" : ", ", axes[i].name, best[i],
                         best[i] == *lowest ? "lowest" : "highest");
  }
  if (edges.empty()) return edges;
  return fmt::format("the best row is on the grid's edge ({}); better values may lie beyond it", edges);
}

}  // namespace backsweep::research
