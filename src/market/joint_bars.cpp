#include "market/joint_bars.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "market/dated_bars.h"

namespace backsweep {
namespace {

// Fewer bars than this say little of their interval.
constexpr std::size_t kLeastTellingBars = 4;

Time shortest_step(const std::vector<Time>& time) {
  Time shortest = time.back() - time.front();
  for (std::size_t bar = 1; bar < time.size(); ++bar) shortest = std::min(shortest, time[bar] - time[bar - 1]);
  return shortest;
}

Time common_interval(std::span<const Symbol> symbols) {
  const Symbol& finest = *std::ranges::min_element(symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.bars.size() < 2, symbol.bars.size() < kLeastTellingBars, symbol.bars.interval());
  });
  const Time interval = finest.bars.interval();
  for (const auto& [name, bars] : symbols) {
    if (bars.interval() == interval || bars.size() < kLeastTellingBars) continue;
    // A holiday or a stray last row shortens a step of longer bars too, but not by this much.
    if (bars.interval() < 4 * interval || !is_dated(bars.interval())) {
      if (2 * shortest_step(bars.columns().time) < 3 * interval) continue;
    }
    throw InputError("",
                     fmt::format("{} has {} bars and {} has {} bars, and a portfolio has one interval", finest.name,
                                 format_duration(interval), name, format_duration(bars.interval())),
                     spell("save them at the same interval, or pick those that agree with `--symbol`"));
  }
  return interval;
}

/// A column that a symbol lacks is undefined for it, so a strategy that reads it never trades that symbol.
void share_extra_columns(std::vector<Bars>& symbols) {
  std::vector<std::string> names;
  for (const Bars& bars : symbols) {
    for (const Column& column : bars.columns().extra) {
      if (std::ranges::find(names, column.name) == names.end()) names.push_back(column.name);
    }
  }
  for (Bars& bars : symbols) {
    if (std::ranges::equal(bars.columns().extra, names, {}, &Column::name)) continue;
    BarColumns columns = bars.columns();
    std::vector<Column> own = std::exchange(columns.extra, {});
    for (const std::string& name : names) {
      const auto found = std::ranges::find(own, name, &Column::name);
      columns.extra.push_back(
          {name, found != own.end() ? std::move(found->values) : std::vector(bars.size(), std::nan(""))});
    }
    bars = Bars(std::move(columns));
  }
}

std::vector<Time> all_times_of(std::span<const Bars> symbols) {
  std::vector<Time> all, merged;
  for (const Bars& bars : symbols) {
    const std::vector<Time>& own = bars.columns().time;
    const auto first = std::ranges::lower_bound(all, own.front());
    if (all.end() - first >= std::ssize(own) && std::equal(own.begin(), own.end(), first)) continue;
    merged.clear();
    std::ranges::set_union(all, own, std::back_inserter(merged));
    all.swap(merged);
  }
  return all;
}

/// Whether the same date has the same time in all of them, and is read in the same way.
bool share_a_clock(std::span<const Bars> symbols, const std::vector<Time>& all, Time interval) {
  const auto clock_of = [](const Bars& bars) {
    const BarColumns& columns = bars.columns();
    return std::tuple(columns.times, columns.zone_known, columns.utc_offset.empty());
  };
  const auto differs = [&](const Bars& bars) { return clock_of(bars) != clock_of(symbols.front()); };
  const bool is_on_the_hour = std::ranges::all_of(all, [&](Time time) {
    const Time shift = (time - all.front()) % kDay;
    return shift == 0 || shift == kHour || shift == kDay - kHour;
  });
  return std::ranges::none_of(symbols, differs) && is_on_the_hour &&
         (all.size() < 2 || shortest_step(all) > std::min(interval, kDay) / 2);
}

Bars with_bare_dates(const Bars& bars, const Calendar& calendar, Time interval) {
  BarColumns columns = bars.columns();
  const DatedBars dated = date_bars(bars, calendar, interval);
  std::ranges::transform(dated.date, columns.time.begin(), [](std::int64_t date) { return date * kDay; });
  columns.utc_offset.clear();
  columns.end.clear();
  columns.times = Times::kOpen;
  return Bars(std::move(columns));
}

/// Gives each of the joint times what the symbols that have it keep in that column.
std::vector<Time> joined(std::span<const Bars> symbols, const std::vector<Time>& all,
                         std::vector<Time> BarColumns::* column) {
  const auto lacks = [&](const Bars& bars) { return (bars.columns().*column).empty(); };
  if (std::ranges::any_of(symbols, lacks)) return {};
  std::vector<Time> values(all.size());
  for (const Bars& bars : symbols) {
    const BarColumns& own = bars.columns();
    for (std::size_t bar = 0, time = 0; bar < bars.size(); ++bar) {
      while (all[time] < own.time[bar]) ++time;
      values[time] = (own.*column)[bar];
    }
  }
  return values;
}

}  // namespace

JointBars join_bars(const Universe& universe, const Calendar& calendar) {
  const Time interval = common_interval(universe.symbols());
  std::vector<Bars> symbols;
  for (const Symbol& symbol : universe.symbols()) symbols.push_back(symbol.bars);
  share_extra_columns(symbols);
  std::vector<Time> all = all_times_of(symbols);
  const bool has_several_clocks = is_dated(interval) && !share_a_clock(symbols, all, interval);
  if (has_several_clocks) {
    for (Bars& bars : symbols) bars = with_bare_dates(bars, calendar, interval);
    all = all_times_of(symbols);
  }

  const BarColumns& first = symbols.front().columns();
  BarColumns joint{
      .source = universe.source(),
      .close = std::vector(all.size(), 1.0),
      .zone_known = first.zone_known,
      // Bars shorter than a day have already moved to their opening times.
      .times = is_dated(interval) ? first.times : Times::kOpen,
      .end = joined(symbols, all, &BarColumns::end),
      .utc_offset = joined(symbols, all, &BarColumns::utc_offset),
      .allow_negative = std::ranges::any_of(symbols, std::mem_fn(&BarColumns::allow_negative), &Bars::columns)};
  for (std::size_t time = 1; time < joint.end.size(); ++time)
    joint.end[time - 1] = std::min(joint.end[time - 1], all[time]);
  joint.time = std::move(all);
  return {std::move(symbols), Bars(std::move(joint)), interval, has_several_clocks};
}

}  // namespace backsweep
