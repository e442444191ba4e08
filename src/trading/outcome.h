#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "backsweep/metrics.h"
#include "backsweep/trading.h"

namespace backsweep {

/// The bars from `begin` up to `end`, traded from flat. Indicators still see the earlier ones. Never empty.
struct Window {
  int begin = 0;
  int end = 0;
  /// Treats the last bar as the end of a session that must be flat, so that no open loss drops out.
  bool close_at_end = false;
  /// The last bar does not end its session, since more are to come. Only Route::kAccount knows this.
  bool goes_on = false;
};

/// When a trade leaves less equity than this, or more than its inverse, all money is counted anew in a unit kMoneyStep
/// times smaller or larger. Only the curve remembers, so that it stays accurate however far equity shrinks.
inline constexpr double kLeastMoney = 1e-200;
inline constexpr double kMoneyStep = 0x1p166;

/// An entry that a portfolio's room would cut to less than this share of itself is cut to nothing.
inline constexpr double kLeastShareAdmitted = 0.1;

// These are the thresholds at which Notices counts piled-up leverage, and a profit that owes much to one cause.
inline constexpr double kPiledUpLeverage = 1.5;
inline constexpr double kMuchOfAProfit = 0.25;

/// With room for rounding, since whole ticks can make a profit of just 0, or a share of just that much.
constexpr bool is_much_of_a_profit(double part, double profit, double cash) {
  constexpr double kRoom = 1e-9;
  return profit > kRoom * cash && part >= (kMuchOfAProfit - kRoom) * profit;
}

/// A set of metrics.
struct MetricSet {
  static_assert(kMetricCount <= 64);
  std::uint64_t bits = 0;

  constexpr void add(Metric metric) { bits |= std::uint64_t{1} << static_cast<int>(metric); }
  constexpr bool has(Metric metric) const { return (bits >> static_cast<int>(metric) & 1) != 0; }
  constexpr bool empty() const { return bits == 0; }
  static constexpr MetricSet all() { return {~std::uint64_t{0}}; }
};

/// What one combination did in one window.
struct Outcome {
  /// Stands for a metric that an older checkpoint or a quick route cannot give, and that the call does not use.
  static constexpr double kNotKept = std::numeric_limits<double>::lowest();

  std::array<double, kMetricCount> metrics{};  ///< By Metric; NaN where one would divide by zero.
  Notices notices;
  std::uint64_t fingerprint = 0;  ///< The sum of `trade_fingerprint` over the closed trades.
  int first_decision = 0;         ///< The first bar at which every output is defined; the number of bars if none is.
                                  ///< In a portfolio, the first at which that holds for some symbol.

  constexpr double& operator[](Metric metric) { return metrics[static_cast<std::size_t>(metric)]; }
  constexpr double operator[](Metric metric) const { return metrics[static_cast<std::size_t>(metric)]; }
};

inline constexpr int kSymbolSalt = 7919;
inline constexpr std::uint64_t kEntrySalt = 0x9e3779b97f4a7c15U;
inline constexpr std::uint64_t kExitSalt = 0xbf58476d1ce4e5b9U;

/// Lets two runs be checked for the same trades, bar for bar, without keeping them.
constexpr std::uint64_t trade_fingerprint(Side side, int entry_bar, int exit_bar, int symbol = 0) {
  const auto entry = static_cast<std::uint64_t>(entry_bar + symbol * kSymbolSalt) * 2 + (side == Side::kLong ? 1 : 0);
  return (entry + kEntrySalt) * (static_cast<std::uint64_t>(exit_bar) + kExitSalt);
}

/// Daily returns summed over one block of days. Day `d` of a window's `days` lies in block `d * blocks / days`.
struct BlockSums {
  double returns = 0;
  double squares = 0;
};

}  // namespace backsweep
