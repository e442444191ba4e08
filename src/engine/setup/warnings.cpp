#include "engine/setup/warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/count.h"
#include "core/spelling.h"
#include "engine/setup/costs.h"
#include "language/pine_commands.h"
#include "language/place.h"

namespace backsweep {
namespace {

using Warnings = std::vector<std::string>;

constexpr int kFewestRankingDays = 10;
// Bars that hang on the order of their extremes are worth a warning from one for every so many fills.
constexpr int kFillsPerDoubtfulBar = 20;

void warn_of_no_costs(const Setup& setup, Warnings& warnings) {
  TradingRules rules = setup.options().trading;
  if (!setup.program().can_open(Side::kShort)) rules.borrow_pct = 0;
  const MarketOptions& market = setup.options().market;
  if (has_costs(rules, setup) || market.funding || (setup.joint() != nullptr && !market.symbol_fundings.empty()))
    return;
  warnings.push_back("every cost is zero, which flatters frequent trading; set " +
                     (setup.market().allows_negative() ? spell("`--fee-per-unit` and `--slippage-ticks`")
                                                       : spell("`--fee-pct` and `--slippage-pct`")));
}

void warn_of_idle_options(const Setup& setup, Warnings& warnings) {
  const TradingRules& rules = setup.options().trading;
  const Program& program = setup.program();
  const auto has = [&](Output output) { return program.output(output) != kNoExpr; };
  const auto warn_if = [&](bool is_idle, std::string_view option, std::string_view lack) {
    if (is_idle) warnings.push_back(fmt::format("{} changes nothing: the strategy has no {}", mention(option), lack));
  };
  bool has_stop_entry = program.entry_order == OrderKind::kStop;
  bool has_limit = program.entry_order == OrderKind::kLimit || has(Output::kTakeProfit) ||
                   has(Output::kExitLimitLong) || has(Output::kExitLimitShort);
  for (const OrderStatement& order : program.orders) {
    has_stop_entry |= is_entry(order.verb) && order.kind == OrderKind::kStop;
    has_limit |= order.kind == OrderKind::kLimit;
  }
  if (program.pine) {
    has_limit = std::ranges::any_of(program.pine->calls, [](const pine::Command& call) {
      return call.limit.may_be_given() || call.profit.may_be_given();
    });
  }
  warn_if(rules.borrow_pct > 0 && !program.can_open(Side::kShort), "--borrow-pct", "'short'");
  warn_if(rules.entry_bar == EntryBar::kClose && !has_stop_entry, "--entry-bar",
          program.orders.empty() ? "'entry_stop_price'" : "entry by a stop");
  warn_if(rules.maker_fee_pct && !has_limit, "--maker-fee-pct", "limit or target");
  warn_if(rules.limit_through_ticks > 0 && !has_limit, "--limit-through-ticks", "limit or target");
  warn_if(rules.reentry == Reentry::kFresh && !has(Output::kLong) && !has(Output::kShort), "--reentry",
          "output 'long' or 'short', and it stops no order statement");
  if (rules.flat_at_session_end && std::ssize(setup.market().days()) == setup.market().bars().size()) {
    warnings.push_back(spell("`--flat-at-session-end` allows no trade: every bar ends its session; use intraday bars"));
  }
}

void warn_of_idle_exits(const Program& program, Warnings& warnings) {
  for (const auto& [side, exits] :
       {std::pair{Side::kLong, std::array{Output::kExitLong, Output::kExitStopLong, Output::kExitLimitLong}},
        {Side::kShort, {Output::kExitShort, Output::kExitStopShort, Output::kExitLimitShort}}}) {
    for (const Output exit : exits) {
      if (program.can_open(side) || program.output(exit) == kNoExpr) continue;
      warnings.push_back(
          fmt::format("'{}' ends no trade: the strategy has no '{}'", output_name(program, exit), name_of(side)));
    }
  }
  for (std::size_t i = 0; i < program.orders.size(); ++i) {
    const Verb verb = program.orders[i].verb;
    if (!is_exit(verb) || program.can_open(side_of(verb))) continue;
    const bool is_sale = verb == Verb::kSell;
    warnings.push_back(program.places->orders[i].label(fmt::format(
        "'{}' ends no trade: it closes a {}, and nothing opens one; open one with {}(), or close a {} with {}()",
        name_of(verb), name_of(side_of(verb)), is_sale ? "buy" : "short", is_sale ? "short" : "long",
        is_sale ? "cover" : "sell")));
  }
}

void warn_of_notices(const SweepResult& result, Warnings& warnings) {
  const std::string among =
      result.combinations > 1 ? " across " + count_of(result.combinations, "combination") : std::string();
  const auto skipped = [&](std::int64_t count, std::string_view why) {
    if (count > 0) warnings.push_back(fmt::format("skipped {}{}: {}", count_of(count, "entry", "entries"), among, why));
  };
  const auto counted = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) warnings.push_back(fmt::format("{}{} {}", count_of(count, noun), among, what));
  };
  const Notices& notices = result.notices;
  skipped(notices.skipped_no_room,
          "a stop, target or max_bars left no distance or no bars, or lay on the wrong side of the fill");
  skipped(notices.skipped_liquidated,
          spell("the position would have begun at its liquidation price; lower size or `--maintenance-pct`"));
  skipped(notices.skipped_no_size, "the amount or size was zero, negative or not a number");
  skipped(notices.skipped_under_lot,
          spell("the amount was too small for one lot and its fee; raise it or `--cash`, or check `--lot` and "
                "`--point-value`"));
  skipped(
      notices.skipped_no_funds,
      spell("equity did not cover the margin, as on TradingView; trade less, raise `--cash`, or lower margin_long and "
            "margin_short in strategy()"));
  if (notices.script_errors > 0) {
    warnings.push_back(fmt::format("{} stopped trading early: the script met runtime.error, or passed a limit",
                                   result.combinations > 1 ? fmt::format("{} of {}", with_commas(notices.script_errors),
                                                                         count_of(result.combinations, "combination"))
                                                           : "the run"));
  }
  if (notices.skipped_bad_value > 0) {
    warnings.push_back(
        fmt::format("skipped {}{}: a level or amount was out of range or not a number; guard the order with 'when'",
                    count_of(notices.skipped_bad_value, "order"), among));
  }
  counted(notices.repeated_entries, "add",
          fmt::format("came on the bar after an entry and left the position above {} times equity: an entry repeats on "
                      "every bar that its condition holds; add 'position == 0' or a limit on 'entries' to it",
                      kPiledUpLeverage));
  counted(notices.delisted, "trade",
          "ended with the symbol's data (reason delisted), at its last close; a real delisting may pay much less");
  const std::string magnify = spell("Finer data shows which did, with `--bars` and `--magnify`");
  counted(
      notices.touched_both, "exit",
      "came on a bar that touched both the stop and the target; the stop is assumed to have come first. " + magnify);
  counted(notices.entry_bar_stops, "exit",
          spell("came on the bar of a stop entry, whose range may have reached the stop before the entry; this is the "
                "worst case, so compare with `--entry-bar close`, or on finer data with `--bars` and `--magnify`"));
  counted(
      notices.trailed_in_bar, "exit",
      spell("came by a trailing stop that the same bar had moved. TradingView assumes that the price ran straight to "
            "the bar's extreme, which flatters a tight stop; check on finer data with `--bars` and `--magnify`"));
  if (notices.order_mattered * kFillsPerDoubtfulBar >= notices.fills) {
    counted(notices.order_mattered, "bar",
            "touched orders both above and below the open, so the result hangs on whether the high or the low came "
            "first. " +
                magnify);
  }
  if (notices.profit_from_touches > 0) {
    warnings.push_back(
        spell("{}{}% or more of the profit came from limits that the price only touched, which may never have filled; "
              "compare with `--limit-through-ticks` of 1",
              result.combinations > 1 ? fmt::format("in {} of {}, ", with_commas(notices.profit_from_touches),
                                                    count_of(result.combinations, "combination"))
                                      : "",
              100 * kMuchOfAProfit));
  }
}

}  // namespace

std::string no_match_warning() { return spell("no row passes `--where`"); }

std::string pine_ruin_warning() {
  return spell(
      "equity fell to 0, which ends the run, whereas TradingView trades on in debt; to follow it, raise `--cash`");
}

void warn_of_entries_past_margin(std::span<const Trade> trades, Warnings& warnings) {
  const auto count = std::ranges::count_if(trades, [](const Trade& trade) {
    return trade.reason == ExitReason::kLiquidation && trade.exit_bar == trade.entry_bar;
  });
  if (count == 0) return;
  warnings.push_back(
      spell("{} met liquidation at the first close. A portfolio's entries are not checked against `--maintenance-pct`, "
            "so a broker might have refused them; limit them with max_size",
            count_of(count, "trade")));
}

std::optional<std::string> dropped_rows_warning(const SweepResult& result, std::uint64_t chosen) {
  const std::uint64_t met = result.part ? result.part->whole_combinations : result.combinations;
  if (met >= chosen) return std::nullopt;
  return fmt::format("'require' dropped {} of the {}", with_commas(chosen - met),
                     count_of(chosen, "chosen combination"));
}

Warnings row_warnings(const SweepResult& result, const Findings& findings) {
  Warnings warnings;
  if (result.combinations == 0) return warnings;
  if (findings.never_ready > 0) {
    warnings.push_back(fmt::format("{} of {} never traded: the warm-up is longer than the data",
                                   with_commas(findings.never_ready), count_of(result.combinations, "combination")));
  }
  if (result.common_start && findings.has_late_start) {
    warnings.emplace_back("some of the chosen combinations warm up after the common start, which is the grid's");
  }
  warn_of_notices(result, warnings);
  if (!findings.has_trades) {
    warnings.push_back(result.notices.fills > 0
                           ? "no trade was closed: the position is still open, so only the metrics of equity count it"
                           : "no trade was closed; look at the strategy's conditions with " + mention(kEvalCommand) +
                                 ", unless a position is still open");
  }
  if (result.matched == 0) warnings.push_back(no_match_warning());
  return warnings;
}

bool can_rank(const Setup& setup, const Window& window, const MetricSet& metrics) {
  return (!metrics.has(Metric::kSharpe) && !metrics.has(Metric::kSortino)) ||
         setup.market().days_of(window.begin, window.end).size() >= kFewestRankingDays;
}

std::string few_days_problem(std::string_view ranking, std::string_view source) {
  return spell("has fewer than {} days, whose returns cannot rank rows by {}; use a longer {}, or `--sort` return_pct",
               kFewestRankingDays, ranking, source);
}

Warnings sweep_warnings(const Setup& setup, const SweepResult& result, const Findings& findings) {
  Warnings warnings = input_warnings(setup);
  warn_of_no_costs(setup, warnings);
  warn_of_idle_options(setup, warnings);
  warn_of_idle_exits(setup.program(), warnings);
  if (setup.options().trading.interest_pct > 0 && result.combinations > 1) {
    warnings.push_back(
        spell("`--interest-pct` is a return with no risk, so sharpe, sortino and calmar favour the rows that trade "
              "least; choose a row without it, or by profit or return_pct"));
  }
  if (result.verified > 0 && setup.options().backend == BackendKind::kReference) {
    warnings.push_back(
        spell("`--verify` compared the reference back end with itself; choose another `--backend` to check"));
  }
  for (std::string& warning : row_warnings(result, findings)) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace backsweep
