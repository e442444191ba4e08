#pragma once

#include <vector>

#include "backend/reference/account.h"
#include "backend/reference/signals.h"

namespace backsweep::reference {

/// What one close placed.
struct Decision {
  std::vector<Order> orders;  ///< The outputs' first, then the statements' as written.
  FixedExits exits;
  Notices notices;
  bool asks_to_enter = false;  ///< By an entry, or a `hold` of something, whether or not its values make sense.
};

/// Turns the strategy's values at a close into orders.
class Decider {
 public:
  Decider(const Job& job, const Signals& signals, const Account& account)
      : job_(job), signals_(signals), account_(account) {}

  /// Under Reentry::kFresh, keeps that side's output out until its condition has been false.
  void block(Side side) { is_blocked(side) = job_.rules.reentry == Reentry::kFresh; }
  /// At every close, before `decide`.
  void lift_blocks(int bar);
  Decision decide(const Bar& bar, double equity);

 private:
  bool& is_blocked(Side side) { return side == Side::kLong ? long_is_blocked_ : short_is_blocked_; }
  bool is_wanted(Side side, int bar);
  std::optional<double> number(Output output, int bar) const;
  void place_outputs(const Bar& bar, double equity, Decision& decision);
  void place(const OrderStatement& statement, const Bar& bar, double equity, Decision& decision);

  const Job& job_;
  const Signals& signals_;
  const Account& account_;
  bool long_is_blocked_ = false;
  bool short_is_blocked_ = false;
};

}  // namespace backsweep::reference
