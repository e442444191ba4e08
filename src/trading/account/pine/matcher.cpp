#include "trading/account/pine/matcher.h"

namespace backsweep::trading::account::emulator {
namespace {

Flag meets_above(const Bar& bar, const Neighbours& next, Number price) {
  return !is_absent(next.above.threshold) && bar.reaches(price, next.above.threshold, 1);
}

Flag meets_below(const Bar& bar, const Neighbours& next, Number price) {
  return !is_absent(next.below.threshold) && bar.reaches(price, -next.below.threshold, -1);
}

/// Whether the price is at the trigger above, and that goes first.
Flag is_at_above(const Bar& bar, const Neighbours& next, Number price) {
  return meets_above(bar, next, price) && !(meets_below(bar, next, price) && next.below.rank < next.above.rank);
}

}  // namespace

Flag Matcher::is_short_of_margin(Number price) const {
  return position_.is_held() &&
         script_.lacks_margin(position_.ahead() > 0, position_.units(), price, position_.equity_at(price));
}

// The broker looks at the account only at a bar's four prices. Returns the units that it closes.
Number Matcher::check_account(const Bar& bar, Number price) {
  const Number equity = position_.equity_at(price), held = position_.units();
  guard_.check_day(position_.is_held(), equity);
  Variable<double> units = either(guard_.must_close(), held, 0);
  when(!guard_.must_close() && is_short_of_margin(price), [&] {
    const Number per_unit = script_.margin(position_.ahead() > 0) * abs(price) * script_.rules.point_value;
    const double lot = script_.rules.lot;
    const Number short_of = held - equity / per_unit, step = pine::kMarginCallStep * held;
    const Number needed = lot > 0 ? bar.in_lots(short_of) : max(floor(short_of / step + pine::kOnTick), 1) * step;
    // For less than a lot, TradingView closes one whole unit.
    units = min(either(needed > 0, pine::kMarginCallFactor * needed, std::max(1.0, lot)), held);
  });
  return units;
}

// Moves on to the next trigger, or to one of the bar's prices that matters. Returns whether there is either.
Flag Matcher::walk(const Bar& bar, const Neighbours& next, Cursor& cursor) {
  const Flag reaches_above = meets_above(bar, next, bar.high), reaches_below = meets_below(bar, next, bar.low);
  const Flag stops_at_all = (position_.is_held() && (position_.sees_prices() || guard_.watches_prices())) ||
                            guard_.must_close() || next.best_price < kNever;
  Variable<bool> has_moved;
  when(reaches_above || reaches_below || stops_at_all || is_short_of_margin(bar.high) || is_short_of_margin(bar.low),
       [&] {
         score_.count(&Notices::order_mattered, !cursor.is_inside && reaches_above && reaches_below);
         const Flag rises_first = !bar.reaches(bar.high, bar.open + (bar.open - bar.low), 1);
         const std::array path{either(rises_first, bar.high, bar.low), either(rises_first, bar.low, bar.high),
                               bar.close};
         Flag found = false, rises = false, falls = false;
         Number price = cursor.price, passed = cursor.passed;
         for (double point = 0; const Number& end : path) {
           const Flag lies_ahead = !found && cursor.passed <= point;
           const Flag up = lies_ahead && meets_above(bar, next, end),
                      down = lies_ahead && !up && meets_below(bar, next, end);
           const Flag stops = lies_ahead && !up && !down && (stops_at_all || is_short_of_margin(end));
           passed = either(up || down, point, either(stops, point + 1, passed));
           price = either(stops, end, price);
           rises = rises || up;
           falls = falls || down;
           found = found || up || down || stops;
           ++point;
         }
         cursor.price = either(rises, next.above.threshold, either(falls, -next.below.threshold, price));
         cursor.passed = passed;
         cursor.is_inside = true;
         cursor.is_at_a_price = !rises && !falls;
         cursor.rises = rises;
         cursor.falls = falls;
         has_moved = found;
         when(found, [&] { position_.see(cursor.price); });
       });
  return has_moved;
}

void Matcher::bound(const Neighbours& next) {
  const Flag is_held = position_.is_held();
  bounds_.reset(-next.below.threshold, next.above.threshold);
  bounds_.add(!is_absent(next.best_price), position_.ahead() * next.best_price, position_.ahead());
  // Equity less margin is a line in the price, and the call comes where that falls below 0.
  const Number margin = script_.margin(position_.ahead() > 0);
  const Number slope = position_.per_point() - margin * (1 - pine::kMarginSlack / 2) * abs(position_.per_point());
  bounds_.add(is_held && margin > 0, -position_.equity_at(0) / slope, either(slope > 0, -1, 1));
  const bool follows_each_bar = position_.sees_prices() || guard_.watches_prices();
  bounds_.wake(is_held && (follows_each_bar || (script_.job.market.allows_negative() && margin > 0)));
}

void Matcher::run(const Bar& bar, Number time) {
  const bool polices = !guard_.must_close().is(false) || !script_.margin(position_.ahead() > 0).is(0);
  Cursor cursor{bar.open};
  Variable<bool> has_closed;
  position_.see(bar.open);
  repeat(true, [&] {
    const Neighbours next = scan(script_, position_, book_, bar, cursor.price, false);
    const Flag is_at_one = meets_above(bar, next, cursor.price) || meets_below(bar, next, cursor.price);
    cursor.rises = is_at_above(bar, next, cursor.price);
    cursor.falls = is_at_one && !cursor.rises;
    Variable<double> forced_units;
    Variable<bool> goes_on = true;
    when(polices && !is_at_one && cursor.is_at_a_price, [&] {
      cursor.is_at_a_price = false;
      forced_units = check_account(bar, cursor.price);
    });
    when(!is_at_one && forced_units <= 0, [&] {
      goes_on = walk(bar, next, cursor);
      when(!goes_on, [&] { bound(next); });
    });
    when(cursor.rises || cursor.falls || forced_units > 0, [&] {
      const Meeting at{bar,
                       time,
                       false,
                       cursor.is_inside,
                       cursor.price,
                       Trigger::either(cursor.rises, next.above, next.below),
                       either(cursor.rises, 1, -1),
                       forced_units,
                       has_closed};
      has_closed = fill(script_, position_, book_, guard_, purse_, score_, at) || at.has_closed;
    });
    return Flag(goes_on);
  });
}

void Matcher::fill_at_close(const Bar& bar, Number time, Flag must_end_flat) {
  when(must_end_flat, [&] { book_.clear(); });
  Variable<bool> has_closed;
  repeat(true, [&] {
    const Neighbours next = scan(script_, position_, book_, bar, bar.close, script_.rules.fill != Fill::kClose);
    const Flag rises = is_at_above(bar, next, bar.close);
    const Number forced_units = either(must_end_flat, position_.units(), 0);
    const Flag goes_on = rises || meets_below(bar, next, bar.close) || forced_units > 0;
    when(goes_on, [&] {
      const Meeting at{bar,
                       time,
                       true,
                       false,
                       bar.close,
                       Trigger::either(rises, next.above, next.below),
                       either(rises, 1, -1),
                       forced_units,
                       has_closed};
      has_closed = fill(script_, position_, book_, guard_, purse_, score_, at) || at.has_closed;
    });
    return goes_on;
  });
}

}  // namespace backsweep::trading::account::emulator
