// Highway compiles this file once for each instruction set.

#include "backend/cpu/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

// Vectors of unknown size cannot be members of a struct, and the old x86 sets are not worth their build time.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_SSSE3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backend/cpu/columns/candles-inl.h"
#include "backend/cpu/columns/comparisons-inl.h"
#include "backend/cpu/columns/elementwise-inl.h"
#include "backend/cpu/columns/gap_tests-inl.h"
#include "backend/cpu/columns/windows-inl.h"
#include "backend/cpu/portfolio/quick/rebalancing-inl.h"
#include "backend/cpu/portfolio/quick/shared_trades-inl.h"
#include "backend/cpu/step/interpreter-inl.h"
#include "backend/cpu/trades/edges-inl.h"
#include "backend/cpu/trades/quiet_bars-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

void compute(const BoundNode& bound, const Tile& tile) {
  using plan::Kind;
  switch (bound.node->kind) {
    case Kind::kPartials:
      partials(bound, tile);
      if (static_cast<Kind>(bound.node->index) == Kind::kSum && bound.second != nullptr) running_totals(bound, tile);
      return;
    case Kind::kSma: return bound.float_copies[0] != nullptr ? estimate_average(bound, tile) : window(bound, tile);
    case Kind::kSum:
    case Kind::kWma:
    case Kind::kHighest:
    case Kind::kLowest:
    case Kind::kStddev:
    case Kind::kMeanDeviation: return window(bound, tile);
    case Kind::kGather: return gather(bound, tile);
    case Kind::kLiveAverage: return live_average(bound, tile);
    case Kind::kLiveDeviation: return live_deviation(bound, tile);
    case Kind::kCompare: return compare(bound, tile);
    case Kind::kStill: return still(bound, tile);
    default: return elementwise(bound, tile);
  }
}

Kernels kernels() {
  return {kLanes,        compute,      run_steps,      copy_to_floats,    find_totals,
          test_gap,      find_edges,   find_events,    extremes,          find_bests,
          first_outside, follow_trail, end_daily_bars, start_rebalancing, start_shared_trades};
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace backsweep::cpu {

HWY_EXPORT(kernels);

std::vector<Target> available_targets() {
  std::vector<Target> targets;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    // A choice of our own, since changing Highway's global one would reach other threads.
    hwy::ChosenTarget choice;
    choice.Update(target);
    const bool is_only_target = std::size(HWY_DISPATCH_TABLE(kernels)) == 1;
    const std::string name = hwy::TargetName(target);
    targets.push_back(
        {name == "AVX3" ? "AVX512" : name, HWY_DISPATCH_TABLE(kernels)[is_only_target ? 0 : choice.GetIndex()]()});
  }
  return targets;
}

}  // namespace backsweep::cpu
#endif
