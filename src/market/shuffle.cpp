#include "market/shuffle.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/split_mix.h"

namespace backsweep {
namespace {

using Columns = std::vector<std::vector<double>>;
using series::kClose, series::kHigh, series::kLow, series::kOpen, series::kVolume;

// Carries a price from beside one close to beside another.
struct Carrier {
  bool adds;  // Prices that may be negative have no ratios.

  double distance(double price, double from) const { return adds ? price - from : price / from; }
  double beside(double to, double distance) const {
    // A wild print and the move back no longer cancel once they are shuffled apart, so prices need a bound.
    constexpr double kMost = 1e150;
    return adds ? to + distance : std::clamp(to * distance, 1 / kMost, kMost);
  }
  double operator()(double price, double from, double to) const { return beside(to, distance(price, from)); }
};

Carrier carrier_of(const Timeline& bars, SeriesId open) { return {bars.info(open).price_of != open + kClose}; }

// The gap of a night or a weekend belongs at the start of a session.
bool follows_a_pause(const Timeline& bars, int bar) {
  return bars.interval() < kDay && bars.time()[bar] - bars.end(bar - 1) >= kHour;
}

// NaN if either never varies.
double correlation(std::span<const double> a, std::span<const double> b) {
  const double mean_a = std::reduce(a.begin(), a.end()) / a.size(), mean_b = std::reduce(b.begin(), b.end()) / b.size();
  double together = 0, squares_a = 0, squares_b = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    together += (a[i] - mean_a) * (b[i] - mean_b);
    squares_a += (a[i] - mean_a) * (a[i] - mean_a);
    squares_b += (b[i] - mean_b) * (b[i] - mean_b);
  }
  return together / std::sqrt(squares_a * squares_b);
}

// Such as an average or a forecast of a symbol's price. It is mostly near the close, and either follows it or is not
// much more restless; an oscillator that happens to have the same range does neither.
bool is_price_level(const Timeline& bars, SeriesId id, SeriesId open) {
  const std::span<const double> values = bars.values(id), close = bars.values(open + kClose),
                                scale = bars.scale(open + kClose);
  const int first = bars.first_defined(id) + 1;
  double near = 0, own_travel = 0, travel = 0;
  for (int bar = first; bar < bars.size(); ++bar) {
    near += std::abs(values[bar] - close[bar]) < 0.4 * scale[bar] ? 1 : 0;
    own_travel += std::abs(values[bar] - values[bar - 1]);
    travel += std::abs(close[bar] - close[bar - 1]);
  }
  return near > 0 && 2 * near > bars.size() - first &&
         (own_travel <= 3 * travel || correlation(values.subspan(first), close.subspan(first)) > 0.8);
}

bool has_longer_bars(const Timeline& bars, SeriesId open) {
  const std::span<const double> opens = bars.values(open), closes = bars.values(open + kClose);
  const int first = bars.first_defined(open) + 1;
  int fresh = 0;
  for (int bar = first; bar < bars.size(); ++bar)
    fresh += opens[bar] != opens[bar - 1] || closes[bar] != closes[bar - 1] ? 1 : 0;
  return 2 * fresh < bars.size() - first;
}

// Following an order until it comes back among some of its places gives an order of just those, which agrees with the
// whole wherever it can.
template <typename IsAmong>
int next_among(std::span<const int> order, int place, const IsAmong& is_among) {
  for (place = order[place]; !is_among(place);) place = order[place];
  return place;
}

std::vector<int> own_order(const Listing& symbol, std::span<const int> order) {
  std::vector<int> bar_at(order.size(), -1), own;
  for (const BarRun& run : symbol.runs) std::iota(&bar_at[run.time], &bar_at[run.time] + run.count, run.bar);
  for (int time = 0; time < std::ssize(order); ++time) {
    if (bar_at[time] >= 0)
      own.push_back(bar_at[next_among(order, time, [&](int other) { return bar_at[other] >= 0; })]);
  }
  return own;
}

// A first bar has no close before it, and so no move.
int source_of(std::span<const int> order, int bar, int first) {
  return next_among(order, bar, [first](int other) { return other > first; });
}

// A candle takes its finer bars with it. They are merged or padded to the number that its new place has.
std::unique_ptr<Market> move_finer_bars(const Market& market, std::span<const int> order,
                                        std::span<const double> close) {
  const Timeline& finer = market.finer().bars();
  const std::span<const std::int32_t> starts = market.finer_starts();
  const Carrier carry = carrier_of(finer, kOpen);
  std::array<std::span<const double>, kClose + 1> given;
  Columns made(given.size());
  for (SeriesId id = kOpen; id <= kClose; ++id) {
    given[id] = finer.values(id);
    made[id].assign(given[id].begin(), given[id].end());
  }
  for (int candle = 1; candle < std::ssize(order); ++candle) {
    const int source = source_of(order, candle, 0);
    const std::int64_t places = starts[candle + 1] - starts[candle], count = starts[source + 1] - starts[source];
    const auto first_for = [&](std::int64_t place) { return starts[source] + (place * count + places - 1) / places; };
    for (int place = 0; place < places; ++place) {
      const std::int64_t first = first_for(place), end = first_for(place + 1);
      const auto put = [&](SeriesId id, double price) {
        made[id][starts[candle] + place] = carry(price, given[kClose][starts[source] - 1], close[candle - 1]);
      };
      for (SeriesId id = kOpen; id <= kClose; ++id) put(id, given[kClose][end - 1]);
      if (first == end) continue;
      put(kOpen, given[kOpen][first]);
      put(kHigh, std::ranges::max(given[kHigh].subspan(first, end - first)));
      put(kLow, std::ranges::min(given[kLow].subspan(first, end - first)));
    }
  }
  return std::make_unique<Market>(market.finer(), std::move(made), nullptr);
}

}  // namespace

Shuffler::Shuffler(const Market& market, const JointMarket* joint, std::span<const int> cuts)
    : times_(market.bars().size()), joint_(joint) {
  for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
    std::array<std::vector<int>, 2> kinds;
    for (int bar = std::max(cuts[cut - 1], 1); bar < cuts[cut]; ++bar)
      kinds[follows_a_pause(market.bars(), bar) ? 1 : 0].push_back(bar);
    groups_.insert(groups_.end(), kinds.begin(), kinds.end());
  }
  if (joint == nullptr) {
    symbols_.push_back(sort_series(market));
    return;
  }
  for (const Listing& symbol : joint->symbols()) symbols_.push_back(sort_series(*symbol.market));
}

Shuffler::Moved Shuffler::moves_of(const Timeline& bars, SeriesId open) {
  Moved symbol{open, std::vector<Move>(bars.size())};
  const Carrier carry = carrier_of(bars, open);
  const std::span<const double> close = bars.values(open + kClose);
  for (SeriesId id = kOpen; id <= kVolume; ++id) {
    const std::span<const double> given = bars.values(open + id);
    for (int bar = bars.first_defined(open) + 1; bar < bars.size(); ++bar)
      symbol.moves[bar][id] = id == kVolume ? given[bar] : carry.distance(given[bar], close[bar - 1]);
  }
  return symbol;
}

Shuffler::Symbol Shuffler::sort_series(const Market& market) {
  const Timeline& bars = market.bars();
  const std::vector<SeriesId> flags = market.flag_series();
  Symbol symbol{&market};
  symbol.moved.push_back(moves_of(bars, kOpen));
  // Each file's own columns follow its prices.
  SeriesId owner = kOpen;
  for (SeriesId id = series::kFirstExtra; id < std::ssize(market.series()); ++id) {
    if (bars.info(id).merge != Merge::kFirst) {
      if (std::ranges::count(flags, id) == 0 && is_price_level(bars, id, owner)) symbol.levels.push_back({id, owner});
      continue;
    }
    owner = has_longer_bars(bars, id) ? kOpen : id;
    if (owner == id) {
      symbol.moved.push_back(moves_of(bars, id));
    } else if (is_price_level(bars, id + kClose, kOpen)) {
      for (SeriesId price = id; price <= id + kClose; ++price) symbol.levels.push_back({price, kOpen});
    }
    id += kVolume;
  }
  return symbol;
}

void Shuffler::move_bars(const Timeline& bars, const Moved& symbol, std::span<const int> order, Columns& columns) {
  std::array<std::span<double>, kVolume + 1> made;
  for (SeriesId id = kOpen; id <= kVolume; ++id) {
    const std::span<const double> given = bars.values(symbol.open + id);
    columns[symbol.open + id].assign(given.begin(), given.end());
    made[id] = columns[symbol.open + id];
  }
  const Carrier carry = carrier_of(bars, symbol.open);
  const int first = bars.first_defined(symbol.open);
  for (int bar = first + 1; bar < std::ssize(order); ++bar) {
    // Most of a shuffle's time would be spent waiting for these reads.
    constexpr std::size_t kBarsAhead = 32;
    const Move& later = symbol.moves[order[std::min(bar + kBarsAhead, order.size() - 1)]];
    __builtin_prefetch(&later.front());
    __builtin_prefetch(&later.back());
    const Move& move = symbol.moves[source_of(order, bar, first)];
    const double to = made[kClose][bar - 1];
    for (SeriesId id = kOpen; id <= kClose; ++id) made[id][bar] = carry.beside(to, move[id]);
    made[kVolume][bar] = move[kVolume];
  }
}

std::shared_ptr<const Market> Shuffler::rearranged(const Symbol& symbol, std::span<const int> order) {
  const Market& market = *symbol.market;
  const Timeline& bars = market.bars();
  Columns columns(market.series().size());
  for (const Moved& moved : symbol.moved) move_bars(bars, moved, order, columns);
  for (const auto& [id, open] : symbol.levels) {
    const Carrier carry = carrier_of(bars, open);
    const std::span<const double> close = bars.values(open + kClose);
    std::vector<double>& level = columns[id];
    level.assign(bars.values(id).begin(), bars.values(id).end());
    for (std::size_t bar = 0; bar < level.size(); ++bar) {
      // A level of 0 or less stands for none.
      if (carry.adds || level[bar] > 0) level[bar] = carry(level[bar], close[bar], columns[open + kClose][bar]);
    }
  }
  auto finer = market.finer_starts().empty() ? nullptr : move_finer_bars(market, order, columns[kClose]);
  return std::make_shared<const Market>(market, std::move(columns), std::move(finer));
}

std::vector<std::shared_ptr<const Market>> Shuffler::shuffle(std::uint64_t seed, std::uint64_t number) const {
  SplitMix random(seed, number);
  std::vector<int> order(times_);
  std::iota(order.begin(), order.end(), 0);
  for (const std::vector<int>& group : groups_) {
    for (std::size_t i = 1; i < group.size(); ++i) std::swap(order[group[i]], order[group[random.below(i + 1)]]);
  }
  if (joint_ == nullptr) return {rearranged(symbols_.front(), order)};
  std::vector<std::shared_ptr<const Market>> markets;
  for (const Listing& symbol : joint_->symbols())
    markets.push_back(rearranged(symbols_[markets.size()], own_order(symbol, order)));
  return markets;
}

std::size_t Shuffler::bars() const {
  std::size_t count = 0;
  for (const Symbol& symbol : symbols_) count += symbol.market->finer().bars().size();
  return count;
}

}  // namespace backsweep
