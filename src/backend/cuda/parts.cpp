#include "backend/cuda/parts.h"

#include <algorithm>
#include <atomic>

#include "backend/cuda/columns/folding.h"
#include "plan/planner.h"
#include "plan/row_order.h"

namespace backsweep::cuda {
namespace {

std::size_t knob(const char* name, std::size_t usual) { return getenv(name) ? atol(getenv(name)) : usual; }  // LAB

// The parts that run at once share these bounds. They keep a part to a fraction of a second, so that progress shows and
// Ctrl-C is prompt, and leave the rest of a large card to others.
const std::size_t kMostRuns = knob("RUNS", 1 << 17);
constexpr double kMostRunBars = 4e10;
constexpr std::size_t kMostBytes = std::size_t{12} << 30;

// The driver has eight lines to the card, and queues that share one wait for each other.
const std::size_t kMostQueues = knob("QUEUES", 8);
const std::size_t kLeastRowsOfAQueue = knob("LEAST", 2048);
const std::size_t kMostNodes = knob("NODES", 1 << 16);

}  // namespace

Part plan_part(const Job& job, const Batch& batch, RowNumbers rows, bool for_account) {
  plan::Planner planner(job.program, job.market, job.precision, for_account);
  planner.reserve(rows.size(), kMostNodes);
  for (const std::uint32_t row : rows) {
    planner.add_row(batch.row(row));
    if (planner.node_count() > kMostNodes) break;
  }
  return Part(std::move(planner).finish(fold_into_windows));
}

Parts::Parts(const Job& job, const Batch& batch, bool for_account, int threads)
    : job_(job), batch_(batch), for_account_(for_account) {
  // Even one core can plan while it waits for the card.
  const std::size_t most_queues = std::clamp<std::size_t>(threads, 2, kMostQueues);
  queues_ = std::clamp<std::size_t>(batch.rows / kLeastRowsOfAQueue, 1, most_queues);
  const auto most_runs = std::min(kMostRuns, static_cast<std::size_t>(kMostRunBars / job.market.bars().size()));
  const std::size_t rounds = blocks_for(batch.rows, std::max<std::size_t>(1, most_runs / batch.windows.size()));
  most_rows_ = blocks_for(batch.rows, rounds * queues_);
}

void Parts::run(std::deque<Arena>& arenas, const Room& room, const Run& run_part, const Progress& progress) const {
  const std::vector<std::uint32_t> order = plan::sharing_order(job_.program, batch_.parameters, batch_.rows);
  if (arenas.size() < queues_) arenas.resize(queues_);
  std::atomic<std::size_t> next = 0;
  run_shares(queues_, progress, [&](std::size_t queue, const Progress& going_on) {
    Arena& arena = arenas[queue];
    const OpenCard open(arena.card());
    std::size_t fitting = most_rows_;
    for (std::size_t first = 0; (first = next.fetch_add(most_rows_)) < order.size();) {
      for (RowNumbers left = std::span(order).subspan(first, std::min(most_rows_, order.size() - first));
           !left.empty();) {
        Part part = plan_part(job_, batch_, left.first(std::min(fitting, left.size())), for_account_);
        const std::size_t count = part.plan.rows.size(), bytes = room(part);
        // The driver is asked only when the memory in hand is not enough.
        if (count > 1 && bytes > arena.capacity()) {
          if (const std::size_t limit = std::min(kMostBytes / queues_, arena.limit(queues_)); bytes > limit) {
            fitting = std::clamp<std::size_t>(0.9 * count * limit / bytes, 1, count - 1);
            continue;
          }
        }
        arena.reset(bytes);
        run_part(part, left.first(count), arena);
        left = left.subspan(count);
        going_on(static_cast<double>(count));
      }
    }
  });
}

}  // namespace backsweep::cuda
