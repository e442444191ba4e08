#include "engine/run/pass.h"

#include <algorithm>
#include <vector>

#include "core/large_vector.h"
#include "core/parallel.h"

namespace backsweep {

Pass::Pass(const Setup& setup, Backend& backend, Collector collector, const Window& window, std::uint64_t count,
           std::uint64_t verify, const Monitor& monitor)
    : setup_(setup),
      backend_(backend),
      collector_(std::move(collector)),
      ranking_(collector_.ranking()),
      window_(window),
      count_(count),
      review_(setup, backend, {window, collector_.needs(), count, verify}, monitor),
      meter_(monitor, Stage::kSweeping, count),
      pacer_(setup.options().threads) {}

void Pass::add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome) {
  const bool matches = collector_.add(index, parameters, outcome);
  review_.add(parameters, outcome,
              matches && review_.verifies() ? std::optional(ranking_.rank(parameters, outcome)) : std::nullopt);
}

void Pass::add_all(std::span<const std::uint64_t> indices, const Batch& batch, std::span<const Outcome> outcomes) {
  if (review_.verifies()) {
    for (std::size_t row = 0; row < batch.rows; ++row) add(indices[row], batch.row(row), outcomes[row]);
    return;
  }
  constexpr int kRowsWorthAThread = 1 << 14;
  const int threads = std::clamp<int>(batch.rows / kRowsWorthAThread, 1, usable_threads(setup_.options().threads));
  const bool keeps_all = collector_.keeps_every_row();
  const std::size_t first_place = keeps_all ? collector_.add_places(batch.rows, threads) : 0;
  std::vector<RowReview::Tally> tallies(threads);
  in_parallel(threads, threads, [&](std::size_t share) {
    RowReview::Tally tally;
    for (std::size_t row = batch.rows * share / threads, end = batch.rows * (share + 1) / threads; row < end; ++row) {
      const std::span<const double> parameters = batch.row(row);
      tally.add(parameters, outcomes[row], window_);
      if (keeps_all) collector_.put(first_place + row, indices[row], parameters, outcomes[row]);
    }
    tallies[share] = std::move(tally);
  });
  for (const RowReview::Tally& tally : tallies) review_.add(tally);
  for (std::size_t row = 0; row < batch.rows && !keeps_all; ++row)
    collector_.add(indices[row], batch.row(row), outcomes[row]);
}

void Pass::carry(CheckpointRecord& record) {
  review_.carry(record);
  collector_.carry(record);
}

void Pass::resume(Checkpoint& checkpoint) {
  while (review_.count() < count_) {
    std::optional<CheckpointRecord> record = checkpoint.next();
    if (!record) break;
    const std::uint64_t before = review_.count();
    collector_.pass_on_if_full();
    carry(*record);
    if (review_.count() <= before || review_.count() > count_) refuse_contents();
    meter_.skip(review_.count() - before);
  }
  checkpoint.count_resumed(review_.count());
}

void Pass::run(Batch batch, std::span<const std::uint64_t> indices, Checkpoint* checkpoint) {
  const Progress progress = [&](double rows) { meter_.add(rows); };
  while (batch.rows > 0) {
    collector_.pass_on_if_full();
    Batch step = batch;
    const BatchResult done = checkpoint != nullptr ? pacer_.run(backend_, setup_.job(), step, progress)
                                                   : backend_.run(setup_.job(), step, progress);
    add_all(indices.first(step.rows), step, done.outcomes);
    if (checkpoint != nullptr) {
      CheckpointRecord record;
      carry(record);
      checkpoint->append(record);
      pacer_.end_step(step.rows);
    }
    indices = indices.subspan(step.rows);
    batch = batch.slice(step.rows, batch.rows - step.rows);
  }
}

void Pass::sweep(const Combinations& combinations, Checkpoint* checkpoint) {
  if (checkpoint != nullptr) resume(*checkpoint);
  std::uint64_t to_skip = review_.count();
  if (to_skip == count_) return;

  const std::size_t most_rows = std::min<std::uint64_t>(count_, kBatchRows), width = setup_.axes().size();
  UnfilledVector<std::uint64_t> indices(most_rows);
  UnfilledVector<double> parameters(most_rows * width);
  std::size_t rows = 0;
  const auto run_gathered = [&] {
    run(collector_.needs().batch(rows, std::span(parameters).first(rows * width), {&window_, 1}), indices, checkpoint);
    rows = 0;
  };
  const auto visit = [&](std::uint64_t index, std::span<const double> values) {
    if (to_skip > 0) return void(--to_skip);
    if (rows == most_rows) run_gathered();
    std::ranges::copy(values, parameters.begin() + rows * width);
    indices[rows++] = index;
  };
  combinations.walk({visit, [&](std::uint64_t /*index*/) { tick(); }});
  run_gathered();
}

SweepResult Pass::finish() && { return review_.finish(std::move(collector_).finish()); }

}  // namespace backsweep
