#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/large_vector.h"
#include "trading/dealings.h"
#include "trading/job.h"

namespace backsweep {

/// Some rows of a batch.
using RowNumbers = std::span<const std::uint32_t>;

/// Combinations to run, each in every window.
struct Batch {
  std::size_t rows = 0;
  std::span<const double> parameters;  ///< Row after row, a value for each of the program's parameters.
  std::span<const Window> windows;
  bool needs_curve = true;    ///< When false, the metrics that need the equity curve are left unspecified.
  int day_blocks = 0;         ///< Above 0, also sums daily returns in this many blocks. Needs the curve.
  MetricSet account_metrics;  ///< Of the metrics that need the account, any other may be Outcome::kNotKept.

  std::span<const double> row(std::size_t index) const {
    const std::size_t width = parameters.size() / rows;
    return parameters.subspan(index * width, width);
  }

  Batch slice(std::size_t first, std::size_t count) const {
    const std::size_t width = parameters.size() / rows;
    return {count, parameters.subspan(first * width, count * width), windows, needs_curve, day_blocks, account_metrics};
  }

  /// Those rows alone. `values` holds their parameters.
  Batch chosen(RowNumbers numbers, std::vector<double>& values) const {
    values.clear();
    for (const std::uint32_t number : numbers) values.insert(values.end(), row(number).begin(), row(number).end());
    return {numbers.size(), values, windows, needs_curve, day_blocks, account_metrics};
  }
};

struct BatchResult {
  UnfilledVector<Outcome> outcomes;  ///< By row, then window.
  std::vector<BlockSums> blocks;     ///< By row, then window, then block.

  /// Every outcome is still to be set.
  static BatchResult sized_for(const Batch& batch) {
    const std::size_t runs = batch.rows * batch.windows.size();
    return {UnfilledVector<Outcome>(runs), std::vector<BlockSums>(runs * batch.day_blocks)};
  }
};

/// Told how many more rows are done, fractions included. It is called often and from any thread, and stops the work
/// by throwing.
using Progress = std::function<void(double rows)>;

/// Runs strategies. One object serves one call at a time, and may keep memory between calls.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Such as "cpu (AVX2, 16 threads)".
  virtual std::string description() const = 0;
  /// Whether it computes in Precision::kF32x2.
  virtual bool is_in_pairs() const { return false; }
  /// So far, those that pairs have left to the CPU. A trace or an evaluation counts as a row.
  virtual std::size_t rows_redone() const { return 0; }
  /// For one row of a job of its own, as a fold with its cash is: the CPU's, where this one would take seconds to
  /// compile.
  virtual Backend& for_lone_rows() { return *this; }
  virtual BatchResult run(const Job& job, const Batch& batch, const Progress& progress) = 0;
  virtual Trace trace(const Job& job, std::span<const double> parameters, const Window& window) = 0;
  /// `Program::shown` at every bar: NaN where undefined, and 1 or 0 for a condition. In a portfolio, one symbol's
  /// own bars follow another's.
  virtual std::vector<double> evaluate(const Job& job, std::span<const double> parameters) = 0;
};

/// `threads` of 0 means one for each core.
std::unique_ptr<Backend> make_reference_backend(int threads = 0);

/// An empty `target` picks the best of `cpu_targets()`.
std::unique_ptr<Backend> make_cpu_backend(int threads = 0, const std::string& target = "");
/// The instruction sets that this build has and this machine runs, best first.
std::vector<std::string> cpu_targets();

/// On CUDA's GPU of that number. Throws BackendError, saying why, without CUDA in the build or if no kernel can run
/// there.
std::unique_ptr<Backend> make_cuda_backend(int card = 0, int threads = 0);
/// How many GPUs CUDA sees.
int cuda_cards();

}  // namespace backsweep
