#pragma once

#include "backend/cpu/trades/quiet_closes.h"
#include "trading/single/broker.h"

namespace backsweep::cpu {

/// The words of a run's four conditions, from the one that holds `bar`.
BACKSWEEP_INLINE Conditions conditions_from(const trading::Signals& signals, int bar) {
  Conditions conditions;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) conditions[i] = signals.condition_from(i, trading::word_of(bar));
  return conditions;
}

/// Takes a run over bars on which no decision is due, at a cost that hardly grows with their number. They lie
/// within one section, and each call's follow those of the call before.
template <bool kManaged, trading::Detail kDetail>
class QuietBars : public QuietCloses<trading::Broker<kManaged, kDetail>> {
 public:
  using Broker = trading::Broker<kManaged, kDetail>;

  BACKSWEEP_INLINE QuietBars(TapeSection& section, trading::RunState& state, Broker& broker, int first_bar)
      : QuietCloses<Broker>(section, broker, first_bar),
        kernels_(section.host().kernels()),
        prices_(section.prices()),
        state_(state),
        position_(state.position),
        broker_(broker) {}

  /// The first bar from `begin` that may touch one of the position's levels, or else `end`. Moves the trailing stop up
  /// to there.
  BACKSWEEP_INLINE int first_touch(int begin, int end) {
    using trading::kWordBars;
    const Side side = position_.side;
    const bool trails = kManaged && position_.trails();
    if (!trails && !may_exit(prices_.worst(side, begin, end), prices_.best(side, begin, end))) return end;
    // Most trailing stops are soon hit, so their first bars are not worth a test.
    for (int bar = begin, count = trails ? std::min(2 * kWordBars, end - bar) : 0;;) {
      const int passed = count == 0 ? 0 : trails ? follow_trail(bar, count) : first_outside_levels(bar, count);
      bar += passed;
      if (passed < count || bar == end) return bar;
      for (; bar + kWordBars < end; bar += kWordBars) {
        const double best = prices_.best_of_word(side, bar);
        if (may_exit(prices_.worst_of_word(side, bar), best)) break;
        if (trails) position_.best = std::max(position_.best, best);
      }
      count = std::min(kWordBars, end - bar);
    }
  }

  /// Keeps the books over the bars from `begin` up to `end`, on which the position stays as it is.
  BACKSWEEP_INLINE void pass(int begin, int end) {
    state_.books.totals.exposed_closes += broker_.is_held() ? end - begin : 0;
    this->mark(begin, end);
  }

  /// Passes a trade of which only the `equity_range` is known. Returns false, having done nothing, if that is not
  /// enough.
  BACKSWEEP_INLINE bool pass_known(int begin, int end, double worst, double best) {
    if (!this->mark_known(begin, end, worst, best)) return false;
    state_.books.totals.exposed_closes += end - begin;
    return true;
  }

 private:
  /// Whether bars with these extremes could touch a level, in any order.
  BACKSWEEP_INLINE bool may_exit(double worst, double best) const {
    return position_.may_exit<kManaged>(worst, best, trading::greater(position_.best, best));
  }

  BACKSWEEP_INLINE int first_outside_levels(int bar, int count) const {
    return kernels_.first_outside(prices_.from(position_.side, bar), prices_.from(opposite(position_.side), bar), count,
                                  kManaged ? position_.target_reach : trading::kFar, position_.stop_reach);
  }

  BACKSWEEP_INLINE int follow_trail(int bar, int count) {
    // Wider than the tie rule's reach, which is left to the broker.
    constexpr double kWider = 4 * kTieBand;
    const double factor = position_.trail_factor, distance = position_.trail_distance;
    Trail trail{.best = position_.best,
                .factor = factor + trading::sign_of(position_.side) * kWider * std::abs(factor),
                .offset = kWider * distance - distance,
                .stop = position_.stop_reach,
                .target = position_.target_reach};
    const int passed = kernels_.follow_trail(prices_.from(position_.side, bar),
                                             prices_.from(opposite(position_.side), bar), count, trail);
    position_.best = trail.best;
    return passed;
  }

  const Kernels& kernels_;
  BarExtremes prices_;
  trading::RunState& state_;
  trading::Position& position_;
  Broker& broker_;
};

}  // namespace backsweep::cpu
