#include "backend/device/run/accounts.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backend/device/run/tiles.h"
#include "backend/shares.h"
#include "backsweep/error.h"
#include "core/cores.h"
#include "plan/planner.h"
#include "plan/row_order.h"

namespace backsweep::device {
namespace {

// The parts that run at once share these. So many runs fill the largest card.
constexpr std::size_t kMostRuns = 1 << 17;
constexpr std::size_t kMostNodes = 1 << 19;
// They also take at most a quarter of the device's memory, unless each has only one row.
constexpr std::size_t kMostBytes = std::size_t{1} << 30;

// A device that runs its queues in turn must still be filled by each.
constexpr std::size_t kMostQueues = 4, kLeastRunsOfAQueue = 1 << 14;

std::size_t bytes_of(const Part& part, Buffer buffer) { return part.items(buffer) * item_bytes(buffer); }

std::size_t bytes_of(const Part& part) {
  std::size_t bytes = 0;
  for (const Buffer buffer : kBuffers) bytes += bytes_of(part, buffer);
  return bytes;
}

void refuse_unless_it_fits(const Part& part, const DeviceInfo& info) {
  const auto fits = [&](Buffer buffer) {
    return bytes_of(part, buffer) <= info.largest_buffer &&
           part.items(buffer) <= std::numeric_limits<std::int32_t>::max();
  };
  if (bytes_of(part) <= info.memory / 4 * 3 && std::ranges::all_of(kBuffers, fits)) return;
  throw BackendError(
      "",
      fmt::format("one combination needs {} MB, and {} ({}) has {} MB, in pieces of at most {} MB",
                  bytes_of(part) >> 20, info.id, info.name, info.memory >> 20, info.largest_buffer >> 20),
      "use fewer bars, or the cpu back end");
}

/// The bars that are sure to take no more than kTileSeconds. A CPU has no watchdog.
double bars_in_time(const Part& part, const DeviceInfo& info, const Rates& rates) {
  if (!info.is_gpu) return part.placement().most_tile_bars();
  const auto side_by_side = static_cast<std::size_t>(rates.of_all_threads / rates.of_one_thread);
  return std::min<double>(kTileSeconds * rates.of_all_threads / (part.operations(side_by_side) + 1),
                          part.placement().most_tile_bars());
}

}  // namespace

struct DeviceAccounts::Share {
  const Job& job;
  const Batch& batch;
  const trading::account::Runs& runs;
  RowNumbers rows;
  Calculator& calculator;
  std::size_t shares;

  /// Plans the first of those `left`, and lowers `most_rows` until they fit the device.
  std::unique_ptr<Part> plan_to_fit(RowNumbers left, const Rates& rates, std::size_t& most_rows) const {
    const DeviceInfo& info = calculator.device().info();
    while (true) {
      plan::Planner planner(job.program, job.market, job.precision, true);
      for (const std::uint32_t row : left.first(std::min(most_rows, left.size()))) {
        planner.add_row(batch.row(row));
        if (planner.node_count() > kMostNodes / shares) break;
      }
      auto part = std::make_unique<Part>(std::move(planner).finish(), &runs);
      const std::size_t count = part->plan().rows.size();
      // The prices are needed whatever the rows.
      const double of_rows = bytes_of(*part) - (part->items(Buffer::kGiven) - part->first_table()) * sizeof(double);
      double fitting = std::min(std::min(kMostBytes, info.memory / 4) / shares, info.largest_buffer) / of_rows;
      if (info.is_gpu)
        fitting = std::min(fitting, kTileSeconds * rates.of_all_threads / (part->operations(0) * kLeastTileBars));
      if (fitting >= 1 || count == 1) {
        refuse_unless_it_fits(*part, info);
        return part;
      }
      most_rows = std::clamp<std::size_t>(0.9 * fitting * count, 1, count - 1);
    }
  }
};

DeviceAccounts::DeviceAccounts(std::deque<Calculator>& queues, const Rates& rates, int threads)
    : queues_(queues), rates_(rates), threads_(usable_threads(threads)) {}

void DeviceAccounts::run_share(const Share& share, const Progress& progress, const RunEnded& run_ended) {
  Calculator& calculator = share.calculator;
  const int end = std::ranges::max(share.batch.windows, {}, &Window::end).end;
  const std::size_t windows = share.batch.windows.size();
  const std::size_t parts = (share.rows.size() * windows * share.shares - 1) / kMostRuns + 1;
  std::size_t most_rows = (share.rows.size() - 1) / parts + 1;
  for (RowNumbers left = share.rows; !left.empty();) {
    const std::unique_ptr<Part> part = share.plan_to_fit(left, rates_, most_rows);
    const RowNumbers rows = left.first(part->plan().rows.size());
    left = left.subspan(rows.size());
    run_tiles(*part, calculator, threads_ / static_cast<int>(share.shares), end,
              static_cast<int>(bars_in_time(*part, calculator.device().info(), rates_)),
              [&](int from, int to) { progress(1.0 * rows.size() * (to - from) / end); });

    const std::vector<bool> is_in_doubt = part->rows_in_doubt(calculator);
    for (const Launch& launch : part->accounts()) {
      const std::size_t lanes = launch.owners.size(), items = launch.arguments[kResultItems];
      const std::vector<double> results =
          calculator.read_numbers(Buffer::kOwn, launch.arguments[kResults], lanes * items);
      for (std::size_t lane = 0; const int row : launch.owners) {
        if (!is_in_doubt[row]) {
          run_ended({rows[row], lane / (lanes / windows), part->plan().rows[row].first_decision, part->program_of(row),
                     &results[lane * items]});
        }
        ++lane;
      }
    }
    const std::lock_guard lock(mutex_);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (is_in_doubt[row]) rows_in_doubt_.push_back(rows[row]);
    }
  }
}

void DeviceAccounts::run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs,
                                  const Progress& progress, const RunEnded& run_ended) {
  // Each queue has its own copy of the prices.
  std::size_t price_bytes = 1;
  for (const std::span<const double> table : runs.tables().all()) price_bytes += table.size_bytes();
  const Calculator& first = queues_.front();
  const std::size_t shares =
      std::max<std::size_t>(1, std::min({kMostQueues, static_cast<std::size_t>(threads_), batch.rows,
                                         batch.rows * batch.windows.size() / kLeastRunsOfAQueue,
                                         first.device().info().memory / 4 / price_bytes}));
  while (queues_.size() < shares) queues_.emplace_back(first.device().another(), first.arithmetic());

  const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows, shares);
  run_shares(shares, progress, [&](std::size_t index, const Progress& going_on) {
    const std::size_t begin = batch.rows * index / shares, end = batch.rows * (index + 1) / shares;
    run_share({job, batch, runs, std::span(order).subspan(begin, end - begin), queues_[index], shares}, going_on,
              run_ended);
  });
}

std::vector<double> DeviceAccounts::evaluate(const Job& job, std::span<const double> parameters) {
  Calculator& calculator = queues_.front();
  const DeviceInfo& info = calculator.device().info();
  Part part(plan::Planner::shown(job.program, job.market, job.precision, parameters), nullptr);
  refuse_unless_it_fits(part, info);
  const int ring = part.placement().ring_bars(), place = part.placement().operand(plan::Mask(part.plan().shown));
  std::vector<double> values(part.plan().timelines.front());
  run_tiles(part, calculator, threads_, static_cast<int>(values.size()),
            static_cast<int>(bars_in_time(part, info, rates_)), [&](int begin, int end) {
              const std::vector<double> latest = calculator.read_numbers(Buffer::kColumns, place, ring);
              for (int bar = begin; bar < end; ++bar) values[bar] = latest[bar % ring];
            });
  if (part.rows_in_doubt(calculator).front()) rows_in_doubt_.push_back(0);
  std::fill_n(values.begin(), part.plan().rows.front().first_decision, std::numeric_limits<double>::quiet_NaN());
  return values;
}

}  // namespace backsweep::device
