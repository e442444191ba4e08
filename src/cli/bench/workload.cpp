#include "cli/bench/workload.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "backend/reference/agreement.h"
#include "backsweep/backsweep.h"
#include "core/cores.h"
#include "core/count.h"
#include "core/stopwatch.h"
#include "engine/run/survey.h"
#include "engine/select/collector.h"
#include "engine/setup/names.h"
#include "engine/verify/parity.h"
#include "engine/verify/verifier.h"

namespace backsweep::bench {
namespace {

constexpr std::size_t kQuickBars = 4000;
constexpr std::size_t kQuickRows = 256;
// Of a larger grid, the rows held are its middle ones, unless walking that far would take long.
constexpr std::uint64_t kMostSkippedRows = 10'000'000;

SweepInput on_demo(Strategy strategy) {
  return {std::move(strategy),
          read_bars("demo").bars,
          {.trading = {.fill = Fill::kClose, .round_trip_fee_pct = 0.09}},
          {"pnl_pct", "trades"}};
}

Bars first_bars(const Bars& bars, std::size_t count) {
  if (bars.size() <= count) return bars;
  BarColumns cut = bars.columns();
  cut.time.resize(count);
  for (auto* values : {&cut.open, &cut.high, &cut.low, &cut.close, &cut.volume}) values->resize(count);
  for (auto* times : {&cut.end, &cut.utc_offset}) times->resize(std::min(times->size(), count));
  cut.adjustment.resize(std::min(cut.adjustment.size(), count));
  for (Column& column : cut.extra) column.values.resize(count);
  return Bars(std::move(cut));
}

std::string processor_name(const utsname& system) {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return system.machine;
}

}  // namespace

SweepInput ladder_input() { return on_demo(Strategy::bundled("hma-cross")); }

SweepInput timeframes_input() {
  return on_demo(
      {"param length = 10..70\n"
       "param frame = 5m, 15m, 1h, 4h\n"
       "long = htf_live(frame, hma(close, length) < hma3(close, length))\n"
       "short = not long\n",
       "hma-cross inside htf_live"});
}

Workload::Workload(const SweepInput& input, const Settings& settings)
    : setup_(input.strategy, settings.is_quick ? first_bars(input.bars, kQuickBars) : input.bars, input.options),
      is_quick_(settings.is_quick),
      needs_(Collector({.metrics = input.metrics}, setup_.metrics()).needs()),
      combinations_(survey_grid(setup_, {}).count) {
  const std::size_t wanted = std::min<std::uint64_t>(combinations_, is_quick_ ? kQuickRows : kBatchRows);
  const std::uint64_t skipped = std::min((combinations_ - wanted) / 2, kMostSkippedRows);
  std::uint64_t seen = 0;
  const auto hold = [&](std::uint64_t /*index*/, std::span<const double> values) {
    if (seen++ < skipped) return;
    values_.insert(values_.end(), values.begin(), values.end());
    if (++size_ == wanted) throw Cancelled();
  };
  try {
    grid_combinations(setup_.program(), setup_.axes()).walk({hold, [](std::uint64_t /*index*/) {}});
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): it is how a walk is ended early.
  }
}

std::span<const double> Workload::row(std::size_t place) const {
  const std::size_t width = setup_.axes().size();
  return std::span(values_).subspan(place * width, width);
}

std::string Workload::description() const {
  return fmt::format("{}: {} on {} of {}{}", setup_.strategy_name(), count_of(combinations_, "combination"),
                     count_of(setup_.window().end - setup_.window().begin, "bar"), setup_.data_name(),
                     is_quick_ ? " (--quick: a trial, not a measurement)" : "");
}

Picks Workload::middle(std::size_t count) const {
  Picks picks(std::min(count, size_));
  std::iota(picks.begin(), picks.end(), (size_ - picks.size()) / 2);
  return picks;
}

Picks Workload::spread(std::size_t count) const {
  Picks picks(std::min(count, size_));
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = (2 * i + 1) * size_ / (2 * picks.size());
  return picks;
}

std::vector<double> Workload::values_of(const Picks& picks) const {
  std::vector<double> values;
  for (const std::size_t place : picks) values.insert(values.end(), row(place).begin(), row(place).end());
  return values;
}

std::vector<Outcome> Workload::run(const Runner& runner, const Picks& picks) const {
  const std::vector<double> values = values_of(picks);
  const Batch batch = needs_.batch(picks.size(), values, {&setup_.window(), 1});
  const BatchResult result = runner.backend.run(with_precision(setup_.job(), runner.precision), batch, {});
  return {result.outcomes.begin(), result.outcomes.end()};
}

void Workload::check(const Runner& runner, const Picks& picks, const std::vector<Outcome>& truth) const {
  const std::vector<Outcome> outcomes = run(runner, picks);
  if (runner.precision == Precision::kF32) {
    Parity parity(runner.backend, setup_.job(), setup_.window(), setup_.axes());
    for (std::size_t i = 0; i < picks.size(); ++i) parity.add(row(picks[i]), outcomes[i], truth[i]);
    return parity.require_pass();
  }
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const std::string difference = reference::outcome_difference(outcomes[i], truth[i], needs_.curve);
    if (difference.empty()) continue;
    throw VerifyError(fmt::format(
        "bench: {} is not timed, since it is wrong in the row {}: {}.\nThis is a fault in backsweep. Please report it.",
        runner.backend.description(), describe_combination(setup_.axes(), row(picks[i])), difference));
  }
}

double Workload::seconds_in(const Window& window, const Runner& runner, const Picks& picks) const {
  const std::vector<double> values = values_of(picks);
  const Batch batch = needs_.batch(picks.size(), values, {&window, 1});
  const Job job = with_precision(setup_.job(), runner.precision);
  return best_seconds(is_quick_, [&] { runner.backend.run(job, batch, {}); });
}

double Workload::seconds(const Runner& runner, const Picks& picks) const {
  return seconds_in(setup_.window(), runner, picks);
}

double Workload::indicator_seconds(const Runner& runner, const Picks& picks) const {
  return seconds_in({setup_.window().end - 1, setup_.window().end}, runner, picks);
}

Hardware::Hardware(const Settings& settings)
    : threads(usable_threads(settings.threads)), device(settings.device), cpu(make_cpu_backend(threads)) {
  try {
    gpu_opening_seconds = seconds_of([&] { gpu = settings.open_gpu(); });
  } catch (const BackendError& error) {
    why_no_gpu = error.finding();
  }
}

std::vector<Gpu> Hardware::other_gpus(const Workload& workload) const {
  std::vector<Gpu> gpus;
  for (const GpuRequest& request : {GpuRequest{BackendKind::kCuda, Precision::kF32x2, "", threads},
                                    {BackendKind::kOpenCl, Precision::kF64, device, threads, true},
                                    {BackendKind::kOpenCl, Precision::kF32x2, device, threads, true}}) {
    try {
      gpus.push_back(best_gpu([&](const TakeGpu& take) { open_gpus(request, workload.setup().job(), take); }));
    } catch (const BackendError&) {
      // A device that was named may lack f64, but must have pairs.
      if (!request.device.empty() && request.precision == Precision::kF32x2) throw;
    }
  }
  return gpus;
}

Findings Hardware::findings(const std::string& name, const Workload& workload) const {
  utsname system{};
  uname(&system);
#ifdef __clang__
  const std::string compiler = __VERSION__;
#else
  const std::string compiler = "GCC " __VERSION__;
#endif
  Findings begun{.name = name,
                 .workload = workload.description(),
                 .machine = {{"processor", processor_name(system)},
                             {"cpu", cpu->description()},
                             {"gpu", gpu ? gpu->description() : "none"},
                             {"cuda", cuda::versions()},
                             {"system", fmt::format("{} {}", system.sysname, system.release)},
                             {"compiler", compiler},
                             {"backsweep", std::string(version())}}};
  if (!gpu) begun.notes.push_back(fmt::format("Only the CPU was measured: {}.", why_no_gpu));
  return begun;
}

}  // namespace backsweep::bench
