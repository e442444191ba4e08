#pragma once

#include <span>
#include <vector>

#include "trading/account/placer.h"

namespace backsweep::trading::account {

/// The orders of one close, while they wait. Each row fills the one that it has chosen by number, so however many
/// orders there are, the steps of a fill are recorded once.
class OrderBook {
 public:
  OrderBook(Account& account, Placer& placer, std::vector<Order> placed);

  /// Those that were placed, and then the position's own levels.
  std::vector<Order> standing(const Bar& bar) const;

  /// `chosen` is the number of one of `orders`. Of the quote, what follows from the order is filled in here.
  /// Returns whether it entered.
  Flag fill(std::span<const Order> orders, Number chosen, Quote quote);

 private:
  void exit(const Quote& quote, Number units, Flag is_whole, Flag blocks);

  Account& account_;
  Placer& placer_;
  std::vector<Order> placed_;
  std::vector<Variable<bool>> is_waiting_;
};

/// One of some orders, which rows may each have chosen differently.
class ChosenOrder {
 public:
  ChosenOrder(std::span<const Order> orders, Number number) : orders_(orders), number_(number) {}

  /// What `get` gives for it, provided that it passes the test.
  template <class Test, class Get>
  auto among(Test test, Get get) const {
    std::optional<decltype(get(Order()))> value;
    for (const Order& order : orders_) {
      if (test(order)) value = value ? choose(number_ >= order.number, get(order), *value) : get(order);
    }
    return value.value_or(decltype(get(Order()))());
  }
  template <class Test>
  Flag is(Test test) const {
    return among(any, [&](const Order& order) { return Flag(test(order)); });
  }

  static bool any(const Order& /*order*/) { return true; }

 private:
  static Number choose(Flag condition, Number a, Number b) { return either(condition, a, b); }
  static Flag choose(Flag condition, Flag a, Flag b) { return either_flag(condition, a, b); }

  std::span<const Order> orders_;
  Number number_;
};

}  // namespace backsweep::trading::account
