#include "engine/run/auto_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "backsweep/error.h"
#include "core/cores.h"
#include "core/count.h"
#include "core/stopwatch.h"
#include "plan/planner.h"
#include "trading/route.h"

namespace backsweep {
namespace {

constexpr std::string_view kTooSmall = "too small to repay starting a GPU";

// What one CPU thread takes at worst. These only decide whether a sweep is large enough to be worth timing.
constexpr double kSecondsPerNodeBar = 4e-10;
constexpr double kSecondsPerTradedBar = 2e-9;
constexpr double kSecondsPerAccountBar = 1e-8;
constexpr double kSecondsPerRow = 5e-6;

// The timed slice has many rows, so that they share work as the sweep's do, and few bars.
constexpr double kSliceSeconds = 0.01;
constexpr double kMostSliceRowsPerThread = 512;
constexpr double kLeastSliceBars = 2048;

// Where nothing may be timed: the usual share of those worst times, and the planning of a row for a GPU.
constexpr double kUsualShare = 0.2;
constexpr double kUsualPlanningSeconds = 3e-7;
constexpr double kUsualSharedColumns = 0.02;

// Opening and testing one more takes about a second.
constexpr double kLeastSecondsForAnotherGpu = 3;

// A portfolio's rows are not timed. Up to 10,000 of them take an H100 about as long as this many take one core.
constexpr std::uint64_t kPortfolioRowsOfAThread = 1250;

bool gpu_pays_for_portfolio(const Job& job, std::uint64_t rows, std::uint64_t threads, std::string& reason) {
  if (trading::portfolio_route_of(job) != trading::PortfolioRoute::kAccount) {
    reason = "a portfolio for which the CPU has a quick route";
    return false;
  }
  const bool pays = rows >= kPortfolioRowsOfAThread * threads;
  reason = fmt::format("a portfolio of {} {} combinations", pays ? "at least" : "under",
                       with_commas(kPortfolioRowsOfAThread * threads));
  return pays;
}

// The remedy is for those who asked for the GPU by name.
std::string but(const BackendError& error) { return fmt::format(", but {}", error.finding()); }

Batch middle_rows(Batch batch, std::size_t rows) {
  rows = std::min(rows, batch.rows);
  batch.day_blocks = 0;
  return batch.slice((batch.rows - rows) / 2, rows);
}

bool takes_account(const Job& job, const Batch& batch) {
  return trading::route_of(job) == Route::kAccount || !batch.account_metrics.empty();
}

plan::Plan plan_of(const Job& job, const Batch& batch, bool for_account) {
  plan::Planner planner(job.program, job.market, job.precision, for_account);
  for (std::size_t row = 0; row < batch.rows; ++row) planner.add_row(batch.row(row));
  return std::move(planner).finish();
}

// Of each row after the first, which alone pays for the strategy's step programs.
double planning_seconds(const Job& job, const Batch& batch, bool for_account) {
  constexpr std::size_t kRows = 256;
  const auto seconds_for = [&](const Batch& rows) { return seconds_of([&] { plan_of(job, rows, for_account); }); };
  const Batch many = middle_rows(batch, kRows);
  const double first = seconds_for(middle_rows(batch, 1));
  return std::max(0.0, seconds_for(many) - first) / static_cast<double>(many.rows);
}

// As if the row shared nothing with any other.
double most_seconds_per_bar(const plan::Plan& row) {
  double nodes = 0;
  for (const plan::Node& node : row.nodes) {
    const double steps = node.kind == plan::Kind::kMeanDeviation || node.kind == plan::Kind::kLiveDeviation ? node.n
                         : node.kind == plan::Kind::kStep ? row.program_of(node).steps.size()
                                                          : 1;
    nodes += steps * row.timelines[node.timeline] / row.timelines.front();
  }
  for (const plan::StepProgram& decisions : row.decision_programs) nodes += decisions.steps.size();
  return nodes * kSecondsPerNodeBar + (row.decisions.empty() ? kSecondsPerTradedBar : kSecondsPerAccountBar);
}

// Indicators run up to the last window's end, and trades through every window.
double bars_per_row(const Batch& batch) {
  double last = 0, traded = 0;
  for (const Window& window : batch.windows) {
    last = std::max<double>(last, window.end);
    traded += window.end - window.begin;
  }
  return std::max(last, traded);
}

std::string expectations(double cpu_seconds, double gpu_seconds) {
  return fmt::format("expected {:.2f} s on the CPU and {:.2f} s on a GPU as fast as an H100", cpu_seconds, gpu_seconds);
}

double seconds_until(Backend& cpu, const Job& job, Batch slice, int end) {
  const Window window{0, end};
  slice.windows = {&window, 1};
  return seconds_of([&] { cpu.run(job, slice, {}); });
}

}  // namespace

AutoBackend::AutoBackend(GpuRequest request, OpenGpus open, const GpuModel& model)
    : request_(std::move(request)),
      threads_(usable_threads(request_.threads)),
      open_gpus_(std::move(open)),
      model_(model),
      cpu_(make_cpu_backend(request_.threads)),
      reason_(kTooSmall) {}

void AutoBackend::expect(std::uint64_t rows) {
  if (rows <= expected_rows_ || gpu_.backend) return;
  expected_rows_ = rows;
  is_settled_ = false;
}

std::optional<AutoBackend::Expectation> AutoBackend::time_a_slice(const Job& job, const Batch& batch) {
  const double rows = std::max<std::uint64_t>(expected_rows_, batch.rows), bars = bars_per_row(batch);
  const double threads = std::min<double>(threads_, rows);
  const bool is_on_account = takes_account(job, batch);
  const plan::Plan one_row = plan_of(job, middle_rows(batch, 1), is_on_account);
  const double per_bar = most_seconds_per_bar(one_row);
  if (sweeps_ * rows * (kSecondsPerRow + bars * per_bar) / threads < model_.start_up_seconds) return std::nullopt;

  const double thread_bars = kSliceSeconds / per_bar;
  const double thread_rows = std::clamp(thread_bars / kLeastSliceBars, 1.0, kMostSliceRowsPerThread);
  const Batch slice = middle_rows(batch, static_cast<std::size_t>(thread_rows * threads));
  const double wanted = one_row.rows.front().first_decision + thread_bars * threads / slice.rows + 1;
  const auto end = static_cast<int>(std::min<double>(wanted, job.market.bars().size()));
  seconds_until(*cpu_, job, slice, 1);  // Starts the threads and cuts any candles.
  const double fixed = seconds_until(*cpu_, job, slice, 1);
  const double computing = std::max(0.0, seconds_until(*cpu_, job, slice, end) - fixed) * bars / end;
  const double slices = rows / slice.rows;
  // An account's program is compiled once a batch, and each of a row's windows is set up alone.
  const double once = is_on_account ? std::min(fixed, seconds_until(*cpu_, job, middle_rows(batch, 1), 1)) : 0;
  const double cpu_seconds =
      sweeps_ * (once + slices * ((fixed - once) * (is_on_account ? batch.windows.size() : 1) + computing));

  // On short data, planning a GPU's rows can outweigh all that it gains.
  const double planning = planning_seconds(job, batch, is_on_account);
  GpuWork work{static_cast<double>(sweeps_), rows, bars, planning, slices * computing * threads, threads};
  work.take_shape(plan_of(job, slice, true), is_on_account);
  return Expectation{work, cpu_seconds};
}

AutoBackend::Expectation AutoBackend::expect_by_model(const Job& job, const Batch& example, std::uint64_t rows,
                                                      double threads) const {
  const bool is_on_account = takes_account(job, example);
  const double bars = bars_per_row(example);
  const double computing = kUsualShare * rows * bars * most_seconds_per_bar(plan_of(job, example, is_on_account));
  GpuWork work{
      static_cast<double>(sweeps_), static_cast<double>(rows), bars, kUsualPlanningSeconds, computing, threads};
  work.take_shape(plan_of(job, example, true), is_on_account);
  // One row does not show what its neighbours share.
  work.fed_columns *= kUsualSharedColumns;
  return {work, sweeps_ * (kUsualShare * rows * kSecondsPerRow + computing) / std::min<double>(threads, rows)};
}

bool AutoBackend::fastest_gpu_pays(const Expectation& expected, std::string& reason) const {
  const double seconds = model_.seconds_for(expected.work, model_.fastest, request_.precision == Precision::kF32x2);
  reason = expectations(expected.cpu_seconds, seconds);
  return seconds < expected.cpu_seconds;
}

void AutoBackend::weigh_gpus(const Job& job, const Expectation& expected, std::string& reason) {
  Gpu best;
  double best_seconds = HUGE_VAL;
  GpuRequest request = request_;
  // OpenCL's kernels take far longer than CUDA's own, and merely testing a device for them takes about a second.
  if (model_.seconds_for(expected.work, model_.fastest, true) >= expected.cpu_seconds)
    request.kind = BackendKind::kCuda;
  open_gpus_(request, job, [&](Gpu gpu) {
    const double seconds = model_.seconds_for(expected.work, gpu.measure(), gpu.takes_every_bar);
    if (seconds < best_seconds) {
      best_seconds = seconds;
      best = std::move(gpu);
    }
    return std::min(best_seconds, expected.cpu_seconds) > kLeastSecondsForAnotherGpu;
  });
  reason = fmt::format("expected {:.2f} s on the CPU and, by its measured rate, {:.2f} s on {}", expected.cpu_seconds,
                       best_seconds, best.backend->description());
  // Its start-up is spent by now.
  if (best_seconds - model_.start_up_seconds < expected.cpu_seconds) gpu_ = std::move(best);
}

void AutoBackend::open_best_gpu(const Job& job, BackendKind kind, Precision precision) {
  gpu_ =
      best_gpu([&](const auto& take) { open_gpus_({kind, precision, request_.device, request_.threads}, job, take); });
}

BackendKind AutoBackend::pin_by_model(const Job& job, const Batch& example, std::uint64_t rows, bool is_shard) {
  const int threads = is_shard ? usable_cores() : threads_;
  std::string reason;
  BackendKind kind = BackendKind::kCpu;
  try {
    std::optional<Expectation> expected;
    if (job.joint == nullptr) expected = expect_by_model(job, example, rows, threads);
    const bool pays =
        expected ? fastest_gpu_pays(*expected, reason) : gpu_pays_for_portfolio(job, rows, threads, reason);
    if (is_shard && expected) reason += " for the whole grid";
    if (pays && (is_shard || !expected)) {
      pin(job, kind = BackendKind::kCuda, request_.precision == Precision::kAuto ? Precision::kF64 : request_.precision,
          "");
    } else if (pays) {
      if (!gpu_.backend) weigh_gpus(job, *expected, reason);
      if (gpu_.backend) kind = gpu_.kind;
    }
  } catch (const BackendError& error) {
    kind = BackendKind::kCpu;
    reason += but(error);
  }
  pin(job, kind, Precision::kAuto, reason);
  return kind;
}

void AutoBackend::pin(const Job& job, BackendKind kind, Precision precision, std::string reason) {
  if (kind != BackendKind::kCpu) {
    const bool suits =
        gpu_.backend && gpu_.kind == kind &&
        (precision == Precision::kAuto || gpu_.backend->is_in_pairs() == (precision == Precision::kF32x2));
    if (!suits) open_best_gpu(job, kind, precision);
    reason_ = "the GPU was already started";
    is_settled_ = true;
  }
  pinned_ = kind;
  pinned_reason_ = std::move(reason);
}

void AutoBackend::unpin() { pinned_ = BackendKind::kAuto; }

void AutoBackend::choose(const Job& job, const Batch& batch) {
  if (job.joint != nullptr) {
    if (gpu_pays_for_portfolio(job, std::max<std::uint64_t>(expected_rows_, batch.rows), threads_, reason_))
      open_best_gpu(job, BackendKind::kAuto, request_.precision);
    return;
  }
  const std::optional<Expectation> expected = time_a_slice(job, batch);
  if (expected && fastest_gpu_pays(*expected, reason_)) weigh_gpus(job, *expected, reason_);
}

BatchResult AutoBackend::run(const Job& job, const Batch& batch, const Progress& progress) {
  if (is_settled_ || pinned_ != BackendKind::kAuto || batch.rows == 0) return chosen().run(job, batch, progress);
  std::atomic<double> reported = 0;
  try {
    choose(job, batch);
    is_settled_ = true;
    if (gpu_.backend) {
      return gpu_.backend->run(job, batch, [&](double rows) {
        reported += rows;
        if (progress) progress(rows);
      });
    }
  } catch (const BackendError& error) {
    is_settled_ = true;
    reason_ += but(error);
    gpu_ = {};
    if (progress) progress(-reported);
  }
  return cpu_->run(job, batch, progress);
}

Trace AutoBackend::trace(const Job& job, std::span<const double> parameters, const Window& window) {
  is_settled_ = true;
  return chosen().trace(job, parameters, window);
}

std::vector<double> AutoBackend::evaluate(const Job& job, std::span<const double> parameters) {
  return chosen().evaluate(job, parameters);
}

}  // namespace backsweep
