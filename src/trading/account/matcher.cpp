#include "trading/account/matcher.h"

#include <algorithm>
#include <iterator>

namespace backsweep::trading::account {
namespace {

using Orders = std::vector<Order>;

bool fills_at_close(const TradingRules& rules, const Order& order) {
  return order.is_market() && (rules.fill == Fill::kClose || order.reason == ExitReason::kSessionEnd);
}

template <class Test>
Orders those_of(const Orders& orders, Test test) {
  Orders found;
  std::ranges::copy_if(orders, std::back_inserter(found), test);
  return found;
}

Orders standing_in_bar(const TradingRules& rules, const OrderBook& book, const Bar& bar) {
  return those_of(book.standing(bar), [&](const Order& order) { return !fills_at_close(rules, order); });
}

Flag is_reached(const TradingRules& rules, const Bar& bar, const Order& order, Number price) {
  if (order.is_market()) return true;
  const Number through = order.kind == OrderKind::kLimit ? rules.limit_through_ticks * bar.tick : 0;
  return bar.reaches(price, order.level + order.direction() * through, order.direction());
}

/// The best of the orders that were offered so far.
struct Choice {
  void offer(const Order& order, Flag is_better) {
    number = either(is_better, order.number, number);
    price = is_made.is(false) ? order.level : either(is_better, order.level, price);
    is_made = is_made || is_better;
  }

  Flag is_made = false;
  Number number = -1;
  Number price;
};

/// Exits at the market, then a `hold`, then the entries that the price is at or past, as they were written.
Choice first_in_turn(const TradingRules& rules, const Bar& bar, const Orders& orders, Number price) {
  Orders in_turn = those_of(orders, [](const Order& order) { return order.is_market() || is_entry(order.verb); });
  std::ranges::stable_sort(in_turn, {}, [](const Order& order) {
    return is_exit(order.verb) ? 0 : is_entry(order.verb) ? 2 : 1;
  });
  Choice choice;
  for (const Order& order : in_turn)
    choice.offer(order, order.stands && is_reached(rules, bar, order, price) && !choice.is_made);
  choice.price = price;
  return choice;
}

/// The order in which equal levels fill.
int precedence(const Order& order) {
  if (is_entry(order.verb)) return 5;
  if (!order.is_of_position) return order.line == 0 ? 1 : 3;
  return order.reason == ExitReason::kLiquidation ? 4 : order.reason == ExitReason::kTrailingStop ? 2 : 0;
}

/// One bar that touches some order. Each turn of a loop chooses one, in the first phase that has any left, and fills
/// it.
class Matcher {
 public:
  Matcher(const TradingRules& rules, Account& account, OrderBook& book, Score& score, const Bar& bar)
      : rules_(rules), account_(account), book_(book), score_(score), bar_(bar) {}

  void run() {
    plan::recorded::repeat(true, [&] {
      chosen_ = -1.0;
      choose();
      const Flag has_chosen = chosen_ >= 0;
      when(has_chosen, [&] { fill(); });
      return has_chosen;
    });
    finish();
  }

 private:
  enum Phase : std::uint8_t {
    kAtMarket,
    kStopsAtOpen,
    kTargetsAtOpen,
    kToWorse,
    kToBetter,
    kOtherEntries,
    kStopsAfterEntry
  };

  Orders standing() const { return standing_in_bar(rules_, book_, bar_); }
  Flag is_from(Phase phase) const { return phase_ >= static_cast<int>(phase); }
  Flag touches(const Order& order) const {
    return order.stands && is_reached(rules_, bar_, order, bar_.furthest(order.direction()));
  }

  Flag touches_any(const Orders& orders) const {
    Flag any = false;
    for (const Order& order : orders) any = any || touches(order);
    return any;
  }

  /// The held side's exits of one kind, and if it is given, its adds of another.
  Orders own_orders(OrderKind exits, OrderKind adds = OrderKind::kMarket) const {
    Orders orders = those_of(standing(), [&](const Order& order) {
      return !order.is_market() && order.kind == (is_exit(order.verb) ? exits : adds);
    });
    for (Order& order : orders) order.stands = order.stands && account_.holds(order.side());
    std::erase_if(orders, [](const Order& order) { return order.stands.is(false); });
    std::ranges::stable_sort(orders, {}, precedence);
    return orders;
  }

  Orders resting_entries() const {
    return those_of(standing(), [](const Order& order) { return is_entry(order.verb) && !order.is_market(); });
  }

  /// Those that stand all lie one way. Of two that tie, the earlier stays.
  template <class PriceFor>
  Choice nearest_reached(const Orders& orders, PriceFor price_for) const {
    Choice choice;
    for (const Order& order : orders) {
      const Flag is_no_nearer = choice.is_made && bar_.is_no_nearer(order.level, choice.price, order.direction());
      choice.offer(order, order.stands && is_reached(rules_, bar_, order, price_for(order)) && !is_no_nearer);
    }
    return choice;
  }

  Choice nearest_at_open(OrderKind kind) const {
    Choice choice = nearest_reached(own_orders(kind), [&](const Order& /*order*/) { return bar_.open; });
    choice.price = bar_.open;
    return choice;
  }

  Choice nearest_touched(const Orders& orders) const {
    return nearest_reached(orders, [&](const Order& order) { return bar_.furthest(order.direction()); });
  }

  Choice nearest_other_entry() const {
    const auto distance = [&](Number level) { return abs(level - bar_.open); };
    Choice choice;
    for (const Order& order : resting_entries()) {
      const Flag is_nearer =
          !choice.is_made || distance(choice.price) - distance(order.level) > bar_.band_at(bar_.open);
      choice.offer(order, touches(order) && is_nearer);
    }
    return choice;
  }

  Flag tests_stops_by_close() const { return rules_.entry_bar == EntryBar::kClose && latest_is_stop_; }

  Choice nearest_stop_after_entry() const {
    const auto no_better_than_entry = [&](Number price, Flag is_long) {
      return either(is_long, min(price, latest_level_), max(price, latest_level_));
    };
    Choice choice = nearest_reached(own_orders(OrderKind::kStop), [&](const Order& stop) {
      const Number tested = either(tests_stops_by_close(), bar_.close, bar_.furthest(stop.direction()));
      return no_better_than_entry(tested, stop.side() == Side::kLong);
    });
    choice.price = no_better_than_entry(choice.price, account_.ahead() > 0);
    return choice;
  }

  /// `end` runs once, when the phase has no order left.
  void try_phase(Phase phase, Flag applies, const std::function<Choice()>& find,
                 const std::function<void()>& end = {}) {
    when(chosen_ < 0 && phase_ <= static_cast<int>(phase) && applies, [&] {
      const Choice choice = find();
      if (!choice.is_made.is(false)) {
        phase_ = static_cast<double>(phase);
        chosen_ = choice.number;
        price_ = choice.price;
      }
      if (end) when(!choice.is_made, end);
    });
  }

  void choose() {
    try_phase(kAtMarket, true, [&] { return first_in_turn(rules_, bar_, standing(), bar_.open); });
    try_phase(kStopsAtOpen, true, [&] { return nearest_at_open(OrderKind::kStop); });
    try_phase(kTargetsAtOpen, true, [&] { return nearest_at_open(OrderKind::kLimit); }, [&] { look_at_range(); });
    try_phase(kToWorse, true, [&] { return nearest_touched(own_orders(OrderKind::kStop, OrderKind::kLimit)); });
    const auto to_better = [&] {
      Orders orders = own_orders(OrderKind::kLimit, OrderKind::kStop);
      for (Order& order : orders) order.stands = order.stands && !(is_exit(order.verb) && has_added_);
      return nearest_touched(orders);
    };
    try_phase(kToBetter, true, to_better, [&] { account_.hold_through(bar_); });
    if (resting_entries().empty()) return;
    try_phase(kOtherEntries, true, [&] { return nearest_other_entry(); });
    try_phase(kStopsAfterEntry, has_latest_, [&] { return nearest_stop_after_entry(); });
  }

  void look_at_range() {
    const Orders targets = own_orders(OrderKind::kLimit);
    Flag rises = false, falls = false;
    for (const Orders& orders : {resting_entries(), own_orders(OrderKind::kStop), targets}) {
      for (const Order& order : orders) {
        Flag& way = order.direction() > 0 ? rises : falls;
        way = way || touches(order);
      }
    }
    order_matters_ = rises && falls;
    touches_target_ = touches_any(targets);
  }

  void fill() {
    const Orders orders = standing();
    const ChosenOrder order(orders, chosen_);
    const Flag is_inside = is_from(kToWorse), is_to_worse = is_inside && !is_from(kToBetter);
    const Flag exits = order.is([](const Order& each) { return is_exit(each.verb); });
    const Number price = price_;
    const Flag has_entered = book_.fill(
        orders, chosen_,
        {.bar = bar_, .is_inside = is_inside, .price = price, .touched_both = is_to_worse && touches_target_});
    has_added_ = has_added_ || (has_entered && is_inside);
    has_stopped_ = has_stopped_ || (exits && is_to_worse);
    if (resting_entries().empty()) return;
    const Flag is_latest = has_entered && is_from(kOtherEntries);
    has_latest_ = has_latest_ || is_latest;
    has_stopped_after_entry_ = is_from(kStopsAfterEntry);
    latest_level_ = either(is_latest, price, latest_level_);
    latest_is_stop_ = either_flag(is_latest, order.is([](const Order& each) { return each.kind == OrderKind::kStop; }),
                                  latest_is_stop_);
  }

  void finish() {
    if (!resting_entries().empty()) {
      when(has_latest_, [&] {
        score_.count(&Notices::entry_bar_stops, has_stopped_after_entry_ && latest_is_stop_ && !tests_stops_by_close());
        account_.see(bar_.close);
        order_matters_ = order_matters_ || (!Flag(latest_is_stop_) && touches_any(own_orders(OrderKind::kLimit)));
      });
    }
    const Flag touched_both = has_stopped_ && touches_target_;
    when(touched_both || order_matters_, [&] {
      score_.count(&Notices::touched_both, touched_both);
      score_.count(&Notices::order_mattered, !touched_both);
    });
  }

  const TradingRules& rules_;
  Account& account_;
  OrderBook& book_;
  Score& score_;
  const Bar& bar_;
  Variable<double> phase_, chosen_, price_;
  Variable<bool> order_matters_, touches_target_, has_stopped_, has_added_;
  // Of the latest entry that filled among the others.
  Variable<bool> has_latest_, latest_is_stop_, has_stopped_after_entry_;
  Variable<double> latest_level_;
};

void fill_at_market(const TradingRules& rules, OrderBook& book, const Bar& bar, bool is_at_close) {
  const auto standing = [&] {
    return those_of(book.standing(bar),
                    [&](const Order& order) { return fills_at_close(rules, order) == is_at_close; });
  };
  const Number price = is_at_close ? bar.close : bar.open;
  plan::recorded::repeat(any_stands(standing()), [&] {
    const Orders orders = standing();
    book.fill(orders, first_in_turn(rules, bar, orders, price).number,
              {.bar = bar, .is_at_close = is_at_close, .price = price});
    return any_stands(standing());
  });
}

void match(const TradingRules& rules, Account& account, OrderBook& book, Score& score, const Bar& bar) {
  if (std::ranges::all_of(standing_in_bar(rules, book, bar), &Order::is_market)) {
    fill_at_market(rules, book, bar, false);
    return account.hold_through(bar);
  }
  Flag has_work = false;
  for (const Order& order : standing_in_bar(rules, book, bar)) {
    const Flag applies = order.is_market() || !is_exit(order.verb) || account.holds(order.side());
    has_work = has_work || (order.stands && applies && is_reached(rules, bar, order, bar.furthest(order.direction())));
  }
  account.hold_through(bar, !has_work);
  when(has_work, [&] { Matcher(rules, account, book, score, bar).run(); });
}

}  // namespace

void fill_at_close(const TradingRules& rules, OrderBook& book, const Bar& bar) {
  fill_at_market(rules, book, bar, true);
}

void run_bar(const TradingRules& rules, const PriceReader& prices, int bars_on, Account& account, OrderBook& book,
             Score& score) {
  prices.for_each_finer(bars_on, [&](const PriceReader::FinerBar& finer) {
    const Bar bar = prices.bar(finer);
    account.pay_carry(bar, prices.at(Table::kFundingDue, finer), prices.funded_before(finer),
                      prices.at(Table::kDaysPassed, finer));
    match(rules, account, book, score, bar);
  });
}

}  // namespace backsweep::trading::account
