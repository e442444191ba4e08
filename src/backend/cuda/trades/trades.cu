// The kernels that turn masks into trades and metrics.

#include "backend/cuda/trades/trades.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "backend/cuda/device.h"
#include "backend/cuda/trades/events_route.cuh"
#include "backend/cuda/trades/signals_route.cuh"

namespace backsweep::cuda {
namespace {

__global__ void ranges_kernel(trading::Tape tape, trading::Range* short_ranges, trading::Range* word_ranges) {
  constexpr int kPerWord = trading::kWordBars / trading::kShortRange;
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const bool is_used = index < trading::short_range_count(tape.bars);
  if (is_used) short_ranges[index] = trading::short_range(tape, index);
  __syncthreads();
  if (is_used && index % kPerWord == 0) word_ranges[index / kPerWord] = trading::word_range(tape, index / kPerWord);
}

// Where a run is cut depends on its own row, the options and the span, never on the grid, so neither do its bits.

Pieces pieces_of(const Window& span, std::size_t rows) {
  constexpr int kLeastBars = 256, kLeastBusyBars = 32;
  const int bars = span.end - span.begin;
  Pieces pieces{static_cast<int>(std::bit_floor<unsigned>(std::clamp(bars / kLeastBars, 1, kPieceStretches)))};
  if (pieces.stretches == kPieceStretches) pieces.most = bars / (kPieceStretches * kLeastBusyBars);
  const int rows_of_block = rows >= 2048 ? 32 : rows >= 32 ? 8 : 1;
  pieces.groups = std::max(1, pieces.stretches * rows_of_block / kPieceStretches);
  return pieces;
}

int guessed_stretches(const Window& span) {
  constexpr int kLeastBars = 512, kMostBars = 4096, kUsualCount = 32;
  const int bars = span.end - span.begin;
  return std::max(std::clamp(bars / kLeastBars, 1, kUsualCount), bars / kMostBars);
}

/// The threads of a warp wait for each other's trades, so a few are spread thinly over the card.
template <class... Arguments>
void launch_thinly(void (*kernel)(Runs, Arguments...), unsigned threads, const Runs& runs,
                   std::type_identity_t<Arguments>... arguments) {
  const unsigned per_block = std::clamp<unsigned>(std::bit_floor(threads / 1024), 1, kMostRowThreads);
  kernel<<<blocks_for(threads, per_block), per_block>>>(runs, arguments...);
  check_launch();
}

template <Detail kWhole, Detail kStretch>
void trade_signals(const Runs& runs) {
  Pieces pieces = pieces_of(runs.span, runs.row_count);
  if (pieces.stretches > 1) {
    const int places = pieces.most * runs.row_count;
    pieces.books = static_cast<Stretch*>(runs.scratch);
    if (pieces.most > 1) {
      pieces.counts = reinterpret_cast<int*>(pieces.books + pieces.groups * places);
      count_pieces_kernel<<<runs.row_count, kPieceStretches>>>(runs, pieces);
    }
    const dim3 blocks(blocks_for(places, pieces.rows_of_block()), pieces.groups);
    pieces_kernel<kStretch><<<blocks, kPieceStretches>>>(runs, pieces);
    if (pieces.groups > 1) {
      join_groups_kernel<kStretch>
          <<<blocks_for(places, kPieceStretches / pieces.groups), kPieceStretches>>>(runs, pieces);
    }
  }
  launch_thinly(whole_rows_kernel<false, kWhole>, runs.row_count, runs, pieces);
}

template <Detail kDetail>
void trade_events(const Runs& runs) {
  const int stretches = guessed_stretches(runs.span);
  Guess* guesses = nullptr;
  if (stretches > 1 && runs.outputs.blocks == nullptr) {
    guesses = static_cast<Guess*>(runs.scratch);
    const auto kernel = runs.rules.route == Route::kBrackets ? guesses_kernel<Route::kBrackets, kDetail>
                                                             : guesses_kernel<Route::kEvents, kDetail>;
    launch_thinly(kernel, stretches * runs.row_count, runs, stretches, guesses);
  }
  launch_thinly(join_guesses_kernel<kDetail>, runs.row_count, runs, stretches, guesses);
}

}  // namespace

void summarise_tape(const trading::Tape& tape, trading::Range* short_ranges, trading::Range* word_ranges) {
  constexpr int kThreads = 128;
  ranges_kernel<<<blocks_for(trading::short_range_count(tape.bars), kThreads), kThreads>>>(tape, short_ranges,
                                                                                           word_ranges);
  check_launch();
}

std::size_t scratch_bytes(const trading::Rules& rules, const trading::Span& span, std::size_t rows) {
  if (rules.route != Route::kSignals) return rows * guessed_stretches(span) * sizeof(Guess);
  const Pieces pieces = pieces_of(span, rows);
  return rows * (sizeof(Stretch) * pieces.most * pieces.groups + sizeof(int));
}

void trade(const Runs& runs, Detail detail) {
  if (detail == Detail::kLog) return launch_thinly(whole_rows_kernel<true, Detail::kLog>, runs.row_count, runs, {});
  if (runs.rules.route != Route::kSignals) {
    return detail == Detail::kCurve ? trade_events<Detail::kStretch>(runs) : trade_events<Detail::kTrades>(runs);
  }
  return detail == Detail::kCurve ? trade_signals<Detail::kCurve, Detail::kStretch>(runs)
                                  : trade_signals<Detail::kTrades, Detail::kTrades>(runs);
}

}  // namespace backsweep::cuda
