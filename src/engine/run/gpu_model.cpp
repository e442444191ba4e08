#include "engine/run/gpu_model.h"

#include <algorithm>

#include "backend/device/run/placement.h"

namespace backsweep {
namespace {

// In the operations that device::Rates counts.
// CUDA's own kernels: for what a CPU thread does in a second, and what a lone thread spends on a bar.
constexpr double kOperationsOfAThreadSecond = 1.25e11;
constexpr double kOperationsOfACycleBar = 22, kOperationsOfAnAccountBar = 66;
// The others: the account's share of a bar, with its fills spread over all bars.
constexpr double kAccountOperations = 130;

constexpr double kSecondsPerFedValue = 2e-9;
constexpr double kCompilingSeconds = 1;

}  // namespace

void GpuWork::take_shape(const plan::Plan& plan, bool needs_account) {
  has_cycles = !plan.calls.empty();
  is_on_account = needs_account;
  const auto count = static_cast<double>(plan.rows.size());
  steps = 0;
  for (const plan::StepCall& call : plan.calls) steps += plan.programs[call.program].steps.size() / count;
  for (const plan::StepCall& call : plan.decisions) steps += plan.decision_programs[call.program].steps.size() / count;
  fed_columns = device::Placement(plan).fed_columns().size() / count;
}

double GpuModel::seconds_for(const GpuWork& work, const device::Rates& rates, bool takes_every_bar) const {
  const double of_a_bar = work.steps + kAccountOperations;
  const double lone =
      (work.has_cycles ? kOperationsOfACycleBar : 0) + (work.is_on_account ? kOperationsOfAnAccountBar : 0);
  const double on_device =
      takes_every_bar ? work.bars * (of_a_bar * std::max(1 / rates.of_one_thread, work.rows / rates.of_all_threads) +
                                     work.rows * work.fed_columns * kSecondsPerFedValue)
                      : work.bars * lone / rates.of_one_thread +
                            work.thread_seconds * kOperationsOfAThreadSecond / rates.of_all_threads;
  // The threads that share the host's part spend about half of their time waiting for the device.
  const double side_by_side = std::clamp(work.threads / 2, 1.0, takes_every_bar ? 2.0 : 8.0);
  const double each =
      work.rows * (work.planning_seconds + seconds_per_row) / side_by_side + work.bars * seconds_per_bar + on_device;
  return start_up_seconds + (takes_every_bar ? kCompilingSeconds : 0) + work.sweeps * each +
         (work.sweeps - 1) * seconds_per_repeat;
}

}  // namespace backsweep
