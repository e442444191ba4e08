#pragma once

#include "trading/account/prices.h"
#include "trading/account/request.h"

namespace backsweep::trading::account {

/// What is due at the closes of one symbol's run, whatever its orders.
class Timetable {
 public:
  /// `may_end_flat` says whether any window asks for that.
  Timetable(const TradingRules& rules, const Request& request, const PriceReader& prices,
            const RunConstants<Number>& constants, bool may_end_flat)
      : rules_(rules), request_(request), prices_(prices), constants_(constants), may_end_flat_(may_end_flat) {}

  /// Pays the interest from inside the window's first bar.
  void open(Variable<double>& money) const {
    if (prices_.is_magnified() && rules_.interest_pct != 0)
      money = either(abs(bar_ - constants_.first_bar) <= 0, constants_.opening_money, money);
  }

  /// The next close that must act.
  Number next_due(Flag is_held) const {
    if (request_.needs_log) return bar_ + 1;
    const Number upkeep =
        either(rules_.interest_pct != 0 || is_held, prices_.at_bar(Table::kNextUpkeep, 0, kNever), kNever);
    return min(upkeep, constants_.last_bar);
  }

  Flag must_end_flat() const {
    if (!may_end_flat_ && !rules_.flat_at_session_end) return false;
    const Flag ends_session = rules_.flat_at_session_end && prices_.at_bar(Table::kEndedDay) >= 0;
    return either_flag(bar_ >= constants_.last_bar, constants_.must_end_flat > 0, ends_session);
  }

 private:
  const TradingRules& rules_;
  const Request& request_;
  const PriceReader& prices_;
  const RunConstants<Number>& constants_;
  bool may_end_flat_;
  Number bar_ = plan::recorded::bar_number();
};

}  // namespace backsweep::trading::account
