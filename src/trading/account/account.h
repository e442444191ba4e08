#pragma once

#include <optional>
#include <vector>

#include "trading/account/costs.h"
#include "trading/account/score.h"

namespace backsweep::trading::account {

/// Where and how an order fills. Rows may be filling different orders, so nearly all of it is steps.
struct Quote {
  const Bar& bar;
  bool is_at_close = false;
  Flag is_inside;
  Number price;  ///< Before slippage.
  Flag is_limit;
  Flag is_only_touched;  ///< A limit inside the bar, which the price did not pass.
  // For the trade that it may end.
  Number reason;
  Number exit_level;
  Flag touched_both;
};

struct Entry {
  Number side;
  Number amount;
  Flag is_size;  ///< Of equity at the fill, rather than units.
  Flag had_an_amount;
  Flag may_repeat;  ///< A statement's, at the market.
};

/// The money, which in a portfolio all the symbols share.
struct Purse {
  explicit Purse(const TradingRules& rules) : money(rules.starting_cash()), equity(rules.starting_cash()) {}

  Variable<double> money;  ///< The equity without the open trades.
  Variable<bool> is_ruined;
  // Only a portfolio keeps these.
  Variable<double> equity;
  Variable<double> open_positions;
};

/// One symbol's position, and what fills and costs do to it and to the money.
class Account {
 public:
  Account(const Job& job, Purse& purse, Score& score, Log& log)
      : job_(job), rules_(job.rules), purse_(purse), score_(score), log_(log) {}

  /// Only then does it have a liquidation price, and can one trade be its ruin.
  bool is_alone() const { return job_.joint == nullptr; }
  /// Whether something is held, where the steps to come run only in that case.
  void assume(std::optional<bool> is_held) { assumed_held_ = is_held; }
  Flag holds(Side side) const;
  Flag is_held() const { return assumed_held_ ? Flag(*assumed_held_) : holds(Side::kLong) || holds(Side::kShort); }
  Flag is_ruined() const { return is_alone() ? Flag(purse_.is_ruined) : Flag(false); }
  /// 1 for a long and -1 for a short.
  Number ahead() const;
  Number signed_units() const { return unless_flat(signed_units_); }
  Number units() const { return job_.program.can_open(Side::kShort) ? abs(signed_units()) : signed_units(); }
  Number entry_bar() const { return entry_bar_; }
  /// Where `max_bars` runs out.
  Number last_bar() const { return last_bar_; }
  /// Before the costs of an exit, like the next.
  Number open_profit(const Bar& bar, Number price) const {
    return booked_ + signed_units() * bar.point_value * (price - entry_price_);
  }
  /// At the bar's close.
  Number equity(const Bar& bar) const { return is_alone() ? stake(bar).equity_at(bar.close) : Number(purse_.equity); }
  Number units_for(Number cash, Number price, const Bar& bar) const {
    return bar.in_lots(max(0, units_within(rules_, bar, cash, price)));
  }

  /// What a strategy reads at a close.
  Number value(AccountValue which, Number if_flat, const Bar& bar) const;
  /// What stands for a step of the decisions that is a kAccount; kNoStep for any other.
  plan::StepId replace(const plan::Step& step, const Bar& bar) const;
  /// The position's stops and target, for each side that it may take.
  std::vector<Order> levels(const Bar& bar) const;
  /// Its trailing stop, were the best price to reach `better`.
  Order trailing_stop(Side side, const Bar& bar, std::optional<Number> better = {}) const;

  const FixedExits& next_exits() const { return exits_; }
  void set_next_exits(const FixedExits& exits) { exits_ = exits; }

  /// `funding` is what was settled since the open of the bar before, and `funded_before` the part of it inside that
  /// bar.
  void pay_carry(const Bar& bar, Number funding, Number funded_before, Number days);
  /// The position lasted through the whole bar.
  void hold_through(const Bar& bar, Flag condition = true);
  void see(Number price);

  /// Opens or adds, unless the entry is skipped and counted. Nothing may be held on the other side.
  Flag enter(const Quote& quote, const Entry& entry);
  /// At most the units held. Returns whether the trade ended.
  Flag exit(const Quote& quote, Number closed, Flag is_whole);
  void log_open_position(const Bar& bar);

 private:
  /// Equity as a function of the price.
  struct Stake {
    Number money;
    Number per_point;  ///< Negative for a short.
    Number entry_price;

    Number equity_at(Number price) const { return money + per_point * (price - entry_price); }
  };

  Number unless_flat(const Variable<double>& variable) const {
    return assumed_held_ == false ? Number(0) : Number(variable);
  }
  Stake stake(const Bar& bar) const { return {purse_.money + booked_, signed_units_ * bar.point_value, entry_price_}; }
  Number liquidation_price(const Stake& stake, Number side) const;
  Number filled_price(const Quote& quote, Number direction) const;
  Number fee_for(const Quote& quote, Number units, Number price) const;
  Flag has_room(const Bar& bar, Number price, Number side) const;
  void begin_trade(const Quote& quote, Flag opens, Number price, Number side);
  void record_fill(const Quote& quote, bool is_entry, Number units, Number price, Number fee);
  void close_trade(const Quote& quote, Number side);

  const Job& job_;
  const TradingRules& rules_;
  Purse& purse_;
  Score& score_;
  Log& log_;
  FixedExits exits_;
  std::optional<bool> assumed_held_;

  Variable<double> last_profit_, closed_trades_;
  Variable<double> trades_that_day_, last_trade_day_;

  // These are 0 when nothing is held.
  Variable<double> signed_units_;
  Variable<double> booked_;       // The profit of the trade's exits so far, less all its costs.
  Variable<double> entry_price_;  // Unlike the others, it may then be any finite number.
  Variable<double> entries_, partial_exits_, entered_value_;
  Variable<double> units_from_close_;  // Entered at the last close, and so after that bar's funding.
  Variable<double> entered_, entered_prices_, exited_prices_, fees_, entry_fees_, slippage_, carry_;
  Variable<bool> has_touched_limit_;

  // These mean nothing while nothing is held.
  Variable<double> entry_bar_, entry_time_, start_equity_, last_fill_, last_entry_bar_, best_price_;
  Variable<double> stop_loss_, take_profit_, trailing_amount_, last_bar_, liquidation_;
  Variable<double> lowest_seen_, highest_seen_;
};

}  // namespace backsweep::trading::account
