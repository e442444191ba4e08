#include "engine/run/pine_tickets.h"

#include <algorithm>
#include <cmath>

#include "backend/reference/orders.h"

namespace backsweep {
namespace {

struct WaitingOrder {
  NextOrder order;
  std::optional<double> then_limit;
  std::vector<NextOrder> exits;
};

// Follows the position through the market orders, and then measures the others against it.
class PineTicketWriter {
 public:
  PineTicketWriter(const pine::Commands& commands, const OpenPosition& open)
      : commands_(commands), side_(open.side), held_(open.units) {}

  std::vector<Ticket> write(const std::vector<NextOrder>& exits, std::vector<WaitingOrder> waiting) && {
    std::ranges::stable_sort(waiting, {}, [](const WaitingOrder& each) { return each.order.line; });
    const auto resting = std::ranges::stable_partition(
        waiting, [](const WaitingOrder& each) { return each.order.kind == OrderKind::kMarket; });
    std::vector<NextOrder> standing = exits;
    for (WaitingOrder& market : std::ranges::subrange(waiting.begin(), resting.begin())) {
      const Side before = side_;
      const bool enters = place(market);
      if (side_ != before) standing.clear();
      if (enters) standing.insert(standing.end(), market.exits.begin(), market.exits.end());
    }
    for (const NextOrder& exit : standing) add({exit}, exit.verb, std::min(exit.units, held_));
    for (const WaitingOrder& each : resting) {
      if (!place(each)) continue;
      for (const NextOrder& exit : each.exits) add({exit}, exit.verb, exit.units).awaits_entry = true;
    }
    return std::move(tickets_);
  }

 private:
  Ticket& add(const WaitingOrder& waiting, Verb verb, double units) {
    const NextOrder& order = waiting.order;
    return tickets_.emplace_back(Ticket{.verb = verb,
                                        .kind = order.kind,
                                        .reason = order.reason,
                                        .line = order.line,
                                        .units = buys(verb) ? units : -units,
                                        .price = order.level,
                                        .share = reference::kNone,
                                        .id = order.id < 0 ? "" : commands_.names[order.id],
                                        .then_limit = waiting.then_limit});
  }

  /// Returns whether it enters.
  bool place(const WaitingOrder& waiting) {
    const NextOrder& order = waiting.order;
    const Side side = buys(order.verb) ? Side::kLong : Side::kShort;
    const double opposed = side_ == opposite(side) ? held_ : 0, units = order.units + (order.share == 1 ? opposed : 0);
    const double closed = units >= opposed * (1 - pine::kDust) ? opposed : std::max(0.0, units);
    const double opened = is_entry(order.verb) && units - closed > pine::kDust * closed ? units - closed : 0;
    if (closed > 0) add(waiting, reference::exit_of(side_), closed);
    if (opened > 0) add(waiting, order.verb, opened).opens_trade = side_ != side;
    if (order.kind == OrderKind::kMarket) {
      held_ = held_ - closed + opened;
      side_ = opened > 0 ? side : held_ > 0 ? side_ : Side::kFlat;
    }
    return opened > 0;
  }

  const pine::Commands& commands_;
  Side side_;
  double held_;
  std::vector<Ticket> tickets_;
};

}  // namespace

std::vector<Ticket> pine_tickets(const pine::Commands& commands, const Ending& ending) {
  std::vector<NextOrder> exits;
  std::vector<WaitingOrder> waiting;
  for (const NextOrder& order : ending.next_orders) {
    if (order.reason == ExitReason::kLiquidation) continue;
    if (order.reason != ExitReason::kSignal) {
      (waiting.empty() ? exits : waiting.back().exits).push_back(order);
    } else if (!waiting.empty() && std::isnan(waiting.back().order.units)) {
      waiting.back().order.units = order.units;
      waiting.back().then_limit = order.level;
    } else {
      waiting.push_back({order});
    }
  }
  return PineTicketWriter(commands, ending.open.value_or(OpenPosition())).write(exits, std::move(waiting));
}

}  // namespace backsweep
