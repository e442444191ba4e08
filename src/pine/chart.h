#pragma once

#include <string>
#include <vector>

#include "backsweep/time.h"

namespace backsweep::pine {

/// What a script may know of the data that it runs on.
struct Chart {
  /// A series from `series::kFirstExtra` on.
  struct Column {
    std::string name;  ///< Such as "forecast" or "btc.close".
    bool starts_late = false;
  };

  std::string symbol;
  std::string zone = "UTC";
  Time interval = kDay;
  int bars = 0;
  Time first_open = 0, last_open = 0, last_close = 0;
  double tick = 0;                                         ///< 0 if the prices lie on none.
  std::string lack_of_tick = "the prices lie on no tick";  ///< What to tell a script that then needs one.
  std::string doubt_of_tick;  ///< What to tell one that counts ticks, if `tick` is probably too small.
  double lot = 0;
  double point_value = 1;
  bool allows_negative = false;
  bool is_magnified = false;
  bool trades_on_saturdays = false;
  std::vector<Column> columns;
  std::vector<std::string> symbols_on_other_bars;  ///< Those beside it whose bars have other times.
};

}  // namespace backsweep::pine
