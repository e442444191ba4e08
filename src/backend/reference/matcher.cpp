#include "backend/reference/matcher.h"

#include <iterator>

namespace backsweep::reference {

std::vector<Order> Matcher::waiting(const Test& test) const {
  std::vector<Order> found;
  std::ranges::copy_if(decision_.orders, std::back_inserter(found), test);
  return found;
}

// In the order in which equal levels fill.
std::vector<Order> Matcher::exits_of_position(OrderKind kind) const {
  if (!account_.position()) return {};
  const Position& held = *account_.position();
  std::vector<Order> orders;
  const auto add_level = [&](const std::optional<Offset>& offset, double from, ExitReason reason) {
    if (!offset) return;
    Order& order = orders.emplace_back(whole_exit(held.side, kind, reason));
    order.level = bar_.on_tick(offset->level(from, order.direction()), rules_.tick, order.direction());
  };
  const auto add_placed = [&](bool by_statements) {
    for (const Order& order : decision_.orders) {
      if (order.verb == exit_of(held.side) && order.kind == kind && (order.line > 0) == by_statements)
        orders.push_back(order);
    }
  };
  const bool are_stops = kind == OrderKind::kStop;
  add_level(are_stops ? held.exits.stop_loss : held.exits.take_profit, held.first_fill,
            are_stops ? ExitReason::kStopLoss : ExitReason::kTakeProfit);
  add_placed(false);
  if (are_stops) add_level(held.exits.trailing_stop, held.best_price, ExitReason::kTrailingStop);
  add_placed(true);
  if (are_stops && account_.is_alone())
    orders.push_back(whole_exit(held.side, kind, ExitReason::kLiquidation, account_.liquidation_price()));
  return orders;
}

std::vector<Order> Matcher::own_orders(OrderKind exits, OrderKind adds) const {
  std::vector<Order> orders = exits_of_position(exits);
  for (const Order& order : decision_.orders) {
    if (is_entry(order.verb) && order.kind == adds && account_.holds(side_of(order.verb))) orders.push_back(order);
  }
  return orders;
}

std::vector<Order> Matcher::standing(const Bar& bar) const {
  Matcher at_close = *this;
  at_close.bar_ = bar;
  std::vector<Order> orders = decision_.orders;
  for (const OrderKind kind : {OrderKind::kStop, OrderKind::kLimit}) {
    std::ranges::copy_if(at_close.exits_of_position(kind), std::back_inserter(orders),
                         [](const Order& order) { return order.number < 0; });
  }
  return orders;
}

bool Matcher::is_reached(const Order& order, double price) const {
  const double through = order.kind == OrderKind::kLimit ? rules_.limit_through_ticks * rules_.tick : 0;
  return order.kind == OrderKind::kMarket ||
         bar_.reaches(price, order.level + order.direction() * through, order.direction());
}

// They all lie one way. Of two that tie, the earlier stays.
std::optional<Order> Matcher::nearest_reached(const std::vector<Order>& orders, double price) const {
  std::optional<Order> nearest;
  for (const Order& order : orders) {
    if (is_reached(order, price) && !(nearest && bar_.reaches(order.level, nearest->level, order.direction())))
      nearest = order;
  }
  return nearest;
}

void Matcher::run(const Bar& bar) {
  bar_ = bar;
  fill_market_orders(Moment::kOpen, bar.open);
  for (const OrderKind kind : {OrderKind::kStop, OrderKind::kLimit}) {
    while (const auto order = nearest_reached(exits_of_position(kind), bar.open)) fill(*order, Moment::kOpen, bar.open);
  }
  const std::int64_t touched_both = history_.notices.touched_both;
  order_matters_ = touches_both_ways();
  if (account_.position()) meet_own_orders();
  fill_other_entries();
  if (order_matters_ && history_.notices.touched_both == touched_both) ++history_.notices.order_mattered;
}

void Matcher::fill_at_close(const Bar& bar) {
  bar_ = bar;
  fill_market_orders(Moment::kClose, bar.close);
}

// At the open, also the entries that it is at or past.
void Matcher::fill_market_orders(Moment moment, double price) {
  const auto fill_all = [&](const Test& test) {
    for (std::vector<Order> orders; !(orders = waiting(test)).empty();) fill(orders.front(), moment, price);
  };
  fill_all([](const Order& order) { return is_exit(order.verb) && order.kind == OrderKind::kMarket; });
  fill_all([](const Order& order) { return order.verb == Verb::kHold; });
  fill_all([&](const Order& order) {
    return is_entry(order.verb) &&
           (moment == Moment::kOpen ? is_reached(order, price) : order.kind == OrderKind::kMarket);
  });
}

bool Matcher::touches_both_ways() const {
  std::vector<Order> orders = waiting([](const Order& order) { return is_entry(order.verb); });
  for (const OrderKind kind : {OrderKind::kStop, OrderKind::kLimit})
    std::ranges::copy(exits_of_position(kind), std::back_inserter(orders));
  const auto touches = [&](double direction) {
    return std::ranges::any_of(orders, [&](const Order& order) {
      return order.direction() == direction && is_reached(order, bar_.furthest(direction));
    });
  };
  return touches(1) && touches(-1);
}

void Matcher::meet_own_orders() {
  const double ahead = sign(account_.position()->side), worse = bar_.furthest(-ahead), better = bar_.furthest(ahead);
  const bool touches_target = nearest_reached(exits_of_position(OrderKind::kLimit), better).has_value();
  bool has_stopped = false, has_added = false;
  while (const auto order = nearest_reached(own_orders(OrderKind::kStop, OrderKind::kLimit), worse)) {
    has_added |= fill(*order, Moment::kInside, order->level);
    has_stopped |= is_exit(order->verb);
  }
  if (has_stopped && touches_target) ++history_.notices.touched_both;
  if (!account_.position()) return void(history_.trades.back().touched_both = touches_target);

  while (true) {
    std::vector<Order> orders = own_orders(OrderKind::kLimit, OrderKind::kStop);
    if (has_added) std::erase_if(orders, [](const Order& order) { return is_exit(order.verb); });
    const auto order = nearest_reached(orders, better);
    if (!order) break;
    has_added |= fill(*order, Moment::kInside, order->level);
  }
  if (auto& held = account_.position()) {
    if (ahead * (better - held->best_price) > 0) held->best_price = better;
    held->see(worse);
    held->see(better);
  }
}

void Matcher::fill_other_entries() {
  std::optional<Order> latest;
  while (true) {
    std::optional<Order> next;
    const auto distance = [&](const Order& order) { return std::abs(order.level - bar_.open); };
    for (const Order& order : decision_.orders) {
      if (!is_entry(order.verb) || !is_reached(order, bar_.furthest(order.direction()))) continue;
      const double band = std::max(bar_.least_band, kTieBand * std::abs(bar_.open));
      if (!next || distance(*next) - distance(order) > band) next = order;
    }
    if (!next) break;
    if (fill(*next, Moment::kInside, next->level)) latest = next;
  }
  if (!latest || !account_.position()) return;

  const double ahead = sign(account_.position()->side);
  const auto worse_of = [&](double a, double b) { return ahead * a < ahead * b ? a : b; };
  const bool by_close = latest->kind == OrderKind::kStop && rules_.entry_bar == EntryBar::kClose;
  const double tested = worse_of(by_close ? bar_.close : bar_.furthest(-ahead), latest->level);
  bool has_stopped = false;
  while (const auto stop = nearest_reached(exits_of_position(OrderKind::kStop), tested)) {
    fill(*stop, Moment::kInside, worse_of(stop->level, latest->level));
    has_stopped = true;
  }
  if (has_stopped && latest->kind == OrderKind::kStop && !by_close) ++history_.notices.entry_bar_stops;
  if (!account_.position()) return;
  account_.position()->see(bar_.close);
  order_matters_ |=
      latest->kind == OrderKind::kLimit && nearest_reached(exits_of_position(OrderKind::kLimit), bar_.furthest(ahead));
}

// Returns whether it entered.
bool Matcher::fill(const Order& order, Moment moment, double price) {
  std::erase_if(decision_.orders, [&](const Order& each) { return each.number == order.number; });
  const Quote quote{bar_, moment, price, order};
  const Side side = side_of(order.verb);
  if (order.verb == Verb::kHold) {
    hold(quote);
  } else if (is_entry(order.verb)) {
    if (account_.position() && !account_.holds(side)) exit(quote, account_.position()->units);
    return !account_.is_ruined() && account_.enter(quote, side, order.units, decision_.exits);
  } else if (account_.holds(side)) {
    exit(quote, order.units_closed(account_.position()->units, bar_, rules_.lot));
  }
  return false;
}

void Matcher::hold(const Quote& quote) {
  const Side side = quote.order.units > 0 ? Side::kLong : quote.order.units < 0 ? Side::kShort : Side::kFlat;
  if (account_.position() && !account_.holds(side)) exit(quote, account_.position()->units);
  const double held = std::abs(account_.signed_units()), wanted = std::abs(quote.order.units);
  if (account_.is_ruined() || std::abs(wanted - held) <= kTieBand * std::min(wanted, held)) return;
  wanted > held ? void(account_.enter(quote, side, wanted - held, decision_.exits)) : exit(quote, held - wanted);
}

void Matcher::exit(const Quote& quote, double units) {
  if (units == 0) return;
  const Side side = account_.position()->side;
  const ExitReason reason = quote.order.reason;
  account_.exit(quote, units, reason);
  if (account_.position()) return;
  std::erase_if(decision_.orders,
                [&](const Order& order) { return order.verb == entry_of(side) || account_.is_ruined(); });
  if (reason != ExitReason::kSignal && reason != ExitReason::kSessionEnd) decider_.block(side);
}

}  // namespace backsweep::reference
