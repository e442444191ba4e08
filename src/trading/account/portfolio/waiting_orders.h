#pragma once

#include <optional>
#include <vector>

#include "trading/account/placer.h"

namespace backsweep::trading::account {

/// A number that lasts for a symbol from one walk to another. It takes no memory if it never changes.
class KeptNumber {
 public:
  /// `model` is that number as it was rehearsed.
  explicit KeptNumber(Number model, bool may_be_cut = false);

  Number get() const { return variable_ ? Number(*variable_) : unchanging_; }
  void set(Number value) {
    if (variable_) *variable_ = value;
  }

 private:
  Number unchanging_;
  std::optional<Variable<double>> variable_;
};

/// A symbol's orders, from its decision to its next bar.
class WaitingOrders {
 public:
  /// From a rehearsal. Its variables must be a symbol's own.
  WaitingOrders(const Placement& model, const FixedExits& exits);

  /// Those of a placement that can ever stand, as the other functions take and give them.
  std::vector<Order> possible(const Placement& placement) const;
  std::vector<Order> orders() const;
  FixedExits exits() const;

  void keep(const std::vector<Order>& orders, const FixedExits& exits);
  /// After some were filled, cut or dropped. Any beyond its own are ignored.
  void update(const std::vector<Order>& orders);
  void clear();

 private:
  struct Waiting {
    std::size_t place;  ///< In a placement.
    Order model;
    Variable<bool> stands, had_an_amount;
    KeptNumber level, amount;
  };

  std::vector<Waiting> waiting_;
  FixedExits exits_;
  KeptNumber stop_loss_, take_profit_, trailing_stop_, max_bars_;
};

}  // namespace backsweep::trading::account
