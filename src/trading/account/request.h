#pragma once

#include <array>

#include "plan/step/recorder.h"
#include "trading/outcome.h"

namespace backsweep::trading::account {

/// What is wanted of a batch's runs. No step is recorded for anything else.
struct Request {
  bool needs_curve = true;
  int day_blocks = 0;
  MetricSet metrics;  ///< Of those that need the account.
  bool needs_log = false;
};

/// The constants that follow those of a row's decisions.
template <class Number>
struct RunConstants {
  Number first_bar{}, last_bar{};
  Number must_end_flat{};  ///< At the last bar: 1 or 0.
  Number goes_on{};        ///< Likewise.
  Number first_day{}, days{};
  Number opening_money{};  ///< With the interest from inside the first bar.
  Number log_begin{}, log_end{};

  template <class Visit>
  void for_each(Visit visit) {
    for (Number* each :
         {&first_bar, &last_bar, &must_end_flat, &goes_on, &first_day, &days, &opening_money, &log_begin, &log_end})
      visit(*each);
  }
};

inline RunConstants<plan::recorded::Number> take_constants(plan::recorded::Recording& recording) {
  RunConstants<plan::recorded::Number> constants;
  constants.for_each([&](plan::recorded::Number& each) { each = recording.take_constant(); });
  return constants;
}

}  // namespace backsweep::trading::account
