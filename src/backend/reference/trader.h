#pragma once

#include <optional>

#include "backend/reference/matcher.h"

namespace backsweep::reference {

/// One symbol's position and orders, taken from bar to bar.
class Trader {
 public:
  /// `symbol` is given in a portfolio.
  Trader(const Job& job, Signals& signals, Purse& purse, History& history, std::optional<int> symbol = {})
      : job_(job), signals_(signals), purse_(purse), history_(history), symbol_(symbol) {}
  Trader(const Trader&) = delete;
  Trader& operator=(const Trader&) = delete;
  ~Trader() = default;

  const TradingRules& rules() const { return job_.rules; }
  const Account& account() const { return account_; }
  Signals& signals() { return signals_; }
  Decider& decider() { return decider_; }
  Matcher& matcher() { return matcher_; }
  /// The latest, or under `magnify` the last of its finer ones.
  const Bar& bar() const { return bar_; }

  /// Meets the orders with that bar, up to its close. `time` is its number in the joint calendar.
  void trade(int number, int time);
  /// What the strategy reads at this close.
  AccountValues values(double equity, int open_positions) const;
  /// Drops the orders, and closes any position at the latest close.
  void close_out(ExitReason reason, int time);
  Ending ending() const;

 private:
  void trade_finer(int index, int number, int time);

  Job job_;
  Signals& signals_;
  Purse& purse_;
  History& history_;
  std::optional<int> symbol_;
  Account account_{job_.rules, purse_, history_, symbol_};
  Decider decider_{job_, signals_, account_};
  Matcher matcher_{job_.rules, account_, decider_, history_};
  Bar bar_;
  std::optional<int> date_;  // Of the latest finer bar.
  std::optional<int> session_;
  int trades_before_today_ = 0;
};

/// `index` is its place in that market, and the other two are as in Bar.
Bar bar_of(const Market& market, int index, int number, int time);

/// Once its last close is marked.
void finish(const Purse& purse, History& history);

}  // namespace backsweep::reference
