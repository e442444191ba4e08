#pragma once

#include <algorithm>
#include <utility>

#include "backend/cpu/trades/quiet_bars.h"
#include "backend/cpu/trades/shared_trades.h"
#include "backend/cpu/trades/signal_table.h"

// With market orders, and exits that are fixed at the entry, a run goes from trade to trade: the next signal comes from
// a table, and one scan finds whether a level is touched before it.

namespace backsweep::cpu {

/// Runs the bars from `begin` up to `end`, which are the table's. None may be one that ends the span flat.
template <bool kManaged, trading::Detail kDetail>
class Brackets {
 public:
  BACKSWEEP_INLINE Brackets(TapeSection& section, trading::RunState& state, const trading::RunInputs& in,
                            const TradeSharing* sharing, const SignalTable& table, int begin, int end)
      : state_(state),
        signals_(in.signals),
        broker_(state, in),
        quiet_bars_(section, state, broker_, begin),
        rules_(in.rules),
        sharing_(kManaged ? sharing : nullptr),
        table_(table),
        listed_(table.entries()),
        prices_(in.fill_prices()),
        delay_(in.rules.fill_delay()),
        end_(end),
        unmarked_(begin),
        untested_(begin),
        undecided_(std::clamp(in.signals.first_decision(), begin, end)) {}

  BACKSWEEP_INLINE void run() {
    broker_.fill_at_open(unmarked_);
    while (!state_.books.is_ruined) {
      const int next_signal = table_.next_signal(state_.position.side, undecided_);
      int due = next_signal;
      if (broker_.is_held()) {
        if constexpr (kManaged) due = std::min(due, state_.position.last_bar);
        if (touches_level_by(std::min(due, end_ - 1))) continue;
      }
      const int filled_at = std::min(due + delay_, end_);
      quiet_bars_.pass(std::exchange(unmarked_, filled_at), filled_at);
      if (filled_at < end_) {
        act(due, filled_at, next_signal);
        continue;
      }
      if (due < end_) broker_.decide(due, signals_.words(trading::word_of(due)));
      return;
    }
  }

 private:
  /// Whether a bar up to `last` may touch a level. If so, the broker has seen its prices, and its decision comes next.
  BACKSWEEP_INLINE bool touches_level_by(int last) {
    const int bar = untested_ <= last ? quiet_bars_.first_touch(untested_, last + 1) : untested_;
    if (bar > last) return false;
    quiet_bars_.pass(unmarked_, bar);
    const Side side = state_.position.side;
    const auto touched_both = state_.notices.touched_both;
    const ExitReason reason = broker_.protect(bar);
    if (!broker_.is_held() && state_.notices.touched_both == touched_both) {
      offer(reason == ExitReason::kTakeProfit     ? TradeEnd::kTakeProfit
            : reason == ExitReason::kTrailingStop ? TradeEnd::kTrailingStop
                                                  : TradeEnd::kStopLoss,
            side, bar, bar);
    }
    unmarked_ = undecided_ = bar;
    untested_ = bar + 1;
    return true;
  }

  BACKSWEEP_INLINE void act(int due, int filled_at, int next_signal) {
    const Side held = state_.position.side, wanted = table_.wanted_at(due);
    undecided_ = untested_ = due + 1;
    if (held != Side::kFlat) {
      broker_.exit_at_market(filled_at, prices_[filled_at]);
      offer(TradeEnd::kSignal, held, filled_at, next_signal);
    }
    if (wanted == Side::kFlat || wanted == held || state_.books.is_ruined) return;
    Side side = wanted;
    if (kManaged && sharing_ != nullptr && repeat_trades(side, due)) return;
    broker_.enter_at_market(side, due, due + delay_, prices_[due + delay_]);
    entry_decided_at_ = due;
    undecided_ = untested_ = due + 1;  // Again, since other rows' trades may have moved `due` on.
  }

  /// Shares the trade that has just ended.
  BACKSWEEP_INLINE void offer(TradeEnd ending, Side side, int exit_bar, int next_signal) {
    if (!kManaged || sharing_ == nullptr || entry_decided_at_ < 0 || !sharing_->shares(ending)) return;
    const trading::Position& position = state_.position;
    const trading::Ticket& ticket = state_.ticket;
    // Beyond this, a looser exit could overflow, and its entry be skipped.
    if (!((ticket.stop_loss + ticket.take_profit + ticket.trailing_stop) * (1 + position.fill) < 1e100)) return;
    const auto [worst, best] = quiet_bars_.equity_range(side, position.entry_bar, exit_bar);
    sharing_->offer(ending, side, entry_decided_at_,
                    {.exit_bar = exit_bar,
                     .earliest_signal = next_signal,
                     .worst = worst,
                     .best = best,
                     .net = position.net,
                     .value = position.value,
                     .per_price = position.per_price});
  }

  /// Books other rows' trades from this entry on, for as long as this row would make them too. Returns false at an
  /// entry that it must make itself, which it leaves in `side` and `due`.
  BACKSWEEP_INLINE bool repeat_trades(Side& side, int& due) {
    while (listed_->decided_at < due) ++listed_;
    if (listed_->decided_at != due) return repeats(side, due, table_.next_signal(side, due + 1));
    for (;;) {
      sharing_->prefetch_for(listed_[1].decided_at);
      if (!repeats(listed_->side, listed_->decided_at, listed_->next_signal)) break;
      const bool may_enter_anew = listed_->is_wanted_again && undecided_ < listed_->next_signal;
      if (may_enter_anew || (++listed_)->decided_at >= end_ - delay_ || state_.books.is_ruined) return true;
      const int filled_at = listed_->decided_at + delay_;
      quiet_bars_.pass(std::exchange(unmarked_, filled_at), filled_at);
    }
    side = listed_->side;
    due = listed_->decided_at;
    return false;
  }

  /// Books another row's trade, if this row would make it too.
  BACKSWEEP_INLINE bool repeats(Side side, int due, int next_signal) {
    const SharedTrade* const found = sharing_->find(side, due, next_signal);
    if (found == nullptr || found->exit_bar >= end_) return false;
    const SharedTrade& trade = *found;
    // The signal that ended it may also open the other side. A bar on which `max_bars` did opens none.
    undecided_ = std::min(trade.earliest_signal, trade.exit_bar - delay_ + 1);
    const int entry_bar = std::exchange(unmarked_, trade.exit_bar);
    if (!quiet_bars_.pass_known(entry_bar, trade.exit_bar, trade.worst, trade.best)) {
      trading::Position& position = state_.position;
      position.side = side;
      position.value = trade.value;
      position.per_price = trade.per_price;
      position.set_equity_line(rules_, 0);
      quiet_bars_.pass(entry_bar, trade.exit_bar);
      position.side = Side::kFlat;
    }
    broker_.book(side, entry_bar, trade.exit_bar, trade.net, trade.value);
    return true;
  }

  trading::RunState& state_;
  const trading::Signals& signals_;
  trading::Broker<kManaged, kDetail> broker_;
  QuietBars<kManaged, kDetail> quiet_bars_;
  const trading::Rules& rules_;
  const TradeSharing* sharing_;
  const SignalTable& table_;
  const SignalTable::Entry* listed_;  // No later than the next entry.
  const double* prices_;
  int delay_;
  int end_;
  // The first bars whose close is not in the books, whose prices have not met the levels, and that have not decided.
  int unmarked_;
  int untested_;
  int undecided_;
  int entry_decided_at_ = -1;  // Unknown for a position that was opened before `begin`.
};

}  // namespace backsweep::cpu
