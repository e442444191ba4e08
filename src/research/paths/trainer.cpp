#include "research/paths/trainer.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "engine/run/row_review.h"
#include "engine/select/rows.h"
#include "research/paths/train_totals.h"

namespace backsweep::research {

Trainer::Trainer(const Setup& setup, const Search& search, const Chooser& rule, const Preview& preview,
                 const Splits& splits, std::uint64_t verify)
    : setup_(setup), search_(search), rule_(rule), rows_(preview.count), verify_(verify) {
  // A descent goes its own way in each split, a plateau holds the grid for each, and a window holds its rows to verify.
  std::uint64_t most_splits = search.kind == SearchKind::kDescent ? 1 : splits.all.size();
  if (rule.is_plateau()) most_splits = kMaxPlateauPoints / Grid(setup.axes()).size();
  const std::uint64_t most_windows = kBatchRows / std::max<std::uint64_t>(std::min(verify, rows_), 1);
  for (const SplitWindows& split : splits.all) {
    if (rounds_.empty() || rounds_.back().splits.size() >= most_splits || rounds_.back().windows.size() > most_windows)
      rounds_.emplace_back();
    std::vector<Window>& windows = rounds_.back().windows;
    std::vector<std::size_t>& places = rounds_.back().splits.emplace_back();
    for (const Window& window : split.train) {
      const auto is_same = [&](const Window& other) { return other.begin == window.begin && other.end == window.end; };
      places.push_back(std::ranges::find_if(windows, is_same) - windows.begin());
      if (places.back() == windows.size()) windows.push_back(window);
    }
  }
}

std::vector<Window> Trainer::windows() const {
  std::vector<Window> all;
  for (const Round& round : rounds_) all.insert(all.end(), round.windows.begin(), round.windows.end());
  return all;
}

std::vector<SplitChoice> Trainer::choose(Backend& backend, Journal& journal, Meter& meter, const Monitor& monitor,
                                         SweepResult& counts) const {
  const Job job = setup_.job();
  const Needs needs = TrainTotals::needs(job, rule_.needs());
  std::vector<SplitChoice> choices;
  for (const Round& round : rounds_) {
    const std::size_t count = round.windows.size();
    std::vector<Chooser> choosers(round.splits.size(), rule_);
    std::vector<TrainTotals::Extent> extents;
    std::deque<RowReview> reviews;
    for (const Window& window : round.windows) {
      extents.emplace_back(job, window);
      reviews.emplace_back(setup_, backend, Verifier::Scope{window, needs, rows_, verify_}, monitor);
    }
    std::vector<TrainTotals> totals(count);
    int first_decision = setup_.market().bars().size();
    const std::uint64_t tried = explore(setup_, search_, kBatchRows / count, meter, [&](Trials& trials) {
      const Batch batch = needs.batch(trials.indices.size(), trials.parameters, round.windows, needs.curve ? 1 : 0);
      const BatchResult done = journal.run(backend, job, batch, meter);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const std::span<const double> values = batch.row(row);
        for (std::size_t window = 0, run = row * count; window < count; ++window, ++run) {
          const Outcome& outcome = done.outcomes[run];
          totals[window] = {job, extents[window], outcome, needs.curve ? done.blocks[run] : BlockSums()};
          reviews[window].add(values, outcome, std::nullopt);
          first_decision = std::min(first_decision, outcome.first_decision);
        }
        for (std::size_t split = 0; split < choosers.size(); ++split) {
          TrainTotals joined;
          for (const std::size_t window : round.splits[split]) joined += totals[window];
          trials.ranks[row] =
              choosers[split].add(trials.indices[row], values, joined.outcome(job)).value_or(kWorstRank);
        }
        meter.add(0);
      }
    });
    counts.combinations = std::max(counts.combinations, tried);
    for (RowReview& review : reviews) {
      if (review.verifies()) add_checks(counts, review.finish({}));
    }
    for (std::size_t split = 0; split < choosers.size(); ++split) {
      SplitChoice& choice = choices.emplace_back();
      choice.can_trade = first_decision < round.windows[round.splits[split].back()].end;
      if (choice.can_trade) choice.row = choosers[split].finish();
      choice.score = choice.row ? choosers[split].best_value() : std::nan("");
    }
  }
  return choices;
}

}  // namespace backsweep::research
