#include "language/support.h"

namespace backsweep {
namespace {

const std::string kSymbols[] = {"BRK.B", "KO", "PEP"};

Program compile_portfolio(const std::string& text) {
  return compile({"s", text}, {.extra_series = kTestColumns, .symbols = kSymbols}).program;
}

TEST(Portfolio, SaysWhereAndWhyItRefusesAStrategy) {
  const std::string deep = "rank(rank(rank(rank(rank(rank(rank(rank(rank(close)))))))))";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"portfolio", "s:1:1: a portfolio has parentheses"},
           {"portfolio(10)", "s:1:11: a portfolio's arguments have names"},
           {"portfolio(slots = 10)", "s:1:11: portfolio has no argument 'slots'"},
           {"portfolio(score = 1, score = 2)", "s:1:22: 'score' is given twice"},
           {"portfolio(score = close > open)", "s:1:19: 'score' must be a number"},
           {"portfolio()\nportfolio()", "s:2:1: a strategy has one portfolio"},
           {"portfolio(max_size = 1, score = position)", "s:1:33: 'score' compares symbols by a value that depends"},
           {"portfolio()\nsize = rank(equity)", "s:2:8: this compares symbols by a value that depends"},
           {"portfolio()\nsize = htf(1w, rank(close))", "s:2:8: a timeframe takes one symbol's own candles"},
           {"portfolio()\nsize = rank(prev(size, 1))", "s:2:8: this takes a cross-section of a value inside its own"},
           {"portfolio()\nsize = " + deep, "s:2:8: cross-sections may be nested at most 8 deep"},
           {"portfolio()\nsize = of(\"PEPP\", close)", "s:2:11: the data has no symbol \"PEPP\"; did you mean 'PEP'?"},
           {"portfolio()\nsize = of(close, close)", "s:2:11: a symbol belongs here"},
           {"portfolio()\nsize = is(\"KO)", "s:2:11: these quotes are never closed"},
           {"size = zscore_all(close)", "s:1:8: this needs several symbols on one account"}}) {
    EXPECT_THAT(input_error([&, own = text] { compile_portfolio(own + "\nlong = true"); }), HasSubstr(message));
  }
}

TEST(Portfolio, TakesASymbolThroughANameOrADef) {
  const Program named =
      compile_portfolio("portfolio()\nfirst = 'BRK.B'\ndef at(s) = of(s, close)\nlong = at(first) > 1");
  EXPECT_EQ(to_string(named), to_string(compile_portfolio("portfolio()\nlong = of(\"BRK.B\", close) > 1")));
}

TEST(Portfolio, LeavesItsWordsToAStrategyThatDefinesThem) {
  const std::string text =
      "portfolio = close\nrank = open\ndef is(x) = x\ndef of(x) = x\nmember = of(is(rank))\n"
      "long = portfolio > member";
  EXPECT_FALSE(has_portfolio({"s", text}));
  EXPECT_EQ(to_string(compile_text(text).program), to_string(compile_text("long = close > open").program));
}

TEST(Portfolio, WarnsOfAScoreThatOrdersNothing) {
  EXPECT_THAT(compile_portfolio("portfolio(score = close)\nlong = true").warnings,
              ElementsAre(HasSubstr("neither is given")));
}

}  // namespace
}  // namespace backsweep
