#include "backend/cuda/parts.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "backend/cuda/columns/folding.h"
#include "plan/planner.h"
#include "plan/row_order.h"

namespace backsweep::cuda {
namespace {

// The parts that run at once share these bounds. They keep a part to a fraction of a second, so that progress shows and
// Ctrl-C is prompt, and leave the rest of a large card to others.
constexpr std::size_t kMostRuns = 1 << 17;
constexpr double kMostRunBars = 4e10;
constexpr std::size_t kMostBytes = std::size_t{12} << 30;

// Of one part. Where time is cut into stretches, so many runs fill the card, and more would only take memory.
constexpr std::size_t kMostStretchedRuns = 1 << 13;
constexpr std::size_t kMostNodes = 1 << 16;

std::size_t queues_for(const Job& job, const Batch& batch, bool has_thread_for_each_run, int threads) {
  // The fewer the bars, the more of the work is the host's. With many, the rows need the memory to share their columns.
  constexpr double kBarsForOneQueue = 1 << 21;
  const auto wanted = static_cast<std::size_t>(std::ceil(std::sqrt(kBarsForOneQueue / job.market.bars().size())));
  // The driver has eight lines to the card, and a long kernel holds up the other queues on its line.
  const std::size_t most = has_thread_for_each_run ? 4 : 16;
  constexpr std::size_t kExpressionsWorthAThread = 1 << 13;
  const std::size_t worth_it = batch.rows * job.program.exprs.size() / kExpressionsWorthAThread;
  // Even one core can plan while it waits for the card.
  return std::max<std::size_t>(1, std::min({wanted, most, worth_it, batch.rows, std::max<std::size_t>(threads, 2)}));
}

/// Divides the card's memory among the first so many queues.
class EqualShares {
 public:
  EqualShares(Memory& memory, std::size_t count) : memory_(memory), count_(count) {
    if (memory.queues.size() < count) memory.queues.resize(count);
    for (std::size_t number = 0; number < count; ++number) {
      Arena& arena = memory.queues[number].arena;
      if (count > 1 && arena.capacity() > memory.budget / count) arena.release();
      held_ += arena.capacity();
    }
  }

  /// Of one queue. Asking the driver is slow, so this is for when the memory in hand is not enough.
  std::size_t most_bytes() {
    std::call_once(is_known_, [&] {
      for (std::size_t idle = count_; idle < memory_.queues.size(); ++idle) memory_.queues[idle].arena.release();
      memory_.budget = std::min(kMostBytes, usable_part_of(card_bytes().free + held_));
    });
    return memory_.budget / count_;
  }

 private:
  Memory& memory_;
  std::size_t count_;
  std::size_t held_ = 0;
  std::once_flag is_known_;
};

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
  const bool has_thread_for_each_run = for_account || batch.day_blocks > 0;
  queues_ = queues_for(job, batch, has_thread_for_each_run, threads);
  const auto most_runs = std::min(has_thread_for_each_run ? kMostRuns : queues_ * kMostStretchedRuns,
                                  static_cast<std::size_t>(kMostRunBars / job.market.bars().size()));
  const std::size_t rounds = blocks_for(batch.rows, std::max<std::size_t>(1, most_runs / batch.windows.size()));
  most_rows_ = blocks_for(batch.rows, rounds * queues_);
}

void Parts::run(Memory& memory, const Room& room, const Run& run_part, const Progress& progress) const {
  const std::vector<std::uint32_t> order = plan::sharing_order(job_.program, batch_.parameters, batch_.rows);
  EqualShares shares(memory, queues_);
  std::atomic<std::size_t> next = 0;
  run_shares(queues_, progress, [&](std::size_t number, const Progress& going_on) {
    Arena& arena = memory.queues[number].arena;
    const OpenCard open(arena.card());
    std::size_t fitting = most_rows_;
    for (std::size_t first = 0; (first = next.fetch_add(most_rows_)) < order.size();) {
      RowNumbers left = std::span(order).subspan(first, std::min(most_rows_, order.size() - first));
      while (!left.empty()) {
        Part part = plan_part(job_, batch_, left.first(std::min(fitting, left.size())), for_account_);
        const std::size_t count = part.plan.rows.size(), bytes = room(part);
        if (bytes > arena.capacity() && bytes > shares.most_bytes() && count > 1) {
          fitting = std::clamp<std::size_t>(0.9 * count * shares.most_bytes() / bytes, 1, count - 1);
          continue;
        }
        arena.reset(bytes);
        run_part(part, left.first(count), memory.queues[number]);
        left = left.subspan(count);
        going_on(static_cast<double>(count));
      }
    }
  });
}

}  // namespace backsweep::cuda
