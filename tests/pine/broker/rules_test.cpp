// Each case's trades are worked out by hand from docs/pine-orders.md. The tick is 1, and bars are an hour apart.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <sstream>

#include "backend/every_backend.h"
#include "backsweep/error.h"
#include "backsweep/orders.h"
#include "engine/setup/setup.h"
#include "language/pine_commands.h"

namespace backsweep::test {
namespace {

/// Each word is "open/high/low/close", or one price for all four.
Bars bars_of(const std::string& words, Time interval = kHour) {
  BarColumns bars;
  std::istringstream in(words);
  for (std::string word; in >> word;) {
    std::ranges::replace(word, '/', ' ');
    std::istringstream prices(word);
    double price = 0;
    for (std::vector<double>* column : {&bars.open, &bars.high, &bars.low, &bars.close}) {
      if (double next = 0; prices >> next) price = next;
      column->push_back(price);
    }
    bars.time.push_back(20'000 * kDay + std::ssize(bars.time) * interval);
  }
  return Bars(bars);
}

/// A line "2 entry(...)" calls strategy.entry at the close of bar 2, and "* entry(...)" at every close.
Strategy script_of(const std::string& declared, const std::vector<std::string>& lines, int version = 5) {
  std::string text =
      fmt::format("//@version={}\nstrategy('case'{}{})\n", version, declared.empty() ? "" : ", ", declared);
  for (const std::string& line : lines) {
    const std::string condition = line[0] == '*' ? "" : fmt::format("if bar_index == {}\n    ", line[0]);
    text += line[1] == ' ' ? fmt::format("{}strategy.{}\n", condition, line.substr(2)) : line + "\n";
  }
  return {text, "case.pine"};
}

struct RuleCase {
  std::string rule;
  std::string declared;
  std::vector<std::string> lines;
  std::string bars;
  /// Such as "L +1 1@100 2@95 X": its entry's id, units, entry and exit as bar and price, and its exit's id or reason.
  std::string trades;
  double held = 0;
  Notices notices{};  ///< Those that are not 0 are checked.
  TradingRules rules{};
  Time interval = kHour;
  int version = 5;
};

std::vector<RuleCase> path_cases() {
  const std::vector<std::string> bracket{"0 entry('L', strategy.long)", "0 exit('X', 'L', limit = 105, stop = 97)"};
  return {
      {"the nearer extreme comes first: the low",
       "",
       bracket,
       "100 100/106/96/101",
       "L +1 1@100 1@97 X",
       0,
       {.order_mattered = 1}},
      {"the nearer extreme comes first: the high", "", bracket, "100 100/105/94/101", "L +1 1@100 1@105 X"},
      {"of two as near, the low", "", bracket, "100 100/105/95/101", "L +1 1@100 1@97 X"},
      {"a gap past a stop fills at the open", "", bracket, "100 100 90/92/88/91", "L +1 1@100 2@90 X"},
      {"so does one past a limit", "", bracket, "100 100 110/112/96/111", "L +1 1@100 2@110 X"},
      {"an exit meets only the path after its entry",
       "",
       {"0 entry('L', strategy.long, stop = 103)", "0 exit('X', 'L', stop = 99)"},
       "100 100/106/98/101 100/100/98/98",
       "L +1 1@103 2@99 X"},
      {"which includes the way to the close",
       "",
       {"0 entry('L', strategy.long, stop = 103)", "0 exit('X', 'L', stop = 99)"},
       "100 100/106/98/99",
       "L +1 1@103 1@99 X"},
      {"levels round away to the tick",
       "",
       {"0 entry('L', strategy.long, limit = 98.7)", "0 exit('X', 'L', limit = 101.2)"},
       "100 100/100/97/99 99/103/99/103",
       "L +1 1@98 2@102 X"},
      {"but not those within a ten-thousandth of one",
       "",
       {"0 entry('L', strategy.long, limit = 98.9999)", "0 exit('X', 'L', limit = 101.0001)"},
       "100 100/100/97/99 99/103/99/103",
       "L +1 1@99 2@101 X"},
      {"a stop-limit order waits for its stop",
       "",
       {"0 entry('L', strategy.long, stop = 104, limit = 99)", "4 close('L')"},
       "100 100/100/98/100 100/105/100/101 101/101/97/98 98 98",
       "L +1 3@99 5@98 L"},
      {"slippage spares limits", "slippage = 2", bracket, "100 100 100/106/100/101", "L +1 1@102 2@105 X"},
      {"a limit may have to be passed", "backtest_fill_limits_assumption = 2", bracket,
       "100 100/106/100/101 101/107/100/101", "L +1 1@100 2@105 X"},
      {"orders may fill at the close",
       "process_orders_on_close = true",
       {"0 entry('L', strategy.long)", "1 exit('X', 'L', stop = 104)"},
       "99/100/99/100 101/102/101/102 90",
       "L +1 0@100 1@102 X"},
      {"and a close may",
       "",
       {"0 entry('L', strategy.long)", "1 close('L', immediately = true)"},
       "100 101/102/101/102 90",
       "L +1 1@101 1@102 L"},
  };
}

std::vector<RuleCase> order_cases() {
  return {
      {"an order rests until it fills",
       "",
       {"0 entry('L', strategy.long, limit = 95)", "3 close('L')"},
       "100 99 98/99/94/97 97 96",
       "L +1 2@95 4@96 L"},
      {"its id replaces it",
       "",
       {"0 entry('L', strategy.long, limit = 95)", "1 entry('L', strategy.long, 2, limit = 90)"},
       "100 99 98/99/94/97 97/97/90/91",
       "",
       2},
      {"it can be cancelled", "", {"0 entry('L', strategy.long, limit = 95)", "1 cancel('L')"}, "100 99 90", ""},
      {"an entry reverses",
       "",
       {"0 entry('L', strategy.long, 3)", "1 entry('S', strategy.short, 1)"},
       "100 101 102",
       "L +3 1@101 2@102 S",
       -1},
      {"an order nets",
       "",
       {"0 entry('L', strategy.long, 3)", "1 order('S', strategy.short, 1)"},
       "100 101 102",
       "L +1 1@101 2@102 S",
       2},
      {"a resting entry keeps the units that it was to reverse",
       "",
       {"0 entry('L', strategy.long)", "1 entry('S', strategy.short, stop = 95)", "1 close('L')"},
       "100 100 101 94",
       "L +1 1@100 2@101 L",
       -2},
      {"unless the close came first",
       "",
       {"0 entry('L', strategy.long)", "1 close('L')", "1 entry('S', strategy.short, stop = 95)"},
       "100 100 101 94",
       "L +1 1@100 2@101 L",
       -1},
      {"pyramiding counts entries", "pyramiding = 2", {"* entry('L', strategy.long)"}, "100 101 102 103 104", "", 2},
      {"but resting ones only when placed",
       "",
       {"0 entry('A', strategy.long, limit = 98)", "0 entry('B', strategy.long, limit = 96)"},
       "100 100/100/95/95",
       "",
       2},
      {"a fill cancels its group",
       "",
       {"0 entry('L', strategy.long, stop = 102, oca_name = 'g', oca_type = strategy.oca.cancel)",
        "0 entry('S', strategy.short, stop = 97, oca_name = 'g', oca_type = strategy.oca.cancel)"},
       "100 100/103/95/96",
       "",
       1},
      {"or reduces it",
       "",
       {"0 order('A', strategy.long, 2, limit = 98, oca_name = 'g', oca_type = strategy.oca.reduce)",
        "0 order('B', strategy.long, 5, limit = 96, oca_name = 'g', oca_type = strategy.oca.reduce)"},
       "100 100/100/95/95",
       "",
       5},
      {"a close takes its entry's units from the oldest trade",
       "pyramiding = 2",
       {"0 entry('A', strategy.long, 1)", "1 entry('B', strategy.long, 3)", "2 close('B')"},
       "100 101 102 103",
       "A +1 1@101 3@103 B, B +2 2@102 3@103 B",
       1},
      {"or from its own",
       "pyramiding = 2, close_entries_rule = 'ANY'",
       {"0 entry('A', strategy.long, 1)", "1 entry('B', strategy.long, 3)", "2 close('B')"},
       "100 101 102 103",
       "B +3 2@102 3@103 B",
       1},
      {"a close of a part",
       "",
       {"0 entry('S', strategy.short, 8)", "1 close('S', qty_percent = 25)", "2 close('S', qty = 5)"},
       "100 101 102 103",
       "S -2 1@101 2@102 S, S -5 1@101 3@103 S",
       -1},
  };
}

std::vector<RuleCase> close_cases() {
  const auto closes = [](const std::string& first, const std::string& second) {
    return std::vector<std::string>{"0 entry('L', strategy.long, 10)", first, second};
  };
  const std::string three = "1 close('L', qty = 3)", all = "1 close('L')";
  const auto halves = closes("1 close('L', qty_percent = 50)", "2 close('L', qty_percent = 50)");
  return {
      {"a close replaces another of its id", "", closes(three, "1 close('L', qty = 2)"), "100 100 101",
       "L +2 1@100 2@101 L", 8},
      {"and gets no more than that has left", "", closes(three, all), "100 100 101", "L +7 1@100 2@101 L", 3},
      {"so none replaces a close of all", "", closes(all, three), "100 100 101", "L +10 1@100 2@101 L"},
      {.rule = "from version 6 on, both fill",
       .lines = closes(three, all),
       .bars = "100 100 101",
       .trades = "L +3 1@100 2@101 L, L +7 1@100 2@101 L",
       .version = 6},
      {"a percentage is of what is held", "", halves, "100 100 101 102", "L +5 1@100 2@101 L, L +2.5 1@100 3@102 L",
       2.5},
      {"or of what was entered", "close_entries_rule = 'ANY'", halves, "100 100 101 102",
       "L +5 1@100 2@101 L, L +5 1@100 3@102 L"},
  };
}

std::vector<RuleCase> reversal_cases() {
  const std::string funds = "initial_capital = 1000, margin_long = 100, margin_short = 100";
  const std::string buy = "0 entry('L', strategy.long, 2)", target = "exit('X', 'L', limit = 105)";
  const std::string all_in = "1 entry('S', strategy.short, 10)";
  return {
      {"a reversal that lacks margin still closes",
       funds,
       {buy, "1 entry('S', strategy.short, 11)"},
       "100 100 99",
       "L +2 1@100 2@99 S",
       0,
       {.skipped_no_funds = 1}},
      {"but not by a stop", funds, {buy, "1 entry('S', strategy.short, 11, stop = 99)"}, "100 100 99", "", 2},
      {"one of less than a lot closes",
       "",
       {buy, "1 entry('S', strategy.short, 0.5)"},
       "100 100 99",
       "L +2 1@100 2@99 S",
       0,
       {.skipped_under_lot = 1},
       {.lot = 1}},
      {"by a stop too",
       "default_qty_type = strategy.cash, default_qty_value = 50",
       {buy, "1 entry('S', strategy.short, stop = 99)"},
       "100 100 99",
       "L +2 1@100 2@99 S",
       0,
       {.skipped_under_lot = 1},
       {.lot = 1}},
      {"one that lacks margin only at its fill withdraws the exits",
       funds,
       {buy, "0 " + target, all_in},
       "100 100 101 106",
       "",
       2,
       {.skipped_no_funds = 1}},
      {"until they are called again",
       funds,
       {buy, "0 " + target, all_in, "3 " + target},
       "100 100 101 106 107",
       "L +2 1@100 4@107 X"},
      // At 115, equity of 880 covers 7.65 units, which falls short by one lot of 0.25.
      {"or a margin call comes",
       funds,
       {"0 entry('S', strategy.short, 8)", "0 exit('X', 'S', stop = 105)", "1 entry('L', strategy.long, 10)"},
       "100 100 101 106 115",
       "S -1 1@100 4@115 liquidation, S -7 1@100 4@115 X",
       0,
       {},
       {.lot = 0.25}},
      {"a reversal has its bracket at once",
       "",
       {buy, "1 entry('S', strategy.short)", "* exit('X', 'S', profit = 2)"},
       "100 100 100/100/97/97 96",
       "L +2 1@100 2@100 S, S -1 2@100 2@98 X"},
      {"unless it reverses its own id",
       "",
       {buy, "1 entry('L', strategy.short)", "* exit('X', 'L', profit = 2)"},
       "100 100 100/100/97/97 96",
       "L +2 1@100 2@100 L, L -1 2@100 3@96 X"},
  };
}

std::vector<RuleCase> exit_cases() {
  const std::vector<std::string> trail{"0 entry('L', strategy.long)",
                                       "* exit('X', 'L', trail_points = 4, trail_offset = 2)"};
  return {
      {"ticks count from each entry",
       "pyramiding = 2",
       {"0 entry('L', strategy.long)", "1 entry('L', strategy.long)", "* exit('X', profit = 5)"},
       "100 100 102 102/106/102/106 106/108/106/108",
       "L +1 1@100 3@105 X, L +1 2@102 4@107 X"},
      {"an exit for an id covers no later entry",
       "pyramiding = 2",
       {"0 entry('L', strategy.long)", "0 exit('X', 'L', limit = 105)", "1 entry('L', strategy.long)"},
       "100 100 102 106",
       "L +1 1@100 3@106 X",
       1},
      {"one for all does",
       "pyramiding = 2",
       {"0 entry('L', strategy.long)", "0 exit('X', limit = 105)", "1 entry('L', strategy.long)"},
       "100 100 102 106",
       "L +1 1@100 3@106 X, L +1 2@102 3@106 X"},
      {"an exit with no level yet reserves its part",
       "",
       {"0 entry('L', strategy.long, 4)", "* exit('T', 'L', qty_percent = 50, limit = strategy.position_avg_price + 5)",
        "* exit('S', 'L', stop = 90)"},
       "100 100 106",
       "L +2 1@100 2@106 T",
       2},
      {"a quantity of 0 is none",
       "",
       {"0 entry('L', strategy.long, 4)", "0 exit('X', 'L', qty = strategy.position_size, limit = 105)"},
       "100 100 106",
       "L +4 1@100 2@106 X"},
      {"a close takes its quantity without the sign",
       "",
       {"0 entry('S', strategy.short, 4)", "1 close('S', qty = strategy.position_size / 2)"},
       "100 100 99",
       "S -2 1@100 2@99 S",
       -2},
      {"a percentage closes at least one lot",
       "",
       {"0 entry('L', strategy.long, 2)", "0 exit('X', 'L', qty_percent = 10, limit = 105)",
        "2 close('L', qty_percent = 10)"},
       "100 100 106 107",
       "L +1 1@100 2@106 X, L +1 1@100 3@107 L",
       0,
       {},
       {.lot = 1}},
      {"the first exit reserves its part, and fills once",
       "",
       {"0 entry('L', strategy.long, 20)", "* exit('T', 'L', qty = 19, limit = 105)", "* exit('S', 'L', stop = 95)"},
       "100 100 94 94 100",
       "L +1 1@100 2@94 S",
       19},
      {"a percentage is of the whole entry",
       "",
       {"0 entry('L', strategy.long, 4)", "* exit('A', 'L', qty_percent = 50, limit = 102)",
        "* exit('B', 'L', qty_percent = 25, limit = 104)"},
       "100 100 103 103 105",
       "L +2 1@100 2@103 A, L +1 1@100 4@105 B",
       1},
      {"a trailing stop waits to be activated", "", trail, "100 100/103/100/100 100/105/100/104 104/104/101/101",
       "L +1 1@100 3@103 X"},
      {"and follows the path", "", trail, "100 100/108/100/101", "L +1 1@100 1@106 X", 0, {.trailed_in_bar = 1}},
      {"a change begins it anew",
       "",
       {"0 entry('L', strategy.long)", "* exit('X', 'L', trail_points = 1, trail_offset = 5 + bar_index)"},
       "100 100/110/100/107 107/107/100/100",
       "L +1 1@100 2@101 X"},
  };
}

std::vector<RuleCase> money_cases() {
  const std::vector<std::string> round_trip{"0 entry('L', strategy.long)", "1 close('L')"};
  const std::string percent =
      "initial_capital = 1000, default_qty_type = strategy.percent_of_equity, default_qty_value = ";
  return {
      {"cash is sized at the close before", "default_qty_type = strategy.cash, default_qty_value = 250", round_trip,
       "100 125 125", "L +2.5 1@125 2@125 L"},
      {"a percentage pays its commission", percent + "50, commission_value = 25", round_trip, "100 100 100",
       "L +4 1@100 2@100 L"},
      {"units round down to lots", percent + "99", round_trip, "100 100 100", "L +9 1@100 2@100 L", 0, {}, {.lot = 1}},
      {"an entry needs its margin",
       percent + "100, margin_long = 100",
       round_trip,
       "100 101 101",
       "",
       0,
       {.skipped_no_funds = 1}},
      // At 125, equity of 750 covers 12 units. At 136, 640 covers 9.41, which falls short by one lot of 0.5.
      {"a margin call closes four times the shortfall",
       "initial_capital = 1000, margin_short = 50",
       {"0 entry('S', strategy.short, 10)"},
       "100 100/125/100/125 125/136/125/130",
       "S -2 1@100 2@136 liquidation",
       -8,
       {},
       {.lot = 0.5}},
      {"ruin ends the run",
       "initial_capital = 100",
       {"* entry('L', strategy.long, 10)"},
       "100 100/100/80/100 100 100",
       "L +10 1@100 1@90 liquidation"},
      {"a barred entry only closes",
       "",
       {"* risk.allow_entry_in(strategy.direction.long)", "0 entry('L', strategy.long, 2)",
        "1 entry('S', strategy.short)", "2 entry('S', strategy.short)"},
       "100 101 102 103",
       "L +2 1@101 2@102 S"},
      {"an entry is cut to the largest position",
       "pyramiding = 9",
       {"* risk.max_position_size(5)", "* entry('L', strategy.long, 2)"},
       "100 100 100 100 100",
       "",
       5},
      {"the last fill of a day closes the position",
       "pyramiding = 9",
       {"* risk.max_intraday_filled_orders(2)", "* entry('L', strategy.long)"},
       "100 101 102 103 104 105",
       "L +1 1@101 2@102 liquidation, L +1 2@102 2@102 liquidation",
       1,
       {},
       {},
       6 * kHour},
      {"so does a day's loss",
       "",
       {"* risk.max_intraday_loss(5, strategy.cash)", "* entry('L', strategy.long)"},
       "100 100/100/93/99 99 99 99 98",
       "L +1 1@100 1@93 liquidation",
       1,
       {},
       {},
       6 * kHour},
      {"a drawdown ends trading",
       "",
       {"* risk.max_drawdown(5, strategy.cash)", "* entry('L', strategy.long)", "1 close('L')"},
       "100 100 94 94 94",
       "L +1 1@100 2@94 L"},
      {"and so do losing days",
       "",
       {"* risk.max_cons_loss_days(2)", "* entry('L', strategy.long)"},
       "100 100/100/99/99 98 97 96 95",
       "L +1 1@100 3@97 liquidation",
       0,
       {},
       {},
       kDay},
      {"a script that fails trades no further",
       "",
       {"0 entry('L', strategy.long)", "0 exit('X', 'L', limit = 105)",
        "if strategy.opentrades > 0\n    runtime.error('no')"},
       "100 100 110",
       "",
       1,
       {.script_errors = 1}},
      // After the round trip, the net profit is 2 * (104 - 100) less two fees of 1.
      {"it reads its trades",
       "commission_type = strategy.commission.cash_per_order, commission_value = 1",
       {"0 entry('L', strategy.long, 2)", "1 close('L')",
        "2 entry('M', strategy.long, strategy.netprofit + 10 * strategy.closedtrades.exit_bar_index(0) + 100 * "
        "strategy.wintrades)"},
       "100 100 104 104",
       "L +2 1@100 2@104 L",
       126},
  };
}

void check(Backend& backend, const std::vector<RuleCase>& cases) {
  for (const RuleCase& each : cases) {
    SCOPED_TRACE(each.rule);
    Options options{.trading = each.rules};
    options.trading.tick = 1;
    const backsweep::Setup setup(script_of(each.declared, each.lines, each.version), bars_of(each.bars, each.interval),
                                 options);
    const Trace trace = backend.trace(setup.job(), {}, setup.window());
    const std::vector<std::string>& names = setup.program().pine->names;
    std::vector<std::string> trades;
    trades.reserve(trace.trades.size());
    for (const Trade& trade : trace.trades) {
      trades.push_back(fmt::format("{} {:+.9g} {}@{} {}@{} {}", names.at(trade.entry_id),
                                   sign(trade.side) * trade.units, trade.entry_bar, trade.entry_price, trade.exit_bar,
                                   trade.exit_price,
                                   trade.exit_id < 0 ? name_of(trade.reason) : names.at(trade.exit_id)));
    }
    EXPECT_EQ(fmt::format("{}", fmt::join(trades, ", ")), each.trades);
    const OpenPosition open = trace.endings.front().open.value_or(OpenPosition());
    EXPECT_EQ(sign(open.side) * open.units, each.held);
    EXPECT_EQ(trace.outcome[Metric::kTrades], trades.size());
    for (const auto count : Notices::members()) {
      if (each.notices.*count == 0) continue;
      EXPECT_EQ(trace.outcome.notices.*count, each.notices.*count);
    }
  }
}

TEST_P(EveryBackendAndPairs, FollowsPinesPathInsideABar) { check(backend(), path_cases()); }
TEST_P(EveryBackendAndPairs, KeepsPinesOrders) { check(backend(), order_cases()); }
TEST_P(EveryBackendAndPairs, KeepsPinesCloses) { check(backend(), close_cases()); }
TEST_P(EveryBackendAndPairs, ReversesAsPineDoes) { check(backend(), reversal_cases()); }
TEST_P(EveryBackendAndPairs, KeepsPinesExits) { check(backend(), exit_cases()); }
TEST_P(EveryBackendAndPairs, FollowsPinesRulesOfMoneyAndRisk) { check(backend(), money_cases()); }

TEST_P(EveryKindOfBackend, StopsAPineScriptAtTheLimitsOnTrades) {
  std::string prices;
  for (int bar = 0; bar < pine::kMostOpenTrades + 5; ++bar) prices += "100 ";
  const auto run = [&](const std::vector<std::string>& lines) {
    const backsweep::Setup setup(script_of("", lines), bars_of(prices), {});
    return backend().trace(setup.job(), {}, setup.window());
  };
  const Trace piled = run({"* order('L', strategy.long)"});
  EXPECT_EQ(piled.endings.front().open.value_or(OpenPosition()).units, pine::kMostOpenTrades);
  EXPECT_EQ(piled.outcome.notices.script_errors, 1);
  const Trace forgetful = run({"* entry('L', strategy.long, nz(strategy.closedtrades.size(0), 1))", "* close('L')"});
  EXPECT_EQ(forgetful.trades.size(), pine::kRememberedTrades + 1);
  EXPECT_EQ(forgetful.outcome.notices.script_errors, 1);
}

TEST(PineOrders, ListAReversalItsExitsAndAStopLimit) {
  const Strategy script =
      script_of("", {"0 entry('L', strategy.long, 3)", "* exit('XL', 'L', stop = 90)",
                     "1 entry('S', strategy.short, 2)", "1 exit('XS', 'S', profit = 5)",
                     "1 entry('B', strategy.long, stop = 110, limit = 108)", "1 exit('XB', 'B', loss = 4)"});
  std::vector<std::string> tickets;
  for (const Ticket& each :
       orders(script, bars_of("100 100"), {.trading = {.tick = 1}, .backend = BackendKind::kCpu}).standing.orders) {
    tickets.push_back(fmt::format("{} {} {} {} {} {} {}", each.id, name_of(each.verb), name_of(each.kind), each.units,
                                  std::isnan(each.price) ? 0 : each.price, each.then_limit.value_or(0),
                                  each.awaits_entry));
  }
  EXPECT_THAT(tickets, testing::ElementsAre("S sell market -3 0 0 false", "S short market -2 0 0 false",
                                            "XS cover limit 2 95 0 false", "B cover stop 2 110 108 false",
                                            "B buy stop 1 110 108 false", "XB sell stop -1 104 0 true"));
}

TEST(PineOptions, ThatMeanNothingAreRefused) {
  for (const auto& [rules, option] : {std::pair{TradingRules{.reentry = Reentry::kFresh}, "reentry"},
                                      {{.entry_bar = EntryBar::kClose}, "entry"},
                                      {{.maintenance_pct = 5}, "maintenance"}}) {
    const auto set_up = [&, own = rules] {
      return backsweep::Setup(script_of("", {"0 entry('L', strategy.long)"}), bars_of("100 101"), {.trading = own})
          .window();
    };
    EXPECT_THAT(set_up, testing::ThrowsMessage<InputError>(testing::HasSubstr(option)));
  }
}

}  // namespace
}  // namespace backsweep::test
