#include "trading/account/order_book.h"

namespace backsweep::trading::account {
namespace {

bool is_an_exit(const Order& order) { return is_exit(order.verb); }
bool is_an_entry(const Order& order) { return is_entry(order.verb); }
bool is_a_hold(const Order& order) { return order.verb == Verb::kHold; }
bool is_a_limit(const Order& order) { return order.kind == OrderKind::kLimit; }
Number amount_of(const Order& order) { return order.amount; }

/// The side that is held once it has filled: 1, 0 or -1. For an exit, the side that it closes.
Number side_for(const Order& order) {
  return is_a_hold(order) ? either(order.amount > 0, 1, either(order.amount < 0, -1, 0)) : sign(order.side());
}

}  // namespace

OrderBook::OrderBook(Account& account, Placer& placer, std::vector<Order> placed)
    : account_(account), placer_(placer), placed_(std::move(placed)) {
  for (const Order& order : placed_) is_waiting_.emplace_back(order.stands);
}

std::vector<Order> OrderBook::standing(const Bar& bar) const {
  std::vector<Order> orders = placed_;
  for (std::size_t i = 0; i < orders.size(); ++i) orders[i].stands = is_waiting_[i];
  for (const Order& level : account_.levels(bar)) orders.push_back(level);
  for (int number = 0; Order& order : orders) order.number = number++;
  return orders;
}

Flag OrderBook::fill(std::span<const Order> orders, Number chosen, Quote quote) {
  const ChosenOrder order(orders, chosen);
  const Bar& bar = quote.bar;
  for (const Order& each : orders) {
    if (each.is_of_position) continue;
    is_waiting_[each.number] = is_waiting_[each.number] && !(chosen >= each.number && !(chosen >= each.number + 1));
  }
  quote.is_limit = order.is(is_a_limit);
  quote.is_only_touched = quote.is_limit && quote.is_inside && order.among(is_a_limit, [&](const Order& each) {
    return bar.reaches(quote.price, bar.furthest(each.direction()), each.direction());
  });
  quote.reason = order.among(ChosenOrder::any, [](const Order& each) { return Number(static_cast<int>(each.reason)); });
  quote.exit_level =
      order.among(ChosenOrder::any, [](const Order& each) { return is_an_exit(each) ? each.level : kNoLevel; });

  const Flag exits = order.is(is_an_exit), holds = order.is(is_a_hold);
  const Number side = order.among(ChosenOrder::any, side_for), held = account_.units();
  const Flag holds_side = side.is(1)    ? account_.holds(Side::kLong)
                          : side.is(-1) ? account_.holds(Side::kShort)
                                        : account_.signed_units() * side > 0;
  const Flag can_oppose = side.is_known() && account_.ahead().is(side.known()) ? Flag(false) : account_.is_held();
  const Flag reverses = !exits && can_oppose && !holds_side;

  const Number asked = order.among(is_an_exit, [&](const Order& each) { return each.units_asked(held); });
  const Flag asks_for_all = order.among(is_an_exit, [](const Order& each) { return Flag(each.is_whole_exit()); }) ||
                            asked >= held * (1 - kTieBand);
  // A `hold` on the other side starts from nothing.
  const Number wanted = abs(order.among(is_a_hold, amount_of)), had = either(holds_side, held, 0);
  const Flag must_trade = holds && abs(wanted - had) > kTieBand * min(wanted, had);
  const Flag reduces = must_trade && wanted < had;

  const Flag is_whole = either_flag(exits, asks_for_all, !reduces);
  const Number closed = either(is_whole, held, either(reduces, held - wanted, bar.in_lots(asked)));
  const Flag blocks = order.is(
      [](const Order& each) { return each.reason != ExitReason::kSignal && each.reason != ExitReason::kSessionEnd; });
  when((reverses || reduces || (exits && holds_side)) && (is_whole || closed > 0),
       [&] { exit(quote, closed, is_whole, blocks); });

  const auto is_no_exit = [](const Order& each) { return !is_an_exit(each); };
  const auto of_entry = [&](auto get) {
    return order.among(is_no_exit, [&](const Order& each) { return Flag(get(each)); });
  };
  const Entry entry{
      .side = order.among(is_no_exit, side_for),
      .amount = either(holds, wanted - had, order.among(is_an_entry, amount_of)),
      .is_size = of_entry([](const Order& each) { return each.unit == Amount::kSize; }),
      .had_an_amount = of_entry([](const Order& each) { return each.had_an_amount; }),
      .may_repeat = of_entry([](const Order& each) { return is_an_entry(each) && each.is_market() && each.line > 0; })};
  Variable<bool> has_entered;
  when((order.is(is_an_entry) || (must_trade && !reduces)) && !(reverses && account_.is_ruined()),
       [&] { has_entered = account_.enter(quote, entry); });
  return has_entered;
}

void OrderBook::exit(const Quote& quote, Number units, Flag is_whole, Flag blocks) {
  const Flag was_long = account_.ahead() > 0, has_ended = account_.exit(quote, units, is_whole);
  const auto has_ended_on = [&](Side side) { return has_ended && (side == Side::kLong ? was_long : !was_long); };
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    if (is_an_exit(placed_[i])) continue;
    const Flag is_dropped = is_an_entry(placed_[i]) && has_ended_on(placed_[i].side());
    is_waiting_[i] = is_waiting_[i] && !is_dropped && !account_.is_ruined();
  }
  for (const Side side : kSides) placer_.block(side, blocks && has_ended_on(side));
}

}  // namespace backsweep::trading::account
