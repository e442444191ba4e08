#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backend/cuda/columns/columns.h"
#include "backend/cuda/columns/folding.h"
#include "backend/cuda/parts.h"
#include "backend/cuda/trades/account_route.h"
#include "backend/cuda/trades/portfolios.h"
#include "backend/cuda/trades/trades.h"
#include "backend/fast_backend.h"
#include "core/cores.h"
#include "plan/planner.h"

namespace backsweep {
namespace cuda {
namespace {

using trading::Detail;

template <class T>
std::vector<T> fetch(const T* from, std::size_t count) {
  std::vector<T> items(count);
  if (count > 0) download(items.data(), from, count * sizeof(T));
  return items;
}

template <class T>
T* take_zeroed(Arena& arena, std::size_t count) {
  if (count == 0) return nullptr;
  T* memory = arena.take<T>(count);
  zero(memory, count * sizeof(T));
  return memory;
}

std::size_t most_scratch_bytes(const trading::Terms& terms, std::size_t rows) {
  std::size_t bytes = 0;
  for (const trading::Span& span : terms.spans) bytes = std::max(bytes, scratch_bytes(terms.rules, span, rows));
  return bytes;
}

std::size_t room(const Part& part, const trading::Terms& terms, int day_blocks) {
  const std::size_t rows = part.plan.rows.size(), runs = rows * terms.spans.size();
  return Columns::room(part.plan, part.layout) + Arena::room<plan::Row>(rows) + Arena::room<Outcome>(runs) +
         Arena::room<BlockSums>(runs * day_blocks) + Arena::room<char>(most_scratch_bytes(terms, rows));
}

/// The nodes go first, so that their kernels run while the rest is copied.
const Outcome* launch(Part& part, const trading::Terms& terms, Prices& prices, Detail detail,
                      const trading::RunOutputs& outputs, Arena& arena) {
  Uploads uploads(arena, &prices);
  const Columns columns(part.plan, part.layout, arena, uploads);
  std::vector<plan::Row>& rows = part.plan.rows;
  for (plan::Row& row : rows) row.relocate([&](plan::NodeId id) { return part.layout.slots[id]; });
  const plan::Row* rows_on_device = arena.copy(rows);
  Runs runs{.tape = prices.tape(),
            .rules = terms.rules,
            .store = columns.store(),
            .rows = rows_on_device,
            .row_count = static_cast<int>(rows.size()),
            .span_count = static_cast<int>(terms.spans.size()),
            .outputs = outputs,
            .outcomes = arena.take<Outcome>(rows.size() * terms.spans.size()),
            .scratch = arena.take<char>(most_scratch_bytes(terms, rows.size()))};
  for (const trading::Span& span : terms.spans) {
    runs.span = span;
    trade(runs, detail);
    ++runs.span_index;
  }
  return runs.outcomes;
}

class CudaBackend final : public FastBackend {
 public:
  /// For the GPU that is open.
  explicit CudaBackend(int threads) : threads_(usable_threads(threads)) {}

  std::string description() const override { return fmt::format("cuda ({})", card_name(card_)); }

  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    if (job.joint != nullptr) return evaluate_portfolio(job, parameters);
    const OpenCard open(card_);
    plan::Plan shown = plan::Planner::shown(job.program, job.market, job.precision, parameters);
    fold_into_windows(shown);
    plan::drop_unused(shown);
    const Part part(std::move(shown));
    Arena& arena = memory_->queues.front().arena;
    arena.reset(Columns::room(part.plan, part.layout));
    Uploads uploads(arena);
    const Columns columns(part.plan, part.layout, arena, uploads);
    std::vector<double> values = fetch(columns.column(part.plan.shown), part.plan.timelines.front());
    std::fill_n(values.begin(), part.plan.rows.front().first_decision, std::numeric_limits<double>::quiet_NaN());
    return values;
  }

 private:
  BatchResult run_quickly(const Job& job, const Batch& batch, const Progress& progress) override {
    const OpenCard open(card_);
    const std::size_t windows = batch.windows.size(), blocks_per_row = windows * batch.day_blocks;
    const trading::Terms terms(job, batch.windows);
    Prices prices(job.market.bars(), terms, memory_->for_prices);
    const Parts parts(job, batch, false, threads_);
    if (parts.has_several_queues()) {
      prices.tape();
      wait_for_kernels();
    }
    BatchResult result = BatchResult::sized_for(batch);
    const auto room_for = [&](const Part& part) { return room(part, terms, batch.day_blocks); };
    const auto run_part = [&](Part& part, RowNumbers rows, Queue& queue) {
      auto* blocks = take_zeroed<BlockSums>(queue.arena, rows.size() * blocks_per_row);
      const Detail detail = batch.needs_curve ? Detail::kCurve : Detail::kTrades;
      const Outcome* outcomes = launch(part, terms, prices, detail, {blocks, batch.day_blocks}, queue.arena);
      put_rows(queue.outcomes.fetch(outcomes, rows.size() * windows), rows, result.outcomes);
      put_rows(fetch(blocks, rows.size() * blocks_per_row), rows, result.blocks);
    };
    parts.run(*memory_, room_for, run_part, progress);
    return result;
  }

  Trace trace_quickly(const Job& job, std::span<const double> parameters, const Window& window) override {
    const OpenCard open(card_);
    const Batch batch{.rows = 1, .parameters = parameters, .windows = {&window, 1}};
    const Outcome outcome = run_quickly(job, batch, {}).outcomes.front();
    const auto trades = static_cast<std::size_t>(outcome[Metric::kTrades]);
    const std::size_t bars = window.end - window.begin;
    const trading::Terms terms(job, batch.windows);
    Prices prices(job.market.bars(), terms, memory_->for_prices);
    const std::uint32_t row = 0;
    Part part = plan_part(job, batch, {&row, 1}, false);
    Arena& arena = memory_->queues.front().arena;
    arena.reset(room(part, terms, 0) + Arena::room<Trade>(trades) + Arena::room<double>(bars));
    const trading::RunOutputs outputs{.trades = {arena.take<Trade>(trades), trades},
                                      .equity = take_zeroed<double>(arena, bars)};
    launch(part, terms, prices, Detail::kLog, outputs, arena);
    return {{fetch(outputs.trades.data(), trades)}, outcome, fetch(outputs.equity, bars)};
  }

  void run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Progress& progress,
                    const RunEnded& run_ended) override {
    const OpenCard open(card_);
    if (job.joint != nullptr) return run_portfolios(job, batch, runs, *memory_, progress, run_ended);
    const DeviceTables tables = upload_tables(runs.tables(), memory_->for_prices);
    const Parts parts(job, batch, true, threads_);
    if (parts.has_several_queues()) wait_for_kernels();
    const auto room_for = [&](const Part& part) {
      return Columns::room(part.plan, part.layout) + AccountLaunches(part.plan, runs).room();
    };
    const auto run_part = [&](const Part& part, RowNumbers rows, Queue& queue) {
      Arena& arena = queue.arena;
      Uploads uploads(arena);
      AccountLaunches launches(part.plan, runs);
      launches.launch(part.plan, Columns(part.plan, part.layout, arena, uploads), tables, arena);
      launches.report([&](std::size_t row, std::size_t window, const auto& program, const double* results) {
        run_ended({rows[row], window, part.plan.rows[row].first_decision, program, results});
      });
    };
    parts.run(*memory_, room_for, run_part, progress);
  }

  int threads_;
  int card_ = open_card_number();
  MemoryLease memory_ = lease_memory();
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(int card, int threads) {
  const cuda::OpenCard open(card);
  cuda::card_name(card);
  return std::make_unique<cuda::CudaBackend>(threads);
}

int cuda_cards() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();  // So that a later launch is not blamed for it.
  return 0;
}

}  // namespace backsweep
