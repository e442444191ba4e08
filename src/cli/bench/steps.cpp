// The benchmarks that go from the reference back end to the fastest, a step at a time.

#include <fmt/format.h>

#include <algorithm>

#include "cli/bench/workload.h"

namespace backsweep::bench {
namespace {

// The reference is slow and shares nothing between rows, so a slice of the grid gives its time.
constexpr std::size_t kLadderSlice = 5;
constexpr std::size_t kTimeframesSlice = 12;

struct Step {
  std::string name;
  std::string backend;
  double seconds = 0;
  double indicators_pct = 0;
  bool is_on_gpu = false;
};

class StepTimer {
 public:
  /// The reference computes the `checked` rows. The others are held against the CPU back end, once it has matched it.
  StepTimer(const Workload& workload, const Hardware& hardware, Picks checked)
      : workload_(workload),
        hardware_(hardware),
        checked_(std::move(checked)),
        truth_(workload.run({*make_reference_backend(hardware.threads)}, checked_)) {
    workload.check({*hardware.cpu}, checked_, truth_);
    all_rows_ = workload.run({*hardware.cpu}, workload.all());
  }

  void start(const std::string& name, std::size_t slice) {
    time(name, {*make_reference_backend(1)}, workload_.spread(slice));
  }

  void add(const std::string& name, const Runner& runner) {
    workload_.check(runner, checked_, truth_);
    if (checked_.size() < workload_.size()) workload_.check(runner, workload_.all(), all_rows_);
    time(name, runner, workload_.all());
  }

  double seconds(std::size_t step) const { return step < steps_.size() ? steps_[step].seconds : kNoFigure; }
  double last_seconds() const { return steps_.back().seconds; }
  double indicators_pct(std::size_t step) const { return steps_[step].indicators_pct; }

  double trades() const {
    double count = 0;
    for (const Outcome& outcome : all_rows_) count += outcome[Metric::kTrades];
    return count;
  }

  Findings findings(const std::string& name, const std::string& title) const {
    Section table{
        "steps",
        {"step", "backend", "seconds", "combinations_per_s", "factor", "total_factor", "indicators_pct", "trades_pct"}};
    Chart chart{title, "combinations a second"};
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      const double rate = workload_.size() / step.seconds, factor = i > 0 ? seconds(i - 1) / step.seconds : kNoFigure;
      table.rows.push_back({step.name, step.backend, step.seconds, rate, factor, seconds(0) / step.seconds,
                            step.indicators_pct, 100 - step.indicators_pct});
      const std::string time =
          step.seconds < 1 ? fmt::format("{:.4g} ms", 1000 * step.seconds) : fmt::format("{:.3g} s", step.seconds);
      chart.bars.push_back(
          {step.name, rate, i > 0 ? fmt::format("{}, {:.3g}x", time, factor) : time, step.is_on_gpu ? 1 : 0});
    }
    Findings found = hardware_.findings(name, workload_);
    found.sections = {table};
    found.charts = {chart};
    return found;
  }

 private:
  void time(const std::string& name, const Runner& runner, const Picks& picks) {
    const double whole = workload_.seconds(runner, picks);
    const double indicators = std::min(whole, workload_.indicator_seconds(runner, picks));
    steps_.push_back({name, runner.backend.description(), whole * workload_.size() / picks.size(),
                      100 * indicators / whole, name.starts_with("OpenCL") || name.find("GPU") != std::string::npos});
  }

  const Workload& workload_;
  const Hardware& hardware_;
  Picks checked_;
  std::vector<Outcome> truth_;
  std::vector<Outcome> all_rows_;
  std::vector<Step> steps_;
};

std::unique_ptr<Backend> scalar_backend() { return make_cpu_backend(1, cpu_targets().back()); }

}  // namespace

Findings ladder(const Settings& settings) {
  const Workload workload(ladder_input(), settings);
  const Hardware hardware(settings);
  StepTimer timer(workload, hardware, workload.all());
  timer.start("direct sums", kLadderSlice);
  timer.add("running sums", {*scalar_backend()});
  timer.add("SIMD", {*make_cpu_backend(1)});
  timer.add("threads", {*hardware.cpu});
  const double cpu_f64 = timer.last_seconds();
  if (hardware.gpu) {
    timer.add("GPU in f64", {*hardware.gpu});
    timer.add("GPU in f32", {*hardware.gpu, Precision::kF32});
  }
  const double gpu_f32_gain = timer.seconds(4) / timer.seconds(5);
  for (const Gpu& gpu : hardware.other_gpus(workload)) {
    timer.add(fmt::format("{} in {}", gpu.kind == BackendKind::kCuda ? "GPU" : "OpenCL",
                          gpu.backend->is_in_pairs() ? "f32x2" : "f64"),
              {*gpu.backend});
  }
  const Runner cpu_f32{*hardware.cpu, Precision::kF32};
  workload.check(cpu_f32, workload.all(), workload.run({*hardware.cpu}, workload.all()));

  Findings found = timer.findings("ladder", "From direct sums to the fastest back end");
  found.summary = {{"trades", timer.trades()},
                   {"f32_gain_on_cpu", cpu_f64 / workload.seconds(cpu_f32, workload.all())},
                   {"f32_gain_on_gpu", gpu_f32_gain},
                   {"gpu_opening_seconds", hardware.gpu ? hardware.gpu_opening_seconds : kNoFigure}};
  found.notes.push_back(
      fmt::format("Each f64 and f32x2 step made the reference's trades in all {} rows before it was timed, and f32 "
                  "passed the parity gate. "
                  "Direct sums were timed on {} rows spread over the grid, and scaled.",
                  workload.size(), kLadderSlice));
  found.notes.push_back(fmt::format(
      "With direct sums, indicators take {:.1f}% of the time and trades {:.1f}%. Published by marketmaker.cc for an "
      "Apple M2 Max: 99.3% and 0.7%.",
      timer.indicators_pct(0), 100 - timer.indicators_pct(0)));
  return found;
}

Findings timeframes(const Settings& settings) {
  const Workload workload(timeframes_input(), settings);
  const Hardware hardware(settings);
  StepTimer timer(workload, hardware, workload.spread(kTimeframesSlice));
  timer.start("per bar", kTimeframesSlice);
  timer.add("collapsed", {*scalar_backend()});
  timer.add("collapsed, SIMD and threads", {*hardware.cpu});
  if (hardware.gpu) timer.add("collapsed, GPU", {*hardware.gpu});

  const double algorithm = timer.seconds(0) / timer.seconds(1), machine = timer.seconds(1) / timer.last_seconds();
  Findings found = timer.findings("timeframes", "Higher timeframes: the algorithm, then the hardware");
  found.summary = {{"headline_factor", algorithm * machine},
                   {"algorithm_factor", algorithm},
                   {"hardware_factor", machine},
                   {"simd_and_threads_factor", timer.seconds(1) / timer.seconds(2)},
                   {"gpu_over_cpu_factor", timer.seconds(2) / timer.seconds(3)}};
  found.notes.push_back(fmt::format(
      "Before it was timed, each step made the reference's trades in {} rows and the CPU's in all {}. The per-bar way "
      "was timed on {} rows spread over the grid, and scaled.",
      kTimeframesSlice, workload.size(), kTimeframesSlice));
  found.notes.push_back(fmt::format(
      "{:.0f}x = {:.1f}x from the algorithm times {:.1f}x from the hardware. Published by marketmaker.cc for an Apple "
      "M2 Max: 167x = 27x times 6.2x.",
      algorithm * machine, algorithm, machine));
  return found;
}

}  // namespace backsweep::bench
