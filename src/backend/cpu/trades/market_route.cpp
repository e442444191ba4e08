#include "backend/cpu/trades/market_route.h"

#include "backend/cpu/columns/tile_runner.h"
#include "backend/cpu/trades/cloned.h"
#include "backend/cpu/trades/quiet_closes.h"
#include "plan/given_side.h"

namespace backsweep::cpu {
namespace {

using trading::Detail;
using trading::Word;
using trading::account::Score;
using trading::account::emulator::MarketAccount;
using trading::account::emulator::MarketCalls;

struct MarketInputs {
  const MarketCalls& calls;
  TapeSection& section;
  const trading::Span& span;
  trading::RunOutputs outputs;
  const MaskView* conditions;
  int origin;  ///< Of their words.
};

/// Takes a run over some bars of one section. What returns a bool returns false where the run gives up.
template <Detail kDetail>
class MarketTrader {
 public:
  BACKSWEEP_INLINE MarketTrader(MarketRows::Run& run, const MarketInputs& in, int begin, int end)
      : in_(in),
        tape_(in.section.host().tape()),
        account_(run.account),
        ledger_(run.books, tape_, in.span, in.outputs),
        marked_(begin),
        end_(end) {}

  BACKSWEEP_INLINE bool run() {
    QuietCloses<MarketTrader> closes(in_.section, *this, marked_);
    const int delay = in_.calls.script.rules.fill == Fill::kClose ? 0 : 1, last = in_.span.end - 1;
    const bool ends_flat = end_ > last && in_.span.close_at_end;
    for (int bar = next_call(marked_); bar < end_; bar = next_call(bar + 1)) {
      const MarketAccount::Moment close = moment(bar, tape_.close);
      if (bar == last && (delay > 0 || ends_flat)) [[unlikely]] {
        // These orders never fill, but one that makes no sense is counted.
        if (!try_calls(account_, calls_at(bar), close)) return false;
        break;
      }
      if (!is_safe(bar + 1)) return false;
      closes.mark(std::exchange(marked_, bar + delay), bar + delay);
      if (!account_.call(calls_at(bar), close, moment(bar + delay, delay > 0 ? tape_.open : tape_.close))) return false;
    }
    if (marked_ < end_ && !is_safe(end_)) return false;
    closes.mark(marked_, std::min(end_, last));
    if (end_ <= last) return true;
    if (ends_flat && is_held() && !account_.close_position(moment(last, tape_.close))) return false;
    ledger_.mark(equity_at_close(last));
    ledger_.end_day(equity_at_close(last), last);
    return true;
  }

  // QuietCloses reads these.
  static constexpr bool kHasCurve = trading::Ledger<kDetail>::kHasCurve;
  BACKSWEEP_INLINE trading::Ledger<kDetail>& ledger() { return ledger_; }
  BACKSWEEP_INLINE Side side() const { return account_.side(); }
  BACKSWEEP_INLINE bool is_held() const { return side() != Side::kFlat; }
  BACKSWEEP_INLINE double equity_at(double signed_price) const { return account_.equity_at(std::abs(signed_price)); }
  BACKSWEEP_INLINE double equity_at_close(int bar) const { return account_.equity_at(tape_.close[bar]); }
  BACKSWEEP_INLINE trading::EquityLine equity_line() const {
    return {account_.equity_at_entry(), account_.per_point(), account_.entry_price()};
  }

 private:
  __attribute__((noinline)) static bool try_calls(MarketAccount copy, Word called, const MarketAccount::Moment& close) {
    return copy.call(called, close, close);
  }

  BACKSWEEP_INLINE MarketAccount::Moment moment(int bar, const double* prices) const {
    const TradingRules& rules = in_.calls.script.rules;
    const double adjustment = adjustments_.empty() ? 1 : adjustments_[bar];
    return {bar, prices[bar], {adjustment, rules.point_value, rules.lot, rules.tick, rules.fee_per_unit}};
  }

  BACKSWEEP_INLINE const MaskView* conditions() const {
    return in_.conditions + (static_cast<int>(side()) + 1) * calls_;
  }

  /// The first bar from `begin` with a call that may do something, or else the end.
  BACKSWEEP_INLINE int next_call(int begin) const {
    const int from = begin - in_.origin;
    int until = end_ - in_.origin;
    for (Word acting = account_.acting(); acting != 0 && from < until; acting &= acting - 1) {
      const MaskView mask = conditions()[trading::lowest_bit(acting)];
      int word = trading::word_of(from);
      Word bars = mask[word] & ~Word{0} << trading::bit_of(from);
      while (bars == 0 && word < trading::word_of(until - 1)) bars = mask[++word];
      if (bars != 0) until = std::min(until, word * trading::kWordBars + trading::lowest_bit(bars));
    }
    return in_.origin + until;
  }

  BACKSWEEP_INLINE Word calls_at(int bar) const {
    Word called = 0;
    for (int call = 0; call < calls_; ++call) called |= Word{conditions()[call].at(bar - in_.origin)} << call;
    return called;
  }

  /// From the first close that is not marked, up to `end`.
  BACKSWEEP_INLINE bool is_safe(int end) const {
    if (!is_held() || (account_.is_safe_at(highest_) && account_.is_safe_at(lowest_))) return true;
    const BarExtremes prices = in_.section.prices();
    return account_.is_safe_at(prices.best(Side::kLong, marked_, end)) &&
           account_.is_safe_at(prices.worst(Side::kLong, marked_, end));
  }

  const MarketInputs& in_;
  const trading::Tape& tape_;
  MarketAccount& account_;
  trading::Ledger<kDetail> ledger_;
  std::span<const double> adjustments_ = in_.calls.script.job.market.adjustment();
  std::ptrdiff_t calls_ = std::ssize(in_.calls.conditions);
  double highest_ = in_.section.highest();
  double lowest_ = in_.section.lowest();
  int marked_;  // The first close that is not marked.
  int end_;
};

template <Detail kDetail>
BACKSWEEP_CLONED __attribute__((flatten)) bool trade_market_orders(MarketRows::Run& __restrict run,
                                                                   const MarketInputs& in, int begin, int end) {
  return MarketTrader<kDetail>(run, in, begin, end).run();
}

}  // namespace

MarketRows::MarketRows(const plan::Plan& plan, const MarketCalls& calls, TapeSection& section,
                       const trading::account::Request& request)
    : plan_(plan),
      calls_(calls),
      section_(section),
      request_(request),
      spans_(section.host().terms().spans),
      conditions_(plan.rows.size() * 3 * calls.conditions.size()),
      blocks_(plan.rows.size() * spans_.size() * request.day_blocks),
      is_left_(plan.rows.size()),
      rows_going_(plan.rows.size()) {
  const double cash = calls.script.rules.starting_cash();
  runs_.reserve(plan.rows.size() * spans_.size());
  for (const plan::StepCall& decisions : plan.decisions) {
    runs_.insert(runs_.end(), spans_.size(),
                 {{calls, plan.constants_of(decisions)}, {.curve = {.peak = cash, .day_start = cash}}});
  }
}

std::size_t MarketRows::bytes(std::size_t rows, const MarketCalls& calls, const HostTape& tape,
                              const trading::account::Request& request) {
  return rows * (3 * calls.conditions.size() * sizeof(MaskView) +
                 tape.terms().spans.size() * (sizeof(Run) + request.day_blocks * sizeof(BlockSums)));
}

void MarketRows::bind(std::size_t row, const Schedule& schedule, const trading::Store& store) {
  const std::span<const plan::Mask> inputs = plan_.inputs_of(plan_.decisions[row]);
  MaskView* next = conditions_of(row);
  for (const Side side : {Side::kShort, Side::kFlat, Side::kLong}) {
    for (const pine::Slot slot : calls_.conditions) {
      const plan::Mask mask = slot == pine::kNoSlot ? plan::Mask::always() : inputs[plan::input_given(side, slot)];
      const StepLanes::Operand operand = operand_in(store, mask, plan_, schedule);
      *next++ = {operand.words, operand.flip};
    }
  }
}

bool MarketRows::run_row(std::size_t row, int origin, int begin, int end) {
  const auto trade = request_.needs_curve ? trade_market_orders<Detail::kCurve> : trade_market_orders<Detail::kTrades>;
  const int blocks = request_.day_blocks;
  for (std::size_t run = row * spans_.size(); const trading::Span& span : spans_) {
    const trading::RunOutputs outputs{blocks > 0 ? &blocks_[run * blocks] : nullptr, blocks};
    const MarketInputs in{calls_, section_, span, outputs, conditions_of(row), origin};
    const int first = std::max(begin, span.begin), until = std::min(end, span.end);
    if (first < until && !trade(runs_[run], in, first, until)) return false;
    ++run;
  }
  return true;
}

void MarketRows::run(const Schedule& schedule, int first_row, int count, const trading::Store& store, int end) {
  section_.for_each_part(store.origin, end, [&](int begin, int until) {
    for (int row = first_row; row < first_row + count; ++row) {
      if (is_left(row)) continue;
      if (begin == 0) bind(row, schedule, store);
      prefetch<Run>(runs_, (row + 2) * spans_.size());
      prefetch<MaskView>(conditions_, (row + 2) * calls_.conditions.size() * 3, 128);
      if (run_row(row, store.origin, begin, until)) continue;
      is_left_[row] = 1;
      --rows_going_;
    }
  });
}

std::vector<double> MarketRows::results(std::size_t row, std::size_t window) const {
  const std::size_t run = row * spans_.size() + window;
  const int last = spans_[window].end - 1;
  std::vector<double> results(Score::kFirstBlock);
  runs_[run].account.write(last, section_.host().tape().close[last], results.data());
  if (request_.needs_curve) {
    const trading::Curve& curve = runs_[run].books.curve;
    results[Score::kTroughRatio] = curve.trough_ratio;
    results[Score::kCentre] = curve.returns.centre;
    results[Score::kReturns] = curve.returns.sum;
    results[Score::kSquares] = curve.returns.squares;
    results[Score::kDownsideSquares] = curve.returns.downside_squares;
    results[Score::kDaysMoved] = curve.returns.count;
  }
  for (const BlockSums& block : std::span(blocks_).subspan(run * request_.day_blocks, request_.day_blocks))
    results.insert(results.end(), {block.returns, block.squares});
  return results;
}

}  // namespace backsweep::cpu
