// The operations that only a Pine script is compiled to. Here they are put in place of others, in our own strategies.

#include <fmt/format.h>

#include "backend/every_backend.h"
#include "support/difference.h"
#include "support/random_bars.h"
#include "support/random_recipe.h"

namespace backsweep::test {
namespace {

/// A scenario in which each expression has been through `change`.
class ChangedScenario {
 public:
  ChangedScenario(const Recipe& recipe, const std::string& shown, void (*change)(Expr&))
      : scenario_(recipe, shown), program_(scenario_.job().program) {
    std::ranges::for_each(program_.exprs, change);
  }

  Job job() const { return {program_, scenario_.job().market, scenario_.job().rules}; }
  const Scenario* operator->() const { return &scenario_; }

 private:
  Scenario scenario_;
  Program program_;
};

void fill_in(Expr& expr) {
  const bool is_changed = expr.op == Op::kMin || expr.op == Op::kMax || expr.op == Op::kOr;
  if (is_changed && !expr.is_constant && expr.group < 0) expr.op = Op::kFilled;
}

Recipe on_hourly_closes(const std::vector<double>& closes) {
  Recipe recipe{.bars = {.close = closes}};
  for (std::size_t bar = 0; bar < closes.size(); ++bar) recipe.bars.time.push_back(static_cast<Time>(bar) * kHour);
  return recipe;
}

void expect_shown(Backend& backend, const ChangedScenario& scenario, const std::vector<double>& want) {
  EXPECT_EQ(difference(backend.evaluate(scenario.job(), {}), want, Match::kNear), "");
}

TEST_P(EveryBackend, FillsInWhatIsNotDefinedYet) {
  const Recipe recipe = on_hourly_closes({2, 4, 9, 5});
  expect_shown(backend(), {recipe, "max(sma(close, 3), 0)", fill_in}, {0, 0, 5, 6});
  expect_shown(backend(), {recipe, "max(close[9], 7) + max(close, 1)", fill_in}, {9, 11, 16, 12});
  expect_shown(backend(), {recipe, "max(close[3], close[1])", fill_in}, {std::nan(""), 2, 4, 2});
  expect_shown(backend(), {recipe, "true[2] or false", fill_in}, {0, 0, 1, 1});
  expect_shown(backend(), {recipe, "max(htf(2h, max(close[1], 1)), 0)", fill_in}, {0, 1, 1, 4});
}

TEST_P(EveryKindOfBackend, MakesTheReferenceTradesWithValuesFilledIn) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  const auto reference = backend_named("reference");
  for (const int seed : seeds(20)) {
    for (const DrawRecipe draw : {random_recipe, random_account_recipe}) {
      Random random(seed);
      const Recipe recipe = draw(random);
      const ChangedScenario scenario(recipe, "", fill_in);
      const Batch batch = scenario->batch();
      const BatchResult got = backend().run(scenario.job(), batch, kNoProgress);
      const Outcome want = reference->trace(scenario.job(), batch.row(batch.rows - 1), scenario->whole()).outcome;
      SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
      EXPECT_EQ(got.outcomes.back().fingerprint, want.fingerprint);
      EXPECT_EQ(got.outcomes.back().first_decision, want.first_decision);
    }
  }
}

TEST_P(EveryBackend, DecidesFromTheFirstBarOnACycleThatStartsInALaterTile) {
  Random random(3);
  const Recipe recipe{.strategy =
                          "count = prev(count, 5) + if(equity + close[3000] > 0, 1, 0)\n"
                          "when max(count, 0) == 0 and position == 0: buy()\n"
                          "when max(count, 0) == 8: sell()",
                      .bars = random_bars(random, random_times(random, {.bars = 3100}), {.price = 100})};
  const ChangedScenario scenario(recipe, "", fill_in);
  const Trace trace = backend().trace(scenario.job(), {}, scenario->whole());
  ASSERT_EQ(trace.trades.size(), 1);
  EXPECT_EQ(trace.trades[0].entry_bar, 1);
  EXPECT_EQ(trace.trades[0].exit_bar, 3003);
}

TEST_P(EveryBackend, RecallsOnlyTheBarsThatWereKept) {
  // Operands are numbered first and from the left, so expression 2 is the comparison.
  const auto keep_some = [](Expr& expr) {
    if (expr.op == Op::kKept) expr.args[2] = 2;
  };
  const Recipe recipe = on_hourly_closes({5, 1, 9, 8, 2, 7, 6, 3});
  const double no = std::nan("");
  // Until three are kept, the others count as 0.
  expect_shown(backend(), {recipe, "if(close > 4, 0, 0) + median(close, 3)", keep_some}, {no, no, 5, 8, 8, 8, 7, 7});
}

TEST_P(EveryBackend, ReadsTheSettledPartOfAnUnfinishedCandle) {
  const auto settle = [](Expr& expr) {
    if (expr.op == Op::kHtfLive) expr.index = 1;
  };
  const Recipe recipe = on_hourly_closes({5, 1, 9, 8, 2, 7, 6});
  const double no = std::nan("");
  expect_shown(backend(), {recipe, "htf_live(2h, open + close[1])", settle}, {no, no, 10, 10, 10, 10, 13});
  expect_shown(backend(), {recipe, "htf_live(2h, median(close, 2)[1])", settle}, {no, no, no, no, 4.5, 4.5, 7.5});
}

}  // namespace
}  // namespace backsweep::test
