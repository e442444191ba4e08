#include "backend/several_gpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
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
  SeveralGpus(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining)
      : closed_(std::move(others)), joining_(joining) {
    open_.push_back({std::move(first)});
    while (joining == Joining::kAtOnce && !closed_.empty()) open_next();
  }

  std::string description() const override {
    if (most_used_ == 1) return first().description();
    return fmt::format("{} with {}", first().description(), count_of(most_used_ - 1, "more GPU"));
  }
  bool is_in_pairs() const override { return first().is_in_pairs(); }
  std::size_t rows_redone() const override {
    const auto add = [](std::size_t sum, const Member& each) { return sum + each.gpu.backend->rows_redone(); };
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
    std::vector<Member*> working;
    std::vector<double> speed_before{0};
    for (Member& each : open_) {
      if (each.has_failed || working.size() == batch.rows) continue;
      working.push_back(&each);
      speed_before.push_back(speed_before.back() + each.speed);
    }
    if (working.size() <= 1) return first().run(job, batch, progress);

    const std::vector<std::uint32_t> order =
        plan::sharing_order(job.program, batch.parameters, batch.rows, working.size());
    const auto rows_of = [&](std::size_t share) {
      const auto first_row = [&](std::size_t number) {
        return static_cast<std::size_t>(speed_before[number] / speed_before.back() * static_cast<double>(batch.rows));
      };
      return std::span(order).first(first_row(share + 1)).subspan(first_row(share));
    };
    BatchResult result = BatchResult::sized_for(batch);
    run_shares(working.size(), progress, [&](std::size_t share, const Progress& going_on) {
      std::atomic<double> done = 0;
      try {
        run_rows_into(result, *working[share]->gpu.backend, job, batch, rows_of(share), [&](double rows) {
          done += rows;
          going_on(rows);
        });
      } catch (const BackendError&) {
        if (share == 0 || joining_ == Joining::kAtOnce) throw;
        working[share]->has_failed = true;
        going_on(-done);
      }
    });
    for (std::size_t share = 0; share < working.size(); ++share) {
      if (working[share]->has_failed) run_rows_into(result, first(), job, batch, rows_of(share), progress);
    }
    most_used_ = std::max<std::size_t>(most_used_, std::ranges::count(working, false, &Member::has_failed));
    return result;
  }

 private:
  struct Member {
    Gpu gpu;
    double speed = 1;  ///< Over the first one's.
    bool has_failed = false;
  };

  Backend& first() const { return *open_.front().gpu.backend; }

  void open_next() {
    const std::function<Gpu()> open = std::move(closed_.front());
    closed_.erase(closed_.begin());
    Gpu gpu = open();
    const bool is_like_first = gpu.backend->description() == first().description();
    const double speed = is_like_first ? 1 : gpu.measure().of_all_threads / open_.front().gpu.measure().of_all_threads;
    open_.push_back({std::move(gpu), speed});
  }

  void open_what_pays(const Job& job, const Batch& batch) {
    for (const Window& window : batch.windows)
      work_ += static_cast<double>(batch.rows * symbol_count(job)) * (window.end - window.begin);
    while (!closed_.empty() && work_ >= kWorkForAnotherGpu * static_cast<double>(open_.size())) {
      try {
        open_next();
      } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): `devices` tells what is wrong with it.
      }
    }
  }

  std::vector<Member> open_;
  std::vector<std::function<Gpu()>> closed_;
  Joining joining_;
  double work_ = 0;  // Of all batches so far.
  std::size_t most_used_ = 1;
};

}  // namespace

Gpu joined(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining) {
  if (others.empty()) return first;
  Gpu all{nullptr, first.kind, first.takes_every_bar, first.measure};
  all.backend = std::make_unique<SeveralGpus>(std::move(first), std::move(others), joining);
  return all;
}

}  // namespace backsweep
