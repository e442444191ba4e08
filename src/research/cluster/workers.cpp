#include "research/cluster/workers.h"

#include <algorithm>
#include <utility>

namespace backsweep::research {
namespace {

// A thread that ends a market finds the next one waiting, even while an earlier answer is late.
constexpr std::size_t kMarketsPerThread = 3;

}  // namespace

void Workers::run(const Job& job, const Batch& batch, Meter& meter,
                  const std::function<void(const Batch& slice, BatchResult result)>& take) {
  double bars = 0;
  for (const Window& window : batch.windows) bars += window.end - window.begin;
  const std::size_t tasks = cluster_.tasks_for(batch.rows, bars * symbol_count(job));
  const auto slice = [&](std::size_t task) {
    const std::size_t first = batch.rows * task / tasks;
    return batch.slice(first, batch.rows * (task + 1) / tasks - first);
  };
  for (std::size_t task = 0; task < tasks; ++task) {
    const auto [rows, parameters, windows, needs_curve, day_blocks, account_metrics] = slice(task);
    RowsTask work{rows,
                  {parameters.begin(), parameters.end()},
                  {windows.begin(), windows.end()},
                  {needs_curve, account_metrics},
                  day_blocks};
    cluster_.submit(Task{starts_, std::move(work)}.bytes());
  }
  for (std::size_t task = 0; task < tasks; ++task) {
    take(slice(task), next_answer([&] { meter.add(0); }).rows);
    meter.add(1.0 * slice(task).rows * batch.windows.size());
  }
}

Reached Workers::run(MarketTask market, std::uint64_t end, const std::function<void()>& waiting) {
  const std::uint64_t wanted = market.number;
  if (std::exchange(cost_share_, market.cost_share) != market.cost_share) {
    cluster_.drop_rest();
    next_market_ = wanted;
  }
  end = std::min<std::uint64_t>(end, wanted + kMarketsPerThread * threads());
  for (next_market_ = std::max(next_market_, wanted); next_market_ < end; ++next_market_) {
    market.number = next_market_;
    cluster_.submit(Task{starts_, market}.bytes());
  }
  return next_answer(waiting).reached;
}

void Workers::name_backend(std::string& backend) const {
  if (!backend_.empty()) backend = backend_;
}

TaskAnswer Workers::next_answer(const std::function<void()>& waiting) {
  for (;; waiting()) {
    std::optional<std::string> bytes = cluster_.take();
    if (!bytes) continue;
    TaskAnswer answer = TaskAnswer::from(std::move(*bytes));
    backend_ = answer.backend;
    return answer;
  }
}

}  // namespace backsweep::research
