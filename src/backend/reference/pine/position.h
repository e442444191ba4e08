#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "backend/reference/orders.h"
#include "backend/reference/pine/script.h"
#include "backend/reference/purse.h"

namespace backsweep::reference::emulator {

/// One order's fill, which may close one side and open the other.
struct Deal {
  const Bar& bar;
  Moment moment = Moment::kOpen;
  double quoted = 0;  ///< Before slippage.
  double price = 0;
  double fee = 0;  ///< For each unit.
  bool is_only_touched = false;
  Name id = kNoName;
  ExitReason reason = ExitReason::kSignal;
  double level = kNone;
};

/// An open trade, as TradingView lists it. Its costs are for each unit.
struct Lot {
  Name id = kNoName;
  int bar = 0;
  double units = 0, price = 0;
  double fee = 0, slippage = 0, carry = 0;
  double start_equity = 0;
  double lowest_seen = 0, highest_seen = 0;
  bool is_from_close = false;  ///< Entered at the last close, and so after that bar's funding.
  bool is_only_touched = false;
};

/// What is left of an entry, as exits and `pyramiding` see it. An exit of one holding still closes the oldest lot, so
/// the two lists may drift apart.
struct Holding {
  Name id = kNoName;
  double born = 0;  ///< The Script::time_of its order.
  double units = 0, price = 0, first_units = 0;
  // By the place in the script of an exit's first call.
  std::set<int> spent;
  std::map<int, double> best_prices;  ///< Of the trailing stops that are active.
};

/// Which holdings an order closes: from one on, and of one id or of any.
struct Target {
  std::size_t first = 0;
  Name id = kNoName;
};

/// The open trades, and what fills and costs do to them and to the money.
class Position {
 public:
  Position(const Script& script, const Timeline& bars, Purse& purse, History& history)
      : script_(script), rules_(script.rules), bars_(bars), purse_(purse), history_(history) {}

  Side side() const { return side_; }
  bool is_held() const { return side_ != Side::kFlat; }
  double units() const;
  double average_price() const;
  /// Fees and carry that the open trades have paid.
  double open_costs() const;
  double equity_at(double price) const;
  /// Where equity is 0.
  double ruin_price() const { return average_price() - equity_at(average_price()) / per_point(); }
  std::vector<Holding>& holdings() { return holdings_; }
  const std::vector<Holding>& holdings() const { return holdings_; }
  std::size_t open_trades() const { return lots_.size(); }
  std::optional<OpenPosition> open_position(double close) const;
  /// A pine::Reading.
  double read(int reading, double trade, const Bar& bar) const;

  /// `funding` is what was settled since the open of the bar `before`.
  void pay_carry(const Bar& bar, const Bar& before, double funding, int days);
  /// Notes that the price has reached this level.
  void see(double price);
  /// Nothing may be held on the other side.
  void open(const Deal& deal, Side side, double units, double born);
  /// At most the units that the target has.
  void close(const Deal& deal, double units, const Target& target);

 private:
  struct ClosedLot : Lot {
    Side side = Side::kFlat;
    Name exit_id = kNoName;
    int exit_bar = 0;
    double exit_price = 0, profit = 0, fees = 0;
  };

  double per_point() const { return sign(side_) * units() * rules_.point_value; }
  double close_lot(const Deal& deal, Lot lot);
  void record_fill(const Deal& deal, bool is_entry, double units, double fee);
  void weigh_equity(double price);
  double read_trade(const ClosedLot& trade, pine::TradeField field) const;

  const Script& script_;
  const TradingRules& rules_;
  const Timeline& bars_;
  Purse& purse_;
  History& history_;
  Side side_ = Side::kFlat;
  std::vector<Lot> lots_;
  std::vector<Holding> holdings_;

  // For the script to read.
  std::deque<ClosedLot> remembered_;
  double gross_profit_ = 0, gross_loss_ = 0;
  int wins_ = 0, losses_ = 0;
  double most_money_ = purse_.cash, least_money_ = purse_.cash, max_drawdown_ = 0, max_runup_ = 0;
  std::map<Side, double> most_held_{{Side::kLong, 0}, {Side::kShort, 0}};
};

}  // namespace backsweep::reference::emulator
