#include "report/html/chart/levels.h"

#include <algorithm>
#include <cmath>

#include "backend/reference/orders.h"
#include "language/pine_commands.h"

namespace backsweep::html {
namespace {

void add_exit(Levels& levels, Side side, OrderKind kind, double level) {
  const bool is_stop = kind == OrderKind::kStop;
  double& nearest = is_stop ? levels.stop : levels.target;
  nearest = is_stop == (side == Side::kLong) ? std::fmax(nearest, level) : std::fmin(nearest, level);
}

// The fixed exits of a new trade are measured from its first fill.
void add_fixed_exits(Levels& levels, const Job& job, Side side, double price, const Ending& before) {
  const auto add = [&](Output output, Unit unit, OrderKind kind) {
    const double amount = before.next_exits[static_cast<int>(output) - static_cast<int>(Output::kMaxBars)];
    const double direction = kind == OrderKind::kStop ? -sign(side) : sign(side);
    const double level = reference::Offset{amount, unit}.level(price, direction);
    add_exit(levels, side, kind, reference::Bar().on_tick(level, job.rules.tick, direction));
  };
  add(Output::kStopLoss, job.program.stop_loss_unit, OrderKind::kStop);
  add(Output::kTrailingStop, job.program.trailing_stop_unit, OrderKind::kStop);
  add(Output::kTakeProfit, job.program.take_profit_unit, OrderKind::kLimit);
}

// An exit that waits for a Pine entry is listed as if that filled at its own level, or else at the close. `miss` is how
// far from there it did fill, which moves an exit in ticks and not one at a price. Of one with both, it is not known.
double level_after_fill(const pine::Commands& commands, const NextOrder& exit, double miss) {
  const auto call = std::ranges::find_if(commands.calls, [&](const pine::Command& each) {
    return each.call == pine::Call::kExit && each.line == exit.line && each.id == exit.id;
  });
  const bool is_stop = exit.kind == OrderKind::kStop;
  if (call == commands.calls.end() || miss == 0 || !(is_stop ? call->loss : call->profit).may_be_given())
    return exit.level;
  return (is_stop ? call->stop : call->limit).may_be_given() ? Levels::kNoLevel : exit.level + miss;
}

}  // namespace

bool has_levels(const Program& program) {
  if (program.pine) {
    return std::ranges::any_of(program.pine->calls, [](const pine::Command& command) {
      return command.may_rest() || command.call == pine::Call::kExit;
    });
  }
  const auto has = [&](Output output) { return program.output(output) != kNoExpr; };
  return has(Output::kStopLoss) || has(Output::kTakeProfit) || has(Output::kTrailingStop) || has(Output::kEntryPrice) ||
         program.has(OutputKind::kMovingExit) ||
         std::ranges::any_of(program.orders, [](const OrderStatement& order) { return order.level != kNoExpr; });
}

Levels levels_in_bar(const Job& job, int bar, const Ending& before, std::span<const FilledOrder> fills) {
  const Side held = before.open ? before.open->side : Side::kFlat;
  const auto side_entered = [](const FilledOrder& fill) { return fill.units > 0 ? Side::kLong : Side::kShort; };
  const auto opening = std::ranges::find_if(fills, [&](const FilledOrder& fill) {
    const bool is_in_time = held == Side::kFlat ? fill.moment != Moment::kClose : fill.moment == Moment::kOpen;
    return fill.is_entry && side_entered(fill) != held && is_in_time;
  });
  const bool is_new = opening != fills.end(), is_pine = job.program.pine != nullptr;
  const Side side = is_new ? side_entered(*opening) : held;

  Levels levels;
  const NextOrder* awaited = nullptr;  // A Pine script's exits follow the entry that they wait for.
  for (const NextOrder& order : before.next_orders) {
    if (is_pine && order.reason == ExitReason::kSignal) awaited = &order;
    if (order.kind == OrderKind::kMarket || order.reason == ExitReason::kLiquidation || order.units <= 0) continue;
    if (is_entry(order.verb)) {
      const bool is_above = buys(order.verb) == (order.kind == OrderKind::kStop);
      is_above ? levels.entry_above = std::fmin(levels.entry_above, order.level)
               : levels.entry_below = std::fmax(levels.entry_below, order.level);
    } else if (side_of(order.verb) == side && !(is_pine && is_new)) {
      if (awaited == nullptr || awaited == &order) add_exit(levels, side, order.kind, order.level);
    } else if (side_of(order.verb) == side && awaited != nullptr && awaited->id == opening->id) {
      const double listed =
          awaited->kind == OrderKind::kMarket ? job.market.bars().values(series::kClose)[bar - 1] : awaited->level;
      add_exit(levels, side, order.kind, level_after_fill(*job.program.pine, order, opening->price - listed));
    }
  }
  if (is_new && !is_pine) add_fixed_exits(levels, job, side, opening->price, before);
  return levels;
}

}  // namespace backsweep::html
