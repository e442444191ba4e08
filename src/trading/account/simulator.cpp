#include "trading/account/simulator.h"

#include "trading/account/matcher.h"
#include "trading/account/timetable.h"
#include "trading/account/watch.h"

// At most closes no order is near the next bar's range, and nothing is due. Such a close costs its decisions, a test of
// each order and a mark of equity. All else lies in one block, which places the orders and at once runs the next bar,
// so that no order has to last from one turn of the program to the next.

namespace backsweep::trading::account {
namespace {

class RunRecorder {
 public:
  RunRecorder(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
              const plan::StepProgram& decisions)
      : job_(job),
        rules_(job.rules),
        request_(request),
        prices_(job, tables),
        may_end_flat_(may_end_flat),
        recording_(decisions) {}

  plan::StepProgram record() {
    timetable_.open(purse_.money);
    const DecisionSteps decisions = decisions_of(
        job_.program, recording_.include([&](const plan::Step& step) { return account_.replace(step, bar_); }));
    account_.set_next_exits(placer_.fixed_exits(decisions));
    const Placement placement = placer_.place(decisions, bar_);
    const Flag acts = may_trade(job_, account_, placement, bar_, next_, is_deciding_) || bar_.number >= next_due_;
    const bool may_fill_at_close = !timetable_.must_end_flat().is(false) || rules_.fill == Fill::kClose;
    if (may_fill_at_close) {
      when(!acts, [&] { mark_close(); });
    } else {
      mark_close();
    }
    account_.hold_through(next_, !acts);
    when(acts, [&] {
      const Number first_decision = max(decisions.first_bar, constants_.first_bar);
      const Flag is_ready = bar_.number >= first_decision,
                 decides = is_ready && !account_.is_ruined() && !timetable_.must_end_flat();
      OrderBook book(account_, placer_, place(placement, decides));
      fill_at_close(rules_, book, bar_);
      if (may_fill_at_close) mark_close();
      const Flag has_begun = bar_.number >= constants_.first_bar, is_last = bar_.number >= constants_.last_bar;
      when(has_begun, [&] { log_.add_equity(score_.growth()); });
      when(is_last, [&] { finish(book, decides); });
      when(has_begun && !is_last, [&] { run_bar(rules_, prices_, 1, account_, book, score_); });
      is_deciding_ = is_ready && !is_last && !account_.is_ruined();
      const Number due = min(timetable_.next_due(account_.is_held()), either(is_ready, kNever, first_decision));
      next_due_ = either(is_last, kNever, either(has_begun, due, constants_.first_bar));
    });
    return recording_.finish();
  }

 private:
  std::vector<Order> place(const Placement& placement, Flag decides) {
    std::vector<Order> orders;
    for (const AskedOrder& asked : placement) {
      if (asked.order.stands.is(false)) continue;
      orders.push_back(asked.order);
      orders.back().stands = asked.order.stands && decides;
    }
    count_notices(placement, decides, score_);
    for (const Side side : kSides) {
      const Flag closes = timetable_.must_end_flat() && account_.holds(side);
      if (!closes.is(false)) orders.push_back(whole_exit(side, OrderKind::kMarket, ExitReason::kSessionEnd, closes));
    }
    return orders;
  }

  void mark_close() {
    const Number value = account_.signed_units() * bar_.close * rules_.point_value;
    score_.mark_close(bar_.number, account_.equity(bar_), value, prices_.at_bar(Table::kEndedDay),
                      prices_.at_bar(Table::kEndTime));
  }

  void finish(const OrderBook& book, Flag decides) {
    score_.finish(score_.closes_in_trades() + either(account_.is_held(), bar_.number - account_.entry_bar() + 1, 0));
    account_.log_open_position(bar_);
    log_.add(account_.next_exits(), decides, 0);
    for (const Order& order : book.standing(bar_)) {
      const Number cash = order.amount * account_.equity(bar_);
      const Number units = order.unit != Amount::kSize
                               ? order.amount
                               : max(account_.units_for(cash, order.is_market() ? bar_.close : order.level, bar_), 0);
      when(order.stands && !account_.is_ruined(), [&] { log_.add(order, units, 0); });
    }
  }

  const Job& job_;
  const TradingRules& rules_;
  const Request& request_;
  PriceReader prices_;
  bool may_end_flat_;

  plan::recorded::Recording recording_;
  RunConstants<Number> constants_ = take_constants(recording_);
  Timetable timetable_{rules_, request_, prices_, constants_, may_end_flat_};
  Bar bar_ = prices_.traded_bar(0);
  Bar next_ = prices_.traded_bar(1);
  Score score_{job_, request_, constants_, recording_};
  Log log_{request_.needs_log, constants_};
  Purse purse_{rules_};
  Account account_{job_, purse_, score_, log_};
  Placer placer_{job_, account_};
  // The first close that runs finds `next_due_` at 0, and sets both.
  Variable<double> next_due_;
  Variable<bool> is_deciding_;
};

}  // namespace

plan::StepProgram record_run(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
                             const plan::StepProgram& decisions) {
  return RunRecorder(job, request, tables, may_end_flat, decisions).record();
}

}  // namespace backsweep::trading::account
