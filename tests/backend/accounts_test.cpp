// What must hold of any run on an account, checked without the back ends' own arithmetic.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/every_backend.h"
#include "support/difference.h"
#include "support/random_recipe.h"

namespace backsweep::test {
namespace {

Job on_the_account_route(const Scenario& scenario) {
  Job job = scenario.job();
  job.least_route = Route::kAccount;
  return job;
}

/// A broker's statement: a balance of cash and a number of units. Funding and finer bars are left to the next test.
class Statement {
 public:
  explicit Statement(const Job& job) : job_(job) {}

  void begin_day(int days, double open) {
    balance_ += balance_ * job_.rules.interest_pct / 100 * days / 365;
    balance_ -= std::max(0.0, -value_at(open)) * job_.rules.borrow_pct / 100 * days / 365;
  }

  void add(const FilledOrder& fill) {
    balance_ -= fill.units * fill.price * job_.rules.point_value + fill.fee;
    units_ += fill.units;
    if (std::abs(units_) < 1e-13 * std::abs(fill.units)) units_ = 0;
    largest_ = std::max({largest_, std::abs(balance_), std::abs(value_at(fill.price))});
  }

  double value_at(double price) const { return units_ * price * job_.rules.point_value; }
  double equity_at(double price) const { return balance_ + value_at(price); }
  double rounding_at(double price) const {
    return 1e-9 * std::max({largest_, std::abs(balance_), std::abs(value_at(price))});
  }

 private:
  const Job& job_;
  double balance_ = job_.rules.starting_cash();
  double units_ = 0;
  double largest_ = balance_;
};

TEST_P(EveryKindOfBackend, HasTheEquityThatItsFillsFeesBorrowAndInterestAddUpTo) {
  std::size_t fills = 0;
  for (const int seed : seeds(30)) {
    Random random(seed + 2'000'000);
    Recipe recipe = random_account_recipe(random);
    recipe.funding.reset();
    recipe.options.erase("magnify");
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    const Job job = on_the_account_route(scenario);
    const Trace trace = backend().trace(job, scenario.row(0), scenario.whole());
    Statement statement(job);
    auto fill = trace.fills.begin();
    const Day* day = job.market.days().data();
    // After ruin, what was lost beyond the equity is not carried.
    for (int bar = 0; bar < scenario.bars().size() && trace.equity[bar] > 0; ++bar) {
      if (bar > day->last_bar) {
        ++day;
        statement.begin_day(day->date - day[-1].date, scenario.bars().values(series::kOpen)[bar]);
      }
      for (; fill != trace.fills.end() && fill->bar == bar; ++fill, ++fills) statement.add(*fill);
      const double close = scenario.bars().values(series::kClose)[bar];
      ASSERT_NEAR(trace.equity[bar] * job.rules.starting_cash(), statement.equity_at(close),
                  statement.rounding_at(close))
          << "at bar " << bar;
    }
  }
  EXPECT_GT(fills, 1000);
}

TEST_P(EveryKindOfBackend, HasTradesWhoseFillsAndCarryAddUpToTheirProfit) {
  std::size_t trades = 0;
  for (const int seed : seeds(30)) {
    Random random(seed + 3'000'000);
    Recipe recipe = random_account_recipe(random);
    recipe.options.erase("interest-pct");
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    const Job job = on_the_account_route(scenario);
    const Trace trace = backend().trace(job, scenario.row(0), scenario.whole());
    double money = job.rules.starting_cash(), largest = money;
    auto fill = trace.fills.begin();
    for (const Trade& trade : trace.trades) {
      double flow = 0, entered = 0, traded = 0, units = 0;
      do {
        const double value = fill->units * fill->price * job.rules.point_value;
        flow -= value + fill->fee;
        entered += fill->is_entry ? std::abs(value) : 0;
        traded += std::abs(value) + std::abs(fill->fee);
        units += fill->units;
        ++fill;
      } while (fill != trace.fills.end() &&
               (fill[-1].is_entry || std::abs(units) > 1e-13 * trade.units || !fill->is_entry));
      ASSERT_NEAR(trade.profit, flow - trade.carry_pct / 100 * entered, 1e-9 * traded) << describe(trade);
      money += trade.profit;
      largest = std::max(largest, money);
      ++trades;
    }
    const double equity = std::max(0.0, money + (trace.endings.front().open ? trace.endings.front().open->profit : 0));
    EXPECT_NEAR(trace.equity.back() * job.rules.starting_cash(), equity, 1e-9 * std::max(largest, equity));
  }
  EXPECT_GT(trades, 500);
}

Recipe cut_before(Recipe recipe, std::size_t count) {
  BarColumns& bars = recipe.bars;
  bars.time.resize(count);
  for (std::vector<double>* column :
       {&bars.open, &bars.high, &bars.low, &bars.close, &bars.volume, &bars.adjustment, &bars.extra[0].values}) {
    column->resize(std::min(count, column->size()));
  }
  return recipe;
}

bool could_give(const NextOrder& order, const FilledOrder& fill) {
  return order.verb == Verb::kHold || buys(order.verb) == (fill.units > 0);
}

TEST_P(EveryKindOfBackend, PlacesOnDataCutAtAnyBarWhatTheFullRunPlacesThere) {
  int orders = 0, followed = 0;
  for (const int seed : seeds(60)) {
    Random random(seed + 4'000'000);
    Recipe recipe = random_account_recipe(random);
    // These know when the next bar comes, which the cut data does not say.
    for (const char* name : {"flat-at-session-end", "bars", "magnify", "session"}) recipe.options.erase(name);
    if (recipe.strategy.find("_end") != std::string::npos || recipe.strategy.find("htf") != std::string::npos ||
        recipe.bars.time.size() < 40)
      continue;
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, describe(recipe)));
    const Scenario scenario(recipe);
    const Trace full = backend().trace(on_the_account_route(scenario), scenario.row(0), scenario.whole());
    const auto is_late_fill = [&](const FilledOrder& fill) {
      return fill.bar > scenario.bars().size() / 2 && fill.moment != Moment::kClose;
    };
    const auto fill = std::ranges::find_if(full.fills, is_late_fill);
    const int cut = fill != full.fills.end() ? fill->bar : random.between(20, scenario.bars().size() - 1);

    const Scenario shorter(cut_before(recipe, cut));
    const Trace got = backend().trace(on_the_account_route(shorter), scenario.row(0), shorter.whole());
    const Trace want = backend().trace(on_the_account_route(scenario), scenario.row(0), {0, cut});
    EXPECT_EQ(difference_in_dealings(got, want, Match::kNear), "") << "cut before bar " << cut;
    orders += static_cast<int>(got.endings.front().next_orders.size());
    if (fill == full.fills.end()) continue;
    EXPECT_TRUE(std::ranges::any_of(got.endings.front().next_orders, [&](const NextOrder& order) {
      return could_give(order, *fill);
    })) << describe(*fill);
    ++followed;
  }
  EXPECT_GT(orders, 20);
  EXPECT_GT(followed, 3);
}

}  // namespace
}  // namespace backsweep::test
