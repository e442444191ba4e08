#include "trading/account/pine/scan.h"

namespace backsweep::trading::account::emulator {
namespace {

constexpr std::array kTriggerParts{&Trigger::threshold, &Trigger::level, &Trigger::rank,
                                   &Trigger::action,    &Trigger::which, &Trigger::holding};

/// The first of the triggers that were offered so far, which all lie one way.
class Nearest {
 public:
  /// `here` is the price, times that way.
  Nearest(Number here, Number band) : here_(here), band_(band) {
    for (const auto part : kTriggerParts) parts_.emplace_back(Trigger().*part);
  }

  Trigger get() const {
    Trigger trigger;
    for (std::size_t i = 0; i < parts_.size(); ++i)
      trigger.*kTriggerParts[i] = is_empty_ ? trigger.*kTriggerParts[i] : Number(parts_[i]);
    return trigger;
  }

  // All that the price is past are as near as each other.
  void offer(Flag stands, const Trigger& trigger) {
    if (stands.is(false) || is_absent(trigger.threshold)) return;
    const Trigger before = get();
    const Number own = max(here_, trigger.threshold), best = max(here_, before.threshold);
    const Flag is_first =
        is_empty_ ? trigger.threshold < kNever
                  : best - own > band_ || (exceeds_by_at_most(own, best, band_) && trigger.rank < before.rank);
    const Trigger chosen = Trigger::either(stands && is_first, trigger, before);
    for (std::size_t i = 0; i < parts_.size(); ++i) parts_[i] = chosen.*kTriggerParts[i];
    is_empty_ = false;
  }

  /// The offers to come lie in a loop.
  void may_repeat() { is_empty_ = false; }

 private:
  Number here_, band_;
  std::vector<Variable<double>> parts_;
  bool is_empty_ = true;
};

class Scanner {
 public:
  Scanner(const Script& script, const Position& position, Book& book, const Bar& bar, Number price)
      : script_(script), position_(position), book_(book), bar_(bar), price_(price) {}

  Neighbours run(bool only_immediate) {
    const Waiting& orders = book_.orders();
    if (orders.sheet.is_in_memory()) {
      above_.may_repeat();
      below_.may_repeat();
    }
    orders.sheet.for_each([&](Number row) {
      const Flag stands = orders.stands[row] > 0 && (!only_immediate || orders.is_immediate[row] > 0);
      orders.sheet.is_in_memory() ? when(stands, [&] { offer_order(true, row); }) : offer_order(stands, row);
    });
    if (only_immediate) return {above_.get(), below_.get()};

    const Number ahead = position_.ahead(), ruin = -ahead * position_.ruin_price();
    Nearest better(ahead * price_, band_), worse(-ahead * price_, band_);
    Variable<double> best_price = kNever;
    worse.offer(position_.is_held(), {ruin, ruin, rank(code_of(Turn::kRuin), 0), code_of(Action::kRuin)});
    const Queue& holdings = position_.holdings().queue;
    const auto offer_exits = [&](Number index) { offer_legs(book_.exits().held_at(index), better, worse, best_price); };
    if (script_.layout.has_one_list && !script_.commands.declaration.closes_any) {
      when(position_.is_held(), [&] { offer_exits(0); });
    } else if (book_.exits().legs() > 0) {
      better.may_repeat();
      holdings.for_each(offer_exits);
    }
    above_.offer(true, Trigger::either(ahead > 0, better.get(), worse.get()));
    below_.offer(true, Trigger::either(ahead > 0, worse.get(), better.get()));
    const bool may_trail = std::ranges::any_of(script_.layout.legs, &Layout::Leg::may_trail);
    return {above_.get(), below_.get(), may_trail ? Number(best_price) : kNever};
  }

 private:
  Number rank(Number turn, Number place) const {
    return turn * static_cast<double>(script_.commands.calls.size()) + place;
  }
  double through() const { return script_.rules.limit_through_ticks * script_.rules.tick; }

  void offer_order(Flag stands, Number row) {
    const Waiting& orders = book_.orders();
    const Number side = orders.side[row];
    const Flag is_stop = orders.has_stop[row] > 0, is_limit = !is_stop && orders.has_limit[row] > 0;
    const Flag is_market = !is_stop && !is_limit, rises = is_market || either_flag(is_stop, side > 0, side < 0);
    const Number level =
        either(is_market, price_, script_.on_tick(either(is_stop, side * orders.stop[row], -side * orders.limit[row])));
    const Number stop_turn = either(side > 0, code_of(Turn::kStopThatBuys), code_of(Turn::kStopThatSells));
    const Number turn = either(is_stop, stop_turn, either(is_limit, code_of(Turn::kLimit), code_of(Turn::kMarket)));
    const Trigger trigger{level + either(is_limit, through(), 0), level, rank(turn, orders.place[row]),
                          either(is_limit, code_of(Action::kLimitOrder), code_of(Action::kOrder)), row};
    above_.offer(stands && rises, trigger);
    below_.offer(stands && !rises, trigger);
  }

  void offer_legs(const Held& held, Nearest& better, Nearest& worse, Variable<double>& best_price) {
    Exits& exits = book_.exits();
    const Number stop_turn = either(held.side < 0, code_of(Turn::kExitThatBuys), code_of(Turn::kExitThatSells));
    for (int leg = 0; leg < exits.legs(); ++leg) {
      when(exits.applies(leg, held), [&] {
        exits.follow(leg, held, price_, bar_);
        const Levels levels = exits.levels(leg, held);
        const Number place = exits.leg(leg).place[exits.leg(leg).row_for(held)];
        const auto offer = [&](Nearest& nearest, Number level, double further, Number turn, Action action) {
          if (!is_absent(level))
            nearest.offer(true, {level + further, level, rank(turn, place), code_of(action), leg, *held.index});
        };
        offer(worse, levels.stop, 0, stop_turn, Action::kStopLoss);
        offer(worse, levels.trailing_stop, 0, stop_turn, Action::kTrailingStop);
        offer(better, levels.limit, through(), code_of(Turn::kExitByLimit), Action::kTakeProfit);
        offer(better, levels.activation, 0, code_of(Turn::kActivation), Action::kNothing);
        if (!script_.layout.legs[leg].may_trail) return;
        const Number best = held.side * exits.best_price(leg, held);  // NaN until the stop trails.
        best_price = either(best < best_price, best, best_price);
      });
    }
  }

  const Script& script_;
  const Position& position_;
  Book& book_;
  const Bar& bar_;
  Number price_;
  Number band_ = bar_.band_at(price_);
  Nearest above_{price_, band_}, below_{-price_, band_};
};

}  // namespace

Trigger Trigger::either(Flag condition, const Trigger& a, const Trigger& b) {
  Trigger chosen;
  for (const auto part : kTriggerParts) chosen.*part = plan::recorded::either(condition, a.*part, b.*part);
  return chosen;
}

Neighbours scan(const Script& script, const Position& position, Book& book, const Bar& bar, Number price,
                bool only_immediate) {
  return Scanner(script, position, book, bar, price).run(only_immediate);
}

}  // namespace backsweep::trading::account::emulator
