// What must hold of any portfolio, checked without the reference.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/portfolio/quick/routes.h"
#include "backend/every_backend.h"
#include "support/difference.h"
#include "support/random_bars.h"
#include "support/random_recipe.h"
#include "trading/route.h"

namespace backsweep::test {
namespace {

Recipe draw_portfolio(int seed) {
  Random random(seed + 5'000'000);
  return random_portfolio_recipe(random);
}

/// Five symbols, whose weeks have one bar, then two, and so on up to forty.
Recipe with_growing_weeks(const std::string& strategy) {
  constexpr Time kMonday = 19'723 * kDay;
  std::vector<Time> times;
  for (int week = 0; week < 40; ++week) {
    for (int bar = 0; bar <= week; ++bar) times.push_back(kMonday + kDay * 7 * week + kHour * bar);
  }
  Random random(9);
  Recipe recipe{.strategy = strategy, .options = {{"fee-pct", "0.01"}}};
  for (const char* name : {"A", "B", "C", "D", "E"}) recipe.symbols[name] = random_bars(random, times);
  return recipe;
}

/// Expects the account's rows on every instruction set, and that the quick route leaves so many of them to it.
void expect_rows_left(const Recipe& recipe, int left) {
  const Scenario scenario(recipe);
  Batch batch = scenario.batch();
  batch.account_metrics = MetricSet::all();
  const Job job = scenario.job();
  const trading::PortfolioRoute route = trading::portfolio_route_of(job);
  ASSERT_NE(route, trading::PortfolioRoute::kAccount);
  Job on_account = job;
  on_account.least_route = Route::kAccount;
  const BatchResult want = make_cpu_backend(1)->run(on_account, batch, kNoProgress);
  const trading::account::Runs runs(job, batch.windows, {.metrics = batch.account_metrics});
  for (const cpu::Target& target : cpu::available_targets()) {
    SCOPED_TRACE(target.name);
    const std::vector<char> is_left =
        cpu::run_quick_portfolios(route, job, batch, runs, target.kernels, {}, [](const EndedRun& /*run*/) {});
    EXPECT_EQ(std::ranges::count(is_left, 1), left);
    const BatchResult found = make_cpu_backend(1, target.name)->run(job, batch, kNoProgress);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      EXPECT_EQ(difference(found.outcomes[row], want.outcomes[row], Match::kNear), "") << "row " << row;
      EXPECT_GT(found.outcomes[row][Metric::kTurnover], 0);
    }
  }
}

// A row that a quick route gives up is still right, so comparing rows cannot show that it gives up too many.
TEST(QuickPortfolios, FinishPlainRowsThemselves) {
  for (const char* rules :
       {"portfolio()\nwhen week_end: hold(size = if(rank(roc(close, 5)) <= n, 0.9 / n, 0))\n",
        "portfolio()\nwhen week_end: hold(size = if(close > sma(close, n + 1), 0.15, -0.1))\n",
        "portfolio(max_positions = n)\nlong = rsi(close, 2) < 20\nexit_long = close > high[1]\nsize = 0.9 / n\n"}) {
    SCOPED_TRACE(rules);
    expect_rows_left(with_growing_weeks(std::string("param n = 1..5\n") + rules), 0);
  }
}

TEST(QuickPortfolios, LeaveAChangeNearTheTieBandToTheAccount) {
  expect_rows_left(with_growing_weeks("param change = 1e-11, 1e-6\nportfolio()\n"
                                      "when week_end: hold(units = if(close > open, 1 + change, 1))\n"),
                   1);
}

TEST(QuickPortfolios, LeaveAnEquityThatOverflowsToTheAccount) {
  Recipe recipe = with_growing_weeks("param n = 1, 1e9\nportfolio()\nwhen week_end: hold(units = n)\n");
  recipe.options["cash"] = "1e14";
  auto& bars = recipe.symbols["A"];
  bars.high.back() = bars.close.back() = 1e300;
  expect_rows_left(recipe, 1);
}

TEST_P(EveryKindOfBackend, GivesAPortfolioRowTheSameBitsAloneAndInAnyStretchesOnAnyThreads) {
  const std::shared_ptr<Backend> one_thread = backend_named(GetParam(), 1);
  double trades = 0;
  for (const int seed : seeds(is_reference() ? 3 : 25)) {
    const Recipe recipe = draw_portfolio(seed);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    const Batch batch = scenario.batch();
    const BatchResult all = backend().run(scenario.job(), batch, kNoProgress);
    Job job = scenario.job();
    job.stretch = seed % 2 == 0 ? 37 : 0;
    for (const std::size_t row : {std::size_t{0}, batch.rows / 2, batch.rows - 1}) {
      const Outcome alone = one_thread->run(job, batch.slice(row, 1), kNoProgress).outcomes.at(0);
      ASSERT_EQ(difference(alone, all.outcomes[row], Match::kExact), "") << "row " << row;
      trades += alone[Metric::kTrades];
    }
  }
  EXPECT_GT(trades, 0);
}

// One thread takes the widest groups of rows.
TEST(QuickPortfolios, GiveARowTheSameBitsAloneAndInAnyStretchesOnAnyThreads) {
  const std::unique_ptr<Backend> one_thread = make_cpu_backend(1), all_threads = make_cpu_backend();
  for (const int seed : seeds(30)) {
    Random random(seed + 6'000'000);
    const Recipe recipe = random_quick_portfolio_recipe(random);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    Batch batch = scenario.batch();
    batch.account_metrics = MetricSet::all();
    const BatchResult all = one_thread->run(scenario.job(), batch, kNoProgress);
    Job job = scenario.job();
    job.stretch = seed % 2 == 0 ? 37 : 0;
    for (std::size_t row = 0; row < batch.rows; row += batch.rows / 5 + 1) {
      Batch alone = batch.slice(row, 1);
      if (seed % 3 == 0) alone.account_metrics = {};
      ASSERT_EQ(difference(all_threads->run(job, alone, kNoProgress).outcomes.at(0), all.outcomes[row], Match::kExact),
                "")
          << "row " << row;
    }
  }
}

// The random grids are too narrow to fill the widest groups of rows.
TEST(QuickPortfolios, MakeTheAccountsTradesInWideGrids) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend(1);
  for (const int seed : seeds(8)) {
    Random random(seed + 7'000'000);
    Recipe recipe = random_quick_portfolio_recipe(random);
    recipe.strategy = "param level = 5..65 step 5\nparam n = 1..11\n";
    recipe.strategy += seed % 2 == 0 ? "portfolio(max_positions = n, score = -rsi(close, 2))\n"
                                       "long = rsi(close, 2) < level\nexit_long = close > high[1]\n"
                                       "size = 0.9 / n\nstop_loss_pct = 1\n"
                                     : "portfolio()\nplace = rank(roc(close, level), member)\n"
                                       "when week_end or hour == 10: hold(size = if(place <= n, "
                                       "if(close > open, 0.9, -0.3) / n, 0))\n";
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    Job job = scenario.job();
    ASSERT_NE(trading::portfolio_route_of(job), trading::PortfolioRoute::kAccount);
    const BatchResult quick = cpu->run(job, scenario.batch(), kNoProgress);
    job.least_route = Route::kAccount;
    const BatchResult general = cpu->run(job, scenario.batch(), kNoProgress);
    for (std::size_t row = 0; row < quick.outcomes.size(); ++row)
      ASSERT_EQ(difference(quick.outcomes[row], general.outcomes[row], Match::kNear), "") << "row " << row;
  }
}

// A row alone has a group to itself. These fill the widest, and then have more entry conditions than one takes.
TEST(QuickPortfolios, GiveARowTheSameBitsAloneAsInTheWidestGroups) {
  double trades = 0;
  for (const int seed : seeds(4)) {
    Random random(seed + 8'000'000);
    Recipe recipe = random_quick_portfolio_recipe(random);
    recipe.strategy = seed % 2 == 0 ? "param level = 10..90 step 10\nparam n = 1..9\nparam part = 1..13\n"
                                    : "param level = 10..90\nparam n = 1, 3\nparam part = 7\n";
    recipe.strategy += fmt::format(
        "portfolio(max_positions = n, score = -rsi(close, 2))\nlong = rsi(close, 2) < level\n"
        "exit_long = close > high[1]\nsize = part / 14 / n{}\nstop_loss_pct = 1\n",
        seed % 4 < 2 ? "" : " * if(close > open or part < 5, 1, 0)");
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    ASSERT_EQ(trading::portfolio_route_of(scenario.job()), trading::PortfolioRoute::kSharedTrades);
    const Batch batch = scenario.batch();
    for (const std::string& target : cpu_targets()) {
      const std::unique_ptr<Backend> cpu = make_cpu_backend(1, target);
      const BatchResult all = cpu->run(scenario.job(), batch, kNoProgress);
      for (std::size_t row = 0; row < batch.rows; row += batch.rows / 16 + 1) {
        const Outcome alone = cpu->run(scenario.job(), batch.slice(row, 1), kNoProgress).outcomes.at(0);
        ASSERT_EQ(difference(alone, all.outcomes[row], Match::kExact), "") << target << ", row " << row;
        trades += alone[Metric::kTrades];
      }
    }
  }
  EXPECT_GT(trades, 0);
}

// Among many symbols, those with one plan take turns at it, a stretch each.
TEST(Portfolios, KeepEachSymbolsPastInAPlanThatTheyShare) {
  Recipe recipe;
  for (int seed = 1; recipe.symbols.size() < 64 || recipe.bars.time.size() < 200; ++seed) recipe = draw_portfolio(seed);
  recipe.strategy =
      "portfolio(max_positions = 20, score = ema(close, 5) / close[20])\n"
      "up = close > supertrend(3, 1)\n"
      "is_on = if(prev(is_on, false), close > low[1], close > high[1])\n"
      "long = up[3] and is_on and close > sma(close, 12)\nexit_long = not up\nsize = 0.01\n";
  const Scenario scenario(recipe);
  Job job = scenario.job();
  const std::unique_ptr<Backend> cpu = make_cpu_backend(1);
  job.stretch = 0;
  const Outcome at_once = cpu->run(job, scenario.batch(), kNoProgress).outcomes.at(0);
  job.stretch = 64;
  EXPECT_EQ(difference(cpu->run(job, scenario.batch(), kNoProgress).outcomes.at(0), at_once, Match::kExact), "");
  EXPECT_GT(at_once[Metric::kTrades], 50);
}

TEST_P(EveryKindOfBackend, ChangesNoEarlierFillOfAPortfolioForLaterPrices) {
  std::size_t compared = 0, changed = 0;
  for (const int seed : seeds(is_reference() ? 10 : 25)) {
    Recipe recipe = draw_portfolio(seed);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario before(recipe);
    const int cut = before.bars().size() / 2;
    for (auto& [name, bars] : recipe.symbols) {
      for (std::size_t bar = 0; bar < bars.time.size(); ++bar) {
        if (bars.time[bar] < before.bars().time()[cut]) continue;
        const double factor = 1 + static_cast<double>((bar + name[0]) % 5) / 50;
        for (std::vector<double>* column : {&bars.open, &bars.high, &bars.low, &bars.close, &bars.volume})
          (*column)[bar] *= factor;
      }
    }
    const Scenario after(recipe);
    const auto fills_of = [&](const Scenario& scenario, bool is_early) {
      std::string text;
      for (const FilledOrder& fill : backend().trace(scenario.job(), scenario.row(0), scenario.whole()).fills)
        text += (fill.bar < cut) == is_early ? describe(fill) + " " : "";
      return text;
    };
    const std::string early = fills_of(before, true);
    ASSERT_EQ(fills_of(after, true), early);
    compared += early.empty() ? 0 : 1;
    changed += fills_of(after, false) != fills_of(before, false) ? 1 : 0;
  }
  EXPECT_GT(compared, 3);
  EXPECT_GT(changed, 3);
}

TEST_P(EveryKindOfBackend, HasAPortfolioEquityThatItsFillsAddUpTo) {
  std::size_t fills = 0;
  for (const int seed : seeds(is_reference() ? 10 : 25)) {
    Recipe recipe = draw_portfolio(seed);
    recipe.funding.reset();
    recipe.symbol_fundings.clear();
    for (const char* name : {"interest-pct", "borrow-pct"}) recipe.options.erase(name);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    const Job job = scenario.job();
    const std::span<const Listing> symbols = job.joint->symbols();
    const Trace trace = backend().trace(job, scenario.row(0), scenario.whole());
    std::vector<double> per_point(symbols.size());
    double balance = job.rules.starting_cash(), largest = balance;
    auto fill = trace.fills.begin();
    for (int time = 0; time < scenario.bars().size() && trace.equity[time] > 0; ++time) {
      for (; fill != trace.fills.end() && fill->bar == time; ++fill, ++fills) {
        const double moved = fill->units * rules_for(job.rules, symbols[fill->symbol].instrument).point_value;
        per_point[fill->symbol] += moved;
        balance -= moved * fill->price + fill->fee;
        largest = std::max({largest, std::abs(balance), std::abs(moved * fill->price)});
      }
      double equity = balance;
      for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol) {
        const int latest = std::max(symbols[symbol].bars_before(time + 1) - 1, 0);
        const double value = per_point[symbol] * symbols[symbol].market->bars().values(series::kClose)[latest];
        equity += value;
        largest = std::max(largest, std::abs(value));
      }
      ASSERT_NEAR(trace.equity[time] * job.rules.starting_cash(), equity, 1e-8 * largest) << "at time " << time;
    }
  }
  EXPECT_GT(fills, 500);
}

}  // namespace
}  // namespace backsweep::test
