#include "trading/account/portfolio/waiting_orders.h"

namespace backsweep::trading::account {

KeptNumber::KeptNumber(Number model, bool may_be_cut) : unchanging_(model) {
  if (may_be_cut || !plan::recorded::Recording::writer().is_unchanging(model.step())) variable_.emplace();
}

WaitingOrders::WaitingOrders(const Placement& model, const FixedExits& exits)
    : exits_(exits),
      stop_loss_(exits.stop_loss.amount),
      take_profit_(exits.take_profit.amount),
      trailing_stop_(exits.trailing_stop.amount),
      max_bars_(exits.max_bars) {
  for (std::size_t place = 0; place < model.size(); ++place) {
    const Order& order = model[place].order;
    if (order.stands.is(false)) continue;
    waiting_.push_back({place, order, {}, {}, KeptNumber(order.level), KeptNumber(order.amount, !is_exit(order.verb))});
  }
}

std::vector<Order> WaitingOrders::possible(const Placement& placement) const {
  std::vector<Order> orders;
  orders.reserve(waiting_.size());
  for (const Waiting& each : waiting_) orders.push_back(placement[each.place].order);
  return orders;
}

std::vector<Order> WaitingOrders::orders() const {
  std::vector<Order> orders;
  for (const Waiting& each : waiting_) {
    Order& order = orders.emplace_back(each.model);
    order.stands = each.stands;
    order.level = order.unrounded_level = each.level.get();
    order.amount = each.amount.get();
    if (!order.had_an_amount.is_known()) order.had_an_amount = each.had_an_amount;
  }
  return orders;
}

FixedExits WaitingOrders::exits() const {
  FixedExits exits = exits_;
  exits.stop_loss.amount = stop_loss_.get();
  exits.take_profit.amount = take_profit_.get();
  exits.trailing_stop.amount = trailing_stop_.get();
  exits.max_bars = max_bars_.get();
  return exits;
}

void WaitingOrders::keep(const std::vector<Order>& orders, const FixedExits& exits) {
  for (auto order = orders.begin(); Waiting& each : waiting_) {
    // What cannot stand here is false already.
    if (const Order& own = *order++; !own.stands.is(false)) {
      each.stands = own.stands;
      each.had_an_amount = own.had_an_amount;
      each.level.set(own.level);
      each.amount.set(own.amount);
    }
  }
  stop_loss_.set(exits.stop_loss.amount);
  take_profit_.set(exits.take_profit.amount);
  trailing_stop_.set(exits.trailing_stop.amount);
  max_bars_.set(exits.max_bars);
}

void WaitingOrders::update(const std::vector<Order>& orders) {
  for (auto order = orders.begin(); Waiting& each : waiting_) {
    each.stands = order->stands;
    each.amount.set(order++->amount);
  }
}

void WaitingOrders::clear() {
  for (Waiting& each : waiting_) each.stands = false;
}

}  // namespace backsweep::trading::account
