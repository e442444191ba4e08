#include "engine/setup/refusals.h"

#include <fmt/format.h>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "language/pine_commands.h"
#include "language/place.h"

namespace backsweep {
namespace {

// `symbol` is empty unless there is a table of instruments, which may give it a tick of its own.
void refuse_ticks(const Job& job, const std::string& symbol) {
  const TradingRules& rules = job.rules;
  const bool is_adjusted = !job.market.adjustment().empty();
  if (rules.tick != 0 && is_adjusted) {
    throw InputError(symbol.empty() ? mention("--tick") : "the tick of " + symbol,
                     spell("prices scaled by `--adjusted` do not lie on the exchange's ticks"),
                     "leave out one of them");
  }
  const auto require_tick = [&](double ticks, std::string_view option) {
    if (ticks == 0 || rules.tick != 0) return;
    if (is_adjusted)
      throw InputError(mention(option), "adjusted prices have no tick", spell("leave out this option or `--adjusted`"));
    throw InputError(mention(option), "the size of a tick is not known" + (symbol.empty() ? "" : " for " + symbol),
                     spell("give the least step of the price with `--tick`, such as 0.25") +
                         (symbol.empty() ? "" : spell(", or in `--instruments`")));
  };
  require_tick(rules.slippage_ticks, "--slippage-ticks");
  require_tick(rules.limit_through_ticks, "--limit-through-ticks");
}

void refuse_percent_options(const Job& job) {
  const auto refuse_if = [](bool is_used, std::string_view option, const std::string& remedy) {
    if (!is_used) return;
    throw InputError(mention(option),
                     spell("this is a percentage of price, which means nothing with `--allow-negative`"), remedy);
  };
  const TradingRules& rules = job.rules;
  const std::string in_money = spell("give `--fee-per-unit` or `--fee-per-order`");
  refuse_if(rules.fee_pct != 0, "--fee-pct", in_money);
  refuse_if(rules.round_trip_fee_pct != 0, "--round-trip-fee-pct", in_money);
  refuse_if(rules.maker_fee_pct.value_or(0) != 0, "--maker-fee-pct", in_money);
  refuse_if(rules.slippage_pct != 0, "--slippage-pct", spell("give `--slippage-ticks` and `--tick`"));
  refuse_if(rules.borrow_pct != 0, "--borrow-pct", "leave it out");
  refuse_if(rules.maintenance_pct != 0, "--maintenance-pct", "leave it out");
  refuse_if(!job.market.funding().empty(), "--funding", "leave it out");
}

void refuse_percent_amounts(const Program& program) {
  const Places& places = *program.places;
  const std::string nothing = spell("which means nothing with `--allow-negative`");
  const auto refuse_output = [&](Output output, std::string_view finding, std::string_view remedy) {
    if (program.output(output) == kNoExpr) return;
    places.outputs[static_cast<std::size_t>(output)].fail(
        fmt::format("'{}' {}, {}; {}", output_name(program, output), finding, nothing, remedy));
  };
  for (const Output exit : {Output::kStopLoss, Output::kTakeProfit, Output::kTrailingStop}) {
    const std::string_view name = output_name(program, exit);
    if (!name.ends_with("_pct")) continue;
    refuse_output(exit, "is a percentage of price", fmt::format("write {}_dist", name.substr(0, name.rfind('_'))));
  }
  constexpr std::string_view kBySize = "trades a share of equity over the price";
  refuse_output(Output::kLong, kBySize, "trade units, as in: when position <= 0 and c: buy(units = 1)");
  refuse_output(Output::kShort, kBySize, "trade units, as in: when position >= 0 and c: short(units = 1)");
  for (std::size_t i = 0; i < program.orders.size(); ++i) {
    const Amount unit = program.orders[i].unit;
    if (unit != Amount::kCash && unit != Amount::kSize) continue;
    places.orders[i].fail(fmt::format("'{}'{} becomes units by dividing by the price, {}; write {}(units = 1)",
                                      name_of(unit), unit == Amount::kSize ? ", the default amount," : "", nothing,
                                      places.orders[i].text));
  }
}

void refuse_for_pine(const Job& job) {
  const auto refuse_if = [](bool is_used, std::string_view option, std::string_view finding, std::string_view remedy) {
    if (is_used) throw InputError(mention(option), std::string(finding), std::string(remedy));
  };
  const TradingRules& rules = job.rules;
  refuse_if(rules.reentry != Reentry::kLevel, "--reentry", "a Pine script enters whenever it calls strategy.entry",
            "leave it out, and put the rule in the script's condition");
  refuse_if(rules.entry_bar != EntryBar::kWorst, "--entry-bar",
            "a Pine script's orders follow TradingView's path inside a bar",
            spell("leave it out, or follow finer data with `--bars` and `--magnify`"));
  refuse_if(rules.maintenance_pct != 0, "--maintenance-pct", "a Pine script has TradingView's margin calls",
            "leave it out, and give strategy() margin_long and margin_short");
  const bool sizes_by_money = job.program.pine->declaration.default_quantity != pine::Quantity::kUnits;
  const auto takes_the_default = [](const pine::Command& call) { return call.opens() && !call.qty.may_be_given(); };
  refuse_if(
      job.market.allows_negative() && sizes_by_money && std::ranges::any_of(job.program.pine->calls, takes_the_default),
      "--allow-negative", "the script's default size becomes units by dividing by the price",
      "give each entry a qty, or set default_qty_type = strategy.fixed");
}

}  // namespace

std::optional<std::string> lack_of(SeriesId series, const Market& symbol) {
  try {
    symbol.require_usable(series);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

void refuse_missing_data(const Setup& setup, const Program& program) {
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    if (expr.op == Op::kMember && !setup.options().market.members) {
      program.fail(id, spell("'member' needs a table of who is listed when; give `--members`, with a symbol, a first "
                             "date and a last date in each row"));
    }
    if (expr.op != Op::kSeries) continue;
    std::optional<std::string> lack = lack_of(expr.index, setup.job_of(0).market);
    for (std::size_t symbol = 1; lack && symbol < setup.universe().size(); ++symbol)
      lack = lack_of(expr.index, setup.job_of(symbol).market);
    if (lack) program.fail(id, *lack);
  }
}

void refuse_misfits(const Setup& setup) {
  const bool has_instruments = !setup.options().market.instruments.empty();
  for (std::size_t symbol = 0; symbol < setup.universe().size(); ++symbol) {
    const Job own = setup.job_of(symbol);
    refuse_ticks(own, has_instruments ? setup.universe().symbols()[symbol].name : "");
    if (own.market.allows_negative()) refuse_percent_options(own);
  }
  if (setup.program().pine) refuse_for_pine(setup.job());
  if (setup.market().allows_negative()) refuse_percent_amounts(setup.program());
}

}  // namespace backsweep
