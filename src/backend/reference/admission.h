#pragma once

#include <optional>

#include "backend/reference/trader.h"

namespace backsweep::reference {

/// One symbol's orders beside its position: what they close at the market, and what they would enter.
class Claim {
 public:
  /// Drops the adds to a trade that the orders close at the market.
  Claim(const Trader& trader, std::vector<Order>& orders);

  /// Whether its position stays, and so keeps a slot.
  bool keeps_slot() const { return keeps_slot_; }
  /// Of what stays held, at the latest close.
  double kept_value() const { return kept_ * std::abs(bar_.close) * rules_.point_value; }
  /// The units that an order opens or adds; 0 for any other.
  double units_of(const Order& order) const;
  double unit_value(const Order& order) const {
    return std::abs(order.kind == OrderKind::kMarket ? bar_.close : order.level) * rules_.point_value;
  }
  /// Leaves the order that many of those units.
  void cut(Order& order, double units) const;

 private:
  /// What a `hold` starts from.
  double base_of(const Order& hold) const { return hold.units * sign(side_) > 0 ? after_exits_ : 0; }

  const TradingRules& rules_;
  const Bar& bar_;
  Side side_ = Side::kFlat;
  double after_exits_ = 0;
  double kept_ = 0;
  bool keeps_slot_ = false;
};

/// The slots and the room of a portfolio, as one time's decisions take them.
class Admission {
 public:
  struct Limits {
    std::optional<double> max_positions;
    std::optional<double> max_size;
  };

  Admission(double equity, Admissions& counts) : equity_(equity), counts_(counts) {}

  /// Of every symbol, before any is admitted. `waiting` are the orders of an earlier decision.
  void count(const Claim& claim, std::span<const Order> waiting);
  /// Whether a symbol with no slot could enter anything.
  bool is_open(const Limits& limits) const { return has_free_slot(limits) && room(limits) > band(limits); }
  void admit(const Trader& trader, const Claim& claim, const Limits& limits, std::vector<Order>& orders);

 private:
  bool has_free_slot(const Limits& limits) const {
    return slots_ + 1 <= limits.max_positions.value_or(HUGE_VAL) * (1 + kTieBand);
  }
  double room(const Limits& limits) const { return limits.max_size ? *limits.max_size * equity_ - taken_ : HUGE_VAL; }
  double band(const Limits& limits) const { return kTieBand * std::abs(limits.max_size.value_or(0) * equity_); }

  double equity_;
  Admissions& counts_;
  int slots_ = 0;
  double taken_ = 0;
};

}  // namespace backsweep::reference
