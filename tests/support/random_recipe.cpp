#include "support/random_recipe.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

#include "support/random_bars.h"
#include "support/random_strategy.h"

namespace backsweep::test {
namespace {

struct MarketKind {
  Time interval = 0;
  Time other_interval = 0;
  std::array<std::string, 3> frames;
  const char* session = nullptr;
  const char* merged = nullptr;
};

MarketKind random_kind(Random& random) {
  const std::array<std::string, 3> minutes{"1m|3m|5m", "15m|30m", "1h"}, hours{"1h|2h", "4h|1d", "1d|1w"};
  const std::array<std::string, 3> days{"2d|1w", "2w", "4w"};
  return random.one_of<MarketKind>({
      {kMinute, 5 * kMinute, minutes},
      {kMinute, kMinute, minutes},
      {kDay, kDay, days},
      {kDay, 12 * kHour, days},
      {kHour, 4 * kHour, hours},
      {30 * kMinute, kHour, hours, "09:30-16:00@America/New_York"},
      {30 * kMinute, 15 * kMinute, hours, "18:00-17:00@America/Chicago"},
      {30 * kMinute, 20 * kMinute, hours, "07:00-21:30@Europe/London", "1h"},
      {20 * kMinute, 2 * kHour, hours, nullptr, "1h"},
  });
}

Walk random_walk(Random& random) {
  Walk walk;
  walk.price = random.one_of({100.0, 100.0, 1.1, 30'000.0, 2e-8, 5e9});
  walk.tick = random.one_of({0.0, 0.0, 1e-5, 1e-3, 2e-3});
  walk.step = random.one_of({0.002, 0.005, 0.005, 0.02});
  walk.still_pct = random.one_of({0, 0, 1, 4});
  walk.collapses = random.one_of({0, 0, 0, 0, 0, 2});
  walk.wild_prints = random.one_of({0, 0, 0, 0, 0, 3});
  return walk;
}

void add_trading_options(Random& random, Recipe& recipe) {
  const auto maybe = [&](int chance, const char* name, std::initializer_list<const char*> values) {
    if (random.percent(chance)) recipe.options[name] = random.one_of(values);
  };
  maybe(45, "fill", {"close"});
  maybe(50, "fee-pct", {"0.01", "0.1"});
  maybe(25, "round-trip-fee-pct", {"0.02", "0.09"});
  maybe(30, "slippage-pct", {"0.01", "0.2"});
  maybe(15, "borrow-pct", {"3", "80"});
  maybe(20, "maintenance-pct", {"0.5", "3", "45", "98"});
  maybe(30, "reentry", {"fresh"});
  maybe(40, "entry-bar", {"close"});
  maybe(15, "flat-at-session-end", {""});
  maybe(15, "delay", {"1", "3"});
  maybe(15, "periods-per-year", {"252"});
}

Funding random_funding(Random& random, Time start, Time end, Time step) {
  Funding funding;
  for (Time time = start; time < end + step; time += step) {
    funding.time.push_back(time);
    funding.rate.push_back(random.signed_unit() / 1000);
  }
  return funding;
}

void add_money_options(Random& random, Recipe& recipe, Setting& setting) {
  const auto maybe = [&](int chance, const char* name, std::initializer_list<double> values) {
    if (!random.percent(chance)) return 0.0;
    const double value = random.one_of(values);
    recipe.options[name] = fmt::format("{}", value);
    return value;
  };
  const double given_cash = maybe(40, "cash", {1000, 2.5e7}),
               cash = given_cash > 0 ? given_cash : TradingRules::kDefaultCash;
  setting.point_value = std::max(1.0, maybe(25, "point-value", {5, 50}));
  setting.lot = std::pow(10, std::round(std::log10(cash / 5 / setting.price / setting.point_value)));
  maybe(40, "lot", {setting.lot, setting.lot / 10, setting.lot / 4});
  maybe(20, "fee-per-unit", {cash / setting.lot * 1e-5});
  maybe(20, "fee-per-order", {cash * 1e-5, 25});
  maybe(15, "min-fee", {cash * 1e-4, 0});
  maybe(20, "interest-pct", {5, -2, 300});
  if (recipe.options.contains("bars") && random.percent(75)) recipe.options["magnify"];

  BarColumns& bars = recipe.bars;
  setting.is_in_points = random.percent(12) && !setting.is_quick;
  if (setting.is_in_points) {
    bars.allow_negative = true;
    for (const auto prices : {&BarColumns::open, &BarColumns::high, &BarColumns::low, &BarColumns::close}) {
      for (double& price : bars.*prices) price -= setting.price;
    }
    for (const char* name : {"fee-pct", "round-trip-fee-pct", "slippage-pct", "borrow-pct", "maintenance-pct"})
      recipe.options.erase(name);
    recipe.funding.reset();
  } else {
    maybe(25, "maker-fee-pct", {0, 0.02, -0.01});
  }
  if (!setting.is_in_points && random.percent(12)) {
    for (std::size_t bar = 0; bar < bars.time.size(); ++bar)
      bars.adjustment.push_back(bar < 40 ? 0.24 : bar < 300 ? 0.5 : 1);
  } else if (maybe(35, "tick", {setting.price / 1000, setting.price / 500}) > 0) {
    maybe(50, "slippage-ticks", {1, 0.5});
    maybe(50, "limit-through-ticks", {1, 2});
  }
}

/// Some of the pattern's times, with new prices.
BarColumns random_symbol(Random& random, const BarColumns& pattern, Walk walk) {
  const int count = static_cast<int>(pattern.time.size()), missing_pct = random.one_of({0, 0, 0, 2, 20});
  // Enough bars are left to hold a session.
  const int spare = std::max(0, count - 100) / 2;
  const int first = random.percent(30) ? random.between(0, spare) : 0;
  const int end = random.percent(30) ? count - random.between(0, spare) : count;
  const int halt = random.percent(20) ? random.between(first, end) : end, halted = random.between(0, spare / 4);
  std::vector<Time> times;
  for (int bar = first; bar < end; ++bar) {
    if (bar < first + 60 || ((bar < halt || bar >= halt + halted) && !random.percent(missing_pct)))
      times.push_back(pattern.time[bar]);
  }
  const double middle = walk.price;
  walk.price *= random.one_of({1.0, 1.0, 0.8, 1.25});
  BarColumns bars = random_bars(random, times, walk);
  bars.times = Times::kOpen;
  bars.allow_negative = pattern.allow_negative;
  for (const auto prices : {&BarColumns::open, &BarColumns::high, &BarColumns::low, &BarColumns::close}) {
    for (double& price : bars.*prices) price -= bars.allow_negative ? middle : 0;
  }
  if (!pattern.adjustment.empty() && random.percent(70))
    bars.adjustment.assign(pattern.adjustment.begin(), pattern.adjustment.begin() + std::ssize(times));
  return bars;
}

void add_symbols(Random& random, Recipe& recipe, const Walk& walk, const Setting& setting) {
  const std::vector<Time>& times = recipe.bars.time;
  const auto some_date = [&] { return times[random.between(0, static_cast<int>(times.size()) - 1)] / kDay * kDay; };
  const bool has_instruments = random.percent(30);
  recipe.members.emplace();
  // Past the 64 symbols of a word, too.
  const int count = times.size() < 250 && random.percent(25) ? 70 : random.between(3, 7);
  for (int number = 0; number < count; ++number) {
    const std::string name = number < 3 ? std::string(1, static_cast<char>('A' + number)) : fmt::format("S{}", number);
    const bool is_twin = number > 0 && random.percent(10);
    recipe.symbols[name] = is_twin ? BarColumns(recipe.symbols.at("A")) : random_symbol(random, recipe.bars, walk);
    recipe.members->spans.push_back({name, random.percent(50) ? some_date() : (times.front() / kDay - 2) * kDay,
                                     random.percent(40) ? std::optional(some_date()) : std::nullopt});
    if (has_instruments && random.percent(60)) {
      Instrument& own = recipe.instruments.emplace_back(Instrument{name, 2 * setting.point_value});
      if (random.percent(50)) own.lot = random.one_of({0.0, setting.lot / 5});
      if (random.percent(30)) own.fee_per_unit = setting.price * 1e-4;
      if (recipe.bars.adjustment.empty() && random.percent(40)) own.tick = setting.price / 250;
    }
    if (recipe.funding && random.percent(30))
      recipe.symbol_fundings.push_back(
          {name, random_funding(random, times.front(), times.back(), 3 * (times[1] - times[0]))});
  }
  recipe.stretch = random.one_of({0, 0, 1, 50, 64, 200});
}

void keep_quick_rules(Recipe& recipe) {
  for (const char* name : {"round-trip-fee-pct", "borrow-pct", "reentry", "flat-at-session-end", "interest-pct",
                           "magnify", "maker-fee-pct", "tick", "slippage-ticks", "limit-through-ticks"})
    recipe.options.erase(name);
  recipe.funding.reset();
  recipe.symbol_fundings.clear();
  for (Instrument& instrument : recipe.instruments) instrument.tick.reset();
}

Recipe draw_recipe(Random& random, bool needs_account, bool is_portfolio = false, bool is_quick = false) {
  MarketKind kind = random_kind(random);
  if (needs_account && random.percent(12)) kind = {6 * kHour, kDay, {"4d", "8d", "16d"}, nullptr, "2d"};
  // Around a vector, a word of 64 bars and a tile of 1024, and several tiles.
  int bars = random.one_of({7, 63, 65, 129, 333, 333, 700, 700, 1023, 1024, 1025, 1500, 2049, 3100, 5003});
  if (is_portfolio) bars = std::min(bars, random.one_of({333, 333, 700, 2100}));
  if (kind.session != nullptr || kind.merged != nullptr) bars += 100;
  // Days before the clocks change, in spring and in autumn, and before 1970.
  const Time start = parse_time(random.one_of({"2024-03-05T20:00", "2024-10-22T20:00", "1969-12-29T20:00"}), "start");
  const int missing_pct = random.one_of({0, 0, 3, 15});
  const Walk walk = random_walk(random);

  Recipe recipe;
  const auto times = random_times(random, {start, kind.interval, bars, missing_pct, random.percent(50)});
  recipe.bars = random_bars(random, times, walk);
  const Time other_start = start + random.one_of({-20, 0, 1}) * kind.other_interval;
  const auto other_bars = static_cast<int>((times.back() - other_start) / kind.other_interval) + 2;
  const auto other_times = random_times(random, {other_start, kind.other_interval, other_bars, missing_pct});
  recipe.others["other"] = random_bars(random, other_times, {.price = 7, .tick = 1e-3});
  recipe.bars.times = recipe.others["other"].times = Times::kOpen;
  if (random.percent(15)) recipe.funding = random_funding(random, start, times.back(), kind.interval * 15 / 2);
  if (kind.session != nullptr) recipe.options["session"] = kind.session;
  if (kind.merged != nullptr) recipe.options["bars"] = kind.merged;
  add_trading_options(random, recipe);
  Setting setting{kind.frames, bars, walk.price};
  setting.is_quick = is_quick;
  if (needs_account) add_money_options(random, recipe, setting);
  setting.is_portfolio = is_portfolio;
  if (is_portfolio) add_symbols(random, recipe, walk, setting);
  if (is_quick) keep_quick_rules(recipe);
  recipe.strategy = random_strategy(random, setting);
  return recipe;
}

}  // namespace

Recipe random_recipe(Random& random) { return draw_recipe(random, false); }

Recipe random_account_recipe(Random& random) { return draw_recipe(random, true); }

Recipe random_portfolio_recipe(Random& random) { return draw_recipe(random, true, true); }

Recipe random_quick_portfolio_recipe(Random& random) { return draw_recipe(random, true, true, true); }

std::vector<Window> random_windows(Random& random, int bars) {
  std::vector<Window> windows{{0, bars}};
  for (const bool close_at_end : {false, true}) {
    const int begin = random.between(0, bars - 1);
    windows.push_back({begin, random.between(begin + 1, bars), close_at_end});
  }
  return windows;
}

std::vector<int> seeds(int count) {
  int first = 1, last = count;
  if (const char* chosen = std::getenv("BACKSWEEP_SEEDS")) {
    const std::string range = chosen;
    const std::size_t dots = range.find("..");
    first = std::stoi(range);
    last = dots == std::string::npos ? first : std::stoi(range.substr(dots + 2));
    if (last < first) throw std::invalid_argument("write BACKSWEEP_SEEDS as first..last");
  }
  std::vector<int> all(last - first + 1);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace backsweep::test
