#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <limits>

#include "backend/cpu/columns/gap_tests.h"
#include "backend/cpu/columns/tile_runner.h"
#include "backend/cpu/portfolio/accounts.h"
#include "backend/cpu/trades/account_route.h"
#include "backend/cpu/trades/market_route.h"
#include "backend/cpu/trades/quick_rows.h"
#include "backend/fast_backend.h"
#include "backsweep/error.h"
#include "plan/given_side.h"
#include "plan/planner.h"
#include "plan/row_order.h"
#include "trading/route.h"

namespace backsweep {
namespace cpu {
namespace {

using trading::Detail;
using trading::account::emulator::MarketCalls;

// A thread's share of rows is run in parts, each planned alone. More rows share more, but their states must stay in
// cache, and their columns within a fixed amount of memory.
constexpr std::size_t kMostRuns = 2560;
std::size_t most_bytes(int threads) { return std::size_t{1} * std::clamp(96 / threads, 6, 24) << 20; }

/// What is asked of a batch's rows, and where the answers go.
struct Work {
  const Job& job;
  const Batch& batch;
  const HostTape& tape;
  QuickRows::Results results;
  const Progress& progress;
};

/// The same for a batch that needs the account.
struct AccountWork {
  const Job& job;
  const Batch& batch;
  const trading::account::Runs& runs;
  const RunEnded& run_ended;
};

/// The rows that a quick route has given up on.
struct Left {
  std::vector<std::uint32_t> rows;
  double progress = 0;  ///< What is still to be reported of them.
};

int end_of(const Batch& batch) { return std::ranges::max(batch.windows, {}, &Window::end).end; }

plan::Plan plan_rows(const Job& job, const Batch& batch, RowNumbers rows, bool for_account) {
  plan::Planner planner(job.program, job.market, job.precision, for_account);
  planner.reserve(rows.size(), rows.size());
  for (const std::uint32_t row : rows) planner.add_row(batch.row(row));
  return std::move(planner).finish();
}

struct ThreadMemory {
  Workspace workspace;
  GapTests::Memory for_gap_tests;
  AlignedMemory for_section;
  QuickRows::Memory for_rows;
};

class CpuBackend final : public FastBackend {
 public:
  CpuBackend(int threads, Target target)
      : target_(std::move(target)),
        arena_(std::min(threads > 0 ? threads : std::numeric_limits<int>::max(),
                        tbb::this_task_arena::max_concurrency())) {}

  std::string description() const override {
    const int used = arena_.max_concurrency();
    return fmt::format("cpu ({}, {} thread{})", target_.name, used, used == 1 ? "" : "s");
  }

  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    if (job.joint != nullptr)
      return arena_.execute([&] { return evaluate_portfolio(job, parameters, target_.kernels); });
    const plan::Plan plan = plan::Planner::shown(job.program, job.market, job.precision, parameters);
    const Schedule schedule(plan);
    TileRunner runner(plan, schedule, target_.kernels, memory_.local().workspace);
    const int bars = plan.timelines.front();
    runner.run(0, bars, [](int, int, const trading::Store&, int) {}, [](double) {});
    std::vector<double> values(runner.shown(), runner.shown() + bars);
    std::fill_n(values.begin(), plan.rows.front().first_decision, std::numeric_limits<double>::quiet_NaN());
    return values;
  }

 private:
  BatchResult run_quickly(const Job& job, const Batch& batch, const Progress& progress) override {
    BatchResult result = BatchResult::sized_for(batch);
    const HostTape tape(job, batch.windows, target_.kernels);
    const trading::RunOutputs outputs{batch.day_blocks > 0 ? result.blocks.data() : nullptr, batch.day_blocks};
    const Detail detail = batch.needs_curve ? Detail::kCurve : Detail::kTrades;
    const Work work{job, batch, tape, {detail, outputs, result.outcomes.data()}, progress};
    share_among_threads(job, batch, [&](RowNumbers rows) { run_rows(work, rows); });
    return result;
  }

  Trace trace_quickly(const Job& job, std::span<const double> parameters, const Window& window) override {
    const Batch batch{.rows = 1, .parameters = parameters, .windows = {&window, 1}};
    const HostTape tape(job, batch.windows, target_.kernels);
    const std::uint32_t row = 0;
    Trace trace;
    run_rows({job, batch, tape, {Detail::kCurve, {}, &trace.outcome}, {}}, {&row, 1});
    trace.trades.resize(static_cast<std::size_t>(trace.outcome[Metric::kTrades]));
    trace.equity.resize(window.end - window.begin);
    const trading::RunOutputs outputs{.trades = trace.trades, .equity = trace.equity.data()};
    run_rows({job, batch, tape, {Detail::kLog, outputs, &trace.outcome}, {}}, {&row, 1});
    return trace;
  }

  void run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Progress& progress,
                    const RunEnded& run_ended) override {
    if (job.joint != nullptr)
      return arena_.execute([&] { run_portfolios(job, batch, runs, target_.kernels, progress, run_ended); });
    tbb::enumerable_thread_specific<AccountCodes> codes;
    const AccountWork work{job, batch, runs, run_ended};
    if (runs.request().needs_log || !trading::takes_market_route(job, runs.request().metrics))
      return share_among_threads(job, batch, [&](RowNumbers rows) { step_rows(work, rows, codes.local(), progress); });

    const MarketCalls calls(job);
    const HostTape tape(job, batch.windows, target_.kernels);
    share_among_threads(job, batch, [&](RowNumbers rows) {
      const Left left = run_market_orders(work, calls, tape, rows, progress);
      step_rows(work, left.rows, codes.local(), [&](double done) {
        if (progress) progress(done * left.progress / static_cast<double>(left.rows.size()));
      });
    });
  }

  void step_rows(const AccountWork& work, RowNumbers share, AccountCodes& codes, const Progress& progress) {
    const auto plan_of = [&](RowNumbers rows) { return plan_rows(work.job, work.batch, rows, true); };
    const auto bytes_of = [&](const plan::Plan& plan) { return AccountRows(plan, work.runs, codes).bytes(); };
    plan_in_parts(share, plan_of, bytes_of,
                  [&](plan::Plan& plan, const Schedule& schedule, GapTests& gap_tests, RowNumbers rows) {
                    AccountRows accounts(plan, work.runs, codes);
                    run_tiles(plan, schedule, gap_tests, work.batch, progress,
                              [&](int first_row, int count, const trading::Store& store, int end) {
                                accounts.run(schedule, target_.kernels, first_row, count, store, end);
                              });
                    for (std::size_t row = 0; row < rows.size(); ++row) {
                      for (std::size_t window = 0; window < work.batch.windows.size(); ++window) {
                        work.run_ended({rows[row], window, plan.rows[row].first_decision, accounts.program(row),
                                        accounts.results(row, window)});
                      }
                    }
                  });
  }

  Left run_market_orders(const AccountWork& work, const MarketCalls& calls, const HostTape& tape, RowNumbers share,
                         const Progress& progress) {
    const trading::account::Request& request = work.runs.request();
    const auto plan_of = [&](RowNumbers rows) {
      std::vector<std::span<const double>> parameters;
      for (const std::uint32_t row : rows) parameters.push_back(work.batch.row(row));
      return plan::plan_given_side(work.job.program, work.job.market, work.job.precision, parameters);
    };
    const auto bytes_of = [&](const plan::Plan& plan) {
      return MarketRows::bytes(plan.rows.size(), calls, tape, request);
    };
    Left left{.progress = static_cast<double>(share.size())};
    plan_in_parts(share, plan_of, bytes_of,
                  [&](plan::Plan& plan, const Schedule& schedule, GapTests& gap_tests, RowNumbers rows) {
                    TapeSection section(tape, memory_.local().for_section);
                    MarketRows market(plan, calls, section, request);
                    TileRunner runner(plan, schedule, target_.kernels, memory_.local().workspace, std::ref(gap_tests));
                    const int end = end_of(work.batch), tile = schedule.stages.front().tile;
                    for (int bar = 0; bar < end && market.rows_going() > 0; bar += tile) {
                      runner.advance(std::min(bar + tile, end),
                                     std::bind_front(&MarketRows::run, &market, std::cref(schedule)));
                      const double done = static_cast<double>(market.rows_going()) * std::min(tile, end - bar) / end;
                      left.progress -= done;
                      if (progress) progress(done);
                    }
                    const trading::account::RunProgram no_steps;
                    for (std::size_t row = 0; row < rows.size(); ++row) {
                      if (market.is_left(row)) left.rows.push_back(rows[row]);
                      for (std::size_t window = 0; window < work.batch.windows.size() && !market.is_left(row); ++window)
                        work.run_ended({rows[row], window, 0, no_steps, market.results(row, window).data()});
                    }
                  });
    return left;
  }

  // A thread writes only its own rows, so their number cannot change a result.
  void share_among_threads(const Job& job, const Batch& batch, const std::function<void(RowNumbers)>& run_share) {
    const std::size_t threads = arena_.max_concurrency(), runs = batch.rows * batch.windows.size();
    const std::size_t rounds = (runs + threads * kMostRuns - 1) / (threads * kMostRuns);
    const std::size_t parts = std::min(batch.rows, threads * rounds);
    const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows, parts);
    const auto run_part = [&](std::size_t part) {
      const std::size_t begin = batch.rows * part / parts, end = batch.rows * (part + 1) / parts;
      run_share(std::span(order).subspan(begin, end - begin));
    };
    arena_.execute([&] { tbb::parallel_for(std::size_t{0}, parts, run_part, tbb::simple_partitioner()); });
  }

  /// Plans as many rows at a time as fit in memory. `bytes_of` is what their trades add to the columns.
  template <class PlanOf, class BytesOf, class RunPart>
  void plan_in_parts(RowNumbers rows, PlanOf plan_of, BytesOf bytes_of, RunPart run_part) {
    for (std::size_t count = rows.size(); !rows.empty();) {
      count = std::min(count, rows.size());
      plan::Plan plan = plan_of(rows.first(count));
      GapTests gap_tests(plan, target_.kernels, memory_.local().for_gap_tests);
      const Schedule schedule(plan);
      const std::size_t bytes = schedule.bytes + bytes_of(plan), limit = most_bytes(arena_.max_concurrency());
      if (bytes > limit && count > 1) {
        count = std::clamp<std::size_t>(count * limit / bytes * 3 / 4, 1, count - 1);
        continue;
      }
      run_part(plan, schedule, gap_tests, rows.first(count));
      rows = rows.subspan(count);
    }
  }

  void run_tiles(const plan::Plan& plan, const Schedule& schedule, GapTests& gap_tests, const Batch& batch,
                 const Progress& progress, const TileRunner::RowsReady& trade) {
    TileRunner(plan, schedule, target_.kernels, memory_.local().workspace, std::ref(gap_tests))
        .run(0, end_of(batch), trade, [&](double share) {
          if (progress) progress(share * static_cast<double>(plan.rows.size()));
        });
  }

  void run_rows(const Work& work, RowNumbers rows) {
    plan_in_parts(
        rows, [&](RowNumbers part) { return plan_rows(work.job, work.batch, part, false); },
        [](const plan::Plan& /*plan*/) { return std::size_t{0}; },
        [&](plan::Plan& plan, const Schedule& schedule, GapTests& gap_tests, RowNumbers part) {
          TapeSection section(work.tape, memory_.local().for_section);
          QuickRows quick(plan, schedule, part, work.results, section, memory_.local().for_rows);
          run_tiles(plan, schedule, gap_tests, work.batch, work.progress, std::bind_front(&QuickRows::run, &quick));
        });
  }

  Target target_;
  tbb::task_arena arena_;
  tbb::enumerable_thread_specific<ThreadMemory> memory_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend(int threads, const std::string& target) {
  for (cpu::Target& available : cpu::available_targets()) {
    if (target.empty() || available.name == target)
      return std::make_unique<cpu::CpuBackend>(threads, std::move(available));
  }
  throw BackendError(
      fmt::format("this machine or build has no instruction set '{}'; leave it out to use the best", target));
}

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (cpu::Target& target : cpu::available_targets()) names.push_back(std::move(target.name));
  return names;
}

}  // namespace backsweep
