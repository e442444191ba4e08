#pragma once

#include "trading/account/pine/book.h"

namespace backsweep::trading::account::emulator {

/// Ends trading, for the day or for good: by the `strategy.risk` rules, by ruin, or when the script fails.
class Guard {
 public:
  Guard(const Script& script, const Position& position, Book& book, Purse& purse, Score& score)
      : script_(script), risk_(script.commands.risk), position_(position), book_(book), purse_(purse), score_(score) {}

  Flag allows_commands() const { return !is_over_ && !(counts_days() && is_over_today_); }
  /// Whether a rule has asked for the position to be closed.
  Flag must_close() const { return (counts_days() || risk_.max_drawdown.amount.may_be_given()) && must_close_; }
  bool counts_days() const {
    return watches_prices() || risk_.max_intraday_filled_orders.may_be_given() ||
           risk_.max_cons_loss_days.may_be_given();
  }
  bool watches_prices() const { return risk_.max_intraday_loss.amount.may_be_given(); }

  void fail(Flag condition);
  /// The window has ended.
  void end(Flag condition) { is_over_ = is_over_ || condition; }
  void end_position(Flag is_liquidated);
  void begin_day(Number equity);
  void check_day(Flag condition, Number equity);
  void count_fill(Number equity, Flag has_closed);

 private:
  Flag is_past(Number count, const pine::Argument& most) const;
  Flag has_lost(const pine::Risk::Loss& rule, Number start, Number equity) const;
  void close_out(Flag for_today, Flag for_good);

  const Script& script_;
  const pine::Risk& risk_;
  const Position& position_;
  Book& book_;
  Purse& purse_;
  Score& score_;
  Variable<bool> is_over_, is_over_today_, must_close_;
  Variable<double> day_start_ = script_.rules.starting_cash(), most_money_ = script_.rules.starting_cash();
  Variable<double> fills_today_, losing_days_;
};

}  // namespace backsweep::trading::account::emulator
