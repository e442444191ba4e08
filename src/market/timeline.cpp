#include "market/timeline.h"

#include <algorithm>
#include <cmath>

#include "core/dates.h"
#include "core/tie.h"
#include "market/clock.h"
#include "market/next_bar.h"
#include "market/scales.h"
#include "market/timeline_state.h"

namespace backsweep {
namespace {

Candles make_candles(const Timeline& parent, const Timeline::State& bars, Time frame) {
  auto state = std::make_unique<Timeline::State>(bars.calendar, bars.series);
  state->parent = &parent;
  state->cuts = cut_candles(bars.times, bars.calendar, frame);
  const Cuts& cuts = state->cuts;
  state->times = {cuts.start, cuts.end, frame};
  state->stamps = cuts.start;
  state->has_narrow_prices = bars.has_narrow_prices;
  state->next_start = next_candle_start(bars.next_start, state->times, bars.calendar);
  if (!bars.dates.empty()) state->dates = state->candle_dates = session_dates(cuts.start, bars.calendar);

  Candles candles{CandleLayout(cuts.first_bar)};
  for (int candle = 0; candle < state->times.size(); ++candle) {
    const int last = cuts.first_bar[candle + 1] - 1;
    if (bars.times.end(last) >= cuts.end[candle]) candles.close_at(last);
  }
  candles.timeline = std::make_unique<Timeline>(std::move(state));
  return candles;
}

template <typename Key, typename Value, typename Make>
const Value& made_once(std::mutex& mutex, std::map<Key, Value>& kept, Key key, const Make& make) {
  const std::lock_guard lock(mutex);
  const auto found = kept.find(key);
  return (found != kept.end() ? found : kept.emplace(key, make()).first)->second;
}

}  // namespace

Timeline::Timeline(std::unique_ptr<State> state) : state_(std::move(state)) {}
Timeline::~Timeline() = default;

int Timeline::size() const { return state_->times.size(); }
std::span<const Time> Timeline::time() const { return state_->stamps; }
Time Timeline::end(int bar) const { return state_->times.end(bar); }
std::span<const Time> Timeline::dates() const { return state_->dates; }
Time Timeline::interval() const { return state_->times.interval; }
const SeriesInfo& Timeline::info(SeriesId id) const { return state_->series[id]; }

int Timeline::first_at(Time bound) const {
  const auto first_in = [&](std::span<const Time> times) {
    return static_cast<int>(std::lower_bound(times.begin(), times.end(), bound) - times.begin());
  };
  // A time that was printed always names its bar.
  const bool is_date = time_of_day(bound) == 0 && !std::binary_search(time().begin(), time().end(), bound);
  return first_in(is_date && !dates().empty() ? dates() : time());
}

std::span<const double> Timeline::values(SeriesId id) const {
  State& state = *state_;
  if (state.parent == nullptr && !series::is_clock(id)) return state.given[id];
  return made_once(state.mutex, state.values, id, [&] {
    if (series::is_clock(id)) return read_clock(id, state);
    return merge_values(state.parent->values(id), state.cuts, info(id).merge);
  });
}

int Timeline::first_defined(SeriesId id) const {
  if (id < series::kFirstExtra) return 0;
  const auto column = values(id);
  const auto is_blank = [](double value) { return std::isnan(value); };
  return static_cast<int>(std::partition_point(column.begin(), column.end(), is_blank) - column.begin());
}

std::span<const double> Timeline::scale(SeriesId id) const {
  if (series::is_clock(id)) return {};
  const auto column = values(id);
  const SeriesId close = info(id).price_of;
  if (close < 0) return made_once(state_->mutex, state_->scales, id, [&] { return largest_so_far(column); });
  if (close == id) return column;
  const auto closes = values(close);
  if (close == series::kClose && state_->has_narrow_prices) return closes;
  const auto& own = made_once(state_->mutex, state_->scales, id, [&] { return price_scales(column, closes); });
  return own.empty() ? closes : own;
}

int Timeline::steady_bars(SeriesId id) const {
  if (info(id).price_of == series::kClose && state_->has_narrow_prices) return kAlwaysSteady;
  const auto scales = scale(id);
  return made_once(state_->mutex, state_->steady_bars, scales.data(), [&] { return count_steady_bars(scales); });
}

const Candles& Timeline::candles(Time frame) const {
  return made_once(state_->mutex, state_->candles, frame, [&] { return make_candles(*this, *state_, frame); });
}

}  // namespace backsweep
