#pragma once

#include "trading/metrics.h"
#include "trading/single/position.h"

namespace backsweep::trading {

/// How much of a run is kept. Each level leaves the bits of the ones before it unchanged.
enum class Detail : std::uint8_t {
  kTrades,
  kCurve,
  kStretch,  ///< The curve of one stretch of bars, to be joined to others.
  kLog,      ///< Every trade and close, so no bar is skipped. No curve.
};

/// Where a run writes beyond its outcome.
struct RunOutputs {
  BlockSums* blocks = nullptr;
  int block_count = 0;
  std::span<Trade> trades;   ///< For Detail::kLog, like `equity`.
  double* equity = nullptr;  ///< Zeroed beforehand.

  /// The return of the day that holds `bar`.
  BACKSWEEP_INLINE void add_return(const Tape& tape, const Span& span, int bar, double value) const {
    if (blocks == nullptr) return;
    const std::int64_t day = tape.day_of(bar) - span.first_day;
    BlockSums& block = blocks[day * block_count / span.days];
    block.returns += value;
    block.squares += value * value;
  }
};

/// The part of a run's state that keeps score.
struct Books {
  TradeTotals totals;
  Curve curve;
  StretchOpening opening;
  bool is_ruined = false;
};

/// Keeps the books of one run. It knows equity, and nothing of orders.
template <Detail kDetail>
class Ledger {
 public:
  static constexpr bool kHasCurve = kDetail == Detail::kCurve || kDetail == Detail::kStretch;

  BACKSWEEP_INLINE Ledger(Books& books, const Tape& tape, const Span& span, const RunOutputs& outputs)
      : books_(books), tape_(tape), span_(span), outputs_(outputs) {}

  BACKSWEEP_INLINE Curve& curve() { return books_.curve; }
  /// Whether a day's return would do no more than add to sums whose centre is already set.
  BACKSWEEP_INLINE bool keeps_only_sums() const { return outputs_.blocks == nullptr && books_.curve.returns.count > 0; }

  /// A closed trade multiplied equity by `growth`.
  BACKSWEEP_INLINE void grow(double growth, int bar) {
    if (growth <= kTieBand) {
      books_.is_ruined = true;
      end_day(0, bar);
      return;
    }
    books_.totals.growth.multiply(growth);
    change_unit(growth);
  }

  /// Counts the curve's levels anew, in units of the equity that a trade of this growth has left.
  BACKSWEEP_INLINE void change_unit(double growth) {
    if constexpr (kHasCurve) {
      const double inverse = 1 / growth;
      books_.curve.change_unit(inverse);
      if constexpr (kDetail == Detail::kStretch) books_.opening.lowest *= inverse;
    }
  }

  BACKSWEEP_INLINE void mark_close(double equity, int bar) {
    if constexpr (kDetail == Detail::kLog) outputs_.equity[bar - span_.begin] = books_.totals.growth.value() * equity;
    if constexpr (kHasCurve) {
      mark(equity);
      if (bit_at(tape_.day_ends[word_of(bar)], bar)) end_day(equity, bar);
    }
  }

  /// Whether closes anywhere from `worst` to `best` would leave the curve's extremes as they are.
  BACKSWEEP_INLINE bool ignores(double worst, double best) const {
    if constexpr (kDetail == Detail::kStretch) {
      if (worst < books_.opening.lowest) return false;
    }
    return !kHasCurve || (best <= books_.curve.peak && worst >= books_.curve.safe_under(books_.curve.peak));
  }

  /// Marks closes whose extremes are known but not their order. Returns false, having done nothing, if that matters.
  BACKSWEEP_INLINE bool mark_closes(double worst, double best) {
    if constexpr (kHasCurve) {
      Curve& curve = books_.curve;
      // Without a branch on each half, since only both together are rare.
      if (static_cast<int>(best > curve.peak) + static_cast<int>(worst < curve.safe_under(best)) == 2) return false;
      curve.peak = greater(curve.peak, best);
      mark(worst);
    }
    return true;
  }

  /// Ends the days whose last bars lie from `begin` up to `end`, within one word.
  template <class EquityAt>
  BACKSWEEP_INLINE void end_days(int begin, int end, EquityAt equity_at) {
    if constexpr (kHasCurve) {
      const int word = word_of(begin);
      if (tape_.day_ends[word] == 0) return;
      for (Word ends = tape_.day_ends[word] & bars_from(begin, word) & ~bars_from(end, word); ends != 0;
           ends &= ends - 1) {
        const int bar = word * kWordBars + lowest_bit(ends);
        end_day(equity_at(bar), bar);
      }
    }
  }

  /// The same while flat, when only the first of those days can have a return.
  BACKSWEEP_INLINE void end_flat_days(int begin, int end) {
    if constexpr (kHasCurve) {
      const int word = word_of(begin);
      if (tape_.day_ends[word] == 0) return;
      const Word ends = tape_.day_ends[word] & bars_from(begin, word) & ~bars_from(end, word);
      if (ends != 0) end_day(1, word * kWordBars + lowest_bit(ends));
    }
  }

  /// Ending a day again changes nothing.
  BACKSWEEP_INLINE void end_day(double equity, int bar) {
    if constexpr (kHasCurve) {
      Curve& curve = books_.curve;
      const double start = curve.day_start;
      curve.day_start = equity;
      if (kDetail == Detail::kStretch && books_.opening.first_day_growth == 0) {
        books_.opening.first_day_growth = greater(equity / start, 1 / kFar);
      } else if (equity != start) {
        add_return(equity / start - 1, bar);
      }
    }
  }

  /// Marks a close, but ends no day.
  BACKSWEEP_INLINE void mark(double equity) {
    if constexpr (kHasCurve) books_.curve.mark(equity);
    if constexpr (kDetail == Detail::kStretch) books_.opening.lowest = lesser(books_.opening.lowest, equity);
  }

 private:
  BACKSWEEP_INLINE void add_return(double value, int bar) {
    books_.curve.returns.add(value);
    outputs_.add_return(tape_, span_, bar, value);
  }

  Books& books_;
  const Tape& tape_;
  const Span& span_;
  const RunOutputs& outputs_;
};

}  // namespace backsweep::trading
