#include "research/choices.h"

#include "engine/run/row_review.h"
#include "research/search.h"

namespace backsweep::research {

Choices Method::choose(Backend& backend, const Job& job, std::span<const Window> windows, Journal& journal,
                       Meter& meter, const RowObserver& observer) const {
  std::vector<Chooser> choosers(windows.size(), rule);
  Choices found{std::vector<Choices::InWindow>(windows.size())};
  found.tried = explore(setup, search, kBatchRows / windows.size(), meter, [&](Trials& trials) {
    const Batch batch = (rule.needs() | needs).batch(trials.indices.size(), trials.parameters, windows);
    const BatchResult done = journal.run(backend, job, batch, meter);
    for (std::size_t run = 0; run < done.outcomes.size(); ++run) {
      const std::size_t row = run / windows.size(), window = run % windows.size();
      const Outcome& outcome = done.outcomes[run];
      const auto own = choosers[window].add(trials.indices[row], batch.row(row), outcome);
      trials.ranks[row] = own.value_or(kWorstRank);
      found.windows[window].can_trade |= outcome.first_decision < windows[window].end;
      found.trades += outcome[Metric::kTrades];
      if (observer) observer(window, batch.row(row), outcome, own);
    }
  });
  for (std::size_t window = 0; window < windows.size(); ++window) {
    if (found.windows[window].can_trade) found.windows[window].row = choosers[window].finish();
  }
  return found;
}

}  // namespace backsweep::research
