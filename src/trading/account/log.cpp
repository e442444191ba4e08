#include "trading/account/log.h"

#include <cmath>

namespace backsweep::trading::account {
namespace {

constexpr int kLongestEntry = 21;

class LogCursor {
 public:
  explicit LogCursor(std::span<const double> memory) : next_(memory.data()) {}

  double number() { return *next_++; }
  template <class T>
  T as() {
    return static_cast<T>(static_cast<std::int64_t>(number()));
  }

 private:
  const double* next_;
};

}  // namespace

std::size_t Log::size_for(int bars, std::int64_t fills, std::int64_t trades, std::size_t entries_at_the_end) {
  return std::size_t{2} * bars + 9 * fills + kLongestEntry * (trades + entries_at_the_end + 2);
}

void Log::append(Entry entry, std::initializer_list<Number> numbers) {
  if (!is_wanted_) return;
  const Number first = min(constants_.log_begin + used_, constants_.log_end - (kLongestEntry + 1));
  store(first, code_of(entry));
  for (int i = 0; const Number& each : numbers) store(first + ++i, each);
  used_ += static_cast<double>(numbers.size() + 1);
}

void Log::add_equity(Number equity) { append(Entry::kEquity, {equity}); }

void Log::add(const FillSteps& fill) {
  append(Entry::kFill,
         {fill.bar, fill.moment, fill.is_entry ? 1.0 : 0.0, fill.units, fill.price, fill.fee, fill.symbol, fill.id});
}

void Log::add(const TradeSteps& trade) {
  append(Entry::kTrade, {trade.side,
                         trade.reason,
                         count_of(trade.touched_both),
                         trade.entry_bar,
                         trade.exit_bar,
                         trade.entry_price,
                         trade.exit_price,
                         trade.pnl_pct,
                         trade.size,
                         trade.exit_level,
                         trade.fees_pct,
                         trade.slippage_pct,
                         trade.carry_pct,
                         trade.worst_excursion_pct,
                         trade.best_excursion_pct,
                         trade.units,
                         trade.profit,
                         trade.symbol,
                         trade.entry_id,
                         trade.exit_id});
}

void Log::add(const PositionSteps& open, Number symbol) {
  append(Entry::kPosition,
         {symbol, open.side, open.entry_bar, open.units, open.entry_price, open.last_price, open.profit});
}

void Log::add(const NextOrderSteps& next, Number symbol) {
  append(Entry::kOrder,
         {symbol, next.verb, next.kind, next.reason, next.line, next.level, next.units, next.share, next.id});
}

void Log::add(const Order& next, Number units, Number symbol) {
  const bool is_share = next.unit == Amount::kShare;
  add(NextOrderSteps{code_of(next.verb), code_of(next.kind), code_of(next.reason), code_of(next.line), next.level,
                     is_share ? kNoLevel : units, is_share ? next.amount : kNoLevel},
      symbol);
}

void Log::add(const FixedExits& next, Flag was_decided, Number symbol) {
  const auto amount = [&](const Offset& offset) {
    return either(was_decided && offset.is_on, offset.amount, kNoLevel);
  };
  append(Entry::kExits, {symbol, amount({next.has_max_bars, next.max_bars}), amount(next.stop_loss),
                         amount(next.take_profit), amount(next.trailing_stop)});
}

void Log::add_admissions(Number no_slot, Number no_room, Number cut) {
  append(Entry::kAdmissions, {no_slot, no_room, cut});
}

// What is between braces is evaluated from left to right.
void Log::read(std::span<const double> memory, Trace& trace) {
  for (LogCursor in(memory);;) {
    const auto entry = in.as<Entry>();
    const bool is_of_ending = entry >= Entry::kPosition && entry <= Entry::kExits;
    Ending& ending = trace.endings[is_of_ending ? in.as<int>() : 0];
    switch (entry) {
      case Entry::kNone: return;
      case Entry::kEquity: trace.equity.push_back(in.number()); break;
      case Entry::kFill:
        trace.fills.push_back({in.as<int>(), in.as<Moment>(), in.as<bool>(), in.number(), in.number(), in.number(),
                               in.as<int>(), in.as<int>()});
        break;
      case Entry::kTrade:
        trace.trades.push_back({in.as<Side>(), in.as<ExitReason>(), in.as<bool>(), in.as<int>(), in.as<int>(),
                                in.number(),   in.number(),         in.number(),   in.number(),  in.number(),
                                in.number(),   in.number(),         in.number(),   in.number(),  in.number(),
                                in.number(),   in.number(),         in.as<int>(),  in.as<int>(), in.as<int>()});
        break;
      case Entry::kPosition:
        ending.open = OpenPosition{in.as<Side>(), in.as<int>(), in.number(), in.number(), in.number(), in.number()};
        break;
      case Entry::kOrder:
        ending.next_orders.push_back({in.as<Verb>(), in.as<OrderKind>(), in.as<ExitReason>(), in.as<int>(), in.number(),
                                      in.number(), in.number(), in.as<int>()});
        break;
      case Entry::kExits: ending.next_exits = {in.number(), in.number(), in.number(), in.number()}; break;
      case Entry::kAdmissions:
        trace.admissions = {in.as<std::int64_t>(), in.as<std::int64_t>(), in.as<std::int64_t>()};
        break;
    }
  }
}

}  // namespace backsweep::trading::account
