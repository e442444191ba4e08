#include <cmath>
#include <thread>

#include "engine/support.h"

namespace backsweep {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sweep, WalksTheGridInOrderAndKeepsWhatMeetsTheRequirements) {
  // The requirement uses the first, a middle, the last and no parameter.
  const std::vector<std::pair<std::string, std::function<bool(int, int, int)>>> requirements{
      {"a != 2", [](int a, int, int) { return a != 2; }},
      {"a < b", [](int a, int b, int) { return a < b; }},
      {"a + c == 4", [](int a, int, int c) { return a + c == 4; }},
      {"1 < 2", [](int, int, int) { return true; }}};
  for (const auto& [text, holds] : requirements) {
    const SweepResult result =
        sweep({"param a = 1..3\nparam b = 1..4\nparam c = 1..2\nrequire " + text + "\nlong = close > close[a]"},
              wandering_bars(20));
    std::size_t row = 0;
    for (int index = 0; index < 24; ++index) {
      const int a = index / 8 + 1, b = index / 2 % 4 + 1, c = index % 2 + 1;
      if (!holds(a, b, c)) continue;
      EXPECT_EQ(result.index.at(row), index) << text;
      EXPECT_THAT((std::array{result.column("a")[row], result.column("b")[row], result.column("c")[row]}),
                  ElementsAre(a, b, c));
      ++row;
    }
    EXPECT_EQ(result.rows(), row) << text;
    EXPECT_EQ(result.combinations, row) << text;
  }
}

TEST(Sweep, GathersManyRowsAlikeOnAnyNumberOfThreads) {
  // Early rows skip entries, and only late ones never get ready.
  const Strategy strategy{"param n = 2..41\nparam k = 0..999\nlong = close > sma(close, n)\nsize = k / 999"};
  const auto swept = [&](int threads, const Selection& selection) {
    return sweep(strategy, wandering_bars(36), {.backend = BackendKind::kCpu, .threads = threads}, selection);
  };
  // A filter has the rows kept one by one, and a check has them counted so.
  const SweepResult want = swept(1, {.where = "k >= 0", .sort = "pnl_pct", .verify = 1});
  const SweepResult got = swept(0, {.sort = "pnl_pct"});
  ASSERT_EQ(got.index, want.index);
  for (std::size_t row = 0; row < want.rows(); ++row) ASSERT_EQ(bits_of_row(got, row), bits_of_row(want, row));
  EXPECT_EQ(got.matched, 40'000);
  EXPECT_GT(got.notices.skipped_no_size, 0);
  EXPECT_EQ(got.notices, want.notices);
  EXPECT_EQ(got.warnings, want.warnings);
}

TEST(Sweep, ARowIsTheSameFromTheGridATableOrARun) {
  for (const BackendKind backend : {BackendKind::kReference, BackendKind::kCpu}) {
    PreparedSweep prepared(kCross, wandering_bars(),
                           {.trading = {.fee_pct = 0.1}, .common_start = true, .backend = backend});
    const SweepResult all = prepared.sweep();
    ASSERT_EQ(all.rows(), kCrossRows);
    const SweepResult chosen = prepared.sweep_chosen({{"slow", {40, 5, 5}}, {"fast", {9, 7, 2}}});
    EXPECT_THAT(chosen.index, ElementsAre(0, 2));
    EXPECT_THAT(chosen.warnings, Contains("'require' dropped 1 of the 3 chosen combinations"));
    EXPECT_EQ(bits_of_row(chosen, 0), bits_of_row(all, kCrossRows - 1));
    EXPECT_EQ(bits_of_row(chosen, 1), bits_of_row(all, 0));

    const RunResult one = prepared.run({{"fast", 2}, {"slow", 5}});
    EXPECT_EQ(bits_of_row(one.row, 0), bits_of_row(all, 0));
    EXPECT_EQ(one.trades.size(), all.column("trades")[0]);
    EXPECT_EQ(one.time.at(one.trades.at(0).entry_bar), *all.common_start + 6 * kHour);
    EXPECT_NEAR(one.equity.back(), 1 + all.column("return_pct")[0] / 100, 1e-12);
  }
}

TEST(Sweep, ACommonStartIsTheLongestWarmUp) {
  const SweepResult common = sweep(kCross, wandering_bars(), {.common_start = true});
  EXPECT_EQ(common.common_start, 39 * 6 * kHour);
  EXPECT_EQ(bits_of_row(common, 0), bits_of_row(sweep(kCross, wandering_bars(), {.from = common.common_start}), 0));
  EXPECT_EQ(sweep(kCross, wandering_bars(), {.from = 20 * kDay, .common_start = true}).common_start, 20 * kDay);
  PreparedSweep prepared(kCross, wandering_bars(), {.common_start = true});
  EXPECT_THAT(prepared.sweep_chosen({{"fast", {2}}, {"slow", {90}}}).warnings,
              Contains(HasSubstr("warm up after the common start")));
}

TEST(Sweep, BuyAndHoldPaysTheSameCosts) {
  const Bars bars = wandering_bars();
  const RunResult result =
      run({"short = close > 0"}, bars, {.trading = {.fee_pct = 1, .flat_at_session_end = true}}, {{"return_pct"}});
  const double growth = bars.columns().close.back() / bars.columns().open[1] / 1.01;
  EXPECT_NEAR(result.buy_and_hold_equity.back(), growth, 1e-12);
  EXPECT_NEAR(result.buy_and_hold_metrics.at(0).values.at(0), (growth - 1) * 100, 1e-9);
}

TEST(Sweep, CallsFromSeveralThreadsTakeTurns) {
  PreparedSweep prepared(kCross, wandering_bars());
  std::array<SweepResult, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (SweepResult& result : results) threads.emplace_back([&] { result = prepared.sweep(); });
  for (std::thread& thread : threads) thread.join();
  for (const SweepResult& result : results) EXPECT_EQ(bits_of_row(result, 7), bits_of_row(prepared.sweep(), 7));
}

TEST(Sweep, AMonitorCanStopEachStageAndTheSweepCanBeCalledAgain) {
  PreparedSweep prepared(kCross, wandering_bars());
  for (const Stage stage : {Stage::kCheckingGrid, Stage::kSweeping, Stage::kVerifying}) {
    EXPECT_THROW(prepared.sweep({.verify = 2}, [&](const Status& status) { return status.stage != stage; }), Cancelled);
  }
  EXPECT_EQ(prepared.sweep().rows(), kCrossRows);
}

TEST(Sweep, AWalkThatFindsNothingIsStillWatched) {
  const Strategy sparse{"param a = 1..90000\nparam b = 1..90000\nrequire a + b < 0\nlong = close > a + b"};
  const Monitor stop_once_moving = [](const Status& status) { return status.done == 0; };
  EXPECT_THROW(sweep(sparse, wandering_bars(), {}, {}, stop_once_moving), Cancelled);
}

TEST(Sweep, WarnsOfRowsThatNeverWarmUpAndOfSkippedEntries) {
  const Strategy slow{
      "param n = 5, 500\nparam k = 1..3\nlong = close > sma(close, n)\nstop_loss_price = close * 2 * k"};
  const SweepResult result = sweep(slow, wandering_bars());
  EXPECT_THAT(result.warnings, Contains(HasSubstr("3 of 6 combinations never traded")));
  ASSERT_GT(result.notices.skipped_no_room, 0);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("skipped " + std::to_string(result.notices.skipped_no_room))));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("no trade was closed")));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("every cost is zero")));
  EXPECT_THAT(sweep(kCross, wandering_bars(), {.trading = {.fee_pct = 0.1}}).warnings, testing::IsEmpty());
}

TEST(Sweep, RefusesBadOptionsAndTables) {
  const double nan = std::nan("");
  const std::vector<std::pair<Options, std::string>> options{
      {{.trading = {.fee_pct = nan}}, "--fee-pct: nan"},
      {{.delay = -1}, "--delay: -1"},
      {{.threads = -1}, "--threads: -1"},
      {{.params = {{"fast", {}}}}, "at least one value"},
      {{.params = {{"fast", {nan}}}}, "finite"},
      {{.params = {{"slow", {5, 500}}}, .common_start = true}, "no common start"}};
  for (const auto& each : options) {
    EXPECT_THAT([&] { sweep(kCross, wandering_bars(), each.first); }, fails_with(each.second));
  }
  const std::vector<std::pair<std::vector<Column>, std::string>> tables{
      {{}, "empty"},
      {{{"fast", {2}}}, "slow is missing"},
      {{{"fast", {2}}, {"solw", {9}}}, "did you mean 'slow'"},
      {{{"fast", {2}}, {"fast", {3}}}, "twice"},
      {{{"fast", {2}}, {"slow", {8, 9}}}, "one length"},
      {{{"fast", {2}}, {"slow", {nan}}}, "slow is nan in row 0"},
      {{{"fast", {9}}, {"slow", {2}}}, "'require'"}};
  PreparedSweep prepared(kCross, wandering_bars());
  for (const auto& each : tables) EXPECT_THAT([&] { prepared.sweep_chosen(each.first); }, fails_with(each.second));
}

TEST(Sweep, AGridTooLargeToSweepStillRunsChosenRows) {
  PreparedSweep prepared({"param a = 1..100000\nparam b = 1..100000\nparam c = 1..100000\nlong = close[a] > b + c"},
                         wandering_bars());
  EXPECT_THAT([&] { prepared.sweep(); }, fails_with("past the limit of 10,000,000,000"));
  EXPECT_EQ(prepared.sweep_chosen({{"a", {1}}, {"b", {2}}, {"c", {3}}}).rows(), 1);
}

TEST(Sweep, BadWindowsLateInTheGridAreFoundBeforeAnyWork) {
  Rig rig({"param n = 1..400\nlong = close > sma(close, 380 - n)"});
  rig.backend->on_batch = [](const Batch&) { FAIL() << "a batch ran"; };
  EXPECT_THROW(rig.sweep(), InputError);
}

TEST(Evaluate, UsesEarlierBarsAndAStrategysNames) {
  const Bars bars = wandering_bars();
  const Strategy lender{"param n = 1..3\nparam unused = 1..3\nback = close[n]\nlong = close > back + unused"};
  const Evaluation result =
      evaluate("back", bars, {{.params = {{"n", {2}}}, .from = kDay, .to = kDay + 12 * kHour}, lender});
  EXPECT_THAT(result.time, ElementsAre(kDay, kDay + 6 * kHour));
  EXPECT_THAT(result.values, ElementsAre(bars.columns().close[2], bars.columns().close[3]));
  EXPECT_THAT([&] { evaluate("back", bars, {.strategy = lender}); }, fails_with("--param n=1"));
}

}  // namespace
}  // namespace backsweep
