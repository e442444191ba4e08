// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_SHARED_TRADES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_SHARED_TRADES_INL_H
#undef BACKSWEEP_CPU_QUICK_SHARED_TRADES_INL_H
#else
#define BACKSWEEP_CPU_QUICK_SHARED_TRADES_INL_H
#endif

#include "backend/cpu/portfolio/quick/books-inl.h"
#include "backend/cpu/portfolio/quick/costs-inl.h"
#include "backend/cpu/portfolio/quick/decisions-inl.h"
#include "backend/cpu/portfolio/quick/signals-inl.h"
#include "backend/cpu/portfolio/quick/trade_rules.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// PortfolioRoute::kSharedTrades, for many vectors of rows with the same exits. Those that enter a symbol at one time
/// make one trade, whose bars are followed once, and differ only in their units. A row's trades keep their order among
/// its neighbours', which add 0 to its sums, so its bits do not depend on them.
class alignas(kVectorAlignment) SharedTradeRuns final : public QuickRuns {
 public:
  explicit SharedTradeRuns(const QuickGroup& group)
      : group_(group),
        rules_(group.job.rules),
        steps_(group.decisions()),
        money_((group.rows.size() + kLanes - 1) / kLanes),
        held_by_(group.symbols.size()),
        finders_(group.symbols.size()) {
    const std::vector<bool> is_unchanging = plan::find_unchanging(group.program());
    has_fixed_numbers_ = std::ranges::all_of(steps_.numbers, [&](plan::StepId step) { return is_unchanging[step]; });
    const Decisions decisions = decisions_of_all();
    std::uint32_t exits_on = 0;
    for (const auto [output, kind] : kOutputs) {
      if (kind == OutputKind::kFixedExit && any(decisions.front().holds(steps_.holds(output))))
        exits_on |= 1U << plan::number_index(output);
    }
    trade_rules_.emplace(group.job, group.span, exits_on);
    books_.reserve(money_.size());
    for (int vector = 0; vector < vectors(); ++vector) {
      books_.emplace_back(group);
      if (vector % kDecidedVectors == 0) read_numbers(decisions[vector / kDecidedVectors], vector);
    }
    for (int row = 0; row < std::ssize(group.rows); ++row) slots_.add_row(row, slots_of(row, decisions));
  }

  void run(int first, int end) override {
    GroupSignals signals(group_);
    Decisions decisions = has_fixed_numbers_ ? Decisions() : decisions_of_all();
    const std::span<const double> ends_some = group_.runs.tables()[trading::account::Table::kEndsSome];
    for (int time = first; time < end; ++time) {
      fill_orders(time, &QuickSymbol::open);
      protect(time);
      if (group_.must_end_flat(time) || (!ends_some.empty() && ends_some[time] > 0)) end_symbols(time);
      add_up();
      if (group_.decides_at(time)) {
        signals.move_to(time);
        decide_held(time, signals, decisions);
        decide_flat(time, signals, decisions);
        if (rules_.fill == Fill::kClose) {
          for (int vector = 0; vector < vectors(); ++vector)
            books_[vector].give_up_if_liquidated(money_[vector].equity, money_[vector].held_value);
          fill_orders(time, &QuickSymbol::close);
          add_up();
        }
      }
      for (int vector = 0; vector < vectors(); ++vector)
        books_[vector].mark_close(time, money_[vector].equity, money_[vector].held_value, exposed_.lanes_in(vector));
    }
    for (int vector = 0; vector < vectors(); ++vector)
      books_[vector].give_up(hn::Not(is_finite(money_[vector].all_units)));
  }

  std::vector<double> results(int lane) const override { return books_[lane / kLanes].results(lane % kLanes); }

 private:
  static constexpr std::size_t kSiftedSymbols = 16;
  static constexpr int kDecidedVectors = GroupDecisions::kMostVectors;
  using Prices = const double* QuickSymbol::*;
  /// Each is of so many vectors. There are none while the numbers are known and fixed.
  using Decisions = std::deque<GroupDecisions>;

  /// Of a vector of rows.
  struct alignas(kVectorAlignment) Money {
    Money() : equity(splat(0)), held_value(equity), size(equity), all_units(equity) {}

    Vec equity, held_value;
    Vec size;       ///< Of the next entry.
    Vec all_units;  ///< Of every entry so far, to find those that are not finite.
  };

  struct SharedTrade {
    Rows rows;  ///< Those with any units.
    // Until it fills: the rows that placed its entry, those of them with a size above 0, and those with a slot.
    Rows placed, had_an_amount, slots;
    std::uint64_t vectors;  ///< A bit for each that has any of those that placed it. Only these have units and fees.
    double *units, *entry_fees;  ///< By row.
    double unit_value;           ///< At the latest close; negative for a short.
    int number;                  ///< Of its symbol.
    const QuickSymbol* symbol;
    BarFinder bars;
    Side side;
    int entry_time;
    trading::Position position;
    trading::Ticket ticket;
    AlignedMemory memory;
  };

  int vectors() const { return static_cast<int>(money_.size()); }

  Decisions decisions_of_all() const {
    Decisions decisions;
    for (int first = 0; first < vectors(); first += kDecidedVectors)
      decisions.emplace_back(group_, std::min(kDecidedVectors, vectors() - first) * kLanes, first * kLanes);
    return decisions;
  }

  std::size_t slots_of(int row, const Decisions& decisions) const {
    const std::size_t more_than_enough = group_.symbols.size() + 1;
    if (group_.job.program.portfolio->max_positions == kNoExpr) return more_than_enough;
    const int vector = row / kLanes;
    std::array<double, kLanes> slots{};
    store(decisions[vector / kDecidedVectors].number(steps_.max_positions, 0, vector % kDecidedVectors * kLanes),
          slots.data());
    const double whole = std::floor(slots[row % kLanes] * (1 + kTieBand));
    return whole > 0 ? static_cast<std::size_t>(std::min<double>(whole, more_than_enough)) : 0;
  }

  HWY_INLINE Costs costs_of(const SharedTrade& trade, int time) const {
    return costs_.of(*trade.symbol, trade.symbol->adjustment_at(trade.bars.latest_bar(time)));
  }

  HWY_NOINLINE void count(std::int64_t Notices::* notice, const Rows& rows) {
    for (const std::size_t vector : BitsOf{rows.vectors()}) books_[vector].count(notice, rows.lanes_in(vector));
  }

  /// Keeps the trades, in their order, for which `stays` holds.
  template <class Stays>
  HWY_INLINE static void keep(std::vector<SharedTrade*>& trades, Stays stays) {
    auto next = trades.begin();
    for (SharedTrade* const trade : trades) {
      *next = trade;
      next += stays(*trade) ? 1 : 0;
    }
    trades.erase(next, trades.end());
  }

  HWY_NOINLINE void fill_orders(int time, Prices prices) {
    const auto waits = [&](SharedTrade& trade) {
      trade.bars.move_to(*trade.symbol, time);
      return !trade.bars.has_bar();
    };
    keep(leaving_, [&](SharedTrade& trade) HWY_ATTR {
      if (waits(trade)) return true;
      exit(trade, time, trade_rules_->market_exit(trade.side, (trade.symbol->*prices)[trade.bars.latest_bar(time)]));
      return false;
    });
    keep(entering_, [&](SharedTrade& trade) HWY_ATTR {
      if (waits(trade)) return true;
      enter(trade, time, prices);
      return false;
    });
  }

  /// One for each row that has any units.
  HWY_INLINE static Fills fills_of(Vec units, Vec unit_value, const Costs& costs) {
    const Lanes lanes = units > splat(0);
    const Vec value = units * unit_value;
    return {lanes, value, costs.fee_for(lanes, units, hn::Abs(value))};
  }

  HWY_INLINE void enter(SharedTrade& trade, int time, Prices prices) {
    const QuickSymbol& symbol = *trade.symbol;
    const int bar = trade.bars.latest_bar(time), first_close = prices == &QuickSymbol::close ? bar + 1 : bar;
    trade.position = trade_rules_->open(trade.side, trade.ticket, bar, (symbol.*prices)[bar], first_close);
    if (trade.placed.without(trade.rows).any() || trade.position.side == Side::kFlat) [[unlikely]] {
      count(&Notices::skipped_under_lot, trade.had_an_amount.without(trade.rows));
      if (trade.position.side == Side::kFlat) {
        count(&Notices::skipped_no_room, trade.rows);
        trade.rows = Rows();
      }
      count(&Notices::skipped_no_size, trade.placed.without(trade.had_an_amount));
      slots_.give_back(trade.slots.without(trade.rows));
      if (!trade.rows.any()) return spare_.push_back(&trade);
    }
    const Costs costs = costs_of(trade, time);
    const Vec unit_value = splat(sign(trade.side) * trade.position.fill * symbol.point_value);
    // Stores of vectors may alias anything, so here and below a loop's pointers are copied first.
    double *const all_units = trade.units, *const fees = trade.entry_fees;
    Books* const books = books_.data();
    for (const std::size_t vector : BitsOf{trade.vectors}) {
      const Fills fills = fills_of(load(all_units + vector * kLanes), unit_value, costs);
      store(fills.fees, fees + vector * kLanes);
      books[vector].add(fills);
    }
    trade.entry_time = time;
    value_at_close(trade, bar);
    held_by_[trade.number] |= trade.rows;
    held_.push_back(&trade);
  }

  /// Each symbol's prices lie far from the others', and are mostly not in the cache.
  HWY_INLINE static void prefetch_after(const SharedTrade& trade, int bar) {
    const QuickSymbol& symbol = *trade.symbol;
    __builtin_prefetch(symbol.open + bar + 1);
    __builtin_prefetch((trade.side == Side::kLong ? symbol.low : symbol.high) + bar + 1);
    __builtin_prefetch(symbol.close + bar + 1);
  }

  HWY_INLINE static void value_at_close(SharedTrade& trade, int bar) {
    trade.unit_value = sign(trade.side) * trade.symbol->close[bar] * trade.symbol->point_value;
  }

  /// Its slots are the caller's to give up.
  HWY_NOINLINE void exit(SharedTrade& trade, int time, double price, bool is_only_touched = false) {
    const Costs costs = costs_of(trade, time);
    const double per_point = sign(trade.side) * trade.symbol->point_value;
    const Words fingerprint = hn::Set(WordTag(), trade_fingerprint(trade.side, trade.entry_time, time, trade.number));
    const Vec unit_value = splat(-per_point * price), gain = splat(per_point * (price - trade.position.fill));
    const Vec entry_value = splat(std::abs(per_point) * trade.position.fill), times = splat(time - trade.entry_time);
    double *const all_units = trade.units, *const fees = trade.entry_fees;
    Books* const books = books_.data();
    for (const std::size_t vector : BitsOf{trade.vectors}) {
      const Vec units = load(all_units + vector * kLanes);
      const Lanes lanes = units > splat(0);
      const Fills fills = fills_of(units, unit_value, costs);
      const Vec booked = units * gain - load(fees + vector * kLanes) - fills.fees;
      books[vector].add(fills);
      const EndedTrades ended(lanes, booked, units * entry_value, times);
      books[vector].add(ended, hn::IfThenElseZero(hn::RebindMask(WordTag(), lanes), fingerprint));
      if (is_only_touched) books[vector].add_touched_profit(ended.won - ended.lost);
    }
    held_by_[trade.number] = held_by_[trade.number].without(trade.rows);
    spare_.push_back(&trade);
  }

  HWY_NOINLINE void exit_at_level(SharedTrade& trade, int time, const TradeRules::LevelExit& level) {
    if (level.touched_both) count(&Notices::touched_both, trade.rows);
    slots_.give_back(trade.rows);
    exit(trade, time, level.price, level.is_only_touched);
  }

  void protect(int time) {
    keep(held_, [&](SharedTrade& trade) HWY_ATTR {
      trade.bars.move_to(*trade.symbol, time);
      if (!trade.bars.has_bar()) return true;
      const int bar = trade.bars.latest_bar(time);
      value_at_close(trade, bar);
      prefetch_after(trade, bar);
      const std::optional<TradeRules::LevelExit> level = trade_rules_->protect(trade.position, *trade.symbol, bar);
      if (level) exit_at_level(trade, time, *level);
      return !level;
    });
  }

  void end_symbols(int time) {
    for (std::vector<SharedTrade*>* const trades : {&held_, &leaving_}) {
      keep(*trades, [&](SharedTrade& trade) HWY_ATTR {
        if (time != trade.symbol->delisting && !group_.must_end_flat(time)) return true;
        if (time == trade.symbol->delisting) count(&Notices::delisted, trade.rows);
        exit_at_level(trade, time,
                      {trade_rules_->market_exit(trade.side, trade.symbol->close[trade.bars.latest_bar(time)])});
        return false;
      });
    }
  }

  HWY_NOINLINE void add_up() {
    Money* const money = money_.data();
    for (Money& each : money_) each.equity = each.held_value = splat(0);
    Rows exposed;
    const bool needs_held_value = books_.front().needs_held_value();
    for (const std::vector<SharedTrade*>* const trades : {&held_, &leaving_}) {
      for (const SharedTrade* const trade : *trades) {
        exposed |= trade->rows;
        const double* const units = trade->units;
        const Vec unit_value = splat(trade->unit_value);
        for (const std::size_t vector : BitsOf{trade->vectors}) {
          const Vec value = load(units + vector * kLanes) * unit_value;
          money[vector].equity += value;
          if (needs_held_value) money[vector].held_value += hn::Abs(value);
        }
      }
    }
    exposed_ = exposed;
    for (const Books* books = books_.data(); Money& each : money_) each.equity += books++->cash();
  }

  void decide_held(int time, const GroupSignals& signals, Decisions& decisions) {
    // Whether a trade leaves cannot be predicted, so each is written to both lists.
    const std::size_t first = leaving_.size();
    std::size_t end = first;
    leaving_.resize(first + held_.size());
    keep(held_, [&](SharedTrade& trade) {
      const std::uint64_t has_run_out = trade.bars.latest_bar(time) >= trade.position.last_bar ? 1 : 0;
      const std::uint64_t leaves = static_cast<std::uint64_t>(trade.bars.has_bar()) &
                                   (signals.has_signal_to_exit(trade.side, trade.number) |
                                    signals.some_want(opposite(trade.side), trade.number) | has_run_out);
      leaving_[end] = &trade;
      end += leaves;
      return leaves == 0;
    });
    leaving_.resize(end);
    for (const SharedTrade* const trade : std::span(leaving_).subspan(first)) {
      if (signals.some_want(opposite(trade->side), trade->number) != 0) {
        // A reversal keeps its slots, even if it is for no units.
        place_entry(opposite(trade->side), trade->number, trade->rows, time, decisions).slots = trade->rows;
      } else {
        slots_.give_back(trade->rows);
      }
    }
  }

  HWY_NOINLINE void decide_flat(int time, const GroupSignals& signals, Decisions& decisions) {
    std::span<const std::uint16_t> order(group_.panels[{group_.row(0).order}].order(group_.decision_at(time)),
                                         group_.symbols.size());
    Rows free = slots_.rows_with_any();
    for (int left = signals.wanted_symbols(); free.any() && left > 0 && !order.empty();) {
      // Which symbols are wanted cannot be predicted, so a few are sifted with no branch.
      std::array<std::uint16_t, kSiftedSymbols> sifted;
      const Rows* const held_by = held_by_.data();
      std::size_t count = 0;
      for (const std::uint16_t symbol : order.first(std::min(order.size(), kSiftedSymbols))) {
        if (symbol == plan::kEndOfOrder) [[unlikely]] {
          left = 0;
          break;
        }
        const std::uint64_t is_wanted = signals.some_want_either(symbol);
        left -= static_cast<int>(is_wanted);
        sifted[count] = symbol;
        count += is_wanted & static_cast<std::uint64_t>(free.without(held_by[symbol]).any());
      }
      order = order.subspan(std::min(order.size(), kSiftedSymbols));
      for (std::size_t at = 0; at < count && free.any(); ++at) free = admit(sifted[at], free, time, signals, decisions);
    }
  }

  /// Takes and returns the rows that have a free slot.
  HWY_INLINE Rows admit(int symbol, Rows free, int time, const GroupSignals& signals, Decisions& decisions) {
    const Side side = signals.some_want(Side::kLong, symbol) != 0 ? Side::kLong : Side::kShort;
    const Rows rows = signals.warm((signals.rows_that_want(side, symbol) & free).without(held_by_[symbol]), symbol);
    if (!rows.any() || time == group_.symbols[symbol].delisting) return free;
    // Few entries have no units, and giving their slots back spares the walk waiting for every symbol's close.
    slots_.take(rows);
    const Rows with_no_units = rows.without(place_entry(side, symbol, rows, time, decisions).rows);
    if (with_no_units.any()) [[unlikely]]
      slots_.give_back(with_no_units);
    return slots_.rows_with_any();
  }

  void read_numbers(const GroupDecisions& decisions, int first_vector) {
    const auto number = [&](Output output) HWY_ATTR { return hn::GetLane(decisions.number(steps_.number(output))); };
    ticket_ = {.max_bars = number(Output::kMaxBars),
               .stop_loss = number(Output::kStopLoss),
               .take_profit = number(Output::kTakeProfit),
               .trailing_stop = number(Output::kTrailingStop)};
    const bool has_size = group_.job.program.output(Output::kSize) != kNoExpr;
    for (int vector = first_vector; vector < std::min(first_vector + kDecidedVectors, vectors()); ++vector) {
      const Vec size =
          has_size ? decisions.number(steps_.number(Output::kSize), 0, (vector - first_vector) * kLanes) : splat(1);
      money_[vector].size = size;
      with_a_size_ = with_a_size_.without(Rows(lanes_of(~std::uint64_t{0}), vector));
      with_a_size_ |= Rows(size > splat(0), vector);
    }
  }

  HWY_NOINLINE void add_spare_trade() {
    SharedTrade& trade = trades_.emplace_back(SharedTrade{});
    trade.units = trade.memory.room_for(2 * money_.size() * kLanes);
    trade.entry_fees = trade.units + money_.size() * kLanes;
    spare_.push_back(&trade);
  }

  HWY_NOINLINE SharedTrade& place_entry(Side side, int symbol, const Rows& rows, int time, Decisions& decisions) {
    const std::uint64_t vectors = rows.vectors();
    for (int first = 0; GroupDecisions& some : decisions) {
      if ((vectors >> first) % (1 << kDecidedVectors) != 0) {
        some.decide(time, symbol, symbol + 1);
        read_numbers(some, first);
      }
      first += kDecidedVectors;
    }
    if (spare_.empty()) add_spare_trade();
    SharedTrade& trade = *entering_.emplace_back(spare_.back());
    spare_.pop_back();
    trade.number = symbol;
    trade.symbol = &group_.symbols[symbol];
    finders_[symbol].move_to(*trade.symbol, time);
    trade.bars = finders_[symbol];
    trade.side = side;
    trade.ticket = ticket_;
    trade.placed = rows;
    trade.vectors = vectors;
    const Rows had_an_amount = trade.had_an_amount = rows & with_a_size_;
    const int bar = trade.bars.latest_bar(time);
    prefetch_after(trade, bar);
    const Costs costs = costs_of(trade, time);
    const double unit_value = trade.symbol->close[bar] * trade.symbol->point_value;
    Rows with_units;
    double* const all_units = trade.units;
    Money* const money = money_.data();
    for (const std::size_t vector : BitsOf{vectors}) {
      Money& own = money[vector];
      const Vec units = only(had_an_amount.lanes_in(vector), costs.units_for(own.size * own.equity, unit_value));
      store(units, all_units + vector * kLanes);
      with_units |= Rows(units > splat(0), vector);
      own.all_units += units;
    }
    trade.rows = trade.slots = with_units;
    return trade;
  }

  Rows exposed_;
  Rows with_a_size_;  // For the next entry, like the ticket.
  trading::Ticket ticket_;
  bool has_fixed_numbers_ = false;
  const QuickGroup& group_;
  const TradingRules& rules_;
  Costs costs_{rules_, group_.symbols};
  DecisionSteps steps_;
  std::optional<TradeRules> trade_rules_;
  std::vector<Books> books_;  // By vector, like the next.
  std::vector<Money> money_;
  FreeSlots slots_;
  std::vector<Rows> held_by_;  // By symbol, like the next.
  std::vector<BarFinder> finders_;
  std::deque<SharedTrade> trades_;
  // An entry waits; it is held; its exit waits; it is over.
  std::vector<SharedTrade*> entering_, held_, leaving_, spare_;
};

inline std::unique_ptr<QuickRuns> start_shared_trades(const QuickGroup& group) {
  return std::make_unique<SharedTradeRuns>(group);
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
