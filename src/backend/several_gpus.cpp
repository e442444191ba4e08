#include "backend/several_gpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "backend/shares.h"
#include "backsweep/error.h"
#include "core/count.h"
#include "plan/row_order.h"

namespace backsweep {
namespace {

// In bars of one row. The fastest card takes about as long for so many as another takes to start.
constexpr double kWorkForAnotherGpu = 1e11;

class SeveralGpus final : public Backend {
 public:
  SeveralGpus(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining) : closed_(std::move(others)) {
    open_.push_back(std::move(first));
    if (joining == Joining::kOnceItPays) return;
    for (const std::function<Gpu()>& open : std::exchange(closed_, {})) open_.push_back(open());
  }

  std::string description() const override {
    if (open_.size() == 1) return first().description();
    return fmt::format("{} with {}", first().description(), count_of(open_.size() - 1, "more GPU"));
  }
  bool is_in_pairs() const override { return first().is_in_pairs(); }
  std::size_t rows_redone() const override {
    const auto add = [](std::size_t sum, const Gpu& gpu) { return sum + gpu.backend->rows_redone(); };
    return std::accumulate(open_.begin(), open_.end(), std::size_t{0}, add);
  }
  Backend& for_lone_rows() override { return first().for_lone_rows(); }
  Trace trace(const Job& job, std::span<const double> parameters, const Window& window) override {
    return first().trace(job, parameters, window);
  }
  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    return first().evaluate(job, parameters);
  }

  BatchResult run(const Job& job, const Batch& batch, const Progress& progress) override {
    open_what_pays(job, batch);
    const std::size_t count = std::min(open_.size(), batch.rows);
    if (count <= 1) return first().run(job, batch, progress);

    const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows, count);
    const std::vector<double> speed_before = speeds_before(count);
    const auto first_row = [&](std::size_t share) {
      return static_cast<std::size_t>(speed_before[share] / speed_before.back() * static_cast<double>(batch.rows));
    };
    BatchResult result = BatchResult::sized_for(batch);
    run_shares(count, progress, [&](std::size_t share, const Progress& going_on) {
      const RowNumbers rows = std::span(order).first(first_row(share + 1)).subspan(first_row(share));
      run_rows_into(result, *open_[share].backend, job, batch, rows, going_on);
    });
    return result;
  }

 private:
  Backend& first() const { return *open_.front().backend; }

  void open_what_pays(const Job& job, const Batch& batch) {
    for (const Window& window : batch.windows)
      work_ += static_cast<double>(batch.rows * symbol_count(job)) * (window.end - window.begin);
    while (!closed_.empty() && work_ >= kWorkForAnotherGpu * static_cast<double>(open_.size())) {
      try {
        open_.push_back(closed_.front()());
      } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): `devices` tells what is wrong with it.
      }
      closed_.erase(closed_.begin());
    }
  }

  /// For each of the first so many, and then for all of them. Cards of one model are not measured.
  std::vector<double> speeds_before(std::size_t count) {
    const auto is_like_first = [&](const Gpu& gpu) { return gpu.backend->description() == first().description(); };
    const bool are_alike = std::ranges::all_of(open_, is_like_first);
    std::vector<double> sums{0};
    for (const Gpu& gpu : std::span(open_).first(count))
      sums.push_back(sums.back() + (are_alike ? 1 : gpu.measure().of_all_threads));
    return sums;
  }

  std::vector<Gpu> open_;
  std::vector<std::function<Gpu()>> closed_;
  double work_ = 0;  // Of all batches so far.
};

}  // namespace

Gpu joined(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining) {
  if (others.empty()) return first;
  Gpu all{nullptr, first.kind, first.takes_every_bar, first.measure};
  all.backend = std::make_unique<SeveralGpus>(std::move(first), std::move(others), joining);
  return all;
}

}  // namespace backsweep
