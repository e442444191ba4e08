#include "research/compare/guesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <set>

#include "core/dates.h"
#include "core/option_table.h"
#include "core/spelling.h"

namespace backsweep::research {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

bool is_on_same_bars(const TradePair& pair) { return pair.agreement <= Agreement::kOtherPrice; }

std::string plain_time(Time time) { return format_time(time).substr(0, time % kDay == 0 ? 10 : std::string::npos); }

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
    guesses_.push_back({std::move(cause), mention(option, value), [option, value](Trial& trial) {
                          OptionValues values{.options = trial.options};
                          find_option(option)->read(value, values);
                          values.note_given(option);
                          trial.options = values.options;
                        }});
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
    const double cash = std::strtod(fmt::format("{:.2g}", ratio * rules_.starting_cash()).c_str(), nullptr);
    if (cash > 0 && cash != rules_.starting_cash()) {
      add("The chart's Properties have another initial capital or order size.", "--cash", fmt::format("{}", cash));
    }
    if (const std::optional<double> fee = fitting_fee_pct(found_, rules_))
      add("The chart's Properties have another commission.", "--fee-pct", fmt::format("{}", *fee));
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

std::optional<double> fitting_fee_pct(const Comparison& found, const TradingRules& rules) {
  constexpr double kCent = 0.0101, kFeeStep = 1000;
  std::vector<double> fees;
  std::size_t alike = 0;
  for (const TradePair& pair : found.pairs) {
    if (pair.agreement > Agreement::kOtherSize) continue;
    const ListedTrade &listed = pair.listed.value(), &ours = pair.ours.value();
    const double units = listed.units.value_or(0);
    if (!listed.profit || units == 0) continue;
    const double expected = ours.profit.value() * units / ours.units.value();
    alike += std::abs(*listed.profit - expected) <= kCent + Comparison::kSizeTolerance * std::abs(expected) ? 1 : 0;
    const double exit = listed.exit.value().price, scale = units * rules.point_value;
    const double gross = sign(listed.side) * (exit - listed.entry.price) * scale;
    if (const double fee = 100 * (gross - *listed.profit) / ((exit + listed.entry.price) * scale); std::isfinite(fee))
      fees.push_back(fee);
  }
  if (2 * alike >= fees.size()) return std::nullopt;
  return std::max(0.0, std::nearbyint(median_of(fees) * kFeeStep) / kFeeStep);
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
