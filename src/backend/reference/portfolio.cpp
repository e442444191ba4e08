#include "backend/reference/portfolio.h"

#include "backend/reference/admission.h"
#include "backend/reference/simulator.h"

namespace backsweep::reference {
namespace {

class Portfolio {
 public:
  Portfolio(const Job& job, JointSignals& signals, const Window& window)
      : job_(job), symbols_(job.joint->symbols()), signals_(signals), window_(window), has_bar_(symbols_.size()) {
    for (int symbol = 0; symbol < std::ssize(symbols_); ++symbol) {
      Trader& trader = traders_.emplace_back(signals.job_of(symbol), signals[symbol], purse_, history_, symbol);
      trader.signals().restart(symbols_[symbol].bars_before(window.begin), trader.values(purse_.cash, 0));
    }
  }

  History run(const BarObserver& observer) && {
    for (time_ = window_.begin; time_ < window_.end; ++time_) {
      earn_interest();
      trade_bars();
      const std::vector<bool> is_ended = end_symbols();
      liquidate();
      decide(is_ended);
      for (std::size_t symbol = 0; symbol < symbols_.size() && job_.rules.fill == Fill::kClose; ++symbol) {
        if (has_bar_[symbol]) traders_[symbol].matcher().fill_at_close(traders_[symbol].bar());
      }
      purse_.mark_close(equity(), held_value(), open_positions() > 0, history_);
      for (int symbol = 0; observer && symbol < std::ssize(symbols_); ++symbol) {
        if (has_bar_[symbol]) observer(symbol, traders_[symbol].bar().number, traders_[symbol].ending());
      }
    }
    finish(purse_, history_);
    history_.endings.clear();
    for (Trader& trader : traders_) {
      const bool may_enter = !std::ranges::all_of(trader.matcher().orders(), is_exit, &Order::verb);
      history_.endings.push_back(may_enter || trader.account().position() ? trader.ending() : Ending());
      if (!may_enter) history_.endings.back().next_exits = Ending().next_exits;
    }
    return std::move(history_);
  }

 private:
  template <class Term>
  double sum_of(Term term) const {
    double sum = 0;
    for (const Trader& trader : traders_) sum += term(trader.account(), trader.bar().close);
    return sum;
  }
  double equity() const { return purse_.money + sum_of(std::mem_fn(&Account::open_profit)); }
  double held_value() const { return sum_of(std::mem_fn(&Account::value_at)); }
  int open_positions() const {
    return static_cast<int>(
        sum_of([](const Account& account, double /*close*/) { return account.position() ? 1 : 0; }));
  }
  bool is_last() const { return time_ + 1 == window_.end; }

  void earn_interest() {
    if (time_ == window_.begin) return;
    const std::span<const Day> days = job_.market.days_of(time_ - 1, time_ + 1);
    const double cash = purse_.money + sum_of([](const Account& account, double) { return account.open_profit(0); });
    purse_.money += cash * (job_.rules.interest_pct / 100 * (days.back().date - days.front().date) / 365);
  }

  void trade_bars() {
    for (std::size_t symbol = 0; symbol < symbols_.size(); ++symbol) {
      const int bar = symbols_[symbol].bars_before(time_);
      has_bar_[symbol] = symbols_[symbol].bars_before(time_ + 1) > bar;
      if (!has_bar_[symbol]) continue;
      traders_[symbol].trade(bar, time_);
      traders_[symbol].matcher().place({});
    }
  }

  /// Closes those whose data, session or window ends here, and returns which they are.
  std::vector<bool> end_symbols() {
    std::vector<bool> is_ended(symbols_.size());
    for (std::size_t symbol = 0; symbol < symbols_.size(); ++symbol) {
      Trader& trader = traders_[symbol];
      const int bar = trader.bar().number;
      const bool is_delisted =
          has_bar_[symbol] && bar + 1 == symbols_[symbol].size() && job_.joint->ends_early(symbols_[symbol]);
      const bool ends_session =
          has_bar_[symbol] && must_end_session(signals_.job_of(symbol), bar, is_last() && window_.goes_on);
      is_ended[symbol] = is_delisted || ends_session || (window_.close_at_end && is_last());
      history_.notices.delisted += is_delisted && trader.account().position() ? 1 : 0;
      if (is_ended[symbol]) trader.close_out(is_delisted ? ExitReason::kDelisted : ExitReason::kSessionEnd, time_);
    }
    return is_ended;
  }

  void liquidate() {
    const double least = kTieBand * purse_.cash, held = held_value();
    if (equity() > least && equity() > job_.rules.maintenance_pct / 100 * (1 + kTieBand) * held) return;
    for (Trader& trader : traders_) trader.close_out(ExitReason::kLiquidation, time_);
    purse_.is_ruined = purse_.money <= least;
    if (purse_.is_ruined) purse_.money = 0;
  }

  void decide(const std::vector<bool>& is_ended) {
    const double common_equity = equity();
    const int held = open_positions();
    const PortfolioStatement& portfolio = *job_.program.portfolio;
    std::vector<Decision> decisions(symbols_.size());
    std::vector<Contender> deciding;
    std::vector<Claim> claims;
    Admission admission(common_equity, history_.admissions);
    for (int symbol = 0; symbol < std::ssize(symbols_); ++symbol) {
      Trader& trader = traders_[symbol];
      Signals& signals = trader.signals();
      const int bar = trader.bar().number;
      if (has_bar_[symbol]) signals.step(trader.values(common_equity, held));
      // Every score that is defined has its place in the order, whether or not its symbol decides.
      if (has_bar_[symbol] && (portfolio.score == kNoExpr || bar >= signals.first_bar(portfolio.score)))
        deciding.push_back({symbol, portfolio.score == kNoExpr ? Scaled() : signals.at(portfolio.score, bar)});
      if (has_bar_[symbol] && bar >= signals.first_decision() && !purse_.is_ruined) {
        trader.decider().lift_blocks(bar);
        if (!is_ended[symbol]) decisions[symbol] = trader.decider().decide(trader.bar(), common_equity);
      }
      std::vector<Order> waiting = trader.matcher().orders();
      claims.emplace_back(trader, has_bar_[symbol] ? decisions[symbol].orders : waiting);
      admission.count(claims.back(), waiting);
    }

    sort_from_highest(deciding);
    for (const auto& [symbol, score] : deciding) {
      Trader& trader = traders_[symbol];
      Decision& decision = decisions[symbol];
      const bool is_held = trader.account().position().has_value();
      if (!is_held && !decision.asks_to_enter) continue;
      const auto limit = [&](ExprId id) {
        return id == kNoExpr ? std::nullopt : std::optional(trader.signals().at(id, trader.bar().number).value);
      };
      const Admission::Limits limits{limit(portfolio.max_positions), limit(portfolio.max_size)};
      const bool is_open = admission.is_open(limits);
      admission.admit(trader, claims[symbol], limits, decision.orders);
      if (!is_held && !is_open) continue;
      history_.notices += decision.notices;
      trader.matcher().place(std::move(decision));
    }
  }

  const Job& job_;
  std::span<const Listing> symbols_;
  JointSignals& signals_;
  Window window_;
  History history_;
  Purse purse_{job_.rules};
  std::deque<Trader> traders_;
  int time_ = 0;
  std::vector<bool> has_bar_;
};

}  // namespace

History simulate(const Job& job, JointSignals& signals, const Window& window, const BarObserver& observer) {
  return Portfolio(job, signals, window).run(observer);
}

}  // namespace backsweep::reference
