#include "engine/setup/benchmark.h"

#include <fmt/format.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/spelling.h"

namespace backsweep {
namespace {

// Holidays differ between markets, so a benchmark may fall this far short of either end unremarked.
constexpr Time kLongestHoliday = 4 * kDay;

MarketOptions benchmark_options(const Options& options) {
  const bool is_finer = options.benchmark->bars.interval() < options.market.bars;
  return {.session = options.market.session, .bars = is_finer ? options.market.bars : 0};
}

bool stops_within_a_day(const Market& market) {
  const std::span<const Day> days = market.days();
  const auto closing_time = [&](const Day& day) { return market.bars().end(day.last_bar) - day.date * kDay; };
  // A change of the clocks moves the close by an hour.
  return days.size() > 1 && closing_time(days.back()) + kHour < closing_time(days[days.size() - 2]);
}

}  // namespace

Benchmark::Benchmark(const Options& options, const Market& traded, const Window& window)
    : name_(options.benchmark->name),
      market_(options.benchmark->bars, benchmark_options(options)),
      traded_market_(traded) {
  const Timeline& own = market_.bars();
  const auto spans = [&] {
    return fmt::format("{} runs from {} to {}, and the traded bars from {} to {}", name_,
                       format_time(own.time().front()), format_time(own.time().back()),
                       format_time(traded_.time()[window.begin]), format_time(traded_.time()[window.end - 1]));
  };
  if (!bars_in(window)) throw InputError(mention("--benchmark"), spans(), "give one with bars in that time");
  const Time slack = kLongestHoliday + own.interval();
  if (own.end(0) > traded_.end(window.begin) + slack || own.end(own.size() - 1) < traded_.end(window.end - 1) - slack)
    warning_ = spell("`--benchmark`: {}, so the two are not compared over the same time", spans());
  else if (own.interval() > std::max(traded_.interval(), kDay))
    warning_ = spell(
        "`--benchmark`: {} has longer bars than are traded, so its daily returns, and a beta against it, mean little",
        name_);
}

int Benchmark::bars_before(Time time) const {
  const Timeline& own = market_.bars();
  const std::span<const Time> all = own.time();
  const auto is_before = [&](const Time& start) { return own.end(static_cast<int>(&start - all.data())) < time; };
  return static_cast<int>(std::ranges::partition_point(all, is_before) - all.begin());
}

int Benchmark::bars_closed_at(int bar) const {
  const int closed = bars_before(traded_.end(bar) + 1);
  const Timeline& own = market_.bars();
  if (own.interval() != kDay || traded_.interval() >= kDay) return closed;
  // Without a session a daily bar ends at midnight, though its market closed with the day's last traded bar.
  const Day& day = traded_market_.days_of(bar, bar + 1).front();
  if (day.last_bar != bar || (bar + 1 == traded_.size() && stops_within_a_day(traded_market_))) return closed;
  return std::max(closed,
                  static_cast<int>(std::ranges::upper_bound(own.dates(), day.date * kDay) - own.dates().begin()));
}

int Benchmark::first_bar_of(const Window& window) const {
  const Timeline& own = market_.bars();
  const Time close = traded_.end(window.begin);
  // Of several that close within the first traded bar, the last has the same close.
  const int last_closed = bars_before(close + 1) - 1;
  const bool is_within = last_closed >= 0 && own.end(last_closed) > close - traded_.interval();
  return own.interval() < traded_.interval() && is_within ? last_closed : bars_before(close);
}

std::optional<Window> Benchmark::bars_in(const Window& window) const {
  const Window own{first_bar_of(window), bars_closed_at(window.end - 1)};
  return own.begin < own.end ? std::optional(own) : std::nullopt;
}

std::vector<double> Benchmark::equity_in(const Window& window, std::span<const double> own) const {
  const int first = first_bar_of(window);
  std::vector<double> equity;
  equity.reserve(window.end - window.begin);
  for (int bar = window.begin, closed = 0; bar < window.end; ++bar) {
    closed = std::min(std::max(closed, bars_closed_at(bar) - first), static_cast<int>(own.size()));
    equity.push_back(closed > 0 ? own[closed - 1] : 1);
  }
  return equity;
}

}  // namespace backsweep
