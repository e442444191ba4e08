#pragma once

#include <type_traits>
#include <vector>

#include "plan/step/decisions.h"
#include "trading/account/account.h"

namespace backsweep::trading::account {

using DecisionSteps = plan::Decisions<Number, Flag>;

/// From the outputs of a program of decisions.
inline DecisionSteps decisions_of(const Program& program, const std::vector<plan::StepId>& outputs) {
  DecisionSteps decisions(program);
  decisions.for_each(
      [next = outputs.begin()](auto& value) mutable { value = std::remove_reference_t<decltype(value)>::of(*next++); });
  return decisions;
}

/// An order that stands if it is asked for and its values make sense.
struct AskedOrder {
  Order order;
  Flag is_asked_for;
  Flag makes_sense = true;
  /// The same, but for a level that is bad only in lying past every price.
  Flag makes_sense_if_unreached = true;
  Flag is_under_lot = false;   ///< A `hold` from flat, which then places nothing.
  Flag asks_to_enter = false;  ///< As an entry, or a `hold` of something.

  Flag is_bad() const { return is_asked_for && !makes_sense; }
};

/// What a close places, if it decides: the outputs' orders, then the statements' as written.
using Placement = std::vector<AskedOrder>;

/// Adds what it asked for in vain to the notices.
void count_notices(const Placement& placement, Flag decides, Score& score);

/// Turns the strategy's values at a close into orders.
class Placer {
 public:
  Placer(const Job& job, const Account& account) : job_(job), account_(account) {}

  /// Under Reentry::kFresh, keeps that side's output out until its condition has been false.
  void block(Side side, Flag condition);
  FixedExits fixed_exits(const DecisionSteps& decisions) const;
  /// Once at every close.
  Placement place(const DecisionSteps& decisions, const Bar& bar);

 private:
  Variable<bool>& is_blocked(Side side) { return side == Side::kLong ? long_is_blocked_ : short_is_blocked_; }
  Flag is_wanted(Side side, const DecisionSteps& decisions);
  Order output_entry(Side side, const DecisionSteps& decisions, const Bar& bar);
  void place_outputs(const DecisionSteps& decisions, const Bar& bar, std::vector<Order>& orders);
  void place(const OrderStatement& statement, const DecisionSteps::Statement& values, const Bar& bar,
             Placement& placement) const;

  const Job& job_;
  const Account& account_;
  Variable<bool> long_is_blocked_;
  Variable<bool> short_is_blocked_;
};

}  // namespace backsweep::trading::account
