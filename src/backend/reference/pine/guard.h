#pragma once

#include "backend/reference/pine/book.h"

namespace backsweep::reference::emulator {

/// Ends trading, for the day or for good: by the `strategy.risk` rules, by ruin, or when the script fails.
class Guard {
 public:
  Guard(const Script& script, const Position& position, Book& book, Purse& purse, Notices& notices)
      : script_(script),
        risk_(script.commands.risk),
        position_(position),
        book_(book),
        purse_(purse),
        notices_(notices) {}

  bool allows_commands() const { return !is_over_ && !is_over_today_; }
  /// Whether a rule has asked for the position to be closed.
  bool must_close() const { return must_close_; }

  void fail() {
    ++notices_.script_errors;
    stop(is_over_);
  }

  void end_position(bool is_liquidated) {
    must_close_ = false;
    if (!is_liquidated && purse_.money > kTieBand * purse_.cash) return;
    purse_.is_ruined = true;
    purse_.money = 0;
    stop(is_over_);
  }

  void begin_day(double equity) {
    losing_days_ = equity < day_start_ * (1 - kTieBand) ? losing_days_ + 1 : 0;
    day_start_ = equity;
    fills_today_ = 0;
    is_over_today_ = false;
    if (is_past(losing_days_, script_(risk_.max_cons_loss_days))) close_out(is_over_);
  }

  void check_day(double equity) {
    if (has_lost(risk_.max_intraday_loss, day_start_, equity)) close_out(is_over_today_);
  }

  /// TradingView looks at the drawdown only when a trade closes.
  void count_fill(double equity, bool has_closed) {
    most_money_ = std::max(most_money_, purse_.money);
    if (is_past(++fills_today_, script_(risk_.max_intraday_filled_orders))) close_out(is_over_today_);
    if (has_closed && has_lost(risk_.max_drawdown, most_money_, equity)) close_out(is_over_);
    check_day(equity);
  }

 private:
  static bool is_past(double count, Maybe most) { return most && *most > 0 && count >= *most; }

  bool has_lost(const pine::Risk::Loss& rule, double start, double equity) const {
    const Maybe amount = script_(rule.amount);
    return amount && *amount > 0 &&
           start - equity >= (rule.is_percent ? start * *amount / 100 : *amount) - kTieBand * start;
  }

  void stop(bool& is_over) {
    is_over = true;
    book_.clear();
  }

  void close_out(bool& is_over) {
    must_close_ = position_.is_held();
    stop(is_over);
  }

  const Script& script_;
  const pine::Risk& risk_;
  const Position& position_;
  Book& book_;
  Purse& purse_;
  Notices& notices_;
  bool is_over_ = false, is_over_today_ = false, must_close_ = false;
  double day_start_ = purse_.cash, most_money_ = purse_.cash;
  int fills_today_ = 0, losing_days_ = 0;
};

}  // namespace backsweep::reference::emulator
