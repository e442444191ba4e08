#include "trading/account/portfolio/decider.h"

#include "plan/portfolio/decision_times.h"
#include "plan/step/units.h"

// The symbols that are held decide first, in any order, since they may give up slots and room. The others then decide
// from the highest score down, and only for as long as any could enter.

namespace backsweep::trading::account {

using plan::StepOp;
using plan::SymbolValue;
using plan::recorded::of_symbol;

Decider::Decider(const Job& job, const PriceReader& prices, plan::recorded::Recording& recording, const Purse& purse,
                 SymbolState& symbol, Score& score, Ends ends)
    : job_(job),
      portfolio_(*job.program.portfolio),
      prices_(prices),
      recording_(recording),
      symbol_(symbol),
      score_(score),
      ends_(std::move(ends)),
      is_every_bar_read_(plan::decides_at_every_bar(job.program, job.rules)),
      admits_held_(
          portfolio_.max_size != kNoExpr ||
          (portfolio_.has_limits() && std::ranges::count(job.program.orders, Verb::kHold, &OrderStatement::verb) > 0)),
      first_bars_input_(recording.take_inputs(1 + plan::account_cycles(job.program))),
      order_input_(recording.take_inputs(1)),
      admission_(portfolio_, purse) {
  {
    const plan::recorded::BySymbol by_symbol;
    carried_numbers_.resize(recording.inner().carried);
    carried_flags_.resize(recording.inner().carried);
  }
  Decided model;
  plan::recorded::rehearse([&] { model = read(prices_.traded_bar(0)); });
  const plan::recorded::BySymbol by_symbol;
  symbol.waiting.emplace(model.placement, model.exits);
  awaits_admission_.emplace();
  max_positions_.emplace(model.limits.max_positions);
  max_size_.emplace(model.limits.max_size);
}

plan::StepId Decider::for_symbol(const plan::Step& step, const Bar& bar) {
  const auto own_item = [&] { return Number::of(step.in[0]) + bar.symbol * recording_.inner().memory; };
  switch (step.op) {
    case StepOp::kInput: return of_symbol(SymbolValue::kInputNow, step.slot, step.is_flag);
    case StepOp::kFirstBar: return of_symbol(SymbolValue::kInput, first_bars_input_ + step.slot);
    case StepOp::kBar: return bar.number.step();
    case StepOp::kStarting: return (bar.number <= Number::of(step.in[0])).step();
    case StepOp::kCarried:
      return step.is_flag ? Flag(carried_flags_[step.slot]).step() : Number(carried_numbers_[step.slot]).step();
    case StepOp::kLoad: return load(own_item()).step();
    case StepOp::kStore: store(own_item(), Number::of(step.in[1])); return step.in[1];
    default: return symbol_.account.replace(step, bar);
  }
}

Decider::Decided Decider::read(const Bar& bar) {
  const auto carry = [&](const plan::Step& step, plan::StepId next) {
    step.is_flag ? void(carried_flags_[step.slot] = Flag::of(next))
                 : void(carried_numbers_[step.slot] = Number::of(next));
  };
  const DecisionSteps decisions = decisions_of(
      job_.program, recording_.include([&](const plan::Step& step) { return for_symbol(step, bar); }, carry));
  const FixedExits exits = symbol_.placer.fixed_exits(decisions);
  symbol_.account.set_next_exits(exits);
  return {symbol_.placer.place(decisions, bar),
          exits,
          {decisions.max_positions, decisions.max_size},
          bar.time >= decisions.first_bar && !ends_(bar)};
}

void Decider::decide(Flag may_decide) {
  admission_.begin();
  decide_held(may_decide);
  const auto is_constant = [&](ExprId id) { return id == kNoExpr || job_.program.exprs[id].is_constant; };
  // A log counts the entries that are turned away.
  const bool may_stop_early = !is_every_bar_read_ && !score_.request().needs_log &&
                              is_constant(portfolio_.max_positions) && is_constant(portfolio_.max_size);
  const auto goes_on = [&] {
    if (!may_stop_early) return Flag(true);
    return admission_.is_open({max_positions_->get(), max_size_->get()}) || (admits_held_ && held_to_admit_ > 0);
  };
  plan::recorded::for_symbols_in_order(goes_on(), order_input_, [&] {
    const Bar bar = prices_.traded_bar(0);
    decide_flat(bar, may_decide);
    if (admits_held_) when(held_to_admit_ > 0, [&] { when(*awaits_admission_, [&] { admit_held(bar); }); });
    return goes_on();
  });
}

void Decider::decide_held(Flag may_decide) {
  Account& account = symbol_.account;
  plan::recorded::for_each_symbol(*symbol_.is_active, [&] {
    const Bar bar = prices_.traded_bar(0);
    when(account.is_held() && bar.number >= 0, [&] {
      account.assume(true);
      const Decided decided = read(bar);
      std::vector<Order> orders = symbol_.waiting->possible(decided.placement);
      for (Order& order : orders) order.stands = order.stands && may_decide;
      count_notices(decided.placement, may_decide, score_);
      symbol_.waiting->keep(orders, decided.exits);
      max_positions_->set(decided.limits.max_positions);
      max_size_->set(decided.limits.max_size);
      *symbol_.has_orders = any_stands(orders);
      account.assume({});
    });
    count_claim(bar);
  });
}

void Decider::count_claim(const Bar& bar) {
  std::vector<Order> orders = symbol_.waiting->orders();
  const Claim claim(symbol_.account, bar, orders);
  symbol_.waiting->update(orders);
  if (!portfolio_.has_limits()) return;
  admission_.count(claim, orders, bar.number < 0);
  if (!admits_held_) return;
  Flag enters = false;
  for (const Order& order : orders) enters = enters || claim.units_of(order) > 0;
  const Flag awaits = enters && bar.number >= 0 && (portfolio_.max_size != kNoExpr || !claim.keeps_slot());
  *awaits_admission_ = awaits;
  held_to_admit_ += count_of(awaits);
}

void Decider::decide_flat(const Bar& bar, Flag may_decide) {
  Account& account = symbol_.account;
  // Most symbols ask for nothing, and unless they must remember that, their own variables are not even read.
  when(!is_every_bar_read_ || !account.is_held(), [&] {
    account.assume(false);
    const Decided decided = read(bar);
    Flag asks = false;
    for (const AskedOrder& asked : decided.placement) asks = asks || asked.asks_to_enter;
    when(asks, [&] {
      account.assume({});
      when(!account.is_held() && decided.is_ready && may_decide, [&] {
        account.assume(false);
        std::vector<Order> orders = symbol_.waiting->possible(decided.placement);
        const Flag is_open = admission_.is_open(decided.limits);
        if (portfolio_.has_limits()) admission_.admit(Claim(account, bar, orders), decided.limits, orders);
        for (Order& order : orders) order.stands = order.stands && is_open;
        count_notices(decided.placement, is_open, score_);
        symbol_.waiting->keep(orders, decided.exits);
        *symbol_.has_orders = *symbol_.is_active = any_stands(orders);
      });
    });
    account.assume({});
  });
}

void Decider::admit_held(const Bar& bar) {
  std::vector<Order> orders = symbol_.waiting->orders();
  admission_.admit(Claim(symbol_.account, bar, orders), {max_positions_->get(), max_size_->get()}, orders);
  symbol_.waiting->update(orders);
  *awaits_admission_ = false;
  held_to_admit_ -= 1;
}

}  // namespace backsweep::trading::account
