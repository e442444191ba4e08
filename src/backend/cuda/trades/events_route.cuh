#pragma once

#include "backend/cuda/trades/implied_position.cuh"
#include "backend/cuda/trades/stretches.cuh"

// With stops, orders or sizes, a position depends on the trades before it. But runs forget: two that start differently
// soon hold the same trade, and agree from then on. So every stretch is first run at once, from a guess at how it
// starts. A thread for each row then joins them in order, and redoes those that guessed wrong. The bits are the same
// with or without guesses.

namespace backsweep::cuda {

inline constexpr int kMostRowThreads = 64;
/// Blocks to a multiprocessor. That leaves 128 registers a thread: the simulator spills some, but more warps hide it.
inline constexpr int kRowBlocks = 8;

/// Two runs of a row that have the same such state after a bar make the same trades from there on. All else that is
/// known of a position follows from its side and entry bar.
struct TradeState {
  Side held;
  int entry_bar;
  Side entry;
  bool exits;
  bool long_blocked;
  bool short_blocked;

  __device__ static TradeState of(const trading::RunState& state) {
    const Side held = state.position.side;
    return {held,
            held == Side::kFlat ? 0 : state.position.entry_bar,
            state.entry,
            state.exits,
            state.long_blocked,
            state.short_blocked};
  }
  bool operator==(const TradeState&) const = default;
};

struct Guess {
  TradeState start;
  trading::RunState end;
};

/// The bar from which a run that starts flat will most likely have the right state at `begin`. It is `earliest`,
/// unless the signals show a later change of side.
__device__ inline int warm_up_start(const trading::RunInputs& in, int earliest, int begin) {
  if (in.rules.entry_order != OrderKind::kMarket) return earliest;
  const ImpliedPosition held = position_after(in.signals, earliest, begin - 1);
  return held.side == Side::kFlat ? begin - 1 : held.decided_at;
}

/// The runs' tape and rules. What Route::kBrackets lacks is made constant for it, so that no code is left for that.
template <Route kRoute>
struct KnownTerms {
  __device__ explicit KnownTerms(const Runs& runs) : tape(runs.tape), rules(runs.rules) {
    if constexpr (kRoute == Route::kBrackets) {
      tape.carry_due = nullptr;
      rules.entry_order = OrderKind::kMarket;
      rules.reentry = Reentry::kLevel;
      rules.has_moving_exits = rules.flat_at_session_end = false;
    }
  }

  trading::Tape tape;
  trading::Rules rules;
};

/// A thread for each stretch of each row, which finds its state by running from flat in the stretch before.
template <Route kRoute, Detail kDetail>
__global__ void __launch_bounds__(kMostRowThreads, kRowBlocks)
    guesses_kernel(const __grid_constant__ Runs runs, int stretches, Guess* guesses) {
  const auto place = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = place % runs.row_count, stretch = place / runs.row_count;
  if (stretch >= stretches) return;
  const plan::Row& own_row = runs.rows[row];
  const trading::Signals signals(runs.store, own_row);
  const trading::RunOutputs none;
  const KnownTerms<kRoute> terms(runs);
  const trading::RunInputs in{terms.tape, terms.rules, runs.span, signals, none};
  const int begin = cut(runs.span, stretch, stretches);
  trading::RunState state;
  if (stretch > 0) {
    const int start = warm_up_start(in, cut(runs.span, stretch - 1, stretches), begin);
    trading::Simulator<true, Detail::kTrades>(state, in).advance(start, begin);
  }
  if (state.books.is_ruined) state = {};
  guesses[place].start = TradeState::of(state);
  state.notices = {};
  run_stretch<true, kDetail>(state, in, begin, cut(runs.span, stretch + 1, stretches));
  guesses[place].end = state;
}

/// A thread for each row. `guesses` may be null, and must be if there are outputs to write.
template <Detail kDetail>
__global__ void __launch_bounds__(kMostRowThreads, kRowBlocks)
    join_guesses_kernel(const __grid_constant__ Runs runs, int stretches, const Guess* guesses) {
  const auto row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= runs.row_count) return;
  const plan::Row& own_row = runs.rows[row];
  const trading::Signals signals(runs.store, own_row);
  const trading::RunOutputs outputs = runs.records_of(row);
  const trading::RunInputs in{runs.tape, runs.rules, runs.span, signals, outputs};
  // Kept out of the registers, which the simulator needs.
  __shared__ alignas(Stretch) char memory[sizeof(Stretch) * kMostRowThreads];
  Stretch& all = reinterpret_cast<Stretch*>(memory)[threadIdx.x] = {};
  Notices notices;
  trading::RunState state;
  for (int stretch = 0; stretch < stretches && !state.books.is_ruined; ++stretch) {
    const int place = stretch * runs.row_count + row, begin = cut(runs.span, stretch, stretches);
    if (guesses != nullptr && guesses[place].start == TradeState::of(state)) {
      state = guesses[place].end;
    } else {
      state.notices = {};
      run_stretch<true, kDetail>(state, in, begin, cut(runs.span, stretch + 1, stretches));
    }
    notices += state.notices;
    const double day_growth = append<kDetail>(all, Stretch::of(state));
    if (day_growth != 0) outputs.add_return(runs.tape, runs.span, begin, day_growth - 1);
  }
  Outcome outcome = outcome_of(all, runs.span, own_row);
  outcome.notices = notices;
  runs.outcome_of(row) = outcome;
}

}  // namespace backsweep::cuda
