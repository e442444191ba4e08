#pragma once

#include "backend/reference/history.h"

namespace backsweep::reference {

/// The money, which in a portfolio all the symbols share.
struct Purse {
  explicit Purse(const TradingRules& rules) : cash(rules.starting_cash()) {}

  /// `held` is the positions' summed absolute value.
  void mark_close(double equity, double held, bool is_exposed, History& history) {
    last_equity = std::max(0.0, equity);
    history.equity.push_back(denomination * (last_equity / cash));
    history.closes_held += is_exposed ? 1 : 0;
    if (last_equity > 0) history.peak_leverage = std::max(history.peak_leverage, held / last_equity);
  }

  double cash;          ///< At the start.
  double money = cash;  ///< The equity without the open trades.
  double last_equity = cash;
  /// The profit of the closed trades that had a limit which the price only touched.
  double profit_from_touches = 0;
  bool is_ruined = false;
  Equity denomination;  ///< Of all the money above; see kLeastMoney.
};

}  // namespace backsweep::reference
