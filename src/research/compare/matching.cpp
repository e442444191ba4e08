#include "research/compare/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backsweep/error.h"
#include "backsweep/results.h"
#include "core/count.h"
#include "engine/run/survey.h"
#include "engine/run/traces.h"
#include "engine/setup/backends.h"
#include "research/compare/list_clock.h"
#include "research/compare/pairing.h"

namespace backsweep::research {
namespace {

std::vector<PlacedTrade> place_ours(const Setup& setup, const Trace& trace) {
  const std::vector<std::string> ids = order_ids(setup.program());
  const std::span<const Time> time = setup.market().bars().time();
  std::vector<PlacedTrade> placed;
  for (const Trade& trade : trace.trades) {
    const std::string reason(name_of(trade.reason));
    const ListedFill entry{time[trade.entry_bar], trade.entry_price, trade.entry_id < 0 ? "" : ids[trade.entry_id]};
    const ListedFill exit{time[trade.exit_bar], trade.exit_price,
                          trade.exit_id < 0                     ? reason
                          : trade.reason == ExitReason::kSignal ? ids[trade.exit_id]
                                                                : fmt::format("{} ({})", ids[trade.exit_id], reason)};
    placed.push_back({{0, trade.side, entry, exit, trade.units, trade.profit}, trade.entry_bar, trade.exit_bar});
  }
  return placed;
}

class TradeMatcher {
 public:
  TradeMatcher(const Setup& setup, const TradeList& list) : setup_(setup), list_(list), chart_(setup, list) {}

  Comparison run() && {
    const Survey grid = survey_grid(setup_, {});
    require_one_combination(setup_, grid, "a comparison");
    Job job = setup_.job();
    job.least_route = Route::kAccount;
    const Trace trace = make_backend(setup_.options(), job)->trace(job, grid.example, setup_.window());
    const TimedList timed = in_utc(list_, chart_, trace.fills);
    result_.zone = timed.zone;
    for (const ListedTrade& trade : timed.trades) place(trade, trace);
    if (listed_.empty()) refuse_span();
    // That bar may have been unfinished, so only an exit before it is one that the list lacks.
    if (timed.open_until && open_ > 0) last_time_ = std::max(last_time_, *timed.open_until - 1);
    const std::vector<PlacedTrade> ours = in_span(place_ours(setup_, trace));

    result_.listed = listed_.size();
    result_.ours = ours.size();
    result_.pairs = pair_trades(listed_, ours, chart_);
    result_.matched = std::ranges::count(result_.pairs, Agreement::kSame, &TradePair::agreement);
    note_outside("The list", before_, after_, "the bars");
    if (open_ > 0) {
      result_.notes.push_back(fmt::format("The list ends with {}, left out here; the run has the entry of {}.",
                                          count_of(open_, "open trade"), with_commas(open_entered_)));
    }
    if (!listed_.front().trade.units) result_.notes.emplace_back("The list gives no sizes, so none is compared.");
    return std::move(result_);
  }

 private:
  void place(ListedTrade trade, const Trace& trace) {
    const Time last = trade.exit ? trade.exit->time : trade.entry.time;
    first_time_ = std::min(first_time_, trade.entry.time);
    last_time_ = std::max(last_time_, last);
    if (trade.entry.time < chart_.start() || last >= chart_.end()) {
      ++(last >= chart_.end() ? after_ : before_);
      return;
    }
    const std::optional<int> entry_bar = chart_.bar_at(trade.entry.time), exit_bar = chart_.bar_at(last);
    if (!trade.exit) {
      ++open_;
      const auto is_its_entry = [&](const FilledOrder& fill) {
        return fill.is_entry && fill.bar == entry_bar && (fill.units > 0) == (trade.side == Side::kLong) &&
               chart_.is_same_price(fill.price, trade.entry.price);
      };
      open_entered_ += std::any_of(trace.fills.rbegin(), trace.fills.rend(), is_its_entry) ? 1 : 0;
      return;
    }
    if (chart_.is_daily() && entry_bar) trade.entry.time = chart_.bars().time()[*entry_bar];
    if (chart_.is_daily() && exit_bar) trade.exit->time = chart_.bars().time()[*exit_bar];
    listed_.push_back({std::move(trade), entry_bar, exit_bar});
  }

  // A list says nothing of the time before its first fill, or after the last that it names.
  std::vector<PlacedTrade> in_span(std::vector<PlacedTrade> ours) {
    const int first = chart_.bar_up_to(first_time_), last = chart_.bar_up_to(last_time_);
    result_.from = chart_.bars().time()[first];
    result_.to = chart_.bars().time()[last];
    const std::size_t before = std::erase_if(ours, [&](const PlacedTrade& each) { return each.entry_bar < first; });
    const std::size_t after = std::erase_if(ours, [&](const PlacedTrade& each) { return each.exit_bar > last; });
    note_outside("The run", before, after, "the list");
    return ours;
  }

  void note_outside(std::string_view whose, std::size_t before, std::size_t after, std::string_view other) {
    if (before + after == 0) return;
    const std::string early = before > 0 ? count_of(before, "trade") + " before" : "";
    const std::string late = after > 0 ? count_of(after, "trade") + " after" : "";
    result_.notes.push_back(
        fmt::format("{} also has {}{}{} {}.", whose, early, before > 0 && after > 0 ? " and " : "", late, other));
  }

  [[noreturn]] void refuse_span() const {
    const auto date = [](Time time) { return format_time(time).substr(0, 10); };
    throw InputError(
        list_.source,
        fmt::format("no closed trade lies in the bars: the list runs from {} to {}, and they from {} to {}",
                    date(first_time_), date(last_time_), date(chart_.start()), date(chart_.end() - 1)),
        "give the bars of the same chart and dates");
  }

  const Setup& setup_;
  const TradeList& list_;
  Chart chart_;
  Comparison result_{.source = list_.source, .is_zone_given = !list_.zone.empty() || list_.utc_offset.has_value()};
  std::vector<PlacedTrade> listed_;
  Time first_time_ = std::numeric_limits<Time>::max(), last_time_ = std::numeric_limits<Time>::min();
  std::size_t before_ = 0, after_ = 0, open_ = 0, open_entered_ = 0;
};

}  // namespace

Comparison match_trades(const Setup& setup, const TradeList& list) { return TradeMatcher(setup, list).run(); }

}  // namespace backsweep::research
