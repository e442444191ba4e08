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
  if (review_.verifies() || !collector_.keeps_every_row()) {
    for (std::size_t row = 0; row < batch.rows; ++row) add(indices[row], batch.row(row), outcomes[row]);
    return;
  }
  // Each thread has some columns, and the review is one more. They take a block at a time, which stays in the cache.
  constexpr std::size_t kRowsWorthAThread = 1 << 14, kBlockRows = 512;
  const std::size_t columns = collector_.column_count();
  const int threads = usable_threads(setup_.options().threads);
  const std::size_t tasks =
      std::clamp<std::size_t>(batch.rows / kRowsWorthAThread, 1, std::min<int>(threads, columns + 1));
  in_parallel(tasks, threads, [&](std::size_t task) {
    for (std::size_t first = 0; first < batch.rows; first += kBlockRows) {
      const Batch block = batch.slice(first, std::min(kBlockRows, batch.rows - first));
      const std::span<const Outcome> own = outcomes.subspan(first, block.rows);
      for (std::size_t column = task; column < columns; column += tasks)
        collector_.add_to_column(column, indices.subspan(first, block.rows), block, own);
      for (std::size_t row = 0; row < block.rows && task == columns % tasks; ++row)
        review_.add(block.row(row), own[row], std::nullopt);
    }
  });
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

  std::vector<std::uint64_t> indices;
  std::vector<double> parameters;
  indices.reserve(std::min<std::uint64_t>(count_, kBatchRows));
  reserve_large(parameters, indices.capacity() * setup_.axes().size());
  const auto run_gathered = [&] {
    run(collector_.needs().batch(indices.size(), parameters, {&window_, 1}), indices, checkpoint);
    indices.clear();
    parameters.clear();
  };
  const auto visit = [&](std::uint64_t index, std::span<const double> values) {
    if (to_skip > 0) return void(--to_skip);
    if (indices.size() == kBatchRows) run_gathered();
    indices.push_back(index);
    for (const double value : values) parameters.push_back(value);
  };
  combinations.walk({visit, [&](std::uint64_t /*index*/) { tick(); }});
  run_gathered();
}

SweepResult Pass::finish() && { return review_.finish(std::move(collector_).finish()); }

}  // namespace backsweep
