#pragma once

#include <span>
#include <vector>

#include "trading/job.h"

namespace backsweep::cpu {

/// What the quick routes read of one symbol. Its prices are by its own bars.
struct QuickSymbol {
  double adjustment_at(int bar) const { return adjustment != nullptr ? adjustment[bar] : 1; }

  const double *open, *high, *low, *close, *adjustment;
  double point_value, lot, fee_per_unit;
  int delisting;  ///< The time of its last bar if that is before the calendar's, else the number of times.
  std::span<const BarRun> runs;
};

std::vector<QuickSymbol> quick_symbols(const Job& job);

/// Finds a symbol's bars at one time after another.
class BarFinder {
 public:
  void move_to(const QuickSymbol& symbol, int time) {
    if (time >= until_) [[unlikely]]
      find(symbol, time);
  }

  bool has_bar() const { return has_bar_; }
  /// At the time that it was moved to.
  int latest_bar(int time) const { return has_bar_ ? time + offset_ : offset_; }

 private:
  void find(const QuickSymbol& symbol, int time);

  int until_ = 0;
  int offset_ = 0;
  bool has_bar_ = false;
};

}  // namespace backsweep::cpu
