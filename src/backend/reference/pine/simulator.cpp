#include "backend/reference/pine/simulator.h"

#include "backend/reference/pine/matcher.h"
#include "backend/reference/pine/next_orders.h"
#include "backend/reference/simulator.h"
#include "backend/reference/trader.h"

namespace backsweep::reference::emulator {
namespace {

class Run {
 public:
  Run(const Job& job, Signals& signals, const Window& window) : job_(job), signals_(signals), window_(window) {}

  History simulate(const BarObserver& observer) && {
    signals_.read_from([&](int reading, double trade) { return read(reading, trade); });
    signals_.restart(window_.begin, {});
    for (int number = window_.begin; number < window_.end; ++number) {
      trade(number);
      signals_.step({});
      script_.move_to(number);
      decide(number);
      const double value = position_.units() * std::abs(bar_.close) * job_.rules.point_value;
      purse_.mark_close(position_.equity_at(bar_.close), value, position_.is_held(), history_);
      if (observer) observer(0, number, ending());
    }
    signals_.read_from({});
    finish(purse_, history_);
    history_.endings = {ending()};
    return std::move(history_);
  }

 private:
  Ending ending() const { return {position_.open_position(bar_.close), next_orders(script_, position_, book_, bar_)}; }

  double read(int reading, double trade) const {
    if (reading == static_cast<int>(pine::Reading::kIsTrading)) return date_ ? 1 : 0;
    return position_.read(reading, trade, bar_);
  }

  /// Up to that bar's close.
  void trade(int number) {
    const Market &market = job_.market, &finer = market.finer();
    if (number > window_.begin && market.days_of(number - 1, number).front().last_bar == number - 1)
      guard_.begin_day(position_.equity_at(bar_.close));
    const std::span<const std::int32_t> starts = market.finer_starts();
    const int end = starts.empty() ? number + 1 : starts[number + 1];
    for (int index = starts.empty() ? number : starts[number]; index < end; ++index) {
      const Bar before = std::exchange(bar_, bar_of(finer, index, number, number));
      const int date = finer.days_of(index, index + 1).front().date;
      const int days = date - std::exchange(date_, date).value_or(date);
      position_.pay_carry(bar_, before, finer.funding().empty() ? 0 : finer.funding()[index], days);
      filler_.begin_orders();
      matcher_.run(bar_);
    }
  }

  void decide(int number) {
    const bool is_last = number + 1 == window_.end;
    if (number >= signals_.first_decision() && guard_.allows_commands())
      script_.holds(script_.commands.fails) ? guard_.fail() : book_.run_commands(bar_);
    filler_.begin_orders();
    if (must_end_session(job_, number, is_last && window_.goes_on) || (window_.close_at_end && is_last)) {
      book_.clear();
      filler_.force(position_.units(), ExitReason::kSessionEnd, {bar_, Moment::kClose, bar_.close});
    }
    matcher_.fill_at_close(bar_);
  }

  const Job& job_;
  Signals& signals_;
  const Window& window_;
  History history_;
  Purse purse_{job_.rules};
  Script script_{job_, signals_};
  Position position_{script_, job_.market.bars(), purse_, history_};
  Book book_{script_, position_, history_.notices};
  Guard guard_{script_, position_, book_, purse_, history_.notices};
  Filler filler_{script_, position_, book_, guard_, purse_, history_.notices};
  Matcher matcher_{script_, position_, book_, guard_, filler_, history_.notices};
  Bar bar_;                  // The latest, or under `magnify` the last of its finer ones.
  std::optional<int> date_;  // Of that bar. There is none until trading starts.
};

}  // namespace

History simulate(const Job& job, Signals& signals, const Window& window, const BarObserver& observer) {
  return Run(job, signals, window).simulate(observer);
}

}  // namespace backsweep::reference::emulator
