#include "backend/shares.h"

#include <atomic>

#include "core/parallel.h"

namespace backsweep {

void run_shares(std::size_t count, const Progress& progress,
                const std::function<void(std::size_t share, const Progress& progress)>& run_share) {
  struct Abandoned {};
  std::atomic<bool> has_failed = false;
  const Progress going_on = [&](double rows) {
    if (has_failed) throw Abandoned();
    if (progress) progress(rows);
  };
  in_parallel(count, static_cast<int>(count), [&](std::size_t share) {
    try {
      run_share(share, going_on);
    } catch (...) {
      if (!has_failed.exchange(true)) throw;
    }
  });
}

void run_rows_into(BatchResult& result, Backend& backend, const Job& job, const Batch& batch, RowNumbers rows,
                   const Progress& progress) {
  if (rows.empty()) return;
  std::vector<double> parameters;
  const BatchResult done = backend.run(job, batch.chosen(rows, parameters), progress);
  put_rows(done.outcomes, rows, result.outcomes);
  put_rows(done.blocks, rows, result.blocks);
}

}  // namespace backsweep
