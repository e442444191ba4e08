#pragma once

#include <functional>
#include <vector>

#include "backend/reference/decider.h"

namespace backsweep::reference {

/// Finds which orders a bar fills, in which order and at which prices.
class Matcher {
 public:
  Matcher(const TradingRules& rules, Account& account, Decider& decider, History& history)
      : rules_(rules), account_(account), decider_(decider), history_(history) {}

  /// Drops those of the decision before.
  void place(Decision decision) { decision_ = std::move(decision); }
  const std::vector<Order>& orders() const { return decision_.orders; }
  const FixedExits& fixed_exits() const { return decision_.exits; }
  /// The orders that still wait, with the position's own levels.
  std::vector<Order> standing(const Bar& bar) const;

  void run(const Bar& bar);
  void fill_at_close(const Bar& bar);

 private:
  using Test = std::function<bool(const Order&)>;

  std::vector<Order> waiting(const Test& test) const;
  std::vector<Order> exits_of_position(OrderKind kind) const;
  std::vector<Order> own_orders(OrderKind exits, OrderKind adds) const;
  bool is_reached(const Order& order, double price) const;
  std::optional<Order> nearest_reached(const std::vector<Order>& orders, double price) const;

  void fill_market_orders(Moment moment, double price);
  void meet_own_orders();
  void fill_other_entries();
  bool touches_both_ways() const;

  bool fill(const Order& order, Moment moment, double price);
  void hold(const Quote& quote);
  void exit(const Quote& quote, double units);

  const TradingRules& rules_;
  Account& account_;
  Decider& decider_;
  History& history_;
  Decision decision_;
  Bar bar_;
  bool order_matters_ = false;
};

}  // namespace backsweep::reference
