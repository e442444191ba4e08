#include "trading/account/portfolio/cells.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/large_vector.h"

namespace backsweep::trading::account {
namespace {

using plan::kTimesOfABlock;

constexpr std::size_t index_of(Table table) { return static_cast<std::size_t>(table); }

/// A table's values on some of a market's own bars. They may be written to `scratch`.
std::span<const double> values_of(Table table, const Market& market, int first, int end, std::vector<double>& scratch) {
  const auto part_of = [&](std::span<const double> all) -> std::span<const double> {
    if (!all.empty()) return all.subspan(first, end - first);
    scratch.assign(end - first, table == Table::kAdjustment ? 1 : 0);
    return scratch;
  };
  switch (table) {
    case Table::kFinerOpen: return part_of(market.bars().values(series::kOpen));
    case Table::kHigh:
    case Table::kFinerHigh: return part_of(market.bars().values(series::kHigh));
    case Table::kLow:
    case Table::kFinerLow: return part_of(market.bars().values(series::kLow));
    case Table::kClose:
    case Table::kFinerClose: return part_of(market.bars().values(series::kClose));
    case Table::kScale:
      return part_of(market.allows_negative() ? market.bars().scale(series::kClose) : std::span<const double>());
    case Table::kAdjustment: return part_of(market.adjustment());
    case Table::kFundingInBar: return part_of(market.funding_in_bar());
    case Table::kFundingDue: return part_of(market.funding());
    default: scratch.assign(end - first, 0);
  }
  switch (table) {
    case Table::kFundedBefore:
      for (int bar = std::max(first, 1); bar < end && !market.funding_in_bar().empty(); ++bar)
        scratch[bar - first] = market.funding_in_bar()[bar - 1];
      break;
    case Table::kDaysPassed: fill_days_passed(market, first, scratch); break;
    case Table::kEndsSession:
      for (const Day& day : market.days_of(first, end)) {
        if (day.last_bar < end) scratch[day.last_bar - first] = 1;
      }
      break;
    case Table::kFirstFiner:
    case Table::kLastFiner:
      for (int bar = first; bar < end; ++bar) {
        const int finer = table == Table::kFirstFiner ? market.finer_starts()[bar] : market.finer_starts()[bar + 1] - 1;
        scratch[bar - first] = finer - market.finer_starts()[first];
      }
      break;
    default: std::iota(scratch.begin(), scratch.end(), first);
  }
  return scratch;
}

void add_instruments(const Job& job, Tables& tables) {
  for (const auto& [table, rule] : {std::pair(Table::kPointValue, &TradingRules::point_value),
                                    {Table::kLot, &TradingRules::lot},
                                    {Table::kTick, &TradingRules::tick},
                                    {Table::kFeePerUnit, &TradingRules::fee_per_unit}}) {
    std::vector<double> values;
    for (const Listing& symbol : job.joint->symbols()) values.push_back(rules_for(job.rules, symbol.instrument).*rule);
    if (std::ranges::count(values, job.rules.*rule) < std::ssize(values))
      std::ranges::copy(values, tables.make(table, values.size()).begin());
  }
}

void add_endings(const Job& job, Tables& tables) {
  const std::span<const Listing> symbols = job.joint->symbols();
  const bool has_delistings =
      std::ranges::any_of(symbols, [&](const Listing& each) { return job.joint->ends_early(each); });
  if (!has_delistings && !job.rules.flat_at_session_end) return;
  const std::span<double> ends_some = tables.make(Table::kEndsSome, job.market.bars().size());
  const std::span<double> delisting =
      tables.make(Table::kDelisting, symbols.size(), std::numeric_limits<double>::infinity());
  for (std::size_t number = 0; number < symbols.size(); ++number) {
    const Listing& symbol = symbols[number];
    if (const int last = symbol.time_of(symbol.size() - 1); job.joint->ends_early(symbol)) {
      ends_some[last] = 1;
      delisting[number] = last;
    }
    if (!job.rules.flat_at_session_end) continue;
    for (const Day& day : symbol.market->days()) ends_some[symbol.time_of(day.last_bar)] = 1;
  }
}

}  // namespace

void add_portfolio_tables(const Job& job, const plan::DecisionTimes& times, Tables& tables) {
  const int count = job.market.bars().size();
  if (job.rules.interest_pct != 0) fill_days_passed(job.market, 0, tables.make(Table::kInterestDays, count));
  if (!times.are_all()) {
    const std::span<double> decides = tables.make(Table::kDecides, count);
    for (const int time : times.times()) decides[time] = 1;
  }
  add_instruments(job, tables);
  add_endings(job, tables);

  const auto promise_if = [&](bool is_needed, std::initializer_list<Table> some) {
    for (const Table table : is_needed ? some : std::initializer_list<Table>()) tables.promise(table);
  };
  using enum Table;
  promise_if(true, {kHigh, kLow, kClose, kOwnBar, kFinerOpen, kFinerHigh, kFinerLow, kFinerClose});
  promise_if(job.rules.flat_at_session_end, {kEndsSession});
  promise_if(job.rules.borrow_pct != 0, {kDaysPassed});
  for (const Listing& symbol : job.joint->symbols()) {
    const Market& finer = symbol.market->finer();
    promise_if(!symbol.market->finer_starts().empty(), {kFirstFiner, kLastFiner});
    promise_if(finer.allows_negative(), {kScale});
    promise_if(!finer.adjustment().empty(), {kAdjustment});
    promise_if(!finer.funding().empty(), {kFundingInBar, kFundedBefore, kFundingDue});
  }
}

Cells::Cells(const Job& job, const Tables& tables)
    : symbols_(job.joint->symbols()), is_magnified_(tables.has(Table::kLastFiner)), all_(tables.all()) {
  for (std::size_t index = index_of(Table::kHigh); index <= index_of(Table::kDaysPassed); ++index) {
    const auto table = static_cast<Table>(index);
    const bool is_repeated = !is_magnified_ && table >= Table::kFinerHigh && table <= Table::kFinerClose;
    if (tables.has(table) && !is_repeated)
      (is_magnified_ && table >= Table::kFinerOpen ? by_finer_bar_ : by_cell_).push_back(table);
  }
}

std::size_t Cells::bytes_per_time() const {
  const Market& market = *symbols_.front().market;
  const std::size_t finer_bars = market.finer().bars().size() / market.bars().size() + 1;
  return sizeof(double) * symbols_.size() * (by_cell_.size() + by_finer_bar_.size() * finer_bars);
}

std::pair<int, int> Cells::bars_of(const Listing& symbol) const {
  return {std::max(symbol.bars_before(first_ + 1) - 1, 0), std::max(symbol.bars_before(end_), 1)};
}

void Cells::move_to(int first, int end) {
  first_ = first;
  end_ = end;
  const auto make_room = [&](Table table, std::size_t count) {
    std::vector<double>& values = values_[index_of(table)];
    if (count > values.capacity()) reserve_large(values = {}, count);
    values.resize(std::max(values.size(), count));
    all_[index_of(table)] = std::span(values).first(count);
  };
  const int blocks = (end - first + kTimesOfABlock - 1) / kTimesOfABlock;
  for (const Table table : by_cell_) make_room(table, symbols_.size() * blocks * kTimesOfABlock);
  if (!is_magnified_) {
    std::copy_n(&all_[index_of(Table::kHigh)], 3, &all_[index_of(Table::kFinerHigh)]);
    return;
  }
  finer_places_ = {0};
  for (const Listing& symbol : symbols_) {
    const auto [first_bar, end_bar] = bars_of(symbol);
    const std::span<const std::int32_t> starts = symbol.market->finer_starts();
    finer_places_.push_back(finer_places_.back() + (starts[end_bar] - starts[first_bar]));
  }
  for (const Table table : by_finer_bar_) make_room(table, finer_places_.back());
}

void Cells::fill(int first_symbol, int end_symbol) {
  std::vector<double> scratch;
  for (int symbol = first_symbol; symbol < end_symbol; ++symbol) {
    fill_cells(symbol, scratch);
    if (is_magnified_) fill_finer(symbol, scratch);
  }
}

void Cells::fill_finer(int symbol, std::vector<double>& scratch) {
  const Market& market = *symbols_[symbol].market;
  const auto [first, end] = bars_of(symbols_[symbol]);
  for (const Table table : by_finer_bar_) {
    std::ranges::copy(
        values_of(table, market.finer(), market.finer_starts()[first], market.finer_starts()[end], scratch),
        &values_[index_of(table)][finer_places_[symbol]]);
  }
}

void Cells::fill_cells(int symbol, std::vector<double>& scratch) {
  const Listing& listing = symbols_[symbol];
  const auto [first, end] = bars_of(listing);
  const std::size_t block_size = symbols_.size() * kTimesOfABlock;
  for (const Table table : by_cell_) {
    const double* const values = values_of(table, *listing.market, first, end, scratch).data();
    if (table == Table::kFirstFiner || table == Table::kLastFiner) {
      for (double& finer : scratch) finer += static_cast<double>(finer_places_[symbol]);
    }
    double* const cells = &values_[index_of(table)][std::size_t{1} * symbol * kTimesOfABlock];
    std::size_t done = 0;
    // With a step of 0 it repeats one value.
    const auto write_up_to = [&](int time, const double* from, int step) {
      const auto last = static_cast<std::size_t>(std::clamp(time, first_, end_) - first_);
      while (done < last) {
        double* const to = cells + done / kTimesOfABlock * block_size + done % kTimesOfABlock;
        const bool is_whole_block = step == 1 && done % kTimesOfABlock == 0 && done + kTimesOfABlock <= last;
        is_whole_block ? void(std::copy_n(from, kTimesOfABlock, to)) : void(*to = *from);
        done += is_whole_block ? kTimesOfABlock : 1;
        from += is_whole_block ? kTimesOfABlock : step;
      }
    };
    // Before a listing that is its first bar, which nothing reads.
    static constexpr double kNoBar = -1;
    const auto latest_before = [&](int bar) {
      return table == Table::kOwnBar ? &kNoBar : values + (std::max(bar - 1, first) - first);
    };
    auto run = std::prev(std::ranges::upper_bound(listing.runs, first, {}, &BarRun::bar));
    for (; run != listing.runs.end() && run->bar < end; ++run) {
      write_up_to(run->time, latest_before(run->bar), 0);
      write_up_to(run->time + run->count, values + (std::max(run->bar, first) - first), 1);
    }
    write_up_to(end_, latest_before(end), 0);
  }
}

}  // namespace backsweep::trading::account
