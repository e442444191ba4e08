// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_REBALANCING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_REBALANCING_INL_H
#undef BACKSWEEP_CPU_QUICK_REBALANCING_INL_H
#else
#define BACKSWEEP_CPU_QUICK_REBALANCING_INL_H
#endif

#include "backend/cpu/portfolio/quick/books-inl.h"
#include "backend/cpu/portfolio/quick/costs-inl.h"
#include "backend/cpu/portfolio/quick/hold_amounts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// PortfolioRoute::kRebalancing, for a vector of rows. Units change only at a fill, so the closes up to the next
/// decision are marked together. Sums go by name and a symbol that only a neighbour holds adds 0, so a row's bits do
/// not depend on the others.
class alignas(kVectorAlignment) Rebalancing final : public QuickRuns {
 public:
  explicit Rebalancing(const QuickGroup& group)
      : books_(group),
        group_(group),
        prices_(group.unit_values),
        amounts_(group),
        places_(group.symbols.size(), kNoPlace),
        held_((group.symbols.size() + 63) / 64) {}

  void run(int first, int end) override {
    HoldAmounts::Scratch scratch;
    const std::vector<std::int32_t>& times = group_.panels.times().times();
    for (int time = first; time < end; ++time) {
      if (has_orders_) fill(time, Moment::kOpen);
      const auto next = static_cast<std::size_t>(group_.decision_at(time));
      const int last =
          std::min({has_orders_ ? time : end - 1, next < times.size() ? times[next] : end, next_delisting(time)});
      // The last of these closes is marked after what happens at it.
      for (;; time += kValuedTimes) {
        value_holdings(time, last);
        mark_closes(time, std::min(last - time, kValuedTimes));
        if (last - time < kValuedTimes) break;
      }
      time = last;
      close_bars(time, scratch);
    }
  }

  std::vector<double> results(int lane) const override { return books_.results(lane); }

 private:
  static constexpr int kValuedTimes = UnitValues::kSlack;
  static constexpr std::uint16_t kNoPlace = 0xffff;

  /// Of one symbol. With no position and no order, all but its time is 0. It is aligned no further than
  /// its vectors need, so that it has no padding.
  struct alignas(sizeof(double) * kLanes) Holding {
    Holding() : units(splat(0)), wanted(units), booked(units), entered_value(units), entry_time(units) {}

    Vec units;   ///< Negative for a short.
    Vec wanted;  ///< The same, or tied with it, where no order waits.
    // Of the open trade: what its fills brought, and its entries' value.
    Vec booked, entered_value, entry_time;
  };

  struct Active {
    std::uint16_t symbol, place;
  };

  /// The rows whose trades in a symbol a fill has ended. There may be none if the holding is left empty.
  struct Ending {
    Active active;
    std::uint16_t rows, short_rows;
  };

  /// Of a symbol that has a holding.
  int next_delisting(int from) const {
    for (const auto& [time, symbol] : prices_.delistings()) {
      if (time >= from && places_[symbol] != kNoPlace) return time;
    }
    return std::numeric_limits<int>::max();
  }

  void close_bars(int time, HoldAmounts::Scratch& scratch) {
    if (time == next_delisting(time) || group_.must_end_flat(time)) end_symbols(time);
    if (group_.decides_at(time)) {
      const Vec equity = equities_[time - valued_time_];
      books_.give_up_if_liquidated(equity, held_values_[time - valued_time_]);
      decide(time, equity, amounts_.at(time, held_, scratch));
      if (group_.job.rules.fill == Fill::kClose) {
        fill(time, Moment::kClose);
        value_holdings(time, time);
      }
    }
    mark_closes(time, 1);
  }

  HWY_NOINLINE void mark_closes(int first, int count) {
    const int place = first - valued_time_;
    books_.mark_closes(first, count, &equities_[place], &held_values_[place], lanes_of(exposed_));
  }

  void end_symbols(int time) {
    for (const auto [symbol, place] : active_) {
      const bool is_delisted = time == group_.symbols[symbol].delisting;
      if (is_delisted) books_.count(&Notices::delisted, holdings_[place].units != splat(0));
      if (is_delisted || group_.must_end_flat(time)) holdings_[place].wanted = splat(0);
    }
    fill(time, Moment::kClose);
    value_holdings(time, time);
  }

  HWY_NOINLINE void decide(int time, Vec equity, HoldAmounts::Asked asked) {
    const double* const per_money = prices_.per_money(time);
    take_holdings(asked.new_symbols, per_money);
    list_holdings();
    Holding* const holdings = holdings_.data();
    const bool has_lots = has_lots_;
    Vec all_units = splat(0);
    for (std::size_t first = 0; const OrderStatement& statement : group_.job.program.orders) {
      const Vec factor = statement.unit == Amount::kSize ? equity : splat(1);
      const bool is_in_units = statement.unit == Amount::kUnits;
      for (const auto [symbol, place] : active_) {
        if (per_money[symbol] == 0) continue;
        Holding& holding = holdings[place];
        const Vec amount = load(asked.amounts_of(symbol) + first);
        const Lanes stands = amount >= splat(-HUGE_VAL);
        Vec units = amount * factor * splat(is_in_units ? 1 : per_money[symbol]);
        all_units += only(stands, hn::Abs(units));
        if (has_lots && group_.symbols[symbol].lot > 0) [[unlikely]]
          units = in_lots(units, symbol, time, hn::And(stands, holding.units == splat(0)));
        holding.wanted = hn::IfThenElse(stands, units, holding.wanted);
      }
      first += kLanes;
    }
    books_.give_up(hn::Not(is_finite(all_units)));
    has_orders_ = true;
  }

  void take_holdings(std::span<const std::uint16_t> symbols, const double* per_money) {
    for (const std::size_t symbol : symbols) {
      if (per_money[symbol] == 0) continue;
      if (spare_places_.empty()) {
        spare_places_.push_back(holdings_.size());
        holdings_.emplace_back();
      }
      places_[symbol] = spare_places_.back();
      spare_places_.pop_back();
      held_[symbol / 64] |= std::uint64_t{1} << symbol % 64;
    }
  }

  void list_holdings() {
    active_room_.resize(holdings_.size());
    Active* active = active_room_.data();
    const std::uint16_t* const places = places_.data();
    for (std::size_t first = 0; const std::uint64_t word : held_) {
      for (const std::size_t bit : BitsOf{word})
        *active++ = {static_cast<std::uint16_t>(first + bit), places[first + bit]};
      first += 64;
    }
    active_ = {active_room_.data(), active};
  }

  /// Counts the rows among `entering` that are left with nothing.
  HWY_INLINE Vec in_lots(Vec units, std::size_t symbol, int time, Lanes entering) {
    const Vec whole = costs_.of(group_.symbols[symbol], prices_.adjustments(time)[symbol]).in_lots(hn::Abs(units));
    books_.count(&Notices::skipped_under_lot, hn::And(entering, hn::And(whole == splat(0), units != splat(0))));
    return hn::CopySign(whole, units);
  }

  /// Brings the symbols that have a bar to the units that are wanted.
  void fill(int time, Moment moment) {
    for (bool has_reversals = true; has_reversals;) has_reversals = end_trades(trade(time, moment), time);
  }

  /// A position that must change its side is only closed.
  std::span<const Ending> trade(int time, Moment moment) {
    endings_.resize(holdings_.size() + 1);
    // Whether a trade ends or a holding stays cannot be predicted, so each is written to both lists.
    Ending* ending = endings_.data();
    Active* active = active_.data();
    // Stores of vectors may alias anything, so all that the loop reads is copied first.
    const QuickSymbol* const symbols = group_.symbols.data();
    Holding* const holdings = holdings_.data();
    const double *const opens = prices_.opens(time), *const adjustments = prices_.adjustments(time);
    const UnitValues::Closes prices = moment == Moment::kOpen ? UnitValues::Closes{opens, 1} : prices_.closes(time);
    const double least_open = moment == Moment::kClose && group_.must_end_flat(time) ? -1 : 0;
    const Costs costs = costs_;
    const Vec slippage = splat(group_.job.rules.slippage_pct / 100), now = splat(time);
    Fills fills;
    Lanes in_doubt = lanes_of(0);  // Rounding may have decided whether these rows trade.
    std::uint64_t exposed = 0;
    has_orders_ = false;
    for (const Active own : active_) {
      const std::size_t symbol = own.symbol;
      Holding& holding = holdings[own.place];
      *active = own;
      if (opens[symbol] <= least_open) [[unlikely]] {
        has_orders_ |= any(holding.wanted != holding.units);
        exposed |= bits_of(holding.units != splat(0));
        ++active;
        continue;
      }
      const std::uint64_t will_hold = bits_of(holding.wanted != splat(0)), shorts = bits_of(holding.units < splat(0));
      const std::uint64_t ends = bits_of(trade(holding, splat(*prices.of(symbol)), slippage,
                                               costs.of(symbols[symbol], adjustments[symbol]), now, fills, in_doubt));
      *ending = {own, static_cast<std::uint16_t>(ends), static_cast<std::uint16_t>(shorts)};
      ending += static_cast<int>(ends != 0) | static_cast<int>(will_hold == 0);
      active += will_hold != 0 ? 1 : 0;
      exposed |= will_hold;
    }
    books_.add(fills);
    books_.give_up(in_doubt);
    active_ = {active_.data(), active};
    exposed_ = exposed;
    return {endings_.data(), ending};
  }

  /// Returns the rows whose trades it ends.
  HWY_INLINE static Lanes trade(Holding& holding, Vec price, Vec slippage, const Costs& costs, Vec time, Fills& fills,
                                Lanes& in_doubt) {
    const Vec had = holding.units;
    const Lanes is_held = had != splat(0);
    const Lanes ends = hn::And(is_held, hn::Xor(holding.wanted, hn::And(had, splat(-0.0))) <= splat(0));
    const Vec wanted = hn::IfThenZeroElse(ends, holding.wanted), change = wanted - had, units = hn::Abs(change);
    // This route rounds otherwise than the account, so only a change well past the tie band trades here. A row with
    // one near the band's edge is left to the account.
    const Lanes trades = units > splat(kTieBand * kFarLarger * kFarLarger) * hn::Abs(had);
    in_doubt = hn::Or(in_doubt, hn::AndNot(trades, units > splat(kTieBand / kFarLarger) * hn::Abs(had)));
    const Vec value = only(trades, (change + units * slippage) * price);
    const Vec fee = costs.fee_for(trades, units, hn::Abs(value));
    fills.add(Fills(trades, value, fee));
    holding.booked -= value + fee;
    holding.entered_value += only(hn::Abs(wanted) > hn::Abs(had), hn::Abs(value));
    holding.entry_time = hn::IfThenElse(is_held, holding.entry_time, time);
    holding.units = hn::IfThenElse(trades, wanted, had);
    return ends;
  }

  /// Also makes the empty holdings spare. Returns whether some row now wants the other side.
  bool end_trades(std::span<const Ending> endings, int time) {
    std::uint64_t reversed = 0;
    EndedTrades trades;
    Vec keys = splat(0);
    std::size_t spare = spare_places_.size();
    spare_places_.resize(spare + endings.size());
    for (const Ending ending : endings) {
      Holding& holding = holdings_[ending.active.place];
      const Lanes ends = lanes_of(ending.rows);
      trades.add(EndedTrades(ends, holding.booked, holding.entered_value, splat(time) - holding.entry_time));
      const Vec entry = holding.entry_time + splat(ending.active.symbol * kSymbolSalt);
      keys += only(ends, entry + entry + hn::IfThenZeroElse(lanes_of(ending.short_rows), splat(1)));
      holding.booked = hn::IfThenZeroElse(ends, holding.booked);
      holding.entered_value = hn::IfThenZeroElse(ends, holding.entered_value);
      const std::uint64_t will_hold = bits_of(holding.wanted != splat(0)), is_empty = will_hold == 0 ? 1 : 0;
      reversed |= ending.rows & will_hold;
      spare_places_[spare] = ending.active.place;
      spare += is_empty;
      places_[ending.active.symbol] |= 0 - is_empty;
      held_[ending.active.symbol / 64] ^= is_empty << ending.active.symbol % 64;
    }
    spare_places_.resize(spare);
    // `trade_fingerprint` is a product, of which these trades share the second factor.
    std::array<double, kLanes> key_sums{}, counts{};
    std::array<std::uint64_t, kLanes> fingerprints{};
    store(keys, key_sums.data());
    store(trades.count, counts.data());
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto whole = [](double number) { return static_cast<std::uint64_t>(static_cast<std::int64_t>(number)); };
      fingerprints[lane] = (whole(key_sums[lane]) + whole(counts[lane]) * kEntrySalt) * (time + kExitSalt);
    }
    books_.add(trades, hn::LoadU(WordTag(), fingerprints.data()));
    return reversed != 0;
  }

  /// From that time to the last, or as many as fit. The sums stay in registers, so they come in a few fixed counts.
  void value_holdings(int time, int last) {
    valued_time_ = time;
    if (last - time < 4) return value_times<4>();
    if (last - time < 8) return value_times<8>();
    value_times<kValuedTimes>();
  }

  template <int kTimes>
  HWY_INLINE void value_times() {
    add_up<kTimes, false>(books_.cash(), equities_);
    if (books_.needs_held_value()) add_up<kTimes, true>(splat(0), held_values_);
  }

  template <int kTimes, bool kIsAbsolute>
  HWY_INLINE void add_up(Vec cash, Vectors<kValuedTimes>& totals) {
    const UnitValues::Closes all_closes = prices_.closes(valued_time_);
    Vectors<kTimes> sums;
    for (const auto [symbol, place] : active_) {
      const Vec units = kIsAbsolute ? hn::Abs(holdings_[place].units) : holdings_[place].units;
      const double* const closes = all_closes.of(symbol);
#pragma GCC unroll 16
      for (int at = 0; at < kTimes; ++at) sums[at] = hn::MulAdd(units, splat(closes[at]), sums[at]);
    }
#pragma GCC unroll 16
    for (int at = 0; at < kTimes; ++at) totals[at] = cash + sums[at];
  }

  Books books_;
  // From `valued_time_` on: the equity, and the holdings' absolute value.
  Vectors<kValuedTimes> equities_, held_values_;
  int valued_time_ = 0;
  const QuickGroup& group_;
  const UnitValues& prices_;
  Costs costs_{group_.job.rules, group_.symbols};
  HoldAmounts amounts_;
  // Only a symbol that some row holds or has an order for has a holding, so that a group's take little of the cache.
  std::vector<Holding> holdings_;
  std::vector<std::uint16_t> places_;  // By symbol: that of its holding.
  std::vector<std::uint64_t> held_;    // A bit for each symbol that has one.
  std::vector<std::uint16_t> spare_places_;
  bool has_lots_ = std::ranges::any_of(group_.symbols, [](const QuickSymbol& symbol) { return symbol.lot > 0; });
  bool has_orders_ = false;
  std::vector<Active> active_room_;
  std::span<Active> active_;   // The symbols that have a holding, by name.
  std::uint64_t exposed_ = 0;  // As the last fills left them.
  std::vector<Ending> endings_;
};

inline std::unique_ptr<QuickRuns> start_rebalancing(const QuickGroup& group) {
  return std::make_unique<Rebalancing>(group);
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
