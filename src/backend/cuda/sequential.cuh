#pragma once

#include "backend/cuda/bars.cuh"

// Nodes in which each bar needs the one before. Most of them forget where they began, to the last bit. So a block cuts
// the bars into segments, and its threads run them all at once from guesses. A thread whose start was wrong then runs
// again, from the value that the thread before it left, until it meets what it stored. The result has exactly the bits
// of one pass from the first bar, and a node that never forgets takes the time of that pass.

namespace backsweep::cuda {

inline constexpr int kSegmentAlignment = 16;

/// Runs the bars from `first` up to `last`. A `Recurrence` has `start(bar)`, which must be right for `first` and may
/// guess elsewhere; `resume(bar)`, from what is stored; and `run(begin, end, may_meet)`, which returns whether it met
/// what was stored.
template <class Recurrence>
__device__ __forceinline__ void run_in_segments(Recurrence& recurrence, int first, int last, int least_bars) {
  __shared__ bool has_new_end[kMostSegments];
  const int thread = threadIdx.x, origin = first / kSegmentAlignment * kSegmentAlignment;
  const int share = trading::greater<int>(least_bars, (last - origin) / blockDim.x);
  const std::int64_t length = (share / kSegmentAlignment + 1) * kSegmentAlignment;
  const auto cut = [&](int index) {
    return static_cast<int>(trading::lesser<std::int64_t>(origin + index * length, last));
  };
  const int begin = thread == 0 ? first : cut(thread), end = cut(thread + 1);
  bool is_due = thread == 0 || begin < end;
  for (bool is_guess = true; __syncthreads_or(is_due) != 0; is_guess = false) {
    if (is_due) is_guess ? recurrence.start(begin) : recurrence.resume(begin);
    __syncthreads();
    has_new_end[thread] = is_due && !recurrence.run(begin, end, !is_guess);
    __syncthreads();
    is_due = thread > 0 && begin < end && has_new_end[thread - 1];
  }
}

__device__ inline bool has_same_bits(double a, double b) { return __double_as_longlong(a) == __double_as_longlong(b); }

/// A kSmooth, from the bar after its seed. It runs on to the end of its last segment's alignment.
struct Smoothing {
  const Task& task;
  double value = 0;

  __device__ void start(int bar) {
    const double* newest = task.in[0] + bar - 1;
    value = *newest;
    if (bar - 1 != task.index) return;
    if (!task.masks[0].at(task.index)) {
      double sum = 0;
      for (int back = task.n - 1; back > 0; --back) sum += newest[-back] - *newest;
      value += sum / task.n;
    }
    task.out[task.index] = value;
  }

  __device__ void resume(int bar) { value = task.out[bar - 1]; }

  __device__ __forceinline__ bool run(int bar, int end, bool may_meet) {
    const double* x = task.in[0];
    const auto step = [&](double input) { return value += task.k[0] * (input - value); };
    for (; bar % kSegmentAlignment != 0; ++bar) task.out[bar] = step(x[bar]);
    double values[kSegmentAlignment], ahead[kSegmentAlignment];
    load_run(x + bar, ahead);
    for (; bar < end; bar += kSegmentAlignment) {
      const double stored = may_meet ? task.out[bar + kSegmentAlignment - 1] : 0;
#pragma unroll
      for (int i = 0; i < kSegmentAlignment; ++i) values[i] = ahead[i];
      load_run(x + bar + kSegmentAlignment, ahead);
#pragma unroll
      for (double& each : values) each = step(each);
      store_run(task.out + bar, values);
      if (may_meet && has_same_bits(value, stored)) return true;
    }
    return false;
  }
};

__device__ __forceinline__ double loop_step(plan::LoopOp op, double a, double b, double c) {
  using plan::LoopOp;
  switch (op) {
    case LoopOp::kAdd: return a + b;
    case LoopOp::kSubtract: return a - b;
    case LoopOp::kMultiply: return a * b;
    case LoopOp::kDivide: return c != 0 ? a / b : 0;
    case LoopOp::kMin: return trading::lesser(a, b);
    case LoopOp::kMax: return trading::greater(a, b);
    case LoopOp::kSqrt: return sqrt(a);
    case LoopOp::kLog: return log(a);
    case LoopOp::kFloor: return floor(a);
    case LoopOp::kWiden: return trading::greater(a, fabs(b) * c);
    case LoopOp::kGreater: return a - b > c ? 1 : 0;
    case LoopOp::kSelect: return c != 0 ? a : b;
    default: return a;
  }
}

/// A loop's first few inputs, each loaded a bar before it is needed.
class EarlyInputs {
 public:
  static constexpr int kCount = 4;

  __device__ __forceinline__ EarlyInputs(const LoopTask& loop, int bar) : count_(loop.input_count) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (i < count_) inputs_[i] = {loop.input(i), loop.input_steps[i], loop.input(i)[bar]};
    }
  }

  /// Calls `take(step, value)` for each. The bars must come in order.
  template <class Take>
  __device__ __forceinline__ void pass_on(int bar, Take take) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (i >= count_) continue;
      take(inputs_[i].step, inputs_[i].value);
      inputs_[i].value = inputs_[i].column[bar + 1];
    }
  }

 private:
  struct Input {
    const double* column;
    int step;
    double value;
  };

  int count_;
  Input inputs_[kCount]{};
};

/// A kLoop, whose body it interprets. Its columns hold, at each bar, the values carried into that bar.
struct Looping {
  const LoopTask& loop;
  const plan::LoopStep* steps;  ///< A copy of the body in the nearest memory.
  double* registers;            ///< By step, then thread.

  __device__ double& value(int step) const { return registers[step * blockDim.x + threadIdx.x]; }

  __device__ __forceinline__ void start(int bar) const {
    for (int i = 0; i < loop.source_count; ++i) {
      if (steps[i].op == plan::LoopOp::kConstant) value(i) = loop.constants[steps[i].in[0]];
    }
    for (int i = 0; i < loop.carried_count; ++i) {
      value(i) = loop.seed(i)[bar];
      if (threadIdx.x == 0) loop.output(i)[bar] = value(i);
    }
  }

  __device__ __forceinline__ void resume(int bar) const {
    for (int i = 0; i < loop.carried_count; ++i) value(i) = loop.output(i)[bar];
  }

  __device__ __forceinline__ bool run(int bar, int end, bool may_meet) const {
    EarlyInputs early(loop, bar);
    for (; bar < end; ++bar) {
      early.pass_on(bar, [this](int step, double input) { value(step) = input; });
#pragma unroll 1
      for (int i = EarlyInputs::kCount; i < loop.input_count; ++i) value(loop.input_steps[i]) = loop.input(i)[bar];
      for (int i = loop.source_count; i < loop.step_count; ++i) {
        const plan::LoopStep step = steps[i];
        value(i) = loop_step(step.op, value(step.in[0]), value(step.in[1]), value(step.in[2]));
      }
      // Reading back costs more than a bar, so it is done only now and then.
      if (may_meet && (bar + 1) % kSegmentAlignment == 0 && is_stored_at(bar + 1)) return true;
#pragma unroll 1
      for (int i = 0; i < loop.carried_count; ++i) loop.output(i)[bar + 1] = value(i) = value(loop.next[i]);
    }
    return false;
  }

  __device__ __forceinline__ bool is_stored_at(int bar) const {
#pragma unroll 1
    for (int i = 0; i < loop.carried_count; ++i) {
      if (!has_same_bits(value(loop.next[i]), loop.output(i)[bar])) return false;
    }
    return true;
  }
};

__device__ inline void run_latch(const Task& task, int words) {
  bool state = false;
  for (int word = 0; word < words; ++word) {
    task.planes[0][word] =
        trading::latch_word(task.masks[0][word], task.masks[1][word], task.masks[2][word], task.n, word, state);
  }
}

}  // namespace backsweep::cuda
