#include "data/bar_draft.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/blanks.h"
#include "data/prices.h"
#include "data/trades.h"

namespace backsweep::data {
namespace {

// Months differ in length, and so do local days when the clocks change.
Time longest_step_of(Time interval) {
  return interval + (interval >= 28 * kDay ? 3 * kDay + kHour : (interval >= kDay ? kHour : 0));
}

// A thin market also has long runs of gaps, but of many lengths.
void warn_of_longer_bars(const Bars& bars, ReadLog& log) {
  constexpr std::size_t kLeastSteps = 30;
  constexpr double kLeastShareAlike = 0.45;  // With two bars a day, every other step is a night.
  const std::vector<Time>& time = bars.columns().time;
  const Time longest = longest_step_of(bars.interval());
  std::vector<Time> steps;
  for (std::size_t bar = 1; bar <= time.size(); ++bar) {
    if (bar < time.size() && time[bar] - time[bar - 1] > longest) {
      steps.push_back(time[bar] - time[bar - 1]);
      continue;
    }
    if (steps.size() >= kLeastSteps) {
      const Time least = std::ranges::min(steps);
      const auto alike = std::ranges::count_if(steps, [&](Time step) { return step <= least + least / 4; });
      if (alike >= kLeastShareAlike * std::ssize(steps)) {
        return log.warn(
            fmt::format("{}: the bars from {} to {} are at least {} apart, but each is taken to close after {}, like "
                        "most. If they are "
                        "longer, their prices are seen too early: keep the two lengths in separate files",
                        bars.columns().source, format_time(time[bar - 1 - steps.size()]), format_time(time[bar - 1]),
                        format_duration(least), format_duration(bars.interval())));
      }
    }
    steps.clear();
  }
}

}  // namespace

BarDraft::BarDraft(SymbolTables symbol, const ReadOptions& options)
    : options_(options),
      rows_(symbol.take_joined(kClose)),
      source_(std::move(symbol.source)),
      log_(std::move(symbol.log)),
      trade_bars_(trade_bar_length(rows_, options, source_)) {
  if (trade_bars_ == 0) put_in_order(rows_, log_);
  mend_prices(rows_, options.allow_negative, log_);
  if (trade_bars_ > 0) merge_trades(rows_, trade_bars_, log_);
  scale_prices(rows_, options.price_divisor, source_, log_);
  if (!needs_actions()) return;
  log_.refuse_if_bad();
  evidence_ = weigh_actions(rows_, log_);
}

bool BarDraft::needs_actions() const {
  return options_.adjusted && !options_.allow_negative && rows_.size() > 0 && rows_.values[kAdjustedClose].empty() &&
         has_action_columns(rows_);
}

Reading BarDraft::finish(const ActionEvidence& of_all_symbols) {
  const bool has_actions = needs_actions();
  if (has_actions) derive_adjusted_close(rows_, of_all_symbols, source_, log_);
  const bool is_adjusted_already = has_actions && rows_.values[kAdjustedClose].empty();
  std::vector<double> adjustment;
  if (!is_adjusted_already) adjustment = adjust_prices(rows_, options_, source_, log_);
  log_.refuse_if_bad();
  // A price that may cross 0 halves and doubles in the ordinary course of things.
  if (!options_.allow_negative) warn_of_jumps(rows_, has_actions || !adjustment.empty(), log_);
  fill_blanks(rows_.extra, options_.blanks);
  // Minutes with no trade may be the most, so the steps between bars do not give their length.
  std::vector<Time> ends = trade_bars_ > 0 ? rows_.time : std::vector<Time>();
  for (Time& end : ends) end += trade_bars_;
  rows_.place = std::vector<RowPlace>();
  rows_.values[kAdjustedClose] = std::vector<double>();
  const Bars bars({.source = source_,
                   .time = std::move(rows_.time),
                   .open = std::move(rows_.values[kOpen]),
                   .high = std::move(rows_.values[kHigh]),
                   .low = std::move(rows_.values[kLow]),
                   .close = std::move(rows_.values[kClose]),
                   .volume = std::move(rows_.values[kVolume]),
                   .extra = std::move(rows_.extra),
                   .zone_known = rows_.zone_known,
                   .times = options_.times,
                   .end = std::move(ends),
                   .utc_offset = std::move(rows_.utc_offset),
                   .adjustment = std::move(adjustment),
                   .allow_negative = options_.allow_negative});
  if (trade_bars_ == 0) warn_of_longer_bars(bars, log_);
  return {bars, std::move(log_.warnings), std::move(log_.notes), std::move(rows_.columns), find_gaps(bars)};
}

Gaps find_gaps(const Bars& bars) {
  const std::vector<Time>& time = bars.columns().time;
  const Time longest = longest_step_of(bars.interval());
  Gaps gaps;
  for (std::size_t bar = 1; bar < time.size(); ++bar) {
    const Time step = time[bar] - time[bar - 1];
    if (step <= longest) continue;
    ++gaps.count;
    if (step > gaps.longest) gaps = {gaps.count, step, time[bar - 1]};
  }
  return gaps;
}

}  // namespace backsweep::data
