#include "engine/run/equal_weight.h"

#include <algorithm>
#include <cmath>

#include "backend/reference/metrics.h"

// This is no strategy because a cross-section counts only the symbols that have a bar at one time. Wherever some were
// halted, `1 / sum_all(1)` would give the rest too much.

namespace backsweep {
namespace {

class EqualWeight {
 public:
  EqualWeight(const Setup& setup, const Window& window)
      : setup_(setup),
        joint_(*setup.joint()),
        rules_(setup.options().trading),
        window_(window),
        exposures_(joint_.symbols().size()),
        gains_(window.end - window.begin),
        is_exposed_(gains_.size()) {}

  Trace run() && {
    const std::span<const double> is_month_end = joint_.calendar().bars().values(series::kMonthEnd);
    double equity = rules_.starting_cash();
    for (int from = window_.begin, until = from; from + 1 < window_.end; from = until) {
      ++until;
      while (until + 1 < window_.end && is_month_end[until] == 0) ++until;
      rebalance(from, until, equity + gain_at(from));
      for (int time = from; time < until; ++time) equity += gain_at(time);
    }
    return finish();
  }

 private:
  double& gain_at(int time) { return gains_[time - window_.begin]; }

  bool is_listed(const Listing& symbol, int time) const {
    const int bars = symbol.bars_before(time + 1);
    return bars > 0 && bars < symbol.size() && (!joint_.has_members() || symbol.is_member(bars - 1));
  }

  void rebalance(int from, int until, double equity) {
    const auto count = static_cast<double>(
        std::ranges::count_if(joint_.symbols(), [&](const Listing& symbol) { return is_listed(symbol, from); }));
    for (std::size_t number = 0; number < exposures_.size(); ++number) {
      const Listing& symbol = joint_.symbols()[number];
      const int latest = symbol.bars_before(from + 1) - 1;
      if (latest < 0) continue;
      double wanted = 0;
      if (equity > 0 && is_listed(symbol, from)) {
        wanted = joint_.calendar().allows_negative()
                     ? setup_.job_of(number).rules.point_value
                     : equity / count / symbol.market->bars().values(series::kClose)[latest];
      }
      if (wanted != 0 || exposures_[number] != 0) hold(symbol, exposures_[number], wanted, from, until);
    }
  }

  // Trades to `wanted` by the decision at `from`, and follows the symbol up to the close at `until`.
  void hold(const Listing& symbol, double& exposure, double wanted, int from, int until) {
    const std::span<const double> open = symbol.market->bars().values(series::kOpen),
                                  close = symbol.market->bars().values(series::kClose);
    const auto trade_to = [&](double amount, double price, int time) {
      const double slip = (amount > exposure ? 1 : -1) * rules_.slippage_pct / 100;
      const double value = std::abs((amount - exposure) * price), fee = value * (1 + slip) * rules_.fee_pct / 100;
      gain_at(time) -= value * std::abs(slip) + fee;
      exposure = amount;
    };
    const int first = symbol.bars_before(from + 1), end = symbol.bars_before(until + 1);
    if (rules_.fill == Fill::kClose) trade_to(wanted, close[first - 1], from);
    int marked = from;
    const auto mark_before = [&](int time) {
      for (; marked < time; ++marked) is_exposed_[marked - window_.begin] |= exposure != 0 ? 1 : 0;
    };
    for (int bar = first; bar < end; ++bar) {
      const int time = symbol.time_of(bar);
      mark_before(time);
      gain_at(time) += exposure * (open[bar] - close[bar - 1]);
      if (bar == first) trade_to(wanted, open[bar], time);
      gain_at(time) += exposure * (close[bar] - open[bar]);
      if (bar + 1 == symbol.size() && joint_.ends_early(symbol)) trade_to(0, close[bar], time);
    }
    mark_before(until + 1 == window_.end ? window_.end : until);
  }

  Trace finish() const {
    reference::History history;
    history.closes_held = static_cast<int>(std::ranges::count(is_exposed_, 1));
    history.fees = history.turnover = history.peak_leverage = std::nan("");
    Trace trace;
    for (double equity = 1; const double gain : gains_) {
      if (equity > 0) equity = std::max(0.0, equity + gain / rules_.starting_cash());
      trace.equity.push_back(equity);
      history.equity.push_back(reference::Equity() * equity);
    }
    trace.outcome = reference::measure(setup_.job(), window_, history, {});
    return trace;
  }

  const Setup& setup_;
  const JointMarket& joint_;
  const TradingRules& rules_;
  Window window_;
  std::vector<double> exposures_;  ///< By symbol: the units held times the point value.
  std::vector<double> gains_;      ///< By time: the change of equity, in money.
  std::vector<char> is_exposed_;   ///< By time.
};

}  // namespace

Trace equal_weight(const Setup& setup, const Window& window) { return EqualWeight(setup, window).run(); }

}  // namespace backsweep
