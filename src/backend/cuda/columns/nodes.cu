// The kernels that compute a plan's nodes.

#include <algorithm>
#include <bit>

#include "backend/cuda/columns/long_windows.cuh"
#include "backend/cuda/columns/sequential.cuh"
#include "backend/cuda/columns/tile_windows.cuh"
#include "backend/cuda/device.h"

namespace backsweep::cuda {
namespace {

using plan::Kind;
using trading::greater;
using trading::lesser;

// Blocks go through the tasks before moving on in time, so that those running together read the same bars from cache.
__device__ const Task& own_task(const Work& work) { return work.tasks[blockIdx.x % work.count]; }
__device__ int own_tile(const Work& work) { return static_cast<int>(blockIdx.x / work.count) * kTileBars; }

__device__ double summed_distance(const double* x, int begin, int end, double mean) {
  double sum = 0;
  for (int i = greater(begin, 0); i < end; ++i) sum += fabs(x[i] - mean);
  return sum;
}

/// As CandleIndex.
__device__ __forceinline__ int candle_of(const Task& task, int bar) {
  const CandleWord& word = task.candles[bar / CandleIndex::kWordBars];
  const int bit = bar % CandleIndex::kWordBars;
  const bool is_open = task.reads_closed_candles && (word.closes >> bit & 1) == 0;
  return word.candle_before + __popcll(word.starts << (CandleIndex::kWordBars - 1 - bit)) - (is_open ? 1 : 0);
}

template <Kind kKind>
__device__ __forceinline__ double value_at(const Task& task, int bar, int bars) {
  const double *a = task.in[0], *b = task.in[1], *c = task.in[2], *d = task.in[3];
  const auto candle = [&](int back) { return greater(candle_of(task, lesser(bar, bars - 1)) - back, 0); };
  switch (kKind) {
    case Kind::kFill: return task.k[0];
    case Kind::kSeries: return a[lesser(bar, bars - 1)];
    case Kind::kLinear:
    case Kind::kLargest: return combine<kKind>(task, bar);
    case Kind::kMultiply: return a[bar] * b[bar];
    case Kind::kDivide: return task.masks[0].at(bar) ? a[bar] / b[bar] : 0;
    case Kind::kMin: return lesser(a[bar], b[bar]);
    case Kind::kMax: return greater(a[bar], b[bar]);
    case Kind::kSqrt: return sqrt(a[bar]);
    case Kind::kLog: return log(a[bar]);
    case Kind::kExp: return exp(a[bar]);
    case Kind::kPow: return pow(a[bar], b[bar]);
    case Kind::kSin: return sin(a[bar]);
    case Kind::kCos: return cos(a[bar]);
    case Kind::kAtan: return atan(a[bar]);
    case Kind::kFloor: return floor(a[bar]);
    case Kind::kSelect: return (task.masks[0].at(bar) ? a : b)[bar];
    case Kind::kLag: return a[greater(bar - task.n, 0)];
    case Kind::kMeanDeviation:
      return task.masks[0].at(bar) ? 0 : summed_distance(a, bar + 1 - task.n, bar + 1, b[bar]) / task.n;
    case Kind::kGather: return a[candle(task.n)];
    case Kind::kLiveAverage:
      return fabs(c[bar] - b[candle(1)]) <= d[bar] ? c[bar] : fma(task.k[1], c[bar], task.k[0] * a[candle(1)]);
    default: return (summed_distance(a, candle(0) + 1 - task.n, candle(0), d[bar]) + fabs(c[bar] - d[bar])) / task.n;
  }
}

/// All of a thread's loads come before its stores, which they might otherwise have to wait for.
template <Kind kKind>
__global__ void __launch_bounds__(kTileThreads) values_kernel(Work work) {
  const Task task = own_task(work);
  const int first = own_tile(work) + threadIdx.x;
  double values[kRun];
#pragma unroll
  for (int i = 0; i < kRun; ++i) values[i] = value_at<kKind>(task, first + i * kTileThreads, work.bars);
#pragma unroll
  for (int i = 0; i < kRun; ++i) task.out[first + i * kTileThreads] = values[i];
}

__global__ void __launch_bounds__(kTileThreads) partials_kernel(Work work) {
  for (int level = 1; level <= kPartialLevels; ++level) {
    const int size = level_bars(level), thread = threadIdx.x;
    if (thread < kTileBars / size) summarise(own_task(work), level, own_tile(work) / size + thread, work.padded_bars);
    __syncthreads();
  }
}

/// Four blocks to a multiprocessor leave it 64 registers a thread; with fewer, it spills.
template <Kind kKind, class Real = double>
__global__ void __launch_bounds__(kTileThreads, 4) window_kernel(Work work) {
  __shared__ Tile tile;
  const Task task = own_task(work);
  if (task.n <= kTileWindow) return tile_windows<kKind, Real>(tile, task, own_tile(work));
  long_windows<kKind, Real>(task, own_tile(work) + threadIdx.x * kRun, work.padded_bars);
}

/// A warp's votes are half a word.
template <Kind kKind>
__global__ void __launch_bounds__(kTileThreads) compare_kernel(Work work) {
  const Task task = own_task(work);
  const int first = own_tile(work) + threadIdx.x;
  unsigned above[kRun], below[kRun];
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    const int bar = first + i * kTileThreads;
    if constexpr (kKind == Kind::kStill) {
      above[i] = __ballot_sync(kAllLanes, fabs(task.in[0][bar] - task.in[0][greater(bar - 1, 0)]) <= task.in[1][bar]);
    } else {
      const double gap = task.in[0][bar] - task.in[1][bar];
      double band = task.k[0];
      if (task.in[2] != nullptr) band = greater(band, task.k[1] * fabs(task.in[2][bar]));
      if (task.in[3] != nullptr) band = greater(band, task.k[2] * fabs(task.in[3][bar]));
      above[i] = __ballot_sync(kAllLanes, gap > band);
      below[i] = __ballot_sync(kAllLanes, -gap > band);
    }
  }
  if (threadIdx.x % kWarp != 0) return;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    const int half_word = (first + i * kTileThreads) / kWarp;
    reinterpret_cast<unsigned*>(task.planes[0])[half_word] = above[i];
    if constexpr (kKind == Kind::kCompare) reinterpret_cast<unsigned*>(task.planes[1])[half_word] = below[i];
  }
}

__device__ Word word_at(Kind kind, const Task& task, int word) {
  const MaskView p = task.masks[0];
  const int n = task.n;
  const auto earlier = [&](int index) { return index < 0 ? 0 : p[index]; };
  if (kind == Kind::kAnd) return p[word] & task.masks[1][word];
  if (kind == Kind::kSince) return trading::bars_from(n, word);
  if (kind == Kind::kLagMask) return trading::lagged_word(earlier(word - n / 64), earlier(word - n / 64 - 1), n);
  int run = 0;
  for (int back = 1; (p[word] & 1) != 0 && run == (back - 1) * 64 && run < n; ++back) {
    run += trading::trailing_run(earlier(word - back));
  }
  return trading::held_word(p[word], n, run);
}

__device__ std::int64_t thread_number() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void words_kernel(Work work, Kind kind) {
  const int words = work.padded_bars / 64;
  const std::int64_t index = thread_number() / words;
  const auto word = static_cast<int>(thread_number() - index * words);
  if (index < work.count) work.tasks[index].planes[0][word] = word_at(kind, work.tasks[index], word);
}

__global__ void smooth_kernel(Work work) {
  const Task task = work.tasks[blockIdx.x];
  Smoothing smoothing{task};
  // Forgetting takes about 30 / k0 bars. Much shorter segments would only be run more often.
  run_in_segments(smoothing, task.index + 1, work.bars, static_cast<int>(lesser<double>(8 / task.k[0], work.bars)));
}

/// Many nodes fill the card as they are, and longer segments waste less.
unsigned segments_for(unsigned nodes) {
  constexpr unsigned kEnoughThreads = 1 << 16;
  return std::clamp<unsigned>(std::bit_floor(kEnoughThreads / nodes), kWarp, kMostSegments);
}

__global__ void latch_kernel(Work work) {
  if (thread_number() < work.count) run_latch(Task(work.tasks[thread_number()]), work.padded_bars / 64);
}

using TileKernel = void (*)(Work);

TileKernel tile_kernel(Kind kind, Precision precision) {
  const bool is_f32 = precision == Precision::kF32;
  switch (kind) {
    case Kind::kSeries: return values_kernel<Kind::kSeries>;
    case Kind::kFill: return values_kernel<Kind::kFill>;
    case Kind::kLinear: return values_kernel<Kind::kLinear>;
    case Kind::kLargest: return values_kernel<Kind::kLargest>;
    case Kind::kMultiply: return values_kernel<Kind::kMultiply>;
    case Kind::kDivide: return values_kernel<Kind::kDivide>;
    case Kind::kMin: return values_kernel<Kind::kMin>;
    case Kind::kMax: return values_kernel<Kind::kMax>;
    case Kind::kSqrt: return values_kernel<Kind::kSqrt>;
    case Kind::kLog: return values_kernel<Kind::kLog>;
    case Kind::kExp: return values_kernel<Kind::kExp>;
    case Kind::kPow: return values_kernel<Kind::kPow>;
    case Kind::kSin: return values_kernel<Kind::kSin>;
    case Kind::kCos: return values_kernel<Kind::kCos>;
    case Kind::kAtan: return values_kernel<Kind::kAtan>;
    case Kind::kFloor: return values_kernel<Kind::kFloor>;
    case Kind::kSelect: return values_kernel<Kind::kSelect>;
    case Kind::kLag: return values_kernel<Kind::kLag>;
    case Kind::kMeanDeviation: return values_kernel<Kind::kMeanDeviation>;
    case Kind::kGather: return values_kernel<Kind::kGather>;
    case Kind::kLiveAverage: return values_kernel<Kind::kLiveAverage>;
    case Kind::kLiveDeviation: return values_kernel<Kind::kLiveDeviation>;
    case Kind::kPartials: return partials_kernel;
    case Kind::kSum: return is_f32 ? window_kernel<Kind::kSum, float> : window_kernel<Kind::kSum>;
    case Kind::kSma: return is_f32 ? window_kernel<Kind::kSma, float> : window_kernel<Kind::kSma>;
    case Kind::kWma: return is_f32 ? window_kernel<Kind::kWma, float> : window_kernel<Kind::kWma>;
    case Kind::kHighest: return window_kernel<Kind::kHighest>;
    case Kind::kLowest: return window_kernel<Kind::kLowest>;
    case Kind::kStddev: return is_f32 ? window_kernel<Kind::kStddev, float> : window_kernel<Kind::kStddev>;
    case Kind::kCompare: return compare_kernel<Kind::kCompare>;
    case Kind::kStill: return compare_kernel<Kind::kStill>;
    default: return nullptr;
  }
}

}  // namespace

void compute(Kind kind, Precision precision, const Work& work) {
  const int count = work.count, padded_bars = work.padded_bars;
  if (const TileKernel kernel = tile_kernel(kind, precision)) {
    kernel<<<count*(padded_bars / kTileBars), kTileThreads>>>(work);
  } else if (kind == Kind::kSmooth) {
    smooth_kernel<<<count, segments_for(count)>>>(work);
  } else if (kind == Kind::kLatch) {
    // Few threads to a block, since each streams through cache lines of its own.
    constexpr int kFewThreads = 8;
    latch_kernel<<<blocks_for(count, kFewThreads), kFewThreads>>>(work);
  } else {
    words_kernel<<<blocks_for(std::size_t{1} * count * (padded_bars / 64), kTileThreads), kTileThreads>>>(work, kind);
  }
  check_launch();
}

}  // namespace backsweep::cuda
