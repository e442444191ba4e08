#include "trading/account/portfolio/simulator.h"

#include <fmt/format.h>

#include "backsweep/error.h"
#include "core/count.h"
#include "trading/account/matcher.h"
#include "trading/account/portfolio/decider.h"

// A time costs a few walks over the symbols that are held or have orders, whatever the size of the universe.

namespace backsweep::trading::account {
namespace {

using plan::recorded::BySymbol;
using plan::recorded::for_each_symbol;

constexpr std::size_t kMostRemembered = 50'000'000;

/// Gives every symbol after the first its memory for the decisions' lags.
plan::recorded::Recording& with_memory_for_all(const Job& job, plan::recorded::Recording& recording) {
  const std::size_t each = recording.inner().memory;
  if (each * symbol_count(job) > kMostRemembered) {
    throw InputError("",
                     fmt::format("the lags of the account keep {} values for all the symbols, past the limit of {}",
                                 with_commas(each * symbol_count(job)), with_commas(kMostRemembered)),
                     "shorten them, or use fewer symbols");
  }
  recording.take_memory(static_cast<int>(each * (symbol_count(job) - 1)));
  return recording;
}

class PortfolioRecorder {
 public:
  PortfolioRecorder(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
                    const plan::StepProgram& decisions)
      : job_(job),
        rules_(job.rules),
        prices_(job, tables),
        may_end_flat_(may_end_flat),
        watches_positions_(request.needs_log || job.program.reads(AccountValue::kBestPrice) ||
                           job.program.has(OutputKind::kFixedExit) || tables.has(Table::kFundingDue) ||
                           tables.has(Table::kDaysPassed)),
        recording_(decisions),
        score_(job, request, constants_, with_memory_for_all(job, recording_)),
        log_(request.needs_log, constants_) {
    {
      const BySymbol by_symbol;
      symbol_.emplace(job, purse_, score_, log_);
      if (watches_positions_) symbol_->has_orders.emplace();
    }
    const BySymbol sets(true);
    symbol_->is_active.emplace();
    if (!watches_positions_) symbol_->has_orders.emplace();
  }

  plan::StepProgram record() {
    Decider decider(job_, prices_, recording_, purse_, *symbol_, score_,
                    [&](const Bar& bar) { return ends_here(bar); });
    const Number days = either(time_ > constants_.first_bar, prices_.at_bar(Table::kInterestDays), 0);
    purse_.money += (purse_.money + profit_at_zero_) * (rules_.interest_pct / 100 * days / 365);
    trade_bars();
    when(prices_.at_bar(Table::kEndsSome) > 0 || must_end_flat(), [&] { end_symbols(); });
    add_up();
    liquidate();

    const Flag has_begun = time_ >= constants_.first_bar;
    const Flag may_decide =
        has_begun && prices_.at_bar(Table::kDecides, 0, 1) > 0 && !purse_.is_ruined && !must_end_flat();
    when(decider.runs_at_every_time() || may_decide, [&] {
      decider.decide(decider.runs_at_every_time() ? may_decide : true);
      if (rules_.fill == Fill::kClose) fill_at_closes();
    });

    exposed_closes_ += count_of(purse_.open_positions > 0);
    score_.mark_close(time_, purse_.equity, held_value_, prices_.at_bar(Table::kEndedDay),
                      prices_.at_bar(Table::kEndTime));
    when(has_begun, [&] { log_.add_equity(score_.growth()); });
    when(is_last(), [&] {
      score_.finish(exposed_closes_);
      decider.write_counts(log_);
      for_each_symbol(*symbol_->is_active, [&] { log_ending(prices_.traded_bar(0)); });
    });
    return recording_.finish();
  }

 private:
  Account& account() { return symbol_->account; }
  const Variable<bool>& may_trade() const { return watches_positions_ ? *symbol_->is_active : *symbol_->has_orders; }
  Flag is_last() const { return time_ >= constants_.last_bar; }
  Flag must_end_flat() const { return may_end_flat_ && is_last() && constants_.must_end_flat > 0; }
  Flag is_delisted() const {
    const Number delisting = prices_.at_bar(Table::kDelisting, 0, kNever);
    return !delisting.is(kNever) && time_ >= delisting;
  }

  Flag ends_here(const Bar& bar) const {
    const Flag ends_session = prices_.at_bar(Table::kEndsSession) > 0 && bar.number >= 0;
    return is_delisted() || (ends_session && !(is_last() && constants_.goes_on > 0));
  }

  OrderBook waiting_book() {
    account().set_next_exits(symbol_->waiting->exits());
    return {account(), symbol_->placer, symbol_->waiting->orders()};
  }

  void drop_orders() {
    symbol_->waiting->clear();
    *symbol_->has_orders = false;
    *symbol_->is_active = account().is_held();
  }

  void trade_bars() {
    for_each_symbol(may_trade(), [&] {
      when(may_trade() && prices_.at_bar(Table::kOwnBar) >= 0, [&] {
        OrderBook book = waiting_book();
        run_bar(rules_, prices_, 0, account(), book, score_);
        drop_orders();
      });
    });
  }

  void close_out(const Bar& bar, Number reason, Flag blocks) {
    when(account().is_held(), [&] {
      for (const Side side : kSides) symbol_->placer.block(side, blocks && account().holds(side));
      const Quote quote{.bar = bar, .is_at_close = true, .price = bar.close, .reason = reason, .exit_level = kNoLevel};
      account().exit(quote, account().units(), true);
    });
    drop_orders();
  }

  void end_symbols() {
    for_each_symbol(*symbol_->is_active, [&] {
      const Bar bar = prices_.traded_bar(0);
      when(ends_here(bar) || must_end_flat(), [&] {
        score_.count(&Notices::delisted, is_delisted() && account().is_held());
        close_out(
            bar,
            either(is_delisted(), static_cast<int>(ExitReason::kDelisted), static_cast<int>(ExitReason::kSessionEnd)),
            false);
      });
    });
  }

  void add_up() {
    for (Variable<double>* sum : {&open_profit_, &profit_at_zero_, &held_value_}) *sum = 0.0;
    for_each_symbol(*symbol_->is_active, [&] {
      const Bar bar = prices_.traded_bar(0);
      open_profit_ += account().open_profit(bar, bar.close);
      profit_at_zero_ += account().open_profit(bar, 0);
      held_value_ += abs(account().signed_units() * bar.close) * bar.point_value;
    });
    purse_.equity = purse_.money + open_profit_;
  }

  void liquidate() {
    const double least = kTieBand * rules_.starting_cash();
    const Number needed = max(rules_.maintenance_pct / 100 * (1 + kTieBand) * held_value_, least);
    when(!(purse_.equity > needed) && !purse_.is_ruined, [&] {
      for_each_symbol(*symbol_->is_active,
                      [&] { close_out(prices_.traded_bar(0), static_cast<int>(ExitReason::kLiquidation), true); });
      purse_.is_ruined = purse_.money <= least;
      purse_.equity = purse_.money = either(purse_.is_ruined, 0, purse_.money);
      profit_at_zero_ = held_value_ = 0.0;
    });
  }

  void fill_at_closes() {
    for_each_symbol(may_trade(), [&] {
      when(*symbol_->has_orders, [&] {
        const Bar bar = prices_.traded_bar(0);
        OrderBook book = waiting_book();
        fill_at_close(rules_, book, bar);
        symbol_->waiting->update(book.standing(bar));
        *symbol_->has_orders = any_stands(symbol_->waiting->orders());
        *symbol_->is_active = *symbol_->has_orders || account().is_held();
      });
    });
    add_up();
  }

  void log_ending(const Bar& bar) {
    const std::vector<Order> orders = waiting_book().standing(bar);
    Flag may_enter = false;
    for (const Order& order : orders) may_enter = may_enter || (order.stands && !is_exit(order.verb));
    when(may_enter || account().is_held(), [&] {
      account().log_open_position(bar);
      log_.add(account().next_exits(), may_enter, bar.symbol);
      for (const Order& order : orders) when(order.stands, [&] { log_.add(order, order.amount, bar.symbol); });
    });
  }

  const Job& job_;
  const TradingRules& rules_;
  PriceReader prices_;
  bool may_end_flat_;
  /// Whether a bar can change a position that has no orders, other than by its close.
  bool watches_positions_;

  plan::recorded::Recording recording_;
  RunConstants<Number> constants_ = take_constants(recording_);
  Number time_ = plan::recorded::bar_number();
  Score score_;
  Log log_;
  Purse purse_{rules_};
  std::optional<SymbolState> symbol_;
  // Summed over the positions, at their latest closes.
  Variable<double> open_profit_, profit_at_zero_, held_value_;
  Variable<double> exposed_closes_;
};

}  // namespace

plan::StepProgram record_portfolio(const Job& job, const Request& request, const Tables& tables, bool may_end_flat,
                                   const plan::StepProgram& decisions) {
  return PortfolioRecorder(job, request, tables, may_end_flat, decisions).record();
}

}  // namespace backsweep::trading::account
