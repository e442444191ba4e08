#pragma once

#include <optional>

#include "backend/reference/costs.h"
#include "backend/reference/signals.h"
#include "language/pine_commands.h"

// This folder is TradingView's broker emulator, by the rules in docs/pine-orders.md.

namespace backsweep::reference::emulator {

using pine::Call;
using pine::Command;
using pine::kDust;
using pine::kNoName;
using pine::Name;
using pine::Turn;

using Maybe = std::optional<double>;

inline bool ties(const Bar& bar, double a, double b) { return bar.reaches(a, b, 1) && bar.reaches(a, b, -1); }

/// A Pine script's commands, their values at the latest close, and the terms on which it trades.
class Script {
 public:
  Script(const Job& job, const Signals& signals)
      : rules(job.rules), commands(*job.program.pine), program_(job.program), signals_(signals) {}

  const TradingRules& rules;
  const pine::Commands& commands;

  void move_to(int bar) { bar_ = bar; }
  int place_of(const Command& call) const { return static_cast<int>(&call - commands.calls.data()); }
  /// Grows with each call and each bar.
  double time_of(const Command& call) const { return 1.0 * bar_ * std::ssize(commands.calls) + place_of(call); }
  /// Later than the calls so far, and earlier than those of the next close.
  double time_after_calls() const { return (bar_ + 1.0) * std::ssize(commands.calls) - 0.5; }

  bool holds(pine::Slot condition, bool if_absent = false) const {
    return condition == pine::kNoSlot ? if_absent : value(condition) != 0;
  }
  Maybe operator()(const pine::Argument& argument) const {
    return argument.may_be_given() && holds(argument.is_given, true) ? Maybe(value(argument.value)) : std::nullopt;
  }

  bool allows(const Command& call) const {
    return call.call != Call::kEntry ||
           holds(call.side == Side::kLong ? commands.risk.allows_long : commands.risk.allows_short, true);
  }
  /// The share of a position's value that equity must cover.
  double margin(Side side) const {
    return (side == Side::kLong ? commands.declaration.margin_long_pct : commands.declaration.margin_short_pct) / 100;
  }
  /// What must be covered by equity; a hair less, so that rounding does not decide.
  double margin_for(Side side, double units, double price) const {
    return margin(side) * (1 - pine::kMarginSlack) * units * std::abs(price) * rules.point_value;
  }
  /// In lots. A percentage that comes to less than one closes one.
  double part(double asked, bool is_percentage, double whole, const Bar& bar) const {
    const double units = bar.in_lots(asked, rules.lot);
    return is_percentage && asked > 0 && units == 0 ? std::min(rules.lot / bar.adjustment, whole) : units;
  }
  /// The units of a default size that is an amount of money.
  double units_for(double money, double price, const Bar& bar) const {
    const bool pays_the_fee = commands.declaration.default_quantity == pine::Quantity::kPercentOfEquity;
    const double units = pays_the_fee ? units_within(rules, bar, money, price) : money / (price * rules.point_value);
    return units > 0 && units <= pine::kMostUnits ? bar.in_lots(units, rules.lot) : 0;
  }

  /// The first tick at or past a level that the price meets when it moves in `direction`.
  double on_tick(double level, double direction) const {
    if (rules.tick == 0) return level;
    return direction * std::ceil(direction * level / rules.tick - pine::kOnTick) * rules.tick;
  }
  double nearest_tick(double price) const {
    if (rules.tick == 0) return price;
    // Dividing by 100 gives the decimal that a price file holds, which multiplying by 0.01 may not.
    const double per_unit = 1 / rules.tick, ticks = std::floor(price / rules.tick + 0.5 + pine::kOnTick);
    return std::abs(std::round(per_unit) - per_unit) <= kTieBand * per_unit ? ticks / std::round(per_unit)
                                                                            : ticks * rules.tick;
  }

 private:
  double value(pine::Slot slot) const { return signals_.at(program_.pine_values[slot], bar_).value; }

  const Program& program_;
  const Signals& signals_;
  int bar_ = 0;
};

}  // namespace backsweep::reference::emulator
