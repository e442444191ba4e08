#pragma once

#include <optional>

#include "backend/reference/costs.h"
#include "backend/reference/orders.h"
#include "backend/reference/purse.h"

namespace backsweep::reference {

/// Where and how an order fills.
struct Quote {
  const Bar& bar;
  Moment moment;
  double price;  ///< Before slippage.
  const Order& order;
};

/// An open trade.
struct Position {
  Side side = Side::kFlat;
  int entry_bar = 0;
  int entry_time = 0;
  double units = 0;  ///< Above 0 on either side.
  double entry_price = 0;
  double booked = 0;  ///< The profit of its exits so far, less all its costs.
  double start_equity = 0;

  FixedExits exits;
  double last_bar = 0;  ///< Where `max_bars` runs out.
  double first_fill = 0;
  double last_fill = 0;
  double best_price = 0;
  int last_entry_bar = 0;
  int entries = 0;
  int partial_exits = 0;
  double units_from_close = 0;  ///< Entered at the last close, and so after that bar's funding.
  bool has_touched_limit = false;

  // These go into the trade's record.
  double entered = 0, entered_value = 0, entered_prices = 0, exited_prices = 0;
  double fees = 0, entry_fees = 0, slippage = 0, carry = 0;
  double lowest_seen = 0, highest_seen = 0;

  void see(double price) {
    lowest_seen = std::min(lowest_seen, price);
    highest_seen = std::max(highest_seen, price);
  }
};

/// One symbol's position, and what fills and costs do to it and to the money.
class Account {
 public:
  /// `symbol` is given in a portfolio.
  Account(const TradingRules& rules, Purse& purse, History& history, std::optional<int> symbol)
      : rules_(rules), purse_(purse), history_(history), symbol_(symbol) {}

  /// Only then does it have a liquidation price, and can one trade be its ruin.
  bool is_alone() const { return !symbol_; }
  std::optional<Position>& position() { return position_; }
  const std::optional<Position>& position() const { return position_; }
  bool holds(Side side) const { return position_ && position_->side == side; }
  double signed_units() const { return position_ ? sign(position_->side) * position_->units : 0; }
  bool is_ruined() const { return purse_.is_ruined; }
  int closed_trades() const { return closed_trades_; }
  int trades_begun() const { return closed_trades_ + (position_ ? 1 : 0); }
  double last_profit() const { return last_profit_; }

  /// Before the costs of an exit, like the next.
  double open_profit(double price) const;
  /// Of an account that is alone.
  double equity_at(double price) const;
  double value_at(double price) const { return std::abs(signed_units() * price) * rules_.point_value; }
  double liquidation_price() const;
  double units_for(double cash, double price, const Bar& bar) const { return units_within(rules_, bar, cash, price); }

  /// `funding` is what was settled since the open of the bar `before`.
  void pay_carry(const Bar& bar, const Bar& before, double funding, int days);

  /// Opens or adds, unless the entry is skipped and counted. Nothing may be held on the other side.
  bool enter(const Quote& quote, Side side, double units, const FixedExits& exits);
  /// At most the units held.
  void exit(const Quote& quote, double units, ExitReason reason);

 private:
  double filled_price(const Quote& quote, double direction) const;
  double fee_for(const Quote& quote, double units, double price) const;
  bool has_room(const Bar& bar) const;
  void record_fill(const Quote& quote, FilledOrder fill);
  void close_trade(const Quote& quote, ExitReason reason);

  const TradingRules& rules_;
  Purse& purse_;
  History& history_;
  std::optional<int> symbol_;
  std::optional<Position> position_;
  int closed_trades_ = 0;
  double last_profit_ = 0;
};

}  // namespace backsweep::reference
