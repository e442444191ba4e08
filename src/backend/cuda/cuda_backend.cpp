#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "backend/cuda/columns/columns.h"
#include "backend/cuda/columns/folding.h"
#include "backend/cuda/trades/account_route.h"
#include "backend/cuda/trades/portfolios.h"
#include "backend/cuda/trades/trades.h"
#include "backend/fast_backend.h"
#include "plan/planner.h"
#include "plan/row_order.h"

namespace backsweep {
namespace cuda {
namespace {

using trading::Detail;
using RowNumbers = std::span<const std::uint32_t>;

// A batch runs in parts, each planned while the one before it runs. These bounds keep a part to a fraction of a second,
// so that progress shows and Ctrl-C is prompt, and leave the rest of a large card to others.
constexpr std::size_t kMostRuns = 1 << 17;
constexpr std::size_t kMostNodes = 1 << 17;
constexpr double kMostRunBars = 4e10;
constexpr std::size_t kMostBytes = std::size_t{12} << 30;
// The card waits while the first part is planned, so a batch is cut even where it would fit, unless it is small.
constexpr std::size_t kLeastParts = 8;
constexpr std::size_t kLeastRowsAndNodes = 6000;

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

/// Puts the items of each of `rows` in that row's place.
template <class T>
void fetch_rows(const T* from, RowNumbers rows, std::size_t width, std::vector<T>& all) {
  if (width == 0) return;
  const auto is_gap = [](std::uint32_t row, std::uint32_t next) { return next != row + 1; };
  if (std::adjacent_find(rows.begin(), rows.end(), is_gap) == rows.end()) {
    return download(all.data() + rows.front() * width, from, rows.size() * width * sizeof(T));
  }
  const std::vector<T> items = fetch(from, rows.size() * width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(items.data() + i * width, width, all.data() + rows[i] * width);
  }
}

/// Some rows, planned and laid out.
struct Part {
  explicit Part(plan::Plan&& rows) : plan(std::move(rows)), layout(plan) {}

  plan::Plan plan;
  Layout layout;
};

/// Plans as many of the rows as keep the plan small.
Part plan_part(const Job& job, const Batch& batch, RowNumbers rows, bool for_account = false) {
  plan::Planner planner(job.program, job.market, job.precision, for_account);
  // The account and day blocks need a thread for each row, which takes as long for a small part as for a large one.
  const std::size_t share = for_account || batch.day_blocks > 0 ? batch.rows : batch.rows / kLeastParts;
  planner.reserve(std::min(rows.size(), std::max(share, kLeastRowsAndNodes)), kMostNodes);
  for (std::size_t count = 1; count <= rows.size(); ++count) {
    planner.add_row(batch.row(rows[count - 1]));
    const bool has_its_share = count >= share && count + planner.node_count() >= kLeastRowsAndNodes;
    if (has_its_share || planner.node_count() > kMostNodes) break;
  }
  return Part(std::move(planner).finish(fold_into_windows));
}

std::size_t most_rows_of_part(const Job& job, const Batch& batch) {
  const auto most_runs = std::min(kMostRuns, static_cast<std::size_t>(kMostRunBars / job.market.bars().size()));
  return std::max<std::size_t>(1, most_runs / batch.windows.size());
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

class CudaBackend final : public FastBackend {
 public:
  std::string description() const override { return fmt::format("cuda ({})", device_name_); }

  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    if (job.joint != nullptr) return evaluate_portfolio(job, parameters);
    plan::Plan shown = plan::Planner::shown(job.program, job.market, job.precision, parameters);
    fold_into_windows(shown);
    plan::drop_unused(shown);
    const Part part(std::move(shown));
    arena_.reset(Columns::room(part.plan, part.layout));
    Uploads uploads(arena_);
    const Columns columns(part.plan, part.layout, arena_, uploads);
    std::vector<double> values = fetch(columns.column(part.plan.shown), part.plan.timelines.front());
    std::fill_n(values.begin(), part.plan.rows.front().first_decision, std::numeric_limits<double>::quiet_NaN());
    return values;
  }

 private:
  BatchResult run_quickly(const Job& job, const Batch& batch, const Progress& progress) override {
    const std::size_t windows = batch.windows.size(), blocks_per_row = windows * batch.day_blocks;
    const trading::Terms terms(job, batch.windows);
    Prices prices(job.market.bars(), terms, memory_->for_prices);
    const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows);
    BatchResult result;
    result.outcomes.reserve(batch.rows * windows);
    result.blocks.reserve(batch.rows * blocks_per_row);

    std::size_t most_rows = most_rows_of_part(job, batch);
    const auto room_for = [&](const Part& planned) { return room(planned, terms, batch.day_blocks); };
    std::optional<Part> part = plan_to_fit(job, batch, order, false, room_for, most_rows);
    for (RowNumbers left(order); !left.empty();) {
      const RowNumbers rows = left.first(part->plan.rows.size());
      left = left.subspan(rows.size());
      arena_.reset(room(*part, terms, batch.day_blocks));
      auto* blocks = take_zeroed<BlockSums>(arena_, rows.size() * blocks_per_row);
      const Detail detail = batch.needs_curve ? Detail::kCurve : Detail::kTrades;
      const Outcome* outcomes = launch(*part, terms, prices, detail, {blocks, batch.day_blocks});

      // While the kernels run. Touching the result's memory for the first time takes about as long as planning.
      part.reset();
      if (!left.empty()) part = plan_to_fit(job, batch, left, false, room_for, most_rows);
      const std::size_t reached = *std::max_element(rows.begin(), rows.end()) + std::size_t{1};
      result.outcomes.resize(std::max(result.outcomes.size(), reached * windows));
      result.blocks.resize(result.outcomes.size() * batch.day_blocks);

      fetch_rows(outcomes, rows, windows, result.outcomes);
      fetch_rows(blocks, rows, blocks_per_row, result.blocks);
      if (progress) progress(static_cast<double>(rows.size()));
    }
    return result;
  }

  Trace trace_quickly(const Job& job, std::span<const double> parameters, const Window& window) override {
    const Batch batch{.rows = 1, .parameters = parameters, .windows = {&window, 1}};
    const Outcome outcome = run_quickly(job, batch, {}).outcomes.front();
    const auto trades = static_cast<std::size_t>(outcome[Metric::kTrades]);
    const std::size_t bars = window.end - window.begin;
    const trading::Terms terms(job, batch.windows);
    Prices prices(job.market.bars(), terms, memory_->for_prices);
    const std::uint32_t row = 0;
    Part part = plan_part(job, batch, {&row, 1});
    arena_.reset(room(part, terms, 0) + Arena::room<Trade>(trades) + Arena::room<double>(bars));
    const trading::RunOutputs outputs{.trades = {arena_.take<Trade>(trades), trades},
                                      .equity = take_zeroed<double>(arena_, bars)};
    launch(part, terms, prices, Detail::kLog, outputs);
    return {{fetch(outputs.trades.data(), trades)}, outcome, fetch(outputs.equity, bars)};
  }

  void run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Progress& progress,
                    const RunEnded& run_ended) override {
    if (job.joint != nullptr) return run_portfolios(job, batch, runs, *memory_, progress, run_ended);
    const DeviceTables tables = upload_tables(runs.tables(), memory_->for_prices);
    const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows);
    const auto room_for = [&](const Part& part) {
      return Columns::room(part.plan, part.layout) + AccountLaunches(part.plan, runs).room();
    };
    // A part takes as long as its slowest thread, so each fills the card once, and the host works beside all but one.
    const std::size_t resident =
        AccountLaunches(plan_part(job, batch, std::span(order).first(1), true).plan, runs).resident_runs();
    const std::size_t parts = blocks_for(batch.rows, std::max<std::size_t>(1, resident / batch.windows.size()));
    std::size_t most_rows = std::min<std::size_t>(most_rows_of_part(job, batch), blocks_for(batch.rows, parts));
    std::optional<Part> next = plan_to_fit(job, batch, order, true, room_for, most_rows);
    std::function<void()> report = [] {};
    for (RowNumbers left(order); !left.empty();) {
      Part part = std::move(*next);
      const RowNumbers rows = left.first(part.plan.rows.size());
      left = left.subspan(rows.size());
      arena_.reset(room_for(part));
      Uploads uploads(arena_);
      AccountLaunches launches(part.plan, runs);
      launches.launch(part.plan, Columns(part.plan, part.layout, arena_, uploads), tables, arena_);
      report();
      if (!left.empty()) next = plan_to_fit(job, batch, left, true, room_for, most_rows);
      launches.download();
      report = [&, rows, planned = std::move(part.plan.rows), ended = std::move(launches)] {
        ended.report([&](std::size_t row, std::size_t window, const auto& program, const double* results) {
          run_ended({rows[row], window, planned[row].first_decision, program, results});
        });
        if (progress) progress(static_cast<double>(rows.size()));
      };
    }
    report();
  }

  /// Plans the first of `rows`, and lowers `most_rows` until they fit the card.
  Part plan_to_fit(const Job& job, const Batch& batch, RowNumbers rows, bool for_account,
                   const std::function<std::size_t(const Part&)>& room_for, std::size_t& most_rows) const {
    while (true) {
      Part part = plan_part(job, batch, rows.first(std::min(most_rows, rows.size())), for_account);
      const std::size_t count = part.plan.rows.size(), bytes = room_for(part);
      // The driver is asked only when the memory in hand is not enough.
      if (count == 1 || bytes <= arena_.capacity()) return part;
      const std::size_t limit = std::min(kMostBytes, arena_.limit());
      if (bytes <= limit) return part;
      most_rows = std::clamp<std::size_t>(0.9 * count * limit / bytes, 1, count - 1);
    }
  }

  /// The nodes go first, so that their kernels run while the rest is copied.
  const Outcome* launch(Part& part, const trading::Terms& terms, Prices& prices, Detail detail,
                        const trading::RunOutputs& outputs) {
    Uploads uploads(arena_, &prices);
    const Columns columns(part.plan, part.layout, arena_, uploads);
    std::vector<plan::Row>& rows = part.plan.rows;
    for (plan::Row& row : rows) row.relocate([&](plan::NodeId id) { return part.layout.slots[id]; });
    const plan::Row* rows_on_device = arena_.copy(rows);
    Runs runs{.tape = prices.tape(),
              .rules = terms.rules,
              .store = columns.store(),
              .rows = rows_on_device,
              .row_count = static_cast<int>(rows.size()),
              .span_count = static_cast<int>(terms.spans.size()),
              .outputs = outputs,
              .outcomes = arena_.take<Outcome>(rows.size() * terms.spans.size()),
              .scratch = arena_.take<char>(most_scratch_bytes(terms, rows.size()))};
    for (const trading::Span& span : terms.spans) {
      runs.span = span;
      trade(runs, detail);
      ++runs.span_index;
    }
    return runs.outcomes;
  }

  std::string device_name_ = open_device();
  MemoryLease memory_ = lease_memory();
  Arena& arena_ = memory_->for_parts;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend() { return std::make_unique<cuda::CudaBackend>(); }

}  // namespace backsweep
