// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_BOOKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_BOOKS_INL_H
#undef BACKSWEEP_CPU_QUICK_BOOKS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_BOOKS_INL_H
#endif

#include "backend/cpu/portfolio/quick/group.h"
#include "backend/cpu/vectors-inl.h"
#include "trading/account/score.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

// GCC aligns a vector only as far as the instruction set in force can use, which in an allocator is the narrowest. So
// whatever holds vectors on the heap is aligned by hand.
inline constexpr std::size_t kVectorAlignment = kMaxLanes * sizeof(double);

HWY_INLINE Vec only(Lanes lanes, Vec values) { return hn::IfThenElseZero(lanes, values); }
HWY_INLINE bool any(Lanes lanes) { return !hn::AllFalse(Tag(), lanes); }
HWY_INLINE Lanes is_finite(Vec values) { return hn::Abs(values) < splat(HUGE_VAL); }

/// What some fills at one time add up to, for a vector of rows. Books are in memory, and these stay in registers.
struct Fills {
  HWY_INLINE Fills() : count(splat(0)), paid(count), fees(count), traded(count) {}
  /// One in each of those lanes. The value is negative for a sale. Like the fee, it is 0 in other lanes.
  HWY_INLINE Fills(Lanes lanes, Vec value, Vec fee)
      : count(only(lanes, splat(1))), paid(value + fee), fees(fee), traded(hn::Abs(value)) {}

  HWY_INLINE void add(const Fills& more) {
    count += more.count;
    paid += more.paid;
    fees += more.fees;
    traded += more.traded;
  }

  Vec count, paid, fees, traded;
};

/// The same for the trades that they end.
struct EndedTrades {
  HWY_INLINE EndedTrades() : count(splat(0)), wins(count), times_held(count), returns(count), won(count), lost(count) {}
  /// One in each of those lanes. `booked` is what its fills brought, and `value` that of its entries.
  HWY_INLINE EndedTrades(Lanes lanes, Vec booked, Vec value, Vec times)
      : count(only(lanes, splat(1))),
        wins(count),
        times_held(only(lanes, times)),
        returns(count),
        won(count),
        lost(count) {
    const Lanes counts = hn::And(lanes, hn::Abs(booked) > splat(kTieBand) * value);
    const Vec net = only(counts, booked);
    wins = only(net > splat(0), splat(1));
    returns = only(counts, booked / value);
    won = hn::Max(net, splat(0));
    lost = won - net;
  }

  HWY_INLINE void add(const EndedTrades& more) {
    count += more.count;
    wins += more.wins;
    times_held += more.times_held;
    returns += more.returns;
    won += more.won;
    lost += more.lost;
  }

  Vec count, wins, times_held, returns, won, lost;
};

/// The cash of a vector of rows, and the totals that the account's Score would keep of them.
class alignas(kVectorAlignment) Books {
 public:
  explicit Books(const QuickGroup& group)
      : group_(group),
        request_(group.runs.request()),
        ended_days_(group.runs.tables()[trading::account::Table::kEndedDay]),
        end_times_(group.runs.tables()[trading::account::Table::kEndTime]),
        least_equity_(kTieBand * group.job.rules.starting_cash()),
        maintenance_(group.job.rules.maintenance_pct / 100 * (1 + kTieBand)),
        blocks_(std::size_t{2} * request_.day_blocks * kLanes) {
    cash_ = peak_ = day_start_ = sums_[kEquity] = splat(group.job.rules.starting_cash());
    sums_[kTroughRatio] = splat(1);
    peak_time_ = splat(end_times_.empty() ? 0 : end_times_[group.span.begin]);
    fingerprints_ = hn::Zero(WordTag());
  }

  /// Whether the positions' summed absolute value is read.
  bool needs_held_value() const { return maintenance_ != 0 || request_.metrics.has(Metric::kPeakLeverage); }
  HWY_INLINE Vec cash() const { return cash_; }

  /// These rows are left to the account's program.
  HWY_INLINE void give_up(Lanes lanes) { given_up_ |= bits_of(lanes); }
  HWY_INLINE void give_up_if_liquidated(Vec equity, Vec held_value) { give_up(hn::Not(survives(equity, held_value))); }

  void count(std::int64_t Notices::* notice, Lanes lanes) {
    constexpr auto kAll = Notices::members();
    sums_[kItemCount + (std::ranges::find(kAll, notice) - kAll.begin())] += only(lanes, splat(1));
  }

  HWY_INLINE void add(const Fills& fills) {
    cash_ -= fills.paid;
    sums_[kFills] += fills.count;
    if (request_.metrics.has(Metric::kFees)) sums_[kFees] += fills.fees;
    if (request_.metrics.has(Metric::kTurnover)) sums_[kTurnover] += fills.traded / sums_[kEquity];
  }

  HWY_INLINE void add(const EndedTrades& trades, Words fingerprints) {
    sums_[kTrades] += trades.count;
    sums_[kWins] += trades.wins;
    sums_[kBarsHeld] += trades.times_held;
    sums_[kPnlPct] += splat(100) * trades.returns;
    sums_[kWon] += trades.won;
    sums_[kLost] += trades.lost;
    sums_[kProfit] += trades.won - trades.lost;
    fingerprints_ += fingerprints;
  }
  /// Of a trade that ended at a limit which the price did not pass.
  HWY_INLINE void add_touched_profit(Vec net) { sums_[kTouchedProfit] += net; }

  /// Of consecutive times, at which the same rows are exposed.
  HWY_INLINE void mark_closes(int first, int count, const Vec* equities, const Vec* held_values, Lanes is_exposed) {
    if (count == 0) return;
    Lanes survived = survives(equities[0], held_values[0]);
    for (int at = 1; at < count; ++at) survived = hn::And(survived, survives(equities[at], held_values[at]));
    give_up(hn::Not(survived));
    sums_[kEquity] = equities[count - 1];
    sums_[kExposedCloses] += only(is_exposed, splat(count));
    if (!request_.needs_curve) return;
    mark_drawdowns(first, count, equities);
    for (int at = 0; at < count && request_.metrics.has(Metric::kPeakLeverage); ++at)
      sums_[kPeakLeverage] = hn::Max(held_values[at] / equities[at], sums_[kPeakLeverage]);
    end_days(first, count, equities);
  }
  HWY_NOINLINE void mark_close(int time, Vec equity, Vec held_value, Lanes is_exposed) {
    mark_closes(time, 1, &equity, &held_value, is_exposed);
  }

  /// As QuickRuns::results.
  std::vector<double> results(int lane) const {
    if ((given_up_ >> lane & 1) != 0) return {};
    std::vector<double> items;
    std::array<double, kLanes> lanes{};
    for (const Vec& sum : sums_.all) {
      store(sum, lanes.data());
      items.push_back(lanes[lane]);
    }
    for (std::size_t at = lane; at < blocks_.size(); at += kLanes) items.push_back(blocks_[at]);
    std::array<std::uint64_t, kLanes> fingerprints{};
    hn::StoreU(fingerprints_, WordTag(), fingerprints.data());
    trading::account::Score::write_fingerprint(fingerprints[lane], items.data());
    return items;
  }

 private:
  using enum trading::account::Score::Item;

  HWY_INLINE Lanes survives(Vec equity, Vec held_value) const {
    return hn::And(equity > hn::Max(splat(maintenance_) * held_value, splat(least_equity_)), is_finite(equity));
  }

  HWY_INLINE void mark_drawdowns(int first, int count, const Vec* equities) {
    Vec peak = peak_, trough_ratio = sums_[kTroughRatio];
    const bool needs_times = !end_times_.empty();
    for (int at = 0; at < count; ++at) {
      peak = hn::Max(equities[at], peak);
      trough_ratio = hn::Min(equities[at] / peak, trough_ratio);
      if (!needs_times) continue;
      const Vec now = splat(end_times_[first + at]);
      peak_time_ = hn::IfThenElse(equities[at] >= peak * splat(1 - kTieBand), now, peak_time_);
      sums_[kLongestDrawdown] = hn::Max(now - peak_time_, sums_[kLongestDrawdown]);
    }
    peak_ = peak;
    sums_[kTroughRatio] = trough_ratio;
  }

  HWY_INLINE void end_days(int first, int count, const Vec* equities) {
    const trading::Span span = group_.span;
    const double* const ended_days = ended_days_.data();
    const bool has_blocks = !blocks_.empty();
    Vec start = day_start_, centre = sums_[kCentre], days_moved = sums_[kDaysMoved], returns = sums_[kReturns],
        squares = sums_[kSquares], downside_squares = sums_[kDownsideSquares];
    for (int at = 0; at < count; ++at) {
      // Days count from the window's first.
      const int day =
          first + at + 1 == span.end ? span.days - 1 : static_cast<int>(ended_days[first + at]) - span.first_day;
      if (day < 0) continue;
      const Vec value = equities[at] / start - splat(1), fall = hn::Min(value, splat(0));
      const Lanes has_moved = equities[at] != start;
      start = equities[at];
      centre = hn::IfThenElse(days_moved > splat(0), centre, value);
      const Vec from_centre = only(has_moved, value - centre);
      days_moved += only(has_moved, splat(1));
      returns += from_centre;
      squares += from_centre * from_centre;
      downside_squares += fall * fall;
      if (!has_blocks) continue;
      double* const block = &blocks_[std::int64_t{day} * request_.day_blocks / span.days * 2 * kLanes];
      store(load(block) + value, block);
      store(load(block + kLanes) + value * value, block + kLanes);
    }
    day_start_ = start;
    sums_[kCentre] = centre;
    sums_[kDaysMoved] = days_moved;
    sums_[kReturns] = returns;
    sums_[kSquares] = squares;
    sums_[kDownsideSquares] = downside_squares;
  }

  Vectors<trading::account::Score::kFirstBlock> sums_;
  Vec cash_, peak_, peak_time_, day_start_;
  Words fingerprints_;
  const QuickGroup& group_;
  trading::account::Request request_;
  std::span<const double> ended_days_, end_times_;
  double least_equity_, maintenance_;
  std::uint64_t given_up_ = 0;
  std::vector<double> blocks_;  // By item, then lane.
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
