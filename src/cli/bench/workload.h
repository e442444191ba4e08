#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/gpus.h"
#include "cli/bench/bench.h"
#include "engine/setup/needs.h"
#include "engine/setup/setup.h"

namespace backsweep::bench {

/// On the demo series: the 80 Hull crossovers of the published speed ladder, and their rule on forming candles.
SweepInput ladder_input();
SweepInput timeframes_input();

/// Some of a workload's combinations, by their place in it.
using Picks = std::vector<std::size_t>;

/// A back end, and how it is asked to compute.
struct Runner {
  Backend& backend;
  Precision precision = Precision::kF64;
};

/// A sweep whose combinations, up to one batch of them, are held ready to run.
class Workload {
 public:
  /// Throws InputError.
  Workload(const SweepInput& input, const Settings& settings);

  const Setup& setup() const { return setup_; }
  /// Of the whole grid.
  std::uint64_t combinations() const { return combinations_; }
  /// How many combinations are held.
  std::size_t size() const { return size_; }
  std::span<const double> row(std::size_t place) const;
  std::string description() const;

  Picks all() const { return middle(size_); }
  /// Neighbours, which share work as they do in a sweep.
  Picks middle(std::size_t count) const;
  /// At even steps, so that their mean cost is the grid's.
  Picks spread(std::size_t count) const;

  std::vector<Outcome> run(const Runner& runner, const Picks& picks) const;
  /// Throws VerifyError unless the runner gives the rows of `truth`: the same in f64, within the parity gate in f32.
  void check(const Runner& runner, const Picks& picks, const std::vector<Outcome>& truth) const;
  /// From bars in host memory to rows in host memory.
  double seconds(const Runner& runner, const Picks& picks) const;
  /// The same with only the last bar traded, which leaves the planning, indicators and conditions.
  double indicator_seconds(const Runner& runner, const Picks& picks) const;

 private:
  std::vector<double> values_of(const Picks& picks) const;
  double seconds_in(const Window& window, const Runner& runner, const Picks& picks) const;

  Setup setup_;
  bool is_quick_;
  Needs needs_;
  std::uint64_t combinations_;
  std::size_t size_ = 0;
  std::vector<double> values_;
};

/// The back ends that a benchmark compares.
struct Hardware {
  explicit Hardware(const Settings& settings);

  /// Begins a report with the hardware and versions and, without a GPU, a note that says so.
  Findings findings(const std::string& name, const Workload& workload) const;

  /// CUDA in f32x2, and OpenCL in both precisions: those of them that this machine has.
  std::vector<Gpu> other_gpus(const Workload& workload) const;

  int threads;
  std::string device;
  std::unique_ptr<Backend> cpu;
  std::unique_ptr<Backend> gpu;  ///< Null if there is none.
  std::string why_no_gpu;
  double gpu_opening_seconds = 0;
};

}  // namespace backsweep::bench
