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

}  // namespace

Benchmark::Benchmark(const Options& options, const Market& traded, const Window& window)
    : name_(options.benchmark->name),
      market_(options.benchmark->bars, benchmark_options(options)),
      traded_(traded.bars()) {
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
}

int Benchmark::bars_before(Time time) const {
  const Timeline& own = market_.bars();
  const std::span<const Time> all = own.time();
  const auto is_before = [&](const Time& start) { return own.end(static_cast<int>(&start - all.data())) < time; };
  return static_cast<int>(std::ranges::partition_point(all, is_before) - all.begin());
}

std::optional<Window> Benchmark::bars_in(const Window& window) const {
  const Window own{bars_before(traded_.end(window.begin)), bars_before(traded_.end(window.end - 1) + 1)};
  return own.begin < own.end ? std::optional(own) : std::nullopt;
}

std::vector<double> Benchmark::equity_in(const Window& window, std::span<const double> own) const {
  const int first = bars_before(traded_.end(window.begin));
  std::vector<double> equity;
  equity.reserve(window.end - window.begin);
  for (int bar = window.begin, closed = 0; bar < window.end; ++bar) {
    while (closed < std::ssize(own) && market_.bars().end(first + closed) <= traded_.end(bar)) ++closed;
    equity.push_back(closed > 0 ? own[closed - 1] : 1);
  }
  return equity;
}

}  // namespace backsweep
