#include "trading/account/placer.h"

namespace backsweep::trading::account {

void count_notices(const Placement& placement, Flag decides, Score& score) {
  Flag has_notice = false;
  for (const AskedOrder& asked : placement) has_notice = has_notice || asked.is_bad() || asked.is_under_lot;
  when(decides && has_notice, [&] {
    for (const AskedOrder& asked : placement) {
      score.count(&Notices::skipped_bad_value, asked.is_bad());
      score.count(&Notices::skipped_under_lot, asked.is_under_lot);
    }
  });
}

void Placer::block(Side side, Flag condition) {
  if (job_.rules.reentry == Reentry::kFresh) is_blocked(side) = is_blocked(side) || condition;
}

FixedExits Placer::fixed_exits(const DecisionSteps& decisions) const {
  const auto offset = [&](Output output, Unit unit) {
    return Offset{decisions.holds(output), decisions.number(output), unit};
  };
  const Program& program = job_.program;
  return {offset(Output::kStopLoss, program.stop_loss_unit), offset(Output::kTakeProfit, program.take_profit_unit),
          offset(Output::kTrailingStop, program.trailing_stop_unit), decisions.holds(Output::kMaxBars),
          decisions.number(Output::kMaxBars)};
}

Flag Placer::is_wanted(Side side, const DecisionSteps& decisions) {
  const Flag holds = decisions.holds(by_side(side, Output::kLong, Output::kShort));
  const Flag stays_blocked = job_.rules.reentry == Reentry::kFresh && is_blocked(side) && holds;
  is_blocked(side) = stays_blocked;
  return holds && !decisions.holds(by_side(side, Output::kShort, Output::kLong)) &&
         !decisions.holds(by_side(side, Output::kExitLong, Output::kExitShort)) && !stays_blocked;
}

Placement Placer::place(const DecisionSteps& decisions, const Bar& bar) {
  Placement placement;
  std::vector<Order> outputs;
  place_outputs(decisions, bar, outputs);
  for (const Order& order : outputs)
    placement.push_back(
        {.order = order, .is_asked_for = order.stands, .asks_to_enter = is_entry(order.verb) && order.stands});
  for (auto values = decisions.statements.begin(); const OrderStatement& statement : job_.program.orders) {
    place(statement, *values++, bar, placement);
  }
  return placement;
}

Order Placer::output_entry(Side side, const DecisionSteps& decisions, const Bar& bar) {
  const Number size = either(decisions.holds(Output::kSize), decisions.number(Output::kSize), 1);
  Order entry{.verb = side == Side::kLong ? Verb::kBuy : Verb::kShort,
              .kind = job_.program.entry_order,
              .unit = account_.is_alone() ? Amount::kSize : Amount::kUnits,
              .stands = is_wanted(side, decisions) && !account_.holds(side),
              .amount = size,
              .had_an_amount = size > 0};
  if (!entry.is_market()) entry.at(decisions.number(Output::kEntryPrice), bar);
  if (account_.is_alone()) return entry;
  const Number price = entry.is_market() ? bar.close : entry.level;
  entry.had_an_amount = entry.had_an_amount && price > 0;
  entry.amount = either(entry.had_an_amount, max(account_.units_for(size * account_.equity(bar), price, bar), 0), 0);
  return entry;
}

void Placer::place_outputs(const DecisionSteps& decisions, const Bar& bar, std::vector<Order>& orders) {
  // A market entry closes the other side itself. An order may never fill, so the position keeps its own exits.
  Flag reverses = false;
  for (const Side side : kSides) {
    orders.push_back(output_entry(side, decisions, bar));
    if (orders.back().is_market()) reverses = reverses || orders.back().stands;
  }
  for (const Side side : kSides) {
    const Flag stays = account_.holds(side) && !reverses;
    const Flag is_signalled = decisions.holds(by_side(side, Output::kExitLong, Output::kExitShort));
    const Flag has_run_out = account_.next_exits().has_max_bars && bar.number >= account_.last_bar();
    orders.push_back(whole_exit(side, OrderKind::kMarket, ExitReason::kSignal, stays && is_signalled));
    orders.push_back(whole_exit(side, OrderKind::kMarket, ExitReason::kMaxBars, stays && !is_signalled && has_run_out));
  }
  for (const Side side : kSides) {
    const auto add = [&](Output output, OrderKind kind, ExitReason reason) {
      orders.push_back(whole_exit(side, kind, reason, decisions.holds(output)).at(decisions.number(output), bar));
    };
    add(by_side(side, Output::kExitStopLong, Output::kExitStopShort), OrderKind::kStop, ExitReason::kStopLoss);
    add(by_side(side, Output::kExitLimitLong, Output::kExitLimitShort), OrderKind::kLimit, ExitReason::kTakeProfit);
  }
}

void Placer::place(const OrderStatement& statement, const DecisionSteps::Statement& values, const Bar& bar,
                   Placement& placement) const {
  Order order{.verb = statement.verb, .kind = statement.kind, .line = statement.line};
  const Number amount = values.amount;
  Flag makes_sense = is_entry(order.verb) || (is_finite(amount) && (order.verb == Verb::kHold || amount >= 0));
  if (statement.unit == Amount::kShare) makes_sense = makes_sense && amount <= 1 + kTieBand;
  Flag is_level_finite = true;
  if (!order.is_market()) {
    const bool must_be_positive = order.direction() < 0 && !job_.market.allows_negative();
    makes_sense = makes_sense && (must_be_positive ? values.level_is_positive : is_finite(values.level));
    is_level_finite = !must_be_positive || values.level < kNever;
    order.at(values.level, bar);
  }
  AskedOrder asked{
      .is_asked_for = values.when,
      .makes_sense = makes_sense && is_level_finite,
      .makes_sense_if_unreached = makes_sense,
      .asks_to_enter = values.when && (order.verb == Verb::kHold ? !(abs(amount) <= 0) : is_entry(order.verb))};
  order.stands = values.when && asked.makes_sense;

  const Number price = order.is_market() ? bar.close : order.level;
  const Number cash = statement.unit == Amount::kSize ? amount * account_.equity(bar) : amount;
  const bool is_in_units = statement.unit == Amount::kUnits;
  if (is_exit(order.verb)) {
    order.unit = statement.unit;
    order.amount = amount;
    if (!order.is_market())
      order.reason = order.kind == OrderKind::kStop ? ExitReason::kStopLoss : ExitReason::kTakeProfit;
  } else if (order.verb == Verb::kHold) {
    const Number units = is_in_units ? amount : cash / (price * bar.point_value), kept = bar.in_lots(abs(units));
    order.amount = bar.lot.is(0) ? units : either(units < 0, -kept, kept);
    asked.is_under_lot = !bar.lot.is(0) && order.stands && kept <= 0 && abs(units) > 0 && !account_.is_held();
    for (AskedOrder& earlier : placement) {
      if (earlier.order.verb == Verb::kHold) earlier.order.stands = earlier.order.stands && !order.stands;
    }
  } else {
    order.had_an_amount = amount > 0 && (is_in_units || price > 0);
    const Number units = is_in_units ? bar.in_lots(amount) : max(account_.units_for(cash, price, bar), 0);
    order.amount = either(order.had_an_amount, units, 0);
  }
  asked.order = order;
  placement.push_back(asked);
}

}  // namespace backsweep::trading::account
