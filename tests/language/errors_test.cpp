#include <fmt/format.h>

#include "language/support.h"

namespace backsweep {
namespace {

struct Refusal {
  const char* text;
  const char* place;
  const char* words;
};

void expect_refusals(std::initializer_list<Refusal> cases) {
  for (const auto& [text, place, words] : cases) {
    const std::string error = compile_error(text);
    EXPECT_THAT(error, testing::StartsWith(fmt::format("s:{}: ", place))) << text;
    EXPECT_THAT(error.substr(0, error.find('\n')), HasSubstr(words)) << text;
  }
}

// `pattern` for each {0} from 1 to `count`, with {1} one less.
std::string repeat(const char* pattern, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

TEST(Errors, ShowThePlaceTheLineAndACaret) {
  EXPECT_EQ(compile_error("\uFEFF# é\r\n\rlong =\técart > smaa(close, 3) # \x1B\xFF\r\n"),
            "s:3:16: unknown function 'smaa'; did you mean 'sma'?\n"
            "  long = écart > smaa(close, 3) # ??\n"
            "                 ^~~~");
  const std::string padding(5000, ' ');
  EXPECT_LT(compile_error("long = " + padding + "$" + padding + "1").size(), 500);
}

TEST(Errors, InsideADefPointAtTheCall) {
  EXPECT_EQ(compile_error("def f(c) = barssince(c)\nlong = f(close) > 1"),
            "s:2:8: in 'f': found a number where a condition belongs; compare it with something, as in x > 0\n"
            "  long = f(close) > 1\n"
            "         ^\n"
            "s:1:12: at this place in the def\n"
            "  def f(c) = barssince(c)\n"
            "             ^~~~~~~~~");
  EXPECT_THAT(compile_error("long = rsi(14, close) > 1"),
              testing::AllOf(testing::StartsWith("s:1:8: in 'rsi': a window"), testing::Not(HasSubstr("prelude"))));
}

TEST(Errors, InAnExpressionNameItsOwnSource) {
  EXPECT_THAT(input_error([] { show("fastt", "fast = 1"); }),
              HasSubstr("e:1:1: unknown name 'fastt'; did you mean 'fast'"));
  EXPECT_THAT(input_error([] { show(""); }), HasSubstr("e:1:1: expected a value"));
  EXPECT_THAT(input_error([] { show("1\n2"); }), HasSubstr("e:2:1: expected one expression"));
}

TEST(Errors, OfSyntax) {
  expect_refusals({
      {"long = (close > 1\nshort = true", "1:8", "never closed"},
      {"long = close > 1)", "1:17", "closes nothing"},
      {"long = close[1) > 1", "1:15", "expected ']'"},
      {"long = close >\n 1", "1:15", "in parentheses"},
      {"long = true\n  and false", "2:3", "in parentheses"},
      {"long = 1 < close < 2", "1:18", "do not chain"},
      {"long = true == not false", "1:16", "in parentheses"},
      {"long = close 1", "1:14", "expected an operator"},
      {"long = close > 2x", "1:16", "neither a number nor a duration"},
      {"long = close > 1e999", "1:16", "too large"},
      {"long = close > $", "1:16", "not part of the language"},
      {"long = \xE9", "1:8", "UTF-8"},
      {"close > 1", "1:1", "expected a statement"},
      {"a.b = 1", "1:1", "dot"},
      {"param n 5", "1:9", "expected '='"},
      {"n = 5..30", "1:6", "param line"},
      {"def f(x) =\n  y = x\nlong = true", "1:5", "no result"},
      {"def f(x) =\n  x\n  y = 1", "3:3", "ended with its result"},
      {"def f(x, n = 3) = x", "1:12", "default"},
  });
  EXPECT_THAT(compile_error(std::string("\xFF\xFEl\0o\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(compile_error(std::string("l\0o\0", 4)), HasSubstr("0x00"));
}

TEST(Errors, OfHabitsFromOtherLanguages) {
  expect_refusals({
      {"long = true & true", "1:13", "write 'and'"},
      {"long = true && true", "1:13", "'&&'"},
      {"long = true AND true", "1:13", "write 'and'"},
      {"long = true | true", "1:13", "write 'or'"},
      {"long = !true", "1:8", "write 'not'"},
      {"long = True", "1:8", "did you mean 'true'"},
      {"x := 1", "1:3", "prev(name, seed)"},
      {"var x = 1", "1:1", "prev(name, seed)"},
      {"x = true ? 1 : 2", "1:10", "if(condition, a, b)"},
      {"x = 1 if true else 2", "1:7", "if(condition, a, b)"},
      {"if close > 1", "1:1", "if(condition, a, b)"},
      {"def f(x):\n  if x > 1:\n    1", "2:3", "if(condition, a, b)"},
      {"x = ta.sma(close, 3)", "1:5", "did you mean 'sma'"},
      {"x = ta.stdev(close, 3)", "1:5", "stddev(x, n)"},
      {"x = input.int(3)", "1:5", "param n"},
      {"// note", "1:1", "'#'"},
      {"x = close ** 2", "1:11", "x * x"},
      {"x = 2%", "1:6", "plain number"},
      {"x = 2% - 1", "1:6", "plain number"},
      {"x = close * (1 - 2 %)", "1:20", "plain number"},
      {"x = close.shift(1)", "1:5", "x[n]"},
      {"x = sma(close, 2).shift(1)", "1:18", "x[1]"},
      {"long = close = 1", "1:14", "'=='"},
      {"x = sma(close, n=3)", "1:17", "by position"},
      {"x = htf(“1h”, close)", "1:9", "quotes"},
      {"x = htf(1D, close)", "1:9", "1d"},
      {"x = close − 1", "1:11", "plain '-'"},
  });
}

TEST(Errors, OfNamesAndTypes) {
  expect_refusals({
      {"x = forcast", "1:5", "did you mean 'forecast'"},
      {"x = btc.clos", "1:5", "did you mean 'btc.close'"},
      {"x = eth.close", "1:5", "--with eth=FILE"},
      {"x = forecast(1)", "1:5", "a column, not a function"},
      {"x = _window(3)", "1:5", "unknown function"},
      {"x = _back(close, 3, 1)", "1:5", "unknown function"},
      {"x = median(close, close)", "1:5", "may not depend on the data"},
      {"x = _span(3)", "1:5", "unknown function"},
      {"x = 1\nparam x = 2", "2:7", "already defined on line 1"},
      {"def f(a, a) = a\nx = f(1, 2)", "1:10", "already defined"},
      {"atr = atr(14)\nx = atr(20)", "2:5", "your own name from line 1"},
      {"x = f(1)\ndef f(a) = a", "1:5", "above its definition on line 2"},
      {"def f(a) = f(a)\nx = f(1)", "2:5", "cannot call itself"},
      {"x = sma(close)", "1:5", "given 1 argument; write sma(x, n)"},
      {"x = atr(close, 14)", "1:5", "given 2 arguments; write atr(n)"},
      {"x = atr", "1:5", "write atr(n)"},
      {"x = max(close)", "1:5", "max(a, b, ...)"},
      {"x = close(1)", "1:5", "close[1]"},
      {"long = close", "1:1", "must be a condition"},
      {"long = true and close + 1", "1:17", "a number where a condition belongs"},
      {"long = not close", "1:12", "a number where a condition belongs"},
      {"x = if(1, 2, 3)", "1:8", "a number where a condition belongs"},
      {"x = if(true, true, 0)", "1:20", "make them alike"},
      {"long = (close > 1) > 0", "1:8", "compares numbers"},
      {"long = session_start == 1", "1:22", "by itself"},
      {"x = sma(close, volume)", "1:16", "a window may not depend on the data"},
      {"x = close[hour]", "1:11", "a lag may not depend on the data"},
      {"x = htf(close, 1h)", "1:9", "a timeframe may not depend on the data"},
      {"x = sma(close, true)", "1:16", "a condition where a window belongs"},
      {"require 1", "1:9", "needs a condition"},
      {"require close > 1", "1:9", "may not depend on the data"},
  });
}

TEST(Errors, OfRecursion) {
  expect_refusals({
      {"x = x[1] + 1", "1:5", "a cycle with no prev"},
      {"a = b + 1\nb = a + 1", "1:5", "close a cycle with prev(b, seed)"},
      {"x = sma(prev(x, 0), 3)\nlong = x > 1", "1:5", "a window of a value inside its own cycle"},
      {"x = prev(x, 0)[1]\nlong = x > 1", "1:15", "a lag of"},
      {"x = htf(1h, prev(x, 0))\nlong = x > 1", "1:5", "a timeframe of"},
      {"x = prev(x, 0) + crossover(close, prev(x, 0))\nlong = x > 1", "1:18", "a lag of"},
      {"a = prev(b, 0)\nb = a + prev(b, a)\nlong = b > 1", "2:9", "this seed uses a name of its own cycle"},
      {"x = prev(x, x)", "1:13", "seed may not use it"},
      {"long = prev(long, 0) > 0", "1:19", "true or false"},
      {"x = prev(close, false)", "1:17", "seed it with a number"},
      {"x = prev(close + 1, 0)", "1:10", "by its name"},
      {"x = prev(nothing, 0)", "1:10", "unknown name"},
  });
}

TEST(Errors, OfOutputs) {
  expect_refusals({
      {"Long = true", "1:1", "did you mean 'long'"},
      {"param short = 5, 10", "1:7", "another name"},
      {"def long(x) = x > 1", "1:5", "cannot take arguments"},
      {"long = true\nsize = close > 1", "2:1", "must be a number"},
      {"long = true\nstop_loss_pct = 1\nstop_loss_dist = 1", "3:1", "'stop_loss_pct' on line 2"},
      {"long = true\nentry_stop_price = 1\nentry_limit_price = 1", "3:1", "one order"},
      {"long = true\nstop_loss = 2", "2:1", "write stop_loss_pct, stop_loss_dist or stop_loss_price"},
      {"long = true\nparam takeProfit = 2", "2:7", "write take_profit_pct"},
      {"long = true\ntrailing_stop_price = low", "2:1", "exit_stop_long"},
      {"long = true\nstop_los_pct = 2", "2:1", "write stop_loss_pct"},
      {"long = true\nexit_lnog = true", "2:1", "write exit_long"},
      {"long = true\nlong_exit = true", "2:1", "write exit_long"},
      {"long = true\nstop_loss = max(prev(stop_loss, 0), low)", "2:1", "would be ignored"},
      {"def f(x) =\n  stop_loss_pct = 2\n  x > 1\nlong = f(low)", "2:3", "outside the def"},
  });
  for (const char* text : {"", "# nothing", "exit_long = true"}) {
    EXPECT_THAT(compile_error(text), testing::StartsWith("s: the strategy defines neither 'long' nor 'short'"));
  }
}

TEST(Errors, OfOrders) {
  expect_refusals({
      {"buy(units = 1, units = 2)", "1:16", "given twice"},
      {"buy(qty = 1)", "1:5", "it takes units, cash or size, and stop or limit"},
      {"buy()\nsell(size = 0.5)", "2:6", "it takes units or share"},
      {"buy(1)", "1:5", "write buy(units = 1)"},
      {"hold()", "1:1", "needs an amount"},
      {"sell()", "1:1", "nothing that enters"},
      {"size = 0.5\nbuy()", "1:1", "a statement takes its own"},
      {"when true buy()", "1:11", "expected ':'"},
      {"when true then buy()", "1:11", "write ':' in place of 'then'"},
      {"when true:\nbuy()", "1:11", "indent the orders"},
      {"when true:\n  when true: buy()", "2:3", "join the conditions"},
      {"when true: buy()\nelse: sell()", "2:1", "when not c: sell()"},
      {"buy() when true", "1:7", "a condition comes first"},
      {"x = buy()", "1:5", "places an order and has no value"},
      {"def f() =\n  sell()\nlong = f", "2:3", "places an order and has no value"},
  });
}

TEST(Errors, OfReadingTheAccount) {
  expect_refusals({
      {"when equity > sma(equity, 20): buy()", "1:15", "a window of a value that depends on the account"},
      {"when htf(1d, position) == 0: buy()", "1:6", "a timeframe of a value that depends on the account"},
      {"x = strategy.position_size", "1:5", "write position"},
      {"x = strategy.position_avg_price", "1:5", "write entry_price"},
      {"x = strategy.equity", "1:5", "write equity"},
      {"x = strategy.openprofit", "1:5", "position * (close - entry_price)"},
      {"x = strategy.long", "1:5", "when c: buy()"},
      {"when flat: buy()", "1:6", "position == 0"},
  });
}

TEST(Errors, PastALimit) {
  const std::pair<std::string, const char*> cases[] = {
      {repeat("buy(units = {})\n", 65), "at most 64 orders"},
      {std::string(1'000'001, '#'), "limit of 1000000 bytes"},
      {std::string(201, 'x') + " = 1", "at most 200 bytes"},
      {"x = " + std::string(5000, '(') + "1" + std::string(5000, ')'), "more than 200 levels"},
      {"x = " + std::string(5000, '-') + "1", "more than 200 levels"},
      {"x = 1" + repeat("+1", 5000), "more than 500 operations deep"},
      {"def f0(x) = x\n" + repeat("def f{0}(x) = f{1}(x)\n", 600) + "y = f600(1)", "more than 500 operations deep"},
      {"def f0(x) = x + 1\n" + repeat("def f{0}(x) = f{1}(f{1}(x))\n", 40) + "y = f40(1)",
       "limit of 100000 operations"},
      {"def g(x) =\n" + repeat("  a{} = x+x+x+x+x+x+x+x+x+x+x+x+x+x+x+x+x+x+x+x\n", 100) + "  x\n" +
           repeat("y{0} = g({0})\n", 300),
       "limit of 1000000 terms"},
      {"x0 = low\n" + repeat("x{} = x{} + 1\n", 2001) + "long = x2001 > 1", "limit of 2000 operations"},
      {repeat("x{1} = prev(x{0}, 0)\n", 2001) + "x2001 = low\nlong = x0 > 1", "limit of 2000 operations"},
      {"x0 = low\n" + repeat("x{} = htf(1h, x{})\n", 9) + "long = x9 > 1", "at most 8 deep"},
      {repeat("param p{} = 1\n", 65), "at most 64 parameters"},
      {repeat("param p{} = 1..1000000\n", 5), "4000000 values in all"},
  };
  for (const auto& [text, words] : cases) EXPECT_THAT(compile_error(text), HasSubstr(words));
}

TEST(Errors, NoneJustInsideTheLimits) {
  const Program program = compile_text(repeat("param p{} = 1\n", 64) + "long = " + std::string(190, '(') + "p64" +
                                       repeat("+1", 490) + std::string(190, ')') + " > 1")
                              .program;
  EXPECT_EQ(program.exprs[program.output(Output::kLong)].parameters, std::uint64_t{1} << 63);
  EXPECT_EQ(program.warnings.back(), "s: 43 more names are unused");
  // Equal calls are substituted once, or this would take 2^100 steps.
  const std::string doubling = "def f0(x) = x\n" + repeat("def f{0}(x) = f{1}(x) + f{1}(x)\n", 100);
  EXPECT_EQ(show("f100(low)", doubling).exprs.size(), 101);
}

}  // namespace
}  // namespace backsweep
