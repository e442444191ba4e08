#include "trading/account/pine/guard.h"

namespace backsweep::trading::account::emulator {

Flag Guard::is_past(Number count, const pine::Argument& most) const {
  return script_.has(most) && script_.raw(most) > 0 && count >= script_.raw(most);
}

Flag Guard::has_lost(const pine::Risk::Loss& rule, Number start, Number equity) const {
  const Number amount = script_.raw(rule.amount);
  return script_.has(rule.amount) && amount > 0 &&
         start - equity >= (rule.is_percent ? start * amount / 100 : amount) - kTieBand * start;
}

void Guard::close_out(Flag for_today, Flag for_good) {
  when(for_today || for_good, [&] {
    is_over_today_ = is_over_today_ || for_today;
    is_over_ = is_over_ || for_good;
    must_close_ = position_.is_held();
    book_.clear();
  });
}

void Guard::fail(Flag condition) {
  when(condition, [&] {
    score_.count(&Notices::script_errors, true);
    is_over_ = true;
    book_.clear();
  });
}

void Guard::end_position(Flag is_liquidated) {
  must_close_ = false;
  when(is_liquidated || purse_.money <= kTieBand * script_.rules.starting_cash(), [&] {
    purse_.is_ruined = true;
    purse_.money = 0.0;
    is_over_ = true;
    book_.clear();
  });
}

void Guard::begin_day(Number equity) {
  losing_days_ = either(equity < day_start_ * (1 - kTieBand), losing_days_ + 1, 0);
  day_start_ = equity;
  fills_today_ = 0.0;
  is_over_today_ = false;
  close_out(false, is_past(losing_days_, risk_.max_cons_loss_days));
}

void Guard::check_day(Flag condition, Number equity) {
  close_out(condition && has_lost(risk_.max_intraday_loss, day_start_, equity), false);
}

// TradingView looks at the drawdown only when a trade closes.
void Guard::count_fill(Number equity, Flag has_closed) {
  most_money_ = max(purse_.money, most_money_);
  fills_today_ += 1;
  close_out(
      is_past(fills_today_, risk_.max_intraday_filled_orders) || has_lost(risk_.max_intraday_loss, day_start_, equity),
      has_closed && has_lost(risk_.max_drawdown, most_money_, equity));
}

}  // namespace backsweep::trading::account::emulator
