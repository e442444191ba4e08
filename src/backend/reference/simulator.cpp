#include "backend/reference/simulator.h"

#include "backend/reference/pine/simulator.h"
#include "backend/reference/trader.h"

namespace backsweep::reference {

bool must_end_session(const Job& job, int bar, bool goes_on) {
  return job.rules.flat_at_session_end && !goes_on && job.market.days_of(bar, bar + 1).front().last_bar == bar;
}

History simulate(const Job& job, Signals& signals, const Window& window, const BarObserver& observer) {
  if (job.program.pine) return emulator::simulate(job, signals, window, observer);
  History history;
  Purse purse(job.rules);
  Trader trader(job, signals, purse, history);
  const Account& account = trader.account();
  signals.restart(window.begin, trader.values(purse.cash, 0));
  for (int bar = window.begin; bar < window.end; ++bar) {
    trader.trade(bar, bar);
    const double close = trader.bar().close;
    signals.step(trader.values(account.equity_at(close), account.position() ? 1 : 0));
    trader.matcher().place({});
    const bool is_last = bar + 1 == window.end, decides = bar >= signals.first_decision() && !purse.is_ruined;
    if (decides) trader.decider().lift_blocks(bar);
    if (must_end_session(job, bar, is_last && window.goes_on) || (window.close_at_end && is_last)) {
      trader.close_out(ExitReason::kSessionEnd, bar);
    } else if (decides) {
      Decision decision = trader.decider().decide(trader.bar(), account.equity_at(close));
      history.notices += decision.notices;
      trader.matcher().place(std::move(decision));
      if (job.rules.fill == Fill::kClose) trader.matcher().fill_at_close(trader.bar());
    }
    purse.mark_close(account.equity_at(close), account.value_at(close), account.position().has_value(), history);
    if (observer) observer(0, bar, trader.ending());
  }
  finish(purse, history);
  history.endings = {trader.ending()};
  return history;
}

}  // namespace backsweep::reference
