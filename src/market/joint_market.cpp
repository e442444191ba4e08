#include "market/joint_market.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backsweep/error.h"
#include "core/dates.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "market/joint_bars.h"

namespace backsweep {
namespace {

std::vector<BarRun> find_runs(const std::string& name, std::span<const Time> own, std::span<const Time> all) {
  std::vector<BarRun> runs;
  auto time = all.begin();
  for (auto bar = own.begin(); bar != own.end();) {
    time = std::lower_bound(time, all.end(), *bar);
    const auto [bar_after, time_after] = std::mismatch(bar, own.end(), time, all.end());
    if (bar_after == bar) {
      throw InputError(name, fmt::format("its candle at {} does not line up with the others'", format_time(*bar)),
                       spell("choose another length for `--bars`"));
    }
    runs.push_back(
        {static_cast<int>(bar - own.begin()), static_cast<int>(time - all.begin()), static_cast<int>(bar_after - bar)});
    bar = bar_after;
    time = time_after;
  }
  return runs;
}

void add_membership(Listing& symbol, std::span<const Day> days, const Membership& span) {
  const auto bars_before = [&](std::int64_t date) {
    const auto day = std::ranges::lower_bound(days, date, {}, &Day::date);
    return symbol.bars_before(day == days.begin() ? 0 : std::prev(day)->last_bar + 1);
  };
  symbol.member_bars.emplace_back(bars_before(date_of(span.first)),
                                  span.last ? bars_before(date_of(*span.last) + 1) : symbol.size());
}

}  // namespace

int Listing::time_of(int bar) const {
  const BarRun& run = *std::prev(std::ranges::upper_bound(runs, bar, {}, &BarRun::bar));
  return run.time + (bar - run.bar);
}

int Listing::bars_before(int time) const {
  const auto after = std::ranges::lower_bound(runs, time, {}, &BarRun::time);
  if (after == runs.begin()) return 0;
  const BarRun& run = *std::prev(after);
  return run.bar + std::min(time - run.time, run.count);
}

bool Listing::is_member(int bar) const {
  return std::ranges::any_of(member_bars, [&](const auto& span) { return span.first <= bar && bar < span.second; });
}

TradingRules rules_for(TradingRules rules, const Instrument& instrument) {
  rules.point_value = instrument.point_value.value_or(rules.point_value);
  rules.lot = instrument.lot.value_or(rules.lot);
  rules.tick = instrument.tick.value_or(rules.tick);
  rules.fee_per_unit = instrument.fee_per_unit.value_or(rules.fee_per_unit);
  return rules;
}

JointMarket::JointMarket(const Universe& universe, const MarketOptions& options)
    : has_members_(options.members.has_value()) {
  const JointBars bars = join_bars(universe, Calendar(options.session));
  has_several_clocks_ = bars.has_several_clocks;
  calendar_ = std::make_unique<Market>(
      bars.all_times, MarketOptions{.session = options.session, .bars = options.bars, .next_bar = options.next_bar});
  if (options.bars != 0) unmerged_ = std::make_unique<Market>(bars.all_times, MarketOptions{options.session});
  const Market::Among among{unmerged_ ? *unmerged_ : *calendar_, bars.interval};

  std::vector<const Funding*> fundings(universe.size());
  for (const auto& [name, funding] : options.symbol_fundings)
    fundings[find_name(name, universe.names(), mention("--funding"), "symbol")] = &funding;
  MarketOptions own{options.session, options.bars, options.others, {}, options.magnify};
  for (std::size_t number = 0; number < universe.size(); ++number) {
    Listing& symbol = symbols_.emplace_back(Listing{universe.symbols()[number].name});
    own.funding = fundings[number] != nullptr ? *fundings[number] : options.funding;
    symbol.market = std::make_unique<Market>(bars.symbols[number], own, &among);
    symbol.runs = find_runs(symbol.name, symbol.market->bars().time(), calendar_->bars().time());
  }
  for (const Instrument& instrument : options.instruments) {
    if (const auto number = universe.find(instrument.symbol)) symbols_[*number].instrument = instrument;
  }
  if (!options.members) return;
  for (const Membership& span : options.members->spans) {
    if (const auto number = universe.find(span.symbol)) add_membership(symbols_[*number], calendar_->days(), span);
  }
}

std::vector<SeriesId> JointMarket::flag_series() const {
  std::vector<SeriesId> flags = symbols_.front().market->flag_series();
  for (const Listing& symbol : symbols()) {
    if (flags.empty()) break;
    const std::vector<SeriesId> own = symbol.market->flag_series();
    std::erase_if(flags, [&](SeriesId id) { return std::ranges::find(own, id) == own.end(); });
  }
  return flags;
}

}  // namespace backsweep
