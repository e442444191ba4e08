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
  HWY_INLINE void give_up_if_liquidated(Vec equity, Vec held_value) {
    give_up(
        hn::Not(hn::And(equity > hn::Max(splat(maintenance_) * held_value, splat(least_equity_)), is_finite(equity))));
  }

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

  HWY_NOINLINE void mark_close(int time, Vec equity, Vec held_value, Lanes is_exposed) {
    give_up_if_liquidated(equity, held_value);
    sums_[kEquity] = equity;
    sums_[kExposedCloses] += only(is_exposed, splat(1));
    if (!request_.needs_curve) return;
    peak_ = hn::Max(equity, peak_);
    sums_[kTroughRatio] = hn::Min(equity / peak_, sums_[kTroughRatio]);
    if (!end_times_.empty()) {
      peak_time_ = hn::IfThenElse(equity >= peak_ * splat(1 - kTieBand), splat(end_times_[time]), peak_time_);
      sums_[kLongestDrawdown] = hn::Max(splat(end_times_[time]) - peak_time_, sums_[kLongestDrawdown]);
    }
    if (request_.metrics.has(Metric::kPeakLeverage))
      sums_[kPeakLeverage] = hn::Max(held_value / equity, sums_[kPeakLeverage]);
    const trading::Span& span = group_.span;
    const int day = time + 1 == span.end ? span.days - 1 : static_cast<int>(ended_days_[time]) - span.first_day;
    if (day >= 0) end_day(day);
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

  /// `day` counts from the window's first.
  HWY_INLINE void end_day(int day) {
    const Vec equity = sums_[kEquity], value = equity / day_start_ - splat(1), fall = hn::Min(value, splat(0));
    const Lanes has_moved = equity != day_start_;
    day_start_ = equity;
    sums_[kCentre] = hn::IfThenElse(sums_[kDaysMoved] > splat(0), sums_[kCentre], value);
    const Vec from_centre = only(has_moved, value - sums_[kCentre]);
    sums_[kDaysMoved] += only(has_moved, splat(1));
    sums_[kReturns] += from_centre;
    sums_[kSquares] += from_centre * from_centre;
    sums_[kDownsideSquares] += fall * fall;
    if (blocks_.empty()) return;
    double* const block = &blocks_[std::int64_t{day} * request_.day_blocks / group_.span.days * 2 * kLanes];
    store(load(block) + value, block);
    store(load(block + kLanes) + value * value, block + kLanes);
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
