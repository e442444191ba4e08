#pragma once

#include <optional>

#include "backend/cpu/portfolio/quick/symbols.h"
#include "trading/single/broker.h"

namespace backsweep::cpu {

/// Where a portfolio's trades begin, and where their levels end them. Neither depends on money, so the Broker of a
/// single symbol decides both, for a stake so small that it is never liquidated.
class TradeRules {
 public:
  struct LevelExit {
    double price;
    bool touched_both;
    bool is_only_touched;  ///< At a target that the price did not pass.
  };

  /// `exits_on` is as `Row::numbers_on`.
  TradeRules(const Job& job, const trading::Span& span, std::uint32_t exits_on)
      : rules_{.slippage = job.rules.slippage_pct / 100,
               .stop_loss_unit = job.program.stop_loss_unit,
               .take_profit_unit = job.program.take_profit_unit,
               .trailing_stop_unit = job.program.trailing_stop_unit},
        span_(span),
        row_{.numbers_on = exits_on} {}
  TradeRules(const TradeRules&) = delete;
  TradeRules& operator=(const TradeRules&) = delete;
  ~TradeRules() = default;

  /// Its side is flat if an exit leaves it no room. `first_close` is the first that counts towards `max_bars`.
  const trading::Position& open(Side side, const trading::Ticket& ticket, int bar, double price, int first_close) {
    state_.ticket = ticket;
    state_.ticket.size = 1e-100;
    Broker(state_, {tape_, rules_, span_, signals_, outputs_}).open(side, bar, price, rules_.slippage, first_close);
    return state_.position;
  }

  /// Takes a position through a bar.
  std::optional<LevelExit> protect(trading::Position& position, const QuickSymbol& symbol, int bar) {
    const bool is_long = position.side == Side::kLong;
    const double worst = is_long ? symbol.low[bar] : -symbol.high[bar];
    // Only a target or a trailing stop reads the other extreme, which is then worth its line of the cache.
    if (!row_.has(Output::kTakeProfit) && !row_.has(Output::kTrailingStop) && worst > position.stop_reach) return {};
    const double best = is_long ? symbol.high[bar] : -symbol.low[bar];
    if (position.may_exit<true>(worst, best, position.best)) {
      if (const std::optional<LevelExit> exit = exit_at_level(position, symbol, bar, best)) return exit;
    }
    position.best = trading::greater(position.best, best);
    return {};
  }

  double market_exit(Side side, double price) const { return trading::slipped(price, -sign(side), rules_.slippage); }

 private:
  using Broker = trading::Broker<true, trading::Detail::kLog>;

  std::optional<LevelExit> exit_at_level(const trading::Position& position, const QuickSymbol& symbol, int bar,
                                         double best) const {
    trading::RunState state{.position = position};
    Trade trade;
    const trading::Tape tape{.open = symbol.open, .high = symbol.high, .low = symbol.low, .close = symbol.close};
    const trading::RunOutputs outputs{.trades = {&trade, 1}};
    Broker broker(state, {tape, rules_, span_, signals_, outputs});
    broker.protect(bar);
    if (broker.is_held()) return {};
    const bool is_only_touched = trade.reason == ExitReason::kTakeProfit &&
                                 trading::rises_to(position.take_profit, best) &&
                                 !trading::rises_to(sign(position.side) * symbol.open[bar], position.take_profit);
    return LevelExit{trade.exit_price, trade.touched_both, is_only_touched};
  }

  trading::Rules rules_;
  const trading::Span& span_;
  plan::Row row_;
  trading::Signals signals_{{}, row_};
  trading::Tape tape_;
  trading::RunOutputs outputs_;
  trading::RunState state_;
};

}  // namespace backsweep::cpu
