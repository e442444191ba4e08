#include "research/search.h"

#include <fmt/format.h>

#include <queue>
#include <unordered_set>

#include "core/count.h"
#include "core/spelling.h"
#include "engine/run/survey.h"
#include "engine/setup/names.h"
#include "language/constants.h"
#include "research/sampling.h"

namespace backsweep::research {
namespace {

// A sampler is given up after this many draws in a row that are repeats or fail `require`.
constexpr std::uint64_t kSobolPatience = 10'000;
constexpr std::uint64_t kShufflePatience = 10'000'000;
constexpr std::uint64_t kDrawsPerTick = 4096;
// A common start takes a pass over the grid, which a search is there to avoid.
constexpr std::uint64_t kMostSurveyed = 100'000'000;
// A descent spends one part in this many on finding places to start from, and the rest in at least so many rounds.
constexpr std::uint64_t kScoutingShare = 4;
constexpr std::uint64_t kLeastRounds = 32;

bool covers_grid(const Setup& setup, const Search& search) {
  return search.kind == SearchKind::kGrid || search.budget >= Grid(setup.axes()).size();
}

class Explorer {
 public:
  Explorer(const Setup& setup, const Search& search, std::size_t batch_rows, Meter& meter,
           const std::function<void(Trials&)>& run)
      : setup_(setup), search_(search), batch_rows_(batch_rows), meter_(meter), run_(run) {}

  std::uint64_t explore() {
    if (covers_grid(setup_, search_)) {
      search_.kind = SearchKind::kGrid;
      grid_combinations(setup_.program(), setup_.axes())
          .walk({[&](std::uint64_t index, std::span<const double> values) { add(index, values); },
                 [&](std::uint64_t /*index*/) { meter_.add(0); }});
    } else if (search_.kind == SearchKind::kDescent) {
      descend();
    } else {
      sample(search_.budget);
    }
    flush();
    return count_;
  }

 private:
  void add(std::uint64_t index, std::span<const double> values) {
    ++count_;
    trials_.indices.push_back(index);
    trials_.parameters.insert(trials_.parameters.end(), values.begin(), values.end());
    if (trials_.indices.size() == batch_rows_) flush();
  }

  void flush() {
    if (trials_.indices.empty()) return;
    trials_.ranks.resize(trials_.indices.size());
    run_(trials_);
    for (std::size_t row = 0; row < trials_.indices.size() && search_.kind == SearchKind::kDescent; ++row) {
      unexplored_.emplace(trials_.ranks[row], trials_.indices[row]);
    }
    trials_.indices.clear();
    trials_.parameters.clear();
  }

  // Returns whether the point is taken.
  bool offer(std::uint64_t index) {
    if (++offers_ % kDrawsPerTick == 0) meter_.add(0);
    if (count_ == search_.budget) return false;
    grid_.point(index, values_);
    constants_.bind(values_);
    if (!constants_.meets_requirements()) return false;
    if (search_.kind != SearchKind::kRandom && !taken_.insert(index).second) return false;
    add(index, values_);
    return true;
  }

  // Draws until `target` points are taken. The shuffle finds the last free points of a crowded grid; Sobol may not.
  void sample(std::uint64_t target) {
    while (count_ < target && search_.kind != SearchKind::kRandom && sobol_misses_ < kSobolPatience) {
      sobol_misses_ = offer(sobol_()) ? 0 : sobol_misses_ + 1;
    }
    for (; count_ < target && shuffled_ < grid_.size() && shuffle_misses_ < kShufflePatience; ++shuffled_) {
      shuffle_misses_ = offer(shuffle_()) ? 0 : shuffle_misses_ + 1;
    }
  }

  // Along each axis in turn, the points 1, 2, 4, ... steps away, up to its ends.
  void offer_moves(std::uint64_t index) {
    for (const SortedAxis& axis : axes_) {
      const int rank = axis.rank(index);
      for (int step = 1; step < axis.size(); step *= 2) {
        offer(axis.moved(index, std::max(rank - step, 0)));
        offer(axis.moved(index, std::min(rank + step, axis.size() - 1)));
      }
    }
  }

  // Always moves on from the best points not yet moved from, so that it leaves a summit once that is exhausted.
  void descend() {
    const std::uint64_t round = std::max<std::uint64_t>(search_.budget / kLeastRounds, 1);
    sample(std::max<std::uint64_t>(search_.budget / kScoutingShare, 1));
    while (count_ < search_.budget) {
      flush();
      const std::uint64_t before = count_;
      while (count_ < std::min(before + round, search_.budget) && !unexplored_.empty()) {
        const std::uint64_t index = unexplored_.top().second;
        unexplored_.pop();
        offer_moves(index);
      }
      if (count_ == before) sample(std::min(before + round, search_.budget));
      if (count_ == before) return;
    }
  }

  using Ranked = std::pair<std::uint64_t, std::uint64_t>;

  const Setup& setup_;
  Search search_;
  std::size_t batch_rows_;
  Meter& meter_;
  const std::function<void(Trials&)>& run_;
  Grid grid_{setup_.axes()};
  std::vector<SortedAxis> axes_ = sorted_axes_of(grid_);
  Constants constants_{setup_.program()};
  std::vector<double> values_ = std::vector<double>(axes_.size());
  Sampler sobol_ = sobol_points(axes_, search_.seed);
  Sampler shuffle_ = shuffled_points(grid_.size(), search_.seed);
  std::uint64_t count_ = 0, offers_ = 0, shuffled_ = 0, sobol_misses_ = 0, shuffle_misses_ = 0;
  Trials trials_;
  std::unordered_set<std::uint64_t> taken_;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> unexplored_;
};

// Finds, on a few random points, what a survey of the whole grid would refuse.
Survey survey_sample(const Setup& setup, const Search& search, const Monitor& monitor) {
  constexpr std::uint64_t kSample = 256;
  const Search sample{SearchKind::kRandom, std::min(kSample, Grid(setup.axes()).size()), search.seed};
  const auto walk = [&](const Visitor& visitor) {
    Meter meter(monitor, Stage::kCheckingGrid, kSample);
    const std::uint64_t found = explore(setup, sample, 1, meter, [&](const Trials& trials) {
      visitor.visit(trials.indices.front(), trials.parameters);
    });
    if (found > 0 || Grid(setup.axes()).size() <= kShufflePatience) return;
    throw InputError(
        setup.strategy_name(),
        fmt::format("none of {} random points of the grid meets every 'require'", with_commas(kShufflePatience)),
        "narrow the parameters to where they do");
  };
  return survey(setup, {sample.budget, walk}, monitor);
}

}  // namespace

void check_search(const Search& search) {
  if (search.kind == SearchKind::kGrid && (search.budget > 0 || search.seed > 0)) {
    throw InputError("", spell("`--budget` and `--seed` belong to a search"),
                     spell("add `--search random`, sobol or descent"));
  }
  if (search.kind != SearchKind::kGrid && (search.budget == 0 || search.budget > kMaxBudget)) {
    throw InputError(
        spell("`--search` needs `--budget` N: how many combinations to run, from 1 to {}", with_commas(kMaxBudget)));
  }
}

Preview preview_of(const Setup& setup, const Search& search, const Monitor& monitor) {
  check_search(search);
  const bool is_common = setup.options().common_start;
  if (covers_grid(setup, search)) {
    grid_combinations(setup.program(), setup.axes());  // Refuses a grid past the limit.
  } else if (!is_common) {
    return {search.budget, setup.window(), survey_sample(setup, search, monitor).example};
  } else if (Grid(setup.axes()).size() > kMostSurveyed) {
    throw InputError(
        "",
        spell("`--common-start` needs the warm-up of every combination, too much for a search of more than {} points",
              with_commas(kMostSurveyed)),
        spell("give `--from` a time past the longest warm-up"));
  }
  const Survey grid = survey_grid(setup, monitor);
  return {search.budget > 0 ? std::min(search.budget, grid.count) : grid.count,
          is_common ? common_window(setup, grid) : setup.window(), grid.example};
}

std::uint64_t explore(const Setup& setup, const Search& search, std::size_t batch_rows, Meter& meter,
                      const std::function<void(Trials&)>& run) {
  return Explorer(setup, search, std::max<std::size_t>(batch_rows, 1), meter, run).explore();
}

Combinations sampled_combinations(const Setup& setup, const Search& search) {
  return {search.budget, [&setup, search](const Visitor& visitor) {
            std::uint64_t found = 0;
            const Monitor tick = [&](const Status& /*status*/) {
              visitor.tick(found);
              return true;
            };
            Meter meter(tick, Stage::kCheckingGrid, search.budget);
            explore(setup, search, 1, meter, [&](const Trials& trials) {
              ++found;
              visitor.visit(trials.indices.front(), trials.parameters);
            });
          }};
}

void warn_of_budget(const Search& search, std::uint64_t tried, std::vector<std::string>& warnings) {
  if (tried >= search.budget) return;
  warnings.insert(warnings.begin(), spell("`--budget` is {}, but the search found only {} to run",
                                          with_commas(search.budget), count_of(tried, "combination")));
}

}  // namespace backsweep::research
