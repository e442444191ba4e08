#include "engine/run/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "backend/reference/orders.h"
#include "engine/run/pine_tickets.h"

namespace backsweep {
namespace {

using reference::kNone;

// A multiple of a step such as 0.1 has noise in its last digits, which a broker would refuse.
double on_step(double value, double step) {
  return step == 0 || !std::isfinite(value) ? value : std::strtod(fmt::format("{:.13g}", value).c_str(), nullptr);
}

Output fixed_exit(std::size_t place) { return static_cast<Output>(static_cast<std::size_t>(Output::kMaxBars) + place); }

// A new trade is skipped, whatever its fill, if an exit leaves it no distance or no bars.
bool leaves_room(const Program& program, const Ending& ending) {
  for (std::size_t i = 0; i < ending.next_exits.size(); ++i) {
    if (ending.next_exits[i] <= 0 && !output_name(program, fixed_exit(i)).ends_with("_price")) return false;
  }
  return true;
}

// Follows the position through the market orders, which are sure to fill, and then measures the others against it.
class TicketWriter {
 public:
  TicketWriter(const Job& job, double adjustment, const Ending& ending)
      : rules_(job.rules),
        last_bar_{.adjustment = adjustment},
        orders_(ending.next_orders),
        can_open_(leaves_room(job.program, ending)) {
    if (!ending.open) return;
    side_ = ending.open->side;
    held_ = ending.open->units;
  }

  std::vector<Ticket> write() && {
    for (const auto is_turn : {is_exit, +[](Verb verb) { return verb == Verb::kHold; }, is_entry}) {
      for (const NextOrder& order : orders_) {
        if (order.kind == OrderKind::kMarket && is_turn(order.verb)) place(order);
      }
    }
    bool is_past_statements = false;
    for (const NextOrder& order : orders_) {
      // The position's own levels come last, and end with it.
      const bool is_stale = is_past_statements && order.line == 0 && has_ended(side_of(order.verb));
      is_past_statements |= order.line > 0;
      if (order.kind != OrderKind::kMarket && order.reason != ExitReason::kLiquidation && !is_stale) place(order);
    }
    return std::move(tickets_);
  }

 private:
  bool has_ended(Side side) const { return std::ranges::find(ended_, side) != ended_.end(); }

  bool may_enter(Side side) const {
    return can_open_ && !has_ended(side) && std::ranges::any_of(orders_, [&](const NextOrder& order) {
             return order.verb == reference::entry_of(side) && order.kind != OrderKind::kMarket && order.units > 0;
           });
  }

  Ticket& add(const NextOrder& order, Verb verb, double units) {
    const double sign = buys(verb) ? 1 : -1;
    return tickets_.emplace_back(Ticket{verb, order.kind, order.reason, order.line, sign * units, order.level, kNone});
  }

  void place(const NextOrder& order) {
    const Side side = side_of(order.verb);
    if (order.verb == Verb::kHold) {
      hold(order);
    } else if (is_entry(order.verb)) {
      if (has_ended(side)) return;
      if (side_ != side) exit(order, held_, 1);
      enter(order, side, order.units);
    } else if (side_ == side) {
      const double units = std::isnan(order.share) ? order.units : order.share * held_;
      exit(order, units >= held_ * (1 - kTieBand) ? held_ : last_bar_.in_lots(units, rules_.lot), order.share);
    } else if (order.kind != OrderKind::kMarket && may_enter(side) && (order.units > 0 || order.share > 0)) {
      Ticket& ticket = add(order, order.verb, last_bar_.in_lots(order.units, rules_.lot));
      ticket.share = order.share;
      ticket.awaits_entry = true;
    }
  }

  void hold(const NextOrder& order) {
    const Side side = order.units > 0 ? Side::kLong : order.units < 0 ? Side::kShort : Side::kFlat;
    const double wanted = std::abs(order.units);
    if (side_ != side) exit(order, held_, 1);
    if (std::abs(wanted - held_) <= kTieBand * std::min(wanted, held_)) return;
    wanted > held_ ? enter(order, side, wanted - held_) : exit(order, held_ - wanted, kNone);
  }

  void enter(const NextOrder& order, Side side, double units) {
    if (!(units > 0) || !std::isfinite(units) || (side_ != side && !can_open_)) return;
    add(order, reference::entry_of(side), units).opens_trade = side_ != side;
    if (order.kind != OrderKind::kMarket) return;
    side_ = side;
    held_ += units;
  }

  void exit(const NextOrder& order, double units, double share) {
    if (units == 0) return;
    add(order, reference::exit_of(side_), units).share = share;
    if (order.kind != OrderKind::kMarket) return;
    held_ -= units;
    if (held_ == 0) ended_.push_back(std::exchange(side_, Side::kFlat));
  }

  const TradingRules& rules_;
  reference::Bar last_bar_;
  const std::vector<NextOrder>& orders_;
  bool can_open_;
  Side side_ = Side::kFlat;
  double held_ = 0;
  std::vector<Side> ended_;  // The end of a trade drops the entries on its side.
  std::vector<Ticket> tickets_;
};

std::vector<Column> new_trade_exits(const Program& program, const Ending& ending) {
  std::vector<Column> exits;
  for (std::size_t i = 0; i < ending.next_exits.size(); ++i) {
    if (program.output(fixed_exit(i)) == kNoExpr) continue;
    exits.push_back({std::string(output_name(program, fixed_exit(i))), {ending.next_exits[i]}});
  }
  return exits;
}

// `job` is the symbol's own, and `last` its latest bar. This leaves out what the whole account decides.
Standing symbol_standing(const Job& job, int last, const Ending& ending) {
  const double adjustment = job.market.adjustment().empty() ? 1 : job.market.adjustment()[last];
  Standing standing{.close = job.market.bars().values(series::kClose)[last],
                    .position = ending.open,
                    .orders = job.program.pine ? pine_tickets(*job.program.pine, ending)
                                               : TicketWriter(job, adjustment, ending).write(),
                    .new_trade_exits = new_trade_exits(job.program, ending),
                    .is_pine = job.program.pine != nullptr};
  for (Ticket& ticket : standing.orders) {
    ticket.units = on_step(ticket.units, job.rules.lot);
    ticket.price = on_step(ticket.price, job.rules.tick);
    if (ticket.then_limit) ticket.then_limit = on_step(*ticket.then_limit, job.rules.tick);
  }
  if (auto& position = standing.position) position->units = on_step(position->units, job.rules.lot);
  for (const NextOrder& order : ending.next_orders) {
    const bool is_in_reach = order.level > 0 || job.market.allows_negative();
    if (order.reason == ExitReason::kLiquidation && is_in_reach) standing.liquidation_price = order.level;
  }
  return standing;
}

}  // namespace

Standing standing_of(const Setup& setup, const Window& window, const Trace& trace) {
  const std::span<const Time> time = setup.market().bars().time();
  const JointMarket* joint = setup.joint();
  Standing whole{.time = time[window.end - 1],
                 .close = kNone,
                 .equity = trace.equity.back() * setup.options().trading.starting_cash(),
                 .new_trade_exits = new_trade_exits(setup.program(), Ending()),
                 .is_portfolio = true};
  std::vector<Standing> all(setup.universe().size());
  for (std::size_t symbol = 0; symbol < all.size(); ++symbol) {
    const int bars = joint != nullptr ? joint->symbols()[symbol].bars_before(window.end) : window.end;
    if (bars == 0) continue;
    Standing& own = all[symbol] = symbol_standing(setup.job_of(symbol), bars - 1, trace.endings[symbol]);
    own.time = whole.time;
    own.equity = whole.equity;
    if (own.position) own.entry_time = time[window.begin + own.position->entry_bar];
  }
  for (FilledOrder fill : trace.fills) {
    if (window.begin + fill.bar != window.end - 1 || fill.moment != Moment::kClose) continue;
    fill.units = on_step(fill.units, setup.job_of(fill.symbol).rules.lot);
    all[fill.symbol].fills.push_back(fill);
  }
  if (joint == nullptr) return std::move(all.front());
  for (std::size_t symbol = 0; symbol < all.size(); ++symbol) {
    Standing& own = all[symbol];
    own.symbol = joint->symbols()[symbol].name;
    if (own.position || !own.orders.empty() || !own.fills.empty()) whole.by_symbol.push_back(std::move(own));
  }
  return whole;
}

}  // namespace backsweep
