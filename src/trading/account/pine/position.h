#pragma once

#include <map>

#include "trading/account/account.h"
#include "trading/account/pine/queue.h"

namespace backsweep::trading::account::emulator {

/// One order's fill, which may close one side and open the other.
struct Deal {
  const Bar& bar;
  Number time;  ///< As in Table::kOpenTime.
  bool is_at_close = false;
  Flag is_inside;
  Number quoted;  ///< Before slippage.
  Number price;
  Number fee;  ///< For each unit.
  Flag is_only_touched;
  Number id, reason, level;
};

/// Which holdings an order closes: from one on, and of one row of Layout::orders or of any.
struct Target {
  Number first = 0;
  Number row = kNoRow;
};

/// What is left of each entry, as exits and `pyramiding` see it. An exit of one holding still closes the oldest open
/// trade, so the two lists may drift apart.
struct Holdings {
  Holdings(const Script& script, Recording& recording);

  Queue queue;
  Queue::Field row;   ///< In Layout::orders.
  Queue::Field born;  ///< The Script::time_of its order.
  Queue::Field units, price, first_units;
  // By leg.
  std::vector<Queue::Field> is_spent;
  std::vector<Queue::Field> best_price;  ///< NaN until its trailing stop is active.
  // These bound the values of all the holdings.
  Variable<double> latest_born, lowest_price, highest_price;
};

/// The open trades, and what fills and costs do to them and to the money.
class Position {
 public:
  /// Only the recording is used here, so the score and the log may be made later.
  Position(const Script& script, bool needs_log, Purse& purse, Score& score, Log& log, Recording& recording);

  Flag holds(Side side) const;
  Flag is_held() const { return holds(Side::kLong) || holds(Side::kShort); }
  /// 1 for a long and -1 for a short.
  Number ahead() const;
  Number signed_units() const { return signed_units_; }
  Number units() const { return script_.job.program.can_open(Side::kShort) ? abs(signed_units_) : signed_units(); }
  Number average_price() const { return average_price_; }
  Number per_point() const { return signed_units_ * rules_.point_value; }
  Number equity_at(Number price) const { return purse_.money - open_costs_ + per_point() * (price - average_price_); }
  /// Where equity is 0.
  Number ruin_price() const { return average_price_ - (purse_.money - open_costs_) / per_point(); }
  Holdings& holdings() { return holdings_; }
  const Holdings& holdings() const { return holdings_; }
  Number open_trades() const { return lots_.size(); }
  Number closes_held(Number bar) const { return closes_held_ + either(is_held(), bar - held_since_ + 1, 0); }
  /// Whether every price along a bar's path matters.
  bool sees_prices() const { return sees_lots_ || sees_equity_; }
  /// What stands for a step of the decisions that is a kAccount; kNoStep for any other.
  plan::StepId replace(const plan::Step& step, const Bar& bar) const;
  void log_open_position(const Bar& bar);

  /// As in Account.
  void pay_carry(const Bar& bar, Number funding, Number funded_before, Number days);
  /// Notes that the price has reached this level.
  void see(Number price);
  /// Nothing may be held on the other side.
  void open(const Deal& deal, Number side, Number units, Number row, Number born);
  /// At most the units that the target has.
  void close(const Deal& deal, Number units, const Target& target);

 private:
  /// An open or closed trade, for the script to read. Its costs are for each unit.
  struct Lot {
    Number id, bar, time, units, price, fee, lowest_seen, highest_seen;
    Number side, profit, fees, exit_id, exit_bar, exit_time, exit_price;
  };
  /// One field of the latest closed trades.
  struct Remembered {
    double first_item;
    Variable<double> latest;
  };

  bool needs(pine::TradeField field) const { return needs_log_ || reads(script_.job.program, field); }
  void take(Queue& queue, Queue::Field units_of, Number units, Number dust, const Target& target,
            const std::function<void(Number index, Number part)>& taken);
  Number close_lot(const Deal& deal, Number index, Number units);
  void record_fill(const Deal& deal, bool is_entry, Number units, Number fee);
  void add_up();
  void weigh_equity(Number price, Flag condition);

  Lot lot_at(Number index) const;
  Number field_of(const Lot& lot, pine::TradeField field) const;
  void remember(const Lot& closed);
  Number gain_from(Number price, const Bar& bar) const;
  Number read_open_trade(pine::TradeField field, Number trade, const Bar& bar) const;
  Number read_closed_trade(pine::TradeField field, Number trade) const;
  Number read(pine::Reading reading, const Bar& bar) const;

  const Script& script_;
  const TradingRules& rules_;
  bool needs_log_;
  Purse& purse_;
  Score& score_;
  Log& log_;
  bool sees_lots_ = needs(pine::TradeField::kMaxRunup) || needs(pine::TradeField::kMaxDrawdown);
  bool sees_equity_ =
      reads(script_.job.program, pine::Reading::kMaxDrawdown) || reads(script_.job.program, pine::Reading::kMaxRunup);

  Holdings holdings_;
  std::optional<Queue> own_lots_;
  Queue& lots_;  // `own_lots_` if there are any, and otherwise the holdings.
  Queue::Field units_, price_, id_, bar_, time_, fee_, slippage_, carry_, start_equity_, lowest_seen_, highest_seen_;
  Queue::Field is_from_close_;  // Entered at the last close, and so after that bar's funding.
  Queue::Field is_only_touched_;

  // Sums over the lots. The average is only finite when there are none.
  Variable<double> signed_units_, summed_prices_, average_price_, open_costs_;
  Variable<double> held_since_, closes_held_;

  // For the script to read.
  std::map<pine::TradeField, Remembered> remembered_;
  Variable<double> gross_profit_, gross_loss_, wins_, losses_, max_drawdown_, max_runup_, most_long_, most_short_;
  Variable<double> most_money_ = rules_.starting_cash(), least_money_ = rules_.starting_cash();
};

}  // namespace backsweep::trading::account::emulator
