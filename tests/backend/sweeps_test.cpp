#include <cmath>
#include <mutex>

#include "backend/every_backend.h"
#include "backsweep/error.h"
#include "backsweep/read.h"
#include "support/difference.h"
#include "support/random_bars.h"

namespace backsweep::test {
namespace {

Recipe recipe_on_walk(std::string strategy, Time interval, int bars) {
  Random random(7);
  return {.strategy = std::move(strategy), .bars = random_bars(random, random_times(random, {0, interval, bars}))};
}

Outcome first_outcome(Backend& backend, const Recipe& recipe) {
  const Scenario scenario(recipe);
  return backend.run(scenario.job(), scenario.batch(), kNoProgress).outcomes.at(0);
}

// The figures are those of the "backtest speed ladder" published at marketmaker.cc.
TEST_P(EveryBackend, ReproducesThePublishedLadder) {
  const std::string lengths = is_reference() ? "param length = 6\n" : "param length = 6..200 count 80\n";
  const Scenario scenario({.strategy = lengths + "long = hma(close, length) < hma3(close, length)\nshort = not long\n",
                           .bars = read_bars("demo").bars.columns(),
                           .options = {{"fill", "close"}, {"round-trip-fee-pct", "0.09"}}});
  Batch batch = scenario.batch();
  batch.needs_curve = false;
  const auto rows = backend().run(scenario.job(), batch, kNoProgress).outcomes;
  EXPECT_NEAR(rows.at(0)[Metric::kPnlPct], -5165.584358, 1e-6);
  EXPECT_EQ(rows.at(0)[Metric::kTrades], 57'029);
  double trades = 0;
  for (const Outcome& row : rows) trades += row[Metric::kTrades];
  EXPECT_EQ(trades, is_reference() ? 57'029 : 479'016);
}

TEST_P(EveryBackend, IgnoresNoOption) {
  const std::map<std::string, std::string> options{{"fill", "close"},
                                                   {"fee-pct", "0.1"},
                                                   {"round-trip-fee-pct", "0.1"},
                                                   {"slippage-pct", "0.1"},
                                                   {"borrow-pct", "5"},
                                                   {"maintenance-pct", "99.9"},
                                                   {"reentry", "fresh"},
                                                   {"entry-bar", "close"},
                                                   {"flat-at-session-end", ""},
                                                   {"periods-per-year", "252"},
                                                   {"delay", "1"},
                                                   {"session", "09:30-16:00@America/New_York"},
                                                   {"bars", "2h"}};
  // Each kind of strategy may take a path of its own through a back end.
  const std::string signals = "long = close > sma(close, 9)\nshort = not long\n";
  const std::string stops = signals + "stop_loss_pct = 0.3\nexit_long = score > 0.8\n";
  const std::string orders = stops + "entry_stop_price = if(long, high, low)\n";
  for (const std::string& strategy : {signals, stops, orders}) {
    const Recipe plain = recipe_on_walk(strategy, kHour, 500);
    const Outcome without = first_outcome(backend(), plain);
    for (const auto& [name, value] : options) {
      if ((name == "entry-bar" && strategy != orders) || (name == "reentry" && strategy == signals)) continue;
      Recipe recipe = plain;
      recipe.options[name] = value;
      EXPECT_NE(difference(first_outcome(backend(), recipe), without, Match::kNear), "") << describe(recipe);
    }
    Recipe funded = plain;
    funded.funding =
        Funding{.time = {100 * kHour, 200 * kHour, 300 * kHour, 400 * kHour}, .rate = {0.01, 0.02, 0.04, 0.08}};
    EXPECT_NE(difference(first_outcome(backend(), funded), without, Match::kNear), "") << describe(funded);
  }
}

TEST_P(EveryBackend, SumsDailyReturnsInBlocks) {
  // From bar 1 the returns are 0, 10%, -10%, 20% and 50%. Of five days, the first three are in the first of two blocks.
  const Scenario scenario(
      {.strategy = "long = close > 0\n",
       .bars = {.time = {0, kDay, 2 * kDay, 3 * kDay, 4 * kDay, 7 * kDay}, .close = {50, 100, 110, 99, 118.8, 178.2}},
       .options = {{"fill", "close"}}});
  const std::vector<Window> windows{{1, 6}, {4, 6}};
  Batch batch = scenario.batch();
  batch.windows = windows;
  batch.day_blocks = 2;
  const std::vector<BlockSums> want{{0, 0.02}, {0.7, 0.29}, {0, 0}, {0.5, 0.25}};
  EXPECT_EQ(difference(backend().run(scenario.job(), batch, kNoProgress).blocks, want, Match::kNear), "");
}

TEST_P(EveryBackend, KeepsDailyReturnsAccurateWhenEquityUnderflows) {
  // On a still price, every bar from the second reverses and pays 50%. Equity ends at 2^-2999.
  constexpr int kBars = 3000;
  Recipe recipe{.strategy = "long = not prev(long, close < 0)\nshort = not long\n",
                .options = {{"fill", "close"}, {"round-trip-fee-pct", "50"}, {"periods-per-year", "1"}}};
  for (int bar = 0; bar < kBars; ++bar) recipe.bars.time.push_back(bar * kDay);
  recipe.bars.close.assign(kBars, 100);
  const Outcome outcome = first_outcome(backend(), recipe);
  const double mean = -0.5 * (kBars - 1) / kBars, deviation = 0.5 / std::sqrt(kBars);
  EXPECT_EQ(outcome[Metric::kTrades], kBars - 1);
  EXPECT_NEAR(outcome[Metric::kSharpe], mean / deviation, 1e-6);
  EXPECT_NEAR(outcome[Metric::kCagrPct], -50, 1e-6);
  EXPECT_NEAR(outcome[Metric::kReturnPct], -100, 1e-6);
}

TEST_P(EveryBackend, ReportsProgressAndStopsWhenTold) {
  const Scenario scenario(recipe_on_walk("param n = 2..21\nlong = close > sma(close, n)\n", kMinute, 3000));
  const Progress cancel = [](double /*rows*/) { throw Cancelled(); };
  EXPECT_THROW(backend().run(scenario.job(), scenario.batch(), cancel), Cancelled);

  std::mutex mutex;
  double done = 0;
  backend().run(scenario.job(), scenario.batch(), [&](double rows) {
    const std::lock_guard lock(mutex);
    done += rows;
  });
  EXPECT_NEAR(done, 20, 1e-6);
}

TEST_P(EveryBackend, RefusesValuesThatOnlyACombinationMakesWrong) {
  for (const char* strategy :
       {"param n = 3, 0\nlong = close > sma(close, n)\n", "param n = 1, -1\nlong = close > close[n]\n",
        "param n = 120, 90\nlong = close > htf(n, close)\n",
        "param n = 1, -1\nlong = close > 0\nstop_loss_pct = n\n"}) {
    const Scenario scenario(recipe_on_walk(strategy, kHour, 50));
    EXPECT_THROW(backend().run(scenario.job(), scenario.batch(), kNoProgress), InputError) << strategy;
  }
}

}  // namespace
}  // namespace backsweep::test
