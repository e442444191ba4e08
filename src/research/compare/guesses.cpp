#include "research/compare/guesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <ranges>
#include <set>

#include "core/dates.h"
#include "core/option_table.h"
#include "core/spelling.h"

namespace backsweep::research {
namespace {

constexpr double kCent = 0.0101;

double rounded(double value, int digits) { return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr); }

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

bool is_on_same_bars(const TradePair& pair) { return pair.agreement <= Agreement::kOtherPrice; }

std::string plain_time(Time time) { return format_time(time).substr(0, time % kDay == 0 ? 10 : std::string::npos); }

Guess guess_of(std::string cause, std::string_view option, const std::string& value) {
  return {std::move(cause), mention(option, value), [option, value](Trial& trial) {
            OptionValues values{.options = trial.options};
            find_option(option)->read(value, values);
            values.note_given(option);
            trial.options = values.options;
          }};
}

// It takes the place of any other kind of commission.
Guess guess_of_fee(std::string_view option, const std::string& value) {
  Guess guess = guess_of("The chart's Properties have another commission.", option, value);
  guess.apply = [set = guess.apply](Trial& trial) {
    TradingRules& rules = trial.options.trading;
    rules.fee_pct = rules.fee_per_unit = rules.fee_per_order = 0;
    set(trial);
  };
  return guess;
}

bool has_both_profits(const TradePair& pair) {
  return pair.agreement <= Agreement::kOtherSize && pair.listed.value().profit &&
         pair.listed.value().units.value_or(0) > 0;
}

// The profit of our trade, had it the list's size.
double scaled_profit(const TradePair& pair) {
  const ListedTrade& ours = pair.ours.value();
  return ours.profit.value() * pair.listed.value().units.value() / ours.units.value();
}

class Guesser {
 public:
  Guesser(const Comparison& found, const Setup& setup, const TradeList& list)
      : found_(found), setup_(setup), rules_(setup.options().trading), list_(list) {}

  std::vector<Guess> run() && {
    guess_start();
    if (const Time frame = listed_timeframe(found_); frame > setup_.market().bars().interval() && frame <= kDay)
      add("The chart has a longer timeframe than these bars.", "--bars", format_duration(frame));
    add("The chart fills market orders at another moment, which its Properties choose.", "--fill",
        rules_.fill == Fill::kClose ? "next-open" : "close");
    guess_prices();
    guess_sizes();
    return std::move(guesses_);
  }

 private:
  void add(std::string cause, std::string_view option, const std::string& value) {
    guesses_.push_back(guess_of(std::move(cause), option, value));
  }

  // A chart's history, or its range of dates, starts at a day, a week or a month.
  void guess_start() {
    const std::string cause = "TradingView's run began later, with no position, all its capital and less warm-up.";
    const Timeline& bars = setup_.market().bars();
    const std::int64_t date = date_of(found_.from);
    const Time signal_bar = bars.time()[std::max(bars.first_at(found_.from) - 1, 0)];
    for (const Time start : std::set{date * kDay, signal_bar}) {
      if (start > bars.time()[setup_.window().begin]) add(cause, "--from", plain_time(start));
    }
    for (const std::int64_t start :
         std::set<std::int64_t, std::greater<>>{date, date - 1, monday_of(date), first_date_of(month_of(date))}) {
      if (start * kDay <= bars.time().front()) continue;
      guesses_.push_back({cause, fmt::format("the bars before {} left out of the data", plain_time(start * kDay)),
                          [start](Trial& trial) { trial.first_bar = start * kDay; }});
    }
  }

  void guess_prices() {
    std::vector<double> worse;
    for (const TradePair& pair : found_.pairs) {
      if (pair.agreement != Agreement::kOtherPrice) continue;
      worse.push_back(sign(pair.either().side) * (pair.listed.value().entry.price - pair.ours.value().entry.price));
    }
    if (const double step = price_step(list_); step != rules_.tick && setup_.market().adjustment().empty())
      add("The symbol has another tick than these prices show.", "--tick", fmt::format("{}", step));
    if (worse.empty() || rules_.tick == 0) return;
    const double ticks = rules_.slippage_ticks + std::nearbyint(median_of(worse) / rules_.tick);
    if (ticks >= 0 && ticks != rules_.slippage_ticks)
      add("The chart's Properties have another slippage.", "--slippage-ticks", fmt::format("{}", ticks));
  }

  void guess_sizes() {
    if (std::ranges::count(found_.pairs, Agreement::kOtherSize, &TradePair::agreement) == 0) return;
    if (const double step = size_step(list_); step != rules_.lot)
      add("TradingView rounds sizes down to the symbol's least quantity.", "--lot", fmt::format("{}", step));
    const TradePair& first = *std::ranges::find_if(found_.pairs, is_on_same_bars);
    const double ratio = first.listed.value().units.value_or(0) / first.ours.value().units.value_or(1);
    const double cash = rounded(ratio * rules_.starting_cash(), 2);
    if (cash > 0 && cash != rules_.starting_cash()) {
      add("The chart's Properties have another initial capital or order size.", "--cash", fmt::format("{}", cash));
    }
    for (Guess& guess : guesses_for_profits(found_, rules_)) guesses_.push_back(std::move(guess));
  }

  const Comparison& found_;
  const Setup& setup_;
  const TradingRules& rules_;
  const TradeList& list_;
  std::vector<Guess> guesses_;
};

}  // namespace

std::vector<Guess> guesses_for(const Comparison& found, const Setup& setup, const TradeList& list) {
  return Guesser(found, setup, list).run();
}

double share_of_like_profits(const Comparison& found) {
  double compared = 0, alike = 0;
  for (const TradePair& pair : found.pairs | std::views::filter(has_both_profits)) {
    const double ours = scaled_profit(pair);
    ++compared;
    alike += std::abs(pair.listed.value().profit.value() - ours) <= kCent + Comparison::kSizeTolerance * std::abs(ours)
                 ? 1
                 : 0;
  }
  return compared > 0 ? alike / compared : 1;
}

std::vector<Guess> guesses_for_profits(const Comparison& found, const TradingRules& rules) {
  if (share_of_like_profits(found) >= 0.5) return {};
  const auto fitted = [&](const std::function<double(const TradePair&)>& value_for) {
    std::vector<double> values;
    for (const TradePair& pair : found.pairs | std::views::filter(has_both_profits)) {
      if (const double value = value_for(pair); std::isfinite(value)) values.push_back(std::max(value, 0.0));
    }
    const double median = values.empty() ? 0 : median_of(values);
    const double short_form = rounded(median, 2), long_form = rounded(median, 3);
    return short_form == long_form ? std::vector{short_form} : std::vector{short_form, long_form};
  };
  std::vector<Guess> guesses;
  // `charged` gives what a fee of 1 would take of a trade.
  const auto add_fee = [&](std::string_view option, const std::function<double(const ListedTrade&)>& charged) {
    const auto fee_for = [&](const TradePair& pair) {
      const ListedTrade& trade = pair.listed.value();
      const double move = sign(trade.side) * (trade.exit.value().price - trade.entry.price);
      const double fees = move * trade.units.value() * rules.point_value - trade.profit.value();
      return fees < kCent ? 0 : fees / charged(trade);
    };
    for (const double fee : fitted(fee_for)) guesses.push_back(guess_of_fee(option, fmt::format("{}", fee)));
  };
  add_fee("--fee-pct", [&](const ListedTrade& trade) {
    return (trade.entry.price + trade.exit.value().price) * trade.units.value() * rules.point_value / 100;
  });
  add_fee("--fee-per-unit", [](const ListedTrade& trade) { return 2 * trade.units.value(); });
  // Where each order reverses, a trade pays for half of each of its two.
  for (const double orders : {2, 1}) add_fee("--fee-per-order", [&](const ListedTrade& /*trade*/) { return orders; });
  const auto point_for = [&](const TradePair& pair) {
    return rules.point_value * pair.listed.value().profit.value() / scaled_profit(pair);
  };
  for (const double point : fitted(point_for))
    guesses.push_back(guess_of("The symbol has another point value.", "--point-value", fmt::format("{}", point)));
  return guesses;
}

Time listed_timeframe(const Comparison& found) {
  constexpr std::size_t kEnoughTrades = 5;
  std::optional<Time> first;
  Time step = 0;
  for (const TradePair& pair : found.pairs) {
    if (!pair.listed) continue;
    for_each_fill(*pair.listed, [&](const ListedFill& fill, bool /*buys*/) {
      first = first.value_or(fill.time);
      step = std::gcd(step, fill.time - *first);
    });
  }
  return found.listed >= kEnoughTrades ? step : 0;
}

}  // namespace backsweep::research
