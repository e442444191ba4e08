#include "trading/account/watch.h"

#include "plan/step/assumption.h"

namespace backsweep::trading::account {
namespace {

using plan::recorded::Assumption;
using plan::recorded::reads_no_bar;

/// So much wider than a tie that no rounding matters.
constexpr double kNear = 1e-9;

/// Gathers reasons to act. Those that stay as they are between fills join in one floor and one ceiling.
class Watch {
 public:
  Watch(const Job& job, const Bar& next, Assumption assumed) : job_(job), next_(next), assumed_(std::move(assumed)) {}

  void add(Flag reason) {
    const Flag holds = assumed_(reason);
    Flag& any = reads_no_bar(holds.step()) ? settled_ : changing_;
    any = any || holds;
  }

  /// Rounding to a tick only moves a level further off.
  void add_level(Flag condition, const Order& order) {
    const Flag applies = assumed_(condition);
    if (applies.is(false)) return;
    const Number level = assumed_(order.unrounded_level);
    if (order.reason == ExitReason::kTrailingStop || !reads_no_bar(applies.step()) || !reads_no_bar(level.step())) {
      changing_ = changing_ || (applies && nears(level, order.direction()));
    } else if (order.direction() < 0) {
      floor_ = either(applies, max(level, floor_), floor_);
    } else {
      ceiling_ = either(applies, min(level, ceiling_), ceiling_);
    }
  }

  void add_order(const AskedOrder& asked, const Account& account) {
    const Order& order = asked.order;
    const Flag has_position = assumed_(!is_exit(order.verb) || account.holds(order.side()));
    if (order.is_market()) {
      add(order.stands && has_position &&
          (order.verb != Verb::kHold || abs(order.amount - account.signed_units()) > 0));
    } else {
      add_level(asked.is_asked_for && has_position, order);
    }
    add(asked.is_asked_for && !(has_position.is(true) ? asked.makes_sense_if_unreached : asked.makes_sense));
    add(asked.is_under_lot);
  }

  Flag result() const {
    const Number floor = either(settled_, kNever, floor_);
    return (!floor.is(-kNever) && nears(floor, -1)) || (!ceiling_.is(kNever) && nears(ceiling_, 1)) || changing_;
  }

 private:
  Flag nears(Number level, double direction) const {
    const Number extreme = next_.furthest(direction);
    if (!job_.market.allows_negative())
      return direction > 0 ? level <= extreme * (1 + kNear) : extreme * (1 - kNear) <= level;
    const Number margin = widened(next_.least_band * (kNear / kTieBand), extreme, kNear);
    return direction > 0 ? exceeds_by_at_most(level, extreme, margin) : exceeds_by_at_most(extreme, level, margin);
  }

  const Job& job_;
  const Bar& next_;
  Assumption assumed_;
  Flag settled_ = false;
  Flag changing_ = false;
  Number floor_ = -kNever;
  Number ceiling_ = kNever;
};

}  // namespace

Flag may_trade(const Job& job, const Account& account, const Placement& placement, const Bar& bar, const Bar& next,
               Flag is_deciding) {
  const auto given = [&](Assumption assumed) {
    Watch watch(job, next, std::move(assumed));
    for (const Order& level : account.levels(bar)) {
      // Among finer bars, a trailing stop may move before it is met.
      const bool moves = level.reason == ExitReason::kTrailingStop && !job.market.finer_starts().empty();
      watch.add_level(level.stands,
                      moves ? account.trailing_stop(level.side(), bar, next.furthest(sign(level.side()))) : level);
    }
    for (const AskedOrder& asked : placement) watch.add_order(asked, account);
    return watch.result();
  };
  const Program& program = job.program;
  if (!program.reads(AccountValue::kEntryPrice) && !program.reads(AccountValue::kLastFill))
    return is_deciding && given({});

  // The entry price and the last fill follow the close only while nothing is held, when few orders apply.
  Assumption held, flat;
  held.add(account.is_held(), true);
  flat.add(account.is_held(), false);
  for (const AccountValue zero : {AccountValue::kPosition, AccountValue::kEntries, AccountValue::kPartialExits}) {
    flat.add(account.value(zero, 0, bar), 0.0);
  }
  const Flag when_held = given(held) && (is_deciding && account.is_held());
  return (given(flat) && (is_deciding && !account.is_held())) || when_held;
}

}  // namespace backsweep::trading::account
