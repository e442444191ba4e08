#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backsweep/options.h"
#include "market/market.h"
#include "trading/outcome.h"

namespace backsweep {

/// The symbol of Options::benchmark, set beside the bars that are traded by when each bar closes.
class Benchmark {
 public:
  /// `traded` must outlive it. Throws InputError if none of its bars closes in that window.
  Benchmark(const Options& options, const Market& traded, const Window& window);

  const std::string& name() const { return name_; }
  const Market& market() const { return market_; }
  /// Its own bars from the window's first close to its last, if it has any.
  std::optional<Window> bars_in(const Window& window) const;
  /// From equity at each close of `bars_in(window)` to that at each close of the window. It starts at 1.
  std::vector<double> equity_in(const Window& window, std::span<const double> own) const;
  /// Where its data starts after the constructor's window does, ends before it, or has too long bars.
  const std::optional<std::string>& warning() const { return warning_; }

 private:
  /// How many of its bars close before that time.
  int bars_before(Time time) const;
  /// How many have closed by the close of that traded bar.
  int bars_closed_at(int bar) const;
  int first_bar_of(const Window& window) const;

  std::string name_;
  Market market_;
  const Market& traded_market_;
  const Timeline& traded_ = traded_market_.bars();
  std::optional<std::string> warning_;
};

}  // namespace backsweep
