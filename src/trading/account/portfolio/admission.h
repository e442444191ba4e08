#pragma once

#include <vector>

#include "trading/account/account.h"

namespace backsweep::trading::account {

/// One symbol's orders beside its position: what they close at the market, and what they would enter.
class Claim {
 public:
  /// Drops the adds to a trade that the orders close at the market.
  Claim(const Account& account, const Bar& bar, std::vector<Order>& orders);

  /// Whether its position stays, and so keeps a slot.
  Flag keeps_slot() const { return keeps_slot_; }
  /// Of what stays held, at the latest close.
  Number kept_value() const { return kept_ * abs(bar_.close) * bar_.point_value; }
  /// The units that an order opens or adds; 0 for any other.
  Number units_of(const Order& order) const;
  Number unit_value(const Order& order) const {
    return abs(order.is_market() ? bar_.close : order.level) * bar_.point_value;
  }
  /// Whether any of the orders opens or adds to that side.
  Flag enters(const std::vector<Order>& orders, Side side) const;
  /// Leaves the order that many of those units, where `is_cut` holds. `may_oppose`: another enters the other side.
  void cut(Order& order, Flag is_cut, Number units, Flag may_oppose) const;
  const Bar& bar() const { return bar_; }

 private:
  /// What a `hold` starts from.
  Number base_of(const Order& hold) const { return either(hold.amount * account_.ahead() > 0, after_exits_, 0); }
  Flag opposes(const Order& entry) const { return account_.holds(opposite(entry.side())); }

  const Account& account_;
  const Bar& bar_;
  Number after_exits_;
  Number kept_;
  Flag keeps_slot_;
};

/// The slots and the room of a portfolio, as one time's decisions take them.
class Admission {
 public:
  /// Each is read only if the portfolio has it.
  struct Limits {
    Number max_positions;
    Number max_size;
  };

  Admission(const PortfolioStatement& portfolio, const Purse& purse) : portfolio_(portfolio), purse_(purse) {}

  void begin();
  /// Of every symbol that is held or has orders, before any is admitted. Only those of an earlier decision count.
  void count(const Claim& claim, const std::vector<Order>& orders, Flag are_earlier);
  /// Whether a symbol with no slot could enter anything.
  Flag is_open(const Limits& limits) const;
  void admit(const Claim& claim, const Limits& limits, std::vector<Order>& orders);
  void write_counts(Log& log) const { log.add_admissions(no_slot_, no_room_, cut_); }

 private:
  bool has_max_size() const { return portfolio_.max_size != kNoExpr; }
  Flag has_free_slot(const Limits& limits) const;
  Number room(const Limits& limits) const { return limits.max_size * purse_.equity - taken_; }
  Number band(const Limits& limits) const { return kTieBand * abs(limits.max_size * purse_.equity); }

  const PortfolioStatement& portfolio_;
  const Purse& purse_;
  Variable<double> slots_, taken_;
  Variable<double> no_slot_, no_room_, cut_;
};

}  // namespace backsweep::trading::account
