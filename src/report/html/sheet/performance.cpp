#include <algorithm>

#include "backend/reference/metrics.h"
#include "engine/run/buy_and_hold.h"
#include "report/html/sheet/returns.h"
#include "report/html/sheet/sheet.h"

namespace backsweep::html {
namespace {

// The strategy or its benchmark.
struct Performer {
  Performer(const History& history, std::span<const double> equity, std::span<const double> daily)
      : days(daily), sorted_days(daily.begin(), daily.end()), last_equity(equity.back() * history.money_per_equity()) {
    reference::History curve;
    curve.equity.reserve(equity.size());
    double peak = history.start_equity;
    for (const double value : equity) {
      curve.equity.push_back(reference::Equity() * (value / history.start_equity));
      peak = std::max(peak, value);
      squared_falls += std::pow(100 * (1 - value / peak), 2) / static_cast<double>(equity.size());
    }
    metrics = reference::measure(history.setup->job(), history.window, curve, {});
    for (const PeriodReturn& month : compounded(history.returns.date, daily, 1)) months.push_back(month.growth - 1);
    std::erase_if(sorted_days, [](double day) { return std::isnan(day); });
    std::ranges::sort(sorted_days);
  }

  // One in twenty, and at least one.
  std::span<const double> worst_days() const { return std::span(sorted_days).first((sorted_days.size() + 19) / 20); }

  double moment(int power) const {
    const double mean = mean_of(days), count = static_cast<double>(days.size());
    const double deviation = deviation_of(days) * std::sqrt((count - 1) / count);
    double sum = 0;
    for (const double day : days) sum += std::pow((day - mean) / deviation, power);
    return sum / count;
  }

  std::span<const double> days;
  std::vector<double> sorted_days;
  std::vector<double> months;
  double last_equity;
  double squared_falls = 0;
  Outcome metrics;
};

double winning_pct(std::span<const double> returns) {
  const auto count = [&](auto test) { return static_cast<double>(std::ranges::count_if(returns, test)); };
  return quotient(100 * count([](double own) { return own > 0; }), count([](double own) { return own != 0; }));
}

}  // namespace

Json performance_json(const History& history) {
  const DailyReturns& returns = history.returns;
  if (!history.setup || returns.date.empty() || history.held_equity.empty()) return Json();
  const Performer own(history, history.equity, returns.strategy);
  Performer held(history, history.held_equity, returns.buy_and_hold);
  // A benchmark's metrics are those of its own bars, which its curve at the strategy's closes may not give.
  if (const Setup& setup = *history.setup; setup.benchmark() != nullptr) {
    const std::unique_ptr<Backend> backend = make_cpu_backend(setup.options().threads);
    held.metrics = buy_and_hold(setup, *backend, history.window, Needs::of(MetricSet::all())).outcome;
  }
  if (own.sorted_days.empty() || held.sorted_days.empty()) return Json();
  Json groups = Json::array();
  const auto begin_group = [&](std::string_view title) {
    groups.push_back(object({{"title", text(title)}, {"figures", Json::array()}}));
  };
  const auto add = [&](std::string_view label, std::string_view meaning, std::string_view unit, auto read) {
    groups.back()["figures"].push_back(figure(label, meaning, unit, {read(own), read(held)}));
  };
  const auto add_metric = [&](std::string_view label, std::string_view meaning, std::string_view unit, Metric metric) {
    add(label, meaning, unit, [&](const Performer& of) { return of.metrics[metric]; });
  };
  const double start = history.start_equity * history.money_per_equity();
  const auto beta = [&](const Performer& of) {
    return covariance(of.days, held.days) / std::pow(deviation_of(held.days), 2);
  };

  begin_group("Return");
  if (history.is_in_money()) {
    add("Final equity", "At the last close, with any open position", "money",
        [](const Performer& of) { return of.last_equity; });
    add("Total profit", "The final equity less the starting cash, so with open positions and interest", "money",
        [&](const Performer& of) { return of.last_equity - start; });
  }
  add_metric("Total return", "The growth of equity from start to end", "%", Metric::kReturnPct);
  add_metric("Return a year", "The growth of equity per year, compounded", "%", Metric::kCagrPct);
  add("Best month", "The highest return of a calendar month", "%",
      [](const Performer& of) { return 100 * std::ranges::max(of.months); });
  add("Best day", "The highest daily return", "%", [](const Performer& of) { return 100 * of.sorted_days.back(); });
  add("Winning months", "The share that gained, of the months in which equity moved", "%",
      [](const Performer& of) { return winning_pct(of.months); });
  add("Winning days", "The share that gained, of the days on which equity moved", "%",
      [](const Performer& of) { return winning_pct(of.days); });

  begin_group("Risk");
  add_metric("Max drawdown", "The deepest fall of equity from a peak, at closes", "%", Metric::kMaxDrawdownPct);
  add_metric("Longest drawdown", "The longest time from a peak of equity to a close still below it", "days",
             Metric::kLongestDrawdownDays);
  add_metric("Volatility", "The deviation of daily returns, annualised", "%", Metric::kVolatilityPct);
  add("Ulcer index", "The root of the mean squared drawdown. It grows with both the depth and the length of falls", "%",
      [](const Performer& of) { return std::sqrt(of.squared_falls); });
  add("Worst month", "The lowest return of a calendar month", "%",
      [](const Performer& of) { return 100 * std::ranges::min(of.months); });
  add("Worst day", "The lowest daily return", "%", [](const Performer& of) { return 100 * of.sorted_days.front(); });
  add("Value at risk", "One day in twenty did this badly or worse", "%",
      [](const Performer& of) { return 100 * of.worst_days().back(); });
  add("Expected shortfall", "The mean return of the worst day in twenty", "%",
      [](const Performer& of) { return 100 * mean_of(of.worst_days()); });

  begin_group("Return for the risk");
  add_metric("Sharpe ratio", "The mean daily return over its deviation, annualised", "", Metric::kSharpe);
  add_metric("Sortino ratio", "The mean daily return over its downside deviation, annualised", "", Metric::kSortino);
  add_metric("Calmar ratio", "The return a year over the max drawdown", "", Metric::kCalmar);
  add("Alpha", "The yearly return that the benchmark's moves do not explain", "%", [&](const Performer& of) {
    return 100 * days_per_year(history) * (mean_of(of.days) - beta(of) * mean_of(held.days));
  });
  add("Beta", "How far a day's return follows the benchmark's: 1 is in step, and 0 is not at all", "", beta);
  add("Correlation", "Of the daily returns with the benchmark's, from -1 to 1", "",
      [&](const Performer& of) { return beta(of) * deviation_of(held.days) / deviation_of(of.days); });
  add("Skewness", "Of the daily returns. Below 0, the largest days are losses", "",
      [](const Performer& of) { return of.moment(3); });
  add("Kurtosis", "Of the daily returns. It is 3 for a normal law, and more where extreme days are commoner", "",
      [](const Performer& of) { return of.moment(4); });
  return groups;
}

}  // namespace backsweep::html
