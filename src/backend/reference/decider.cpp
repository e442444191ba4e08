#include "backend/reference/decider.h"

#include <utility>

namespace backsweep::reference {
namespace {

double without_noise(Scaled amount) {
  return std::abs(amount.value) <= kTieBand * amount.scale && std::isfinite(amount.value) ? 0 : amount.value;
}

}  // namespace

void Decider::lift_blocks(int bar) {
  long_is_blocked_ &= signals_.holds(Output::kLong, bar);
  short_is_blocked_ &= signals_.holds(Output::kShort, bar);
}

bool Decider::is_wanted(Side side, int bar) {
  return signals_.holds(by_side(side, Output::kLong, Output::kShort), bar) &&
         !signals_.holds(by_side(side, Output::kShort, Output::kLong), bar) &&
         !signals_.holds(by_side(side, Output::kExitLong, Output::kExitShort), bar) && !is_blocked(side);
}

std::optional<double> Decider::number(Output output, int bar) const {
  const auto scaled = signals_.at(output, bar);
  return scaled ? std::optional(scaled->value) : std::nullopt;
}

Decision Decider::decide(const Bar& bar, double equity) {
  const auto offset = [&](Output output, Unit unit) {
    const auto amount = number(output, bar.number);
    return amount ? std::optional(Offset{*amount, unit}) : std::nullopt;
  };
  const Program& program = job_.program;
  Decision decision{.exits = {offset(Output::kStopLoss, program.stop_loss_unit),
                              offset(Output::kTakeProfit, program.take_profit_unit),
                              offset(Output::kTrailingStop, program.trailing_stop_unit),
                              number(Output::kMaxBars, bar.number)}};
  place_outputs(bar, equity, decision);
  for (const OrderStatement& statement : program.orders) {
    if (signals_.at(statement.when, bar.number).value != 0) place(statement, bar, equity, decision);
  }
  for (int number = 0; Order& order : decision.orders) order.number = number++;
  return decision;
}

void Decider::place_outputs(const Bar& bar, double equity, Decision& decision) {
  std::vector<Order>& orders = decision.orders;
  const auto add = [&](Order order) {
    order.level = bar.on_tick(order.level, job_.rules.tick, order.direction());
    orders.push_back(order);
  };
  for (const Side side : {Side::kLong, Side::kShort}) {
    if (!is_wanted(side, bar.number) || account_.holds(side)) continue;
    const Scaled size = signals_.at(Output::kSize, bar.number).value_or(Scaled{1, 1});
    add({.verb = entry_of(side),
         .kind = job_.program.entry_order,
         .level = number(Output::kEntryPrice, bar.number).value_or(kNone),
         .size = is_greater(size, {}) ? size.value : 0,
         .had_an_amount = is_greater(size, {})});
    decision.asks_to_enter = true;
    if (account_.is_alone()) continue;
    Order& entry = orders.back();
    const double price = entry.kind == OrderKind::kMarket ? bar.close : entry.level;
    const double units = account_.units_for(*std::exchange(entry.size, std::nullopt) * equity, price, bar);
    entry.had_an_amount &= price > 0;
    entry.units = entry.had_an_amount ? bar.in_lots(std::max(0.0, units), job_.rules.lot) : 0;
  }
  // A market entry closes the other side itself. An order may never fill, so the position keeps its own exits.
  const bool reverses = !orders.empty() && job_.program.entry_order == OrderKind::kMarket;
  if (const auto& held = account_.position(); held && !reverses) {
    const bool is_signalled = signals_.holds(by_side(held->side, Output::kExitLong, Output::kExitShort), bar.number);
    if (is_signalled || bar.number >= held->last_bar) {
      add(whole_exit(held->side, OrderKind::kMarket, is_signalled ? ExitReason::kSignal : ExitReason::kMaxBars));
    }
  }
  for (const Side side : {Side::kLong, Side::kShort}) {
    if (const auto level = number(by_side(side, Output::kExitStopLong, Output::kExitStopShort), bar.number)) {
      add(whole_exit(side, OrderKind::kStop, ExitReason::kStopLoss, *level));
    }
    if (const auto level = number(by_side(side, Output::kExitLimitLong, Output::kExitLimitShort), bar.number)) {
      add(whole_exit(side, OrderKind::kLimit, ExitReason::kTakeProfit, *level));
    }
  }
}

void Decider::place(const OrderStatement& statement, const Bar& bar, double equity, Decision& decision) {
  std::vector<Order>& orders = decision.orders;
  const TradingRules& rules = job_.rules;
  Order order{.verb = statement.verb, .kind = statement.kind, .line = statement.line};
  const double amount = without_noise(signals_.at(statement.amount, bar.number));
  decision.asks_to_enter |= is_entry(order.verb) || (order.verb == Verb::kHold && amount != 0);
  bool makes_sense = is_entry(order.verb) || (std::isfinite(amount) && (order.verb == Verb::kHold || amount >= 0));
  if (statement.unit == Amount::kShare) makes_sense &= amount <= 1 + kTieBand;
  if (statement.level != kNoExpr) {
    const Scaled level = signals_.at(statement.level, bar.number);
    const bool is_out_of_reach = order.direction() < 0 && !is_greater(level, {}) && !job_.market.allows_negative();
    makes_sense &= std::isfinite(level.value) && !is_out_of_reach;
    order.level = bar.on_tick(level.value, rules.tick, order.direction());
  }
  if (!makes_sense) return void(++decision.notices.skipped_bad_value);

  const double price = statement.level != kNoExpr ? order.level : bar.close;
  const double cash = statement.unit == Amount::kSize ? amount * equity : amount;
  if (is_exit(order.verb)) {
    (statement.unit == Amount::kShare ? order.share : order.units) = amount;
    if (order.kind != OrderKind::kMarket)
      order.reason = order.kind == OrderKind::kStop ? ExitReason::kStopLoss : ExitReason::kTakeProfit;
  } else if (order.verb == Verb::kHold) {
    const double units = statement.unit == Amount::kUnits ? amount : cash / (price * rules.point_value);
    order.units = std::copysign(bar.in_lots(std::abs(units), rules.lot), units);
    if (order.units == 0 && units != 0 && !account_.position()) ++decision.notices.skipped_under_lot;
    std::erase_if(orders, [](const Order& earlier) { return earlier.verb == Verb::kHold; });
  } else {
    order.had_an_amount = amount > 0 && (statement.unit == Amount::kUnits || price > 0);
    const double units = statement.unit == Amount::kUnits ? amount : account_.units_for(cash, price, bar);
    order.units = order.had_an_amount ? bar.in_lots(std::max(0.0, units), rules.lot) : 0;
  }
  orders.push_back(order);
}

}  // namespace backsweep::reference
