#include "engine/run/buy_and_hold.h"

#include <cmath>

#include "engine/run/equal_weight.h"
#include "engine/run/traces.h"

namespace backsweep {
namespace {

Trace hold_one(const Market& market, TradingRules rules, Backend& backend, const Window& window, const Needs& needs) {
  const Program program =
      compile({"buy-and-hold", market.allows_negative() ? "when position == 0: buy(units = 1)" : "long = close > 0"})
          .program;
  rules.flat_at_session_end = false;
  rules.maintenance_pct = 0;
  rules.lot = 0;  // One contract may be worth more than the whole account.
  const Job job{program, market, rules};
  Backend& lone = backend.for_lone_rows();
  return needs.account.empty() ? lone.trace(job, {}, window) : full_trace(lone, job, {}, window);
}

// The traded symbol's contract says nothing of another's, so only the fill and the costs in percent carry over.
TradingRules for_any_symbol(const TradingRules& rules) {
  return {.fill = rules.fill,
          .fee_pct = rules.fee_pct,
          .slippage_pct = rules.slippage_pct,
          .periods_per_year = rules.periods_per_year,
          .cash = rules.cash};
}

}  // namespace

Trace hold_what_is_traded(const Setup& setup, Backend& backend, const Window& window, const Needs& needs) {
  return setup.joint() != nullptr ? equal_weight(setup, window)
                                  : hold_one(setup.market(), setup.options().trading, backend, window, needs);
}

Trace buy_and_hold(const Setup& setup, Backend& backend, const Window& window, const Needs& needs) {
  const Benchmark* benchmark = setup.benchmark();
  if (benchmark == nullptr) return hold_what_is_traded(setup, backend, window, needs);
  Trace held;
  held.outcome.metrics.fill(std::nan(""));
  TradingRules rules = for_any_symbol(setup.options().trading);
  // Where prices may be negative one unit is held, so the benchmark's own point value counts.
  if (setup.universe().find(benchmark->name())) rules.point_value = setup.options().trading.point_value;
  for (const Instrument& instrument : setup.options().market.instruments) {
    if (instrument.symbol == benchmark->name()) rules.point_value = rules_for(rules, instrument).point_value;
  }
  if (const auto own = benchmark->bars_in(window)) held = hold_one(benchmark->market(), rules, backend, *own, needs);
  held.equity = benchmark->equity_in(window, held.equity);
  return held;
}

std::string benchmark_name(const Setup& setup) {
  if (setup.benchmark() != nullptr) return setup.benchmark()->name();
  return std::string(setup.joint() != nullptr ? kEqualWeight : kBuyAndHold);
}

}  // namespace backsweep
