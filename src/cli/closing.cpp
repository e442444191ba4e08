#include "cli/closing.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/messages.h"
#include "core/count.h"

namespace backsweep::cli {
namespace {

std::string describe_costs(const TradingRules& rules, const Options& options) {
  std::string text;
  const auto add = [&](std::string_view cost) { text += fmt::format("{}{}", text.empty() ? "" : ", ", cost); };
  if (rules.fee_pct > 0) add(fmt::format("fee {}% a side", rules.fee_pct));
  if (rules.round_trip_fee_pct > 0) add(fmt::format("fee {}% a round trip", rules.round_trip_fee_pct));
  if (rules.maker_fee_pct) add(fmt::format("maker fee {}%", *rules.maker_fee_pct));
  if (rules.fee_per_unit > 0) add(fmt::format("fee {} a unit", rules.fee_per_unit));
  if (rules.fee_per_order > 0) add(fmt::format("fee {} an order", rules.fee_per_order));
  if (rules.min_fee) add(fmt::format("fee at least {}", *rules.min_fee));
  if (rules.slippage_pct > 0) add(fmt::format("slippage {}%", rules.slippage_pct));
  if (rules.slippage_ticks > 0) {
    add(fmt::format("slippage {} tick{}{}", rules.slippage_ticks, rules.slippage_ticks == 1 ? "" : "s",
                    options.market.instruments.empty() ? fmt::format(" of {}", rules.tick) : ""));
  }
  if (rules.borrow_pct > 0) add(fmt::format("borrow {}% a year", rules.borrow_pct));
  if (rules.interest_pct != 0) add(fmt::format("interest {}% a year", rules.interest_pct));
  if (std::ranges::any_of(options.market.instruments, [](const Instrument& each) { return each.fee_per_unit > 0; }))
    add("fees of --instruments");
  if (options.market.funding || !options.market.symbol_fundings.empty()) add("funding");
  return text.empty() ? "no costs" : text;
}

}  // namespace

void sign_off(const SweepResult& result, const Options& options, double seconds) {
  warn(result.warnings);
  if (result.common_start) say("note: --common-start starts every row at " + format_time(*result.common_start));
  if (result.resumed > 0) say("note: the checkpoint held " + count_of(result.resumed, "backtest"));
  if (result.parity) say("parity: " + to_string(*result.parity));
  if (result.verified > 0) {
    say("verified: the reference agrees on " + count_of(result.verified, "row") + (result.parity ? " in f64" : ""));
  }
  const std::string backend = result.backend + (result.parity ? " in f32" : "") +
                              (result.backend_reason.empty() ? "" : ", by auto: " + result.backend_reason);
  const auto& part = result.part;
  const std::string shard = part ? fmt::format(" (shard {}/{} of {})", part->shard.number, part->shard.count,
                                               with_commas(part->whole_combinations))
                                 : "";
  say(fmt::format("{}{} on {}; {}; {}; {:.3f} s", count_of(result.combinations, "combination"), shard,
                  count_of(result.period.bars, "bar"), describe_costs(result.rules.value_or(options.trading), options),
                  backend, seconds));
}

}  // namespace backsweep::cli
