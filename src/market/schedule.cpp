#include "market/schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/count.h"
#include "core/dates.h"
#include "core/spelling.h"

namespace backsweep {
namespace {

/// Of values at `times`, those at the `wanted` ones.
std::vector<Time> pick_at(std::span<const Time> values, std::span<const Time> times, std::span<const Time> wanted) {
  std::vector<Time> picked;
  picked.reserve(wanted.size());
  for (std::size_t i = 0; picked.size() < wanted.size(); ++i) {
    if (times[i] == wanted[picked.size()]) picked.push_back(values[i]);
  }
  return picked;
}

}  // namespace

BarSchedule::BarSchedule(const Bars& bars, const Calendar& calendar)
    : data_(bars),
      calendar_(calendar),
      times_{data_.columns().time, data_.columns().end, data_.interval()},
      stamps_(data_.columns().time) {
  if (!is_dated(bars.interval())) return;
  dated_ = date_bars(bars, calendar, bars.interval());
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    starts_.push_back(calendar.session_on(dated_->date[bar]).start);
    ends_.push_back(calendar.session_on(dated_->last_date[bar]).end);
  }
  times_ = {starts_, ends_, bars.interval()};
  take_dates();
}

BarSchedule::BarSchedule(const Bars& bars, const Calendar& calendar, const BarSchedule& joint, Time interval)
    : data_(bars),
      calendar_(calendar),
      times_{data_.columns().time, data_.columns().end, interval},
      stamps_(data_.columns().time) {
  if (joint.dates_.empty()) return;
  joint_ = &joint;
  const std::size_t first = std::ranges::lower_bound(joint.stamps_, stamps_.front()) - joint.stamps_.begin();
  const bool has_holes = joint.stamps_[first + bars.size() - 1] != stamps_.back();
  const auto share = [&](std::span<const Time> all, std::vector<Time>& own) -> std::span<const Time> {
    return has_holes ? own = pick_at(all, joint.stamps_, stamps_) : all.subspan(first, bars.size());
  };
  times_ = {share(joint.times_.start, starts_), share(joint.times_.ends, ends_), joint.times_.interval};
  dates_ = share(joint.dates_, own_dates_);
}

const std::optional<DatedBars>& BarSchedule::dated() const {
  if (dated_ || joint_ == nullptr) return dated_;
  dated_ = joint_->dated_;
  for (std::vector<Time>* column : dated_->columns()) *column = pick_at(*column, joint_->stamps_, stamps_);
  return dated_;
}

void BarSchedule::take_dates() {
  own_dates_.clear();
  for (const std::int64_t date : dated_->date) own_dates_.push_back(date * kDay);
  dates_ = own_dates_;
}

std::optional<std::vector<int>> BarSchedule::keep_session(std::vector<std::string>& warnings) {
  if (!dates_.empty()) return std::nullopt;
  warn_of_sessions(warnings);
  std::vector<int> kept;
  Session session = calendar_.session_at(times_.start.front());
  for (int bar = 0; bar < times_.size(); ++bar) {
    const Time start = times_.start[bar];
    if (start >= session.end) session = calendar_.session_at(start);
    if (start < session.part_at(start).start) continue;
    kept.push_back(bar);
    starts_.push_back(start);
    if (!times_.ends.empty()) ends_.push_back(times_.ends[bar]);
  }
  times_ = {starts_, ends_, times_.interval};
  stamps_ = starts_;
  return kept;
}

void BarSchedule::warn_of_sessions(std::vector<std::string>& warnings) const {
  std::size_t at_starts = 0, after_starts = 0, at_ends = 0, over_starts = 0, over_ends = 0;
  Session session = calendar_.session_at(times_.start.front() - 1);
  for (int bar = 0; bar < times_.size(); ++bar) {
    const Time start = times_.start[bar], end = times_.end(bar);
    if (start > session.end) session = calendar_.session_at(start - 1);
    at_ends += start == session.part_at(start - 1).end ? 1 : 0;
    if (start == session.end) session = calendar_.session_at(start);
    const TimeSpan part = session.part_at(start);
    at_starts += start == part.start ? 1 : 0;
    after_starts += start == part.start + times_.interval ? 1 : 0;
    over_starts += start < part.start && end > part.start ? 1 : 0;
    // A last bar that the exchange cut short holds nothing later, but one that is followed at once does.
    const bool goes_on = bar + 1 < times_.size() && times_.start[bar + 1] == end;
    over_ends += start >= part.start && start < part.end && end > part.end && goes_on ? 1 : 0;
  }
  const BarColumns& columns = data_.columns();
  if (columns.times == Times::kAuto && 2 * at_starts < std::min(at_ends, after_starts)) {
    warnings.push_back(
        spell("{}: its times look like the bars' ends, since {} stamped at a session's end and {} at its start; "
              "if they are, give `--times close`, and if not, `--times open`",
              columns.source, count_of(at_ends, "bar is", "bars are"), with_commas(at_starts)));
  }
  if (over_starts > 0) {
    warnings.push_back(
        spell("{}: `--session` drops {} before a session's start and {} after it, and so that session's open; use "
              "shorter bars, or start the session where a bar starts",
              columns.source, count_of(over_starts, "bar that opens", "bars that open"),
              over_starts == 1 ? "closes" : "close"));
  }
  if (over_ends > 0) {
    warnings.push_back(
        spell("{}: `--session` keeps {} past a session's end, with prices from outside it; use shorter bars, or "
              "end the session where a bar ends",
              columns.source, count_of(over_ends, "bar that runs", "bars that run")));
  }
}

const Cuts& BarSchedule::merge(Time frame) {
  cuts_ = cut_candles(times_, calendar_, frame);
  if (dated()) {
    const DatedBars bars = *dated_;
    for (std::vector<Time>* column : dated_->columns()) column->clear();
    for (std::size_t candle = 0; candle < cuts_.start.size(); ++candle) {
      const int first = cuts_.first_bar[candle], last = cuts_.first_bar[candle + 1] - 1;
      dated_->date.push_back(calendar_.session_at(cuts_.start[candle]).date);
      dated_->last_date.push_back(
          std::max<std::int64_t>(calendar_.session_at(cuts_.end[candle] - 1).date, bars.last_date[last]));
      dated_->stamp_in_date.push_back(bars.stamp_in_date[last]);
      dated_->open.push_back(bars.open[first]);
      dated_->close.push_back(bars.close[last] + (dated_->last_date.back() - bars.last_date[last]) * kDay);
    }
    take_dates();
  }
  times_ = {cuts_.start, cuts_.end, frame};
  stamps_ = cuts_.start;
  return cuts_;
}

void warn_of_last_moments(const Bars& bars, std::vector<std::string>& warnings) {
  const BarColumns& columns = bars.columns();
  const auto is_last_moment = [](Time time) { return rounded_end(time) != time; };
  if (columns.times != Times::kAuto || bars.interval() < kMinute || is_dated(bars.interval()) ||
      !std::ranges::all_of(columns.time, is_last_moment)) {
    return;
  }
  warnings.push_back(spell("{}: its times, such as {}, look like the bars' ends; if they are, give `--times close`",
                           columns.source, format_time(columns.time.front())));
}

}  // namespace backsweep
