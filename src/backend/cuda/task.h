#pragma once

#include <array>
#include <cstdint>

#include "backend/trading/mask_words.h"
#include "plan/plan.h"

namespace backsweep::cuda {

using trading::MaskView;
using trading::Word;

/// A loop's operands, in device memory like everything that a task points at.
struct LoopTask {
  const plan::LoopStep* steps;
  const std::int32_t* next;
  int step_count;
  int source_count;
  int carried_count;
  double* const* columns;  ///< The outputs, then the seeds, then the inputs.
  const double* constants;
  double* registers;  ///< Only for a body too large for shared memory.
};

inline constexpr int kWarp = 32;
/// The doubles that each step of a loop takes: a warp's bars and the one after.
inline constexpr int kLoopRegister = kWarp + 1;
/// The most steps that fit in a loop's shared memory.
inline constexpr int kSharedSteps = 24;

/// One node with its memory. See plan::Kind for what the members mean.
struct Task {
  std::array<const double*, 4> in;
  std::array<MaskView, 3> masks;
  std::array<double, 4> k;
  double* out;
  std::array<Word*, 2> planes;
  const std::int32_t* candle;
  const LoopTask* loop;
  int n;
  int index;
};

/// Computes `count` tasks of one kind over a timeline of `bars`, which its columns pad to `padded_bars`.
void compute(plan::Kind kind, Precision precision, const Task* tasks, int count, int bars, int padded_bars);

}  // namespace backsweep::cuda
