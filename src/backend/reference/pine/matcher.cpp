#include "backend/reference/pine/matcher.h"

namespace backsweep::reference::emulator {

std::vector<Matcher::Trigger> Matcher::triggers() const {
  const bool takes_all = moment_ != Moment::kClose || script_.rules.fill == Fill::kClose;
  std::vector<Trigger> all;
  for (const auto& [key, order] : book_.orders()) {
    if (!takes_all && !order.is_immediate) continue;
    const int place = script_.place_of(*order.call);
    const double ahead = sign(order.side);
    const Turn stop = ahead > 0 ? Turn::kStopThatBuys : Turn::kStopThatSells;
    all.push_back(order.stop    ? Trigger{stop, place, script_.on_tick(*order.stop, ahead), ahead, key}
                  : order.limit ? Trigger{Turn::kLimit, place, script_.on_tick(*order.limit, -ahead), -ahead, key}
                                : Trigger{Turn::kMarket, place, price_, 1, key});
  }
  if (!takes_all || !position_.is_held()) return all;
  for (std::size_t holding = 0; holding < position_.holdings().size(); ++holding) add_exits(holding, all);
  all.push_back({Turn::kRuin, 0, position_.ruin_price(), -sign(position_.side())});
  return all;
}

void Matcher::add_exits(std::size_t holding, std::vector<Trigger>& all) const {
  const double ahead = sign(position_.side());
  const Turn stop = ahead < 0 ? Turn::kExitThatBuys : Turn::kExitThatSells;
  for (const auto& [key, exit] : book_.exits().all()) {
    if (!book_.exits().applies(exit, position_.holdings()[holding])) continue;
    const Levels levels = book_.exits().levels(exit, position_.holdings()[holding], position_.side());
    const auto add = [&, own = key, place = script_.place_of(*exit.call)](Turn turn, Maybe level, double direction,
                                                                          ExitReason reason) {
      if (level) all.push_back({turn, place, *level, direction, own, holding, reason});
    };
    add(stop, levels.stop, -ahead, ExitReason::kStopLoss);
    add(stop, levels.trailing_stop, -ahead, ExitReason::kTrailingStop);
    add(Turn::kExitByLimit, levels.limit, ahead, ExitReason::kTakeProfit);
    add(Turn::kActivation, levels.activation, ahead, ExitReason::kSignal);
  }
}

double Matcher::threshold(const Trigger& trigger) const {
  const double through = trigger.is_limit() ? script_.rules.limit_through_ticks * script_.rules.tick : 0;
  return trigger.level + trigger.direction * through;
}

bool Matcher::is_met(const Trigger& trigger, double price) const {
  return bar_.reaches(price, threshold(trigger), trigger.direction);
}

std::optional<Matcher::Trigger> Matcher::first_on_the_way_to(double end) const {
  const double band = std::max(bar_.least_band, kTieBand * std::abs(price_));
  std::optional<Trigger> first;
  double least = 0;
  for (const Trigger& each : triggers()) {
    if (!is_met(each, price_) && !is_met(each, end)) continue;
    const double distance = is_met(each, price_) ? 0 : std::abs(threshold(each) - price_);
    const bool goes_before = first && std::pair(each.turn, each.place) < std::pair(first->turn, first->place);
    if (first && (std::abs(distance - least) <= band ? !goes_before : distance > least)) continue;
    first = each;
    least = distance;
  }
  return first;
}

void Matcher::move(double price) {
  price_ = price;
  position_.see(price);
}

void Matcher::go_to(double end) {
  while (true) {
    book_.exits().follow(price_, bar_);
    const std::optional<Trigger> next = first_on_the_way_to(end);
    if (!next) break;
    if (!is_met(*next, price_)) move(threshold(*next));
    act(*next);
  }
}

void Matcher::act(const Trigger& trigger) {
  const bool is_waited_for = moment_ == Moment::kInside && bar_.reaches(price_, threshold(trigger), -trigger.direction);
  const bool is_maker = trigger.is_limit() && is_waited_for;
  const Meeting at{bar_,
                   moment_,
                   is_maker ? trigger.level : price_,
                   trigger.is_limit(),
                   is_maker,
                   is_maker && bar_.reaches(trigger.level, bar_.furthest(trigger.direction), trigger.direction)};
  if (trigger.turn == Turn::kActivation) return;
  if (trigger.turn == Turn::kRuin) return filler_.liquidate(trigger.level, at);
  if (trigger.reason == ExitReason::kSignal) {
    Waiting& order = book_.orders().at(trigger.key);
    return order.stop && order.limit ? order.stop.reset() : filler_.fill(order, at);
  }
  const Exit& exit = book_.exits().all().at(trigger.key);
  const double ahead = sign(position_.side());
  const double best = bar_.furthest(ahead);
  const bool has_trailed = trigger.reason == ExitReason::kTrailingStop && moment_ == Moment::kInside &&
                           exit.trail_offset > 0 && !ties(bar_, bar_.open, best) &&
                           ties(bar_, best, position_.holdings()[trigger.holding].best_prices.at(trigger.key));
  if (filler_.fill(exit, trigger.holding, trigger.reason, trigger.level, at) && has_trailed) ++notices_.trailed_in_bar;
}

// The broker looks at the account only at a bar's four prices.
void Matcher::check_account() {
  const double equity = position_.equity_at(price_), held = position_.units();
  if (position_.is_held()) guard_.check_day(equity);
  const Meeting at{bar_, moment_, price_};
  const Side side = position_.side();
  if (guard_.must_close()) return filler_.force(held, ExitReason::kLiquidation, at);
  if (!position_.is_held() || script_.margin(side) == 0 || script_.margin_for(side, held, price_) <= equity) return;
  const double short_of = held - equity / (script_.margin(side) * std::abs(price_) * script_.rules.point_value);
  const double lot = script_.rules.lot, step = pine::kMarginCallStep * held;
  const double needed =
      lot > 0 ? bar_.in_lots(short_of, lot) : std::max(1.0, std::floor(short_of / step + pine::kOnTick)) * step;
  // For less than a lot, TradingView closes one whole unit.
  const double units = needed > 0 ? pine::kMarginCallFactor * needed : std::max(1.0, lot);
  filler_.force(std::min(held, units), ExitReason::kLiquidation, at);
}

void Matcher::count_doubt() {
  const std::vector<Trigger> all = triggers();
  const auto meets = [&](double price) {
    return std::ranges::any_of(all, [&](const Trigger& each) { return is_met(each, price); });
  };
  if (meets(bar_.high) && meets(bar_.low)) ++notices_.order_mattered;
}

void Matcher::run(const Bar& bar) {
  bar_ = bar;
  moment_ = Moment::kOpen;
  const auto stop_at = [&](double price) {
    move(price);
    go_to(price);
    check_account();
    go_to(price);
  };
  stop_at(bar.open);
  count_doubt();
  moment_ = Moment::kInside;
  const bool rises_first = !bar.reaches(bar.high, bar.open + (bar.open - bar.low), 1);
  for (const double end : {rises_first ? bar.high : bar.low, rises_first ? bar.low : bar.high, bar.close}) {
    go_to(end);
    stop_at(end);
  }
}

void Matcher::fill_at_close(const Bar& bar) {
  bar_ = bar;
  moment_ = Moment::kClose;
  price_ = bar.close;
  go_to(bar.close);
}

}  // namespace backsweep::reference::emulator
