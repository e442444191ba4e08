#pragma once

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "trading/outcome.h"

namespace backsweep {

/// Where one symbol stands after the last bar.
struct Ending {
  std::optional<OpenPosition> open;
  /// Every order that the last decision left, the outputs' first, and then the position's own stops and target.
  std::vector<NextOrder> next_orders;
  /// What a trade that they open is given: the outputs from kMaxBars to kTrailingStop, or NaN.
  std::array<double, 4> next_exits{kNoExit, kNoExit, kNoExit, kNoExit};

  static constexpr double kNoExit = std::numeric_limits<double>::quiet_NaN();
};

/// What one combination traded, and how it ended. Of the fast routes, only Route::kAccount gives more than the trades,
/// or their units, profit and best excursion. A portfolio's bar numbers are those of the joint calendar.
struct Dealings {
  std::vector<Trade> trades;
  std::vector<FilledOrder> fills;
  /// By symbol; one outside a portfolio. In one, a symbol with no position and no entry waiting has an empty one.
  std::vector<Ending> endings = std::vector<Ending>(1);
  Admissions admissions;
};

/// One combination in one window, in full.
struct Trace : Dealings {
  Outcome outcome;             ///< The same bits as from `Backend::run`.
  std::vector<double> equity;  ///< At each close of the window, from a start of 1.
};

}  // namespace backsweep
