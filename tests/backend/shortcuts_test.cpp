// Grids shaped to reach the fast back ends' shortcuts, which small random ones seldom do.

#include <fmt/format.h>

#include <algorithm>

#include "backend/every_backend.h"
#include "support/difference.h"
#include "support/random_bars.h"
#include "support/scenario.h"

namespace backsweep::test {
namespace {

void expect_reference_rows(Backend& backend, const Recipe& recipe, const std::vector<Window>& windows = {}) {
  const Scenario scenario(recipe);
  Batch batch = scenario.batch();
  if (!windows.empty()) batch.windows = windows;
  const auto got = backend.run(scenario.job(), batch, kNoProgress).outcomes;
  const auto want = make_reference_backend()->run(scenario.job(), batch, kNoProgress).outcomes;
  for (std::size_t row = 0; row < want.size(); ++row) {
    EXPECT_GT(want[row][Metric::kTrades], 0) << "row " << row;
    ASSERT_EQ(difference(got[row], want[row], Match::kNear), "") << "row " << row << " of\n" << describe(recipe);
  }
}

// The CPU compares such columns as floats first, which must never settle a tie or a price that no float holds.
TEST_P(EveryBackend, ComparesWidelySharedColumnsExactly) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const double price : {1e-50, 4.0, 1e50}) {
    for (const double tick : {1e-9, 1e-3}) {
      Random random(5);
      Recipe recipe{.strategy =
                        "param fast = 2..5\nparam slow = 6..15\nlong = sma(close, fast) > sma(close, slow)\n"
                        "short = sma(close, fast) < sma(close, slow)\nexit_long = not long\n"};
      recipe.bars =
          random_bars(random, random_times(random, {.bars = 2500}), {.price = price, .tick = tick, .still_pct = 20});
      expect_reference_rows(*backend_named(GetParam(), 1), recipe);
    }
  }
}

// The CPU estimates such averages from running totals, and computes one only in a tile where that leaves a doubt.
TEST_P(EveryBackend, ComparesWidelySharedAveragesExactly) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  enum class Shape : std::uint8_t { kTicks, kWildPrints, kRepeats, kFlatStretch, kCreep };
  for (const Shape shape : {Shape::kTicks, Shape::kWildPrints, Shape::kRepeats, Shape::kFlatStretch, Shape::kCreep}) {
    Random random(21);
    // Coarse ticks make averages that are equal on paper.
    const BarColumns walk = random_bars(random, random_times(random, {.bars = 6500}),
                                        {.price = 50, .tick = shape == Shape::kTicks ? 1e-3 : 1e-6});
    Recipe recipe{.bars = {.time = walk.time, .close = walk.close}};
    std::vector<double>& close = recipe.bars.close;
    // The totals round coarsely for the rest of the tile, and in the next, though no window there holds the print.
    if (shape == Shape::kWildPrints) close[1900] = close[4300] = 1e15;
    // After this one they round by more than a tie band, but by less than floats do.
    if (shape == Shape::kRepeats) close[2500] = 1e7;
    for (std::size_t bar = 3000; bar < 3400; ++bar) {
      // Every average of a multiple of four bars is the same on paper.
      if (shape == Shape::kRepeats) close[bar] = close[bar - 4];
      if (shape == Shape::kFlatStretch) close[bar] = close[bar - 1];
      // Each step is a tie, so these windows are flat too, though their means drift apart. No number of steps adds
      // up to the band's very edge, where rounding would decide whether a trade won.
      if (shape == Shape::kCreep) close[bar] = close[bar - 1] * (1 + 0.7 * kTieBand);
    }
    for (const char* rule : {"sma(close, fast) > sma(close, slow)", "sma(change(close, 1), slow) > (fast - 12) / 1e9",
                             "sma(close, slow) < ema(close, fast + slow)",
                             "sma(close, fast) > sma(close, slow) and sma(1 / close, fast) < sma(1 / close, slow)"}) {
      recipe.strategy = fmt::format(
          "param fast = 12..24 step 4\nparam slow = 28, 40, 64, 100\nlong = {}\nexit_long = not long\n", rule);
      expect_reference_rows(*backend_named(GetParam(), 1), recipe);
    }
  }
}

// The CPU reads such gaps from running totals, and must notice every tie, flat window and total that rounds too
// coarsely.
TEST_P(EveryBackend, ComparesLoneAveragesExactly) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const char* rule : {"hma(close, n) < hma3(close, n)", "close > sma(close, n)[2]",
                           "sum(hl2, n) > n * wma(hl2, 2 * n)", "htf(2m, linreg(close, n) > sma(close, n))"}) {
    for (const double wild_print : {1.0, 1e9}) {
      Random random(8);
      Recipe recipe{.strategy = fmt::format("param n = 3, 6, 11, 24, 70\nlong = {}\nexit_long = not long\n", rule)};
      recipe.bars =
          random_bars(random, random_times(random, {.bars = 4500}), {.price = 50, .tick = 2e-3, .still_pct = 1});
      recipe.bars.high[2900] *= wild_print;
      recipe.bars.close[2900] *= wild_print;
      expect_reference_rows(*backend_named(GetParam(), 1), recipe);
    }
  }
}

// Ties that such totals cannot see: long flat steps far apart, and a creep that is too slow to count as a move.
TEST_P(EveryBackend, FindsTiesThatRunningTotalsBlur) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const bool creeps : {false, true}) {
    Random random(12);
    Recipe recipe{.strategy = creeps ? "param n = 40..45\nlong = close > sma(close, n)\nexit_long = not long\n"
                                     : "param n = 21, 22, 500\nlong = hma(close, n) > hma3(close, n)\n"
                                       "exit_long = not long\n"};
    const BarColumns walk = random_bars(random, random_times(random, {.bars = 6500}));
    recipe.bars = {.time = walk.time, .close = walk.close};
    for (std::size_t bar = 1500; bar < walk.close.size(); ++bar) {
      double& close = recipe.bars.close[bar];
      close = creeps ? recipe.bars.close[bar - 1] * (1 + 0.8e-12) : close * (bar / 700 % 2 == 0 ? 1 : 30);
      if (!creeps && bar % 1024 > 900 && bar % 1024 < 960) close = recipe.bars.close[bar - 1];
    }
    expect_reference_rows(*backend_named(GetParam(), 1), recipe);
  }
}

// Trades that last for many words and cross sections, which the CPU passes by ranges and scans.
TEST_P(EveryBackend, EndsLongTradesAtTheirLevels) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const char* exits : {"", "stop_loss_pct = k\ntake_profit_pct = 2 * k\n", "trailing_stop_pct = k\n",
                            "trailing_stop_dist = k\nstop_loss_pct = 2\ntake_profit_dist = 3\nmax_bars = 400\n"}) {
    for (const bool fills_at_close : {false, true}) {
      Random random(9);
      Recipe recipe{.strategy = std::string("param k = 0.3, 1, 3\nparam n = 7, 300\n"
                                            "long = ema(close, n) > ema(close, 2 * n)\nshort = not long\n") +
                                exits,
                    .options = {{"fee-pct", "0.01"}}};
      if (fills_at_close) recipe.options["fill"] = "close";
      recipe.bars = random_bars(random, random_times(random, {.bars = 6500}), {.tick = 1e-4, .step = 0.001});
      expect_reference_rows(backend(), recipe);
    }
  }
}

// Enough rows with the same exits, entering on the same bars, for the CPU to book one row's trades for another.
TEST_P(EveryBackend, SharesOnlyTradesThatEachRowWouldMake) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const char* exits : {"trailing_stop_dist = k * atr(5)\nsize = if(close > open, 2, 1)\nmax_bars = 12\n",
                            "stop_loss_pct = k / 8\ntake_profit_pct = 0.2\n"}) {
    for (const bool fills_at_close : {false, true}) {
      Random random(10);
      Recipe recipe{.strategy = std::string("param n = 2..35\nparam k = 1, 2\nlong = close > ema(close, n)\n"
                                            "short = close < ema(close, n) - 0.3\nexit_long = close < close[n]\n") +
                                exits,
                    .options = {{"fee-pct", "0.01"}}};
      if (fills_at_close) recipe.options["fill"] = "close";
      recipe.bars =
          random_bars(random, random_times(random, {.interval = 10 * kMinute, .bars = 2500}), {.step = 0.002});
      expect_reference_rows(*backend_named(GetParam(), 1), recipe);
    }
  }
}

// Rows that differ in their exits, for the CPU to book a trade for all whose other exits are no tighter. The values
// come in no order, and some switch an exit off.
TEST_P(EveryBackend, SharesTradesAmongLooserExits) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  const std::string grid = "param n = 5, 17\nparam a = 2, 1, 5, 3\nparam b = 1, 4, 2, 9\nparam c = 2, 1, 7\n";
  int draw = 0;
  for (const char* rule : {"long = crossover(close, sma(close, n))\nshort = crossunder(close, sma(close, n))\n",
                           "long = close > highest(close, n)[1]\nshort = close < lowest(close, n)[1]\n"
                           "exit_long = close < sma(close, 30)\n"}) {
    for (const char* exits :
         {"stop_loss_pct = a / 10\ntake_profit_pct = b / 10\ntrailing_stop_pct = c / 10\n",
          "stop_loss_dist = a * (close - open)\ntake_profit_dist = b * atr(4)\nmax_bars = 2 * c\n",
          "trailing_stop_dist = a * atr(4)\ntake_profit_pct = b / 10\nstop_loss_pct = (c - 1) / 10\n",
          "stop_loss_price = close * (1 - c / 1000)\ntake_profit_pct = a / 10\ntrailing_stop_pct = b / 10\n",
          "stop_loss_pct = a\ntake_profit_pct = b / 10\nsize = 8 * c\n"}) {
      Random random(++draw);
      Recipe recipe{.strategy = grid + rule + exits, .options = {{"fee-pct", "0.01"}, {"slippage-pct", "0.01"}}};
      if (draw % 2 == 0) recipe.options["fill"] = "close";
      const Time interval = draw % 3 == 0 ? kDay : 10 * kMinute;
      recipe.bars = random_bars(random, random_times(random, {.interval = interval, .bars = 2200}), {.step = 0.002});
      expect_reference_rows(*backend_named(GetParam(), 1), recipe);
    }
  }
}

// More values of an exit than the CPU has tables for, in windows whose runs share their trades too.
TEST_P(EveryBackend, SharesTradesAmongManyExitsAndWindows) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  Random random(13);
  Recipe recipe{.strategy =
                    "param a = 1..35\nparam b = 30, 10\nlong = crossover(close, sma(close, 9))\n"
                    "short = crossunder(close, sma(close, 9))\nstop_loss_pct = a / 50\ntake_profit_pct = b / 50\n"};
  recipe.bars = random_bars(random, random_times(random, {.bars = 2200}), {.step = 0.002});
  expect_reference_rows(*backend_named(GetParam(), 1), recipe, {{0, 700, true}, {300, 2100}, {650, 2200, true}});
}

// More candles than the CPU keeps at once, read by the bars and by other candles.
TEST_P(EveryBackend, ReadsCandlesOfLongSeries) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const char* rule : {"htf(2m, close > htf(4m, sma(close, n)[3]))", "htf_live(2m, close > htf_live(4m, close[n]))",
                           "htf_live(2m, cci(n) > 0 and close > htf(6m, close[n]))"}) {
    Random random(11);
    Recipe recipe{.strategy = fmt::format("param n = 3, 14\nlong = {}\nshort = not long\n", rule)};
    recipe.bars = random_bars(random, random_times(random, {.bars = 9000, .missing_pct = 5}));
    expect_reference_rows(*backend_named(GetParam(), 1), recipe);
  }
}

// More loops than run side by side on the CPU, each longer than a GPU keeps in shared memory.
TEST_P(EveryBackend, RunsManyLongLoops) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  std::string strategy = "param n = 2..38\nx0 = prev(line, close)\n";
  for (int i = 1; i <= 24; ++i) strategy += fmt::format("x{0} = x{1} + (sma(close, n) - x{1}) / (n + {0})\n", i, i - 1);
  Random random(6);
  Recipe recipe{.strategy = strategy + "line = x24\nlong = close > line\nshort = close < line\n"};
  recipe.bars = random_bars(random, random_times(random, {.bars = 1300}), {.price = 100, .tick = 1e-5});
  expect_reference_rows(*backend_named(GetParam(), 1), recipe);
}

// Brief trades with long flat stretches between them, so that many a peak or trough is an exit's own.
TEST_P(EveryBackend, MarksTheEquityThatAnExitLeaves) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  for (const bool fills_at_close : {false, true}) {
    for (const char* stop : {"", "stop_loss_pct = 30\n"}) {
      Random random(7);
      Recipe recipe{
          .strategy =
              std::string("param n = 8..40\nlong = close > highest(close, n)[1]\nexit_long = close < close[1]\n") +
              stop,
          .options = {{"fee-pct", "0.02"}}};
      if (fills_at_close) recipe.options["fill"] = "close";
      recipe.bars = random_bars(random, random_times(random, {.bars = 1500}), {.price = 100, .step = 0.01});
      expect_reference_rows(backend(), recipe);
    }
  }
}

// A GPU cuts time into stretches, more of them for a busy row, and guesses how each one starts. The second rule holds
// its trades through many stretches, and the last two carry values that never forget their start.
TEST_P(EveryBackend, JoinsTheStretchesOfALongRun) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  Random random(8);
  const BarColumns bars = random_bars(random, random_times(random, {.bars = 70'000}), {.price = 100, .step = 0.002});
  for (const char* rule : {"long = close > sma(close, n)\nshort = not long\n",
                           "long = crossover(close, sma(close, n))\nstop_loss_pct = 4\ntake_profit_pct = 4\n",
                           "long = close > ema(close, n)\nexit_long = not long\ntrailing_stop_pct = 0.3\n",
                           "long = close > ema(close, 1000 * n)\nshort = not long\n",
                           "long = cum(close - open) > cum(close - open)[n]\nshort = not long\n"}) {
    expect_reference_rows(backend(), {.strategy = std::string("param n = 2, 30\n") + rule, .bars = bars});
  }
}

// A GPU works out a window's operand and its flat bars in the window's own kernel, up to a length of 512.
TEST_P(EveryBackend, FindsFlatWindowsOfASum) {
  if (is_reference()) GTEST_SKIP() << "this compares the others with the reference";
  Random random(9);
  Recipe recipe{.strategy =
                    "param n = 2, 8, 9, 11, 16, 17, 300, 512, 513\nx = 0.3 * high + 0.7 * low\n"
                    "long = stddev(x, n) == 0\nexit_long = not long\nshort = wma(x, n) > sma(x, n)\n"};
  recipe.bars = random_bars(random, random_times(random, {.bars = 4500}), {.price = 100, .still_pct = 2});
  for (auto* prices : {&recipe.bars.open, &recipe.bars.high, &recipe.bars.low, &recipe.bars.close}) {
    std::fill_n(prices->begin() + 1700, 600, recipe.bars.close[1699]);
  }
  expect_reference_rows(backend(), recipe);
}

}  // namespace
}  // namespace backsweep::test
