#include "backend/backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "backend/reference/metrics.h"
#include "backend/reference/portfolio.h"
#include "backend/reference/simulator.h"
#include "backsweep/error.h"
#include "core/cores.h"

namespace backsweep::reference {
namespace {

// Calls `work(row, progress)` for each row. The first exception stops every thread at its next report, and is rethrown.
template <typename Work>
void for_each_row(std::size_t rows, std::size_t threads, const Progress& progress, const Work& work) {
  std::atomic<std::size_t> next_row = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const Progress report = [&](double done) {
    if (has_failed) throw Cancelled();
    if (progress) progress(done);
  };
  const auto take_rows = [&] {
    try {
      for (std::size_t row = next_row++; row < rows; row = next_row++) work(row, report);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min(threads, rows)) helpers.emplace_back(take_rows);
  take_rows();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

/// Calls `use` with a combination's Signals, or for a portfolio its JointSignals.
template <typename Use>
auto with_signals(const Job& job, std::span<const double> parameters, const Progress& progress, const Use& use) {
  if (job.joint != nullptr) return use(JointSignals(job, parameters, progress));
  return use(Signals(job, parameters, progress));
}

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(int threads) : threads_(threads > 0 ? threads : usable_cores()) {}

  std::string description() const override {
    return fmt::format("reference ({} thread{})", threads_, threads_ == 1 ? "" : "s");
  }

  BatchResult run(const Job& job, const Batch& batch, const Progress& progress) override {
    BatchResult result = BatchResult::sized_for(batch);
    for_each_row(batch.rows, threads_, progress, [&](std::size_t row, const Progress& report) {
      with_signals(job, batch.row(row), report, [&](auto&& signals) {
        std::size_t at = row * batch.windows.size();
        for (const Window& window : batch.windows) {
          const auto blocks = std::span(result.blocks).subspan(at * batch.day_blocks, batch.day_blocks);
          result.outcomes[at] = measure(job, window, simulate(job, signals, window), blocks);
          result.outcomes[at++].first_decision = signals.first_decision();
          report(0);
        }
      });
    });
    return result;
  }

  Trace trace(const Job& job, std::span<const double> parameters, const Window& window) override {
    return with_signals(job, parameters, {}, [&](auto&& signals) {
      const History history = simulate(job, signals, window);
      Trace trace{history, measure(job, window, history, {})};
      trace.outcome.first_decision = signals.first_decision();
      for (const Equity& equity : history.equity) trace.equity.push_back(equity.value());
      return trace;
    });
  }

  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    return with_signals(job, parameters, {}, [](auto&& signals) { return signals.shown(); });
  }

 private:
  std::size_t threads_;
};

}  // namespace
}  // namespace backsweep::reference

std::unique_ptr<backsweep::Backend> backsweep::make_reference_backend(int threads) {
  return std::make_unique<reference::ReferenceBackend>(threads);
}
