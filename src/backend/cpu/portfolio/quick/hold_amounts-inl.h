// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_HOLD_AMOUNTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_HOLD_AMOUNTS_INL_H
#undef BACKSWEEP_CPU_QUICK_HOLD_AMOUNTS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_HOLD_AMOUNTS_INL_H
#endif

#include "backend/cpu/portfolio/quick/books-inl.h"
#include "backend/cpu/portfolio/quick/decisions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// What the `hold` statements of a vector of rows ask of each symbol. An amount is NaN where its statement does not
/// stand, and infinite where it makes no sense.
class HoldAmounts {
 public:
  explicit HoldAmounts(const QuickGroup& group) : group_(group), steps_(group.decisions()) {
    if (decides_by_rank(group.panels.plan(), group.row(0))) make_table();
  }

  /// A flag that the decisions read, and how much further on the amounts are where it is set.
  struct Flag {
    const std::uint64_t* words = nullptr;
    std::size_t step = 0;
  };

  /// At one decision.
  struct Asked {
    /// By statement, then lane. The symbol must be held or new.
    HWY_INLINE const double* amounts_of(std::size_t symbol) const {
      const double* amounts = table + static_cast<std::int64_t>(std::min(last_line, lines[symbol])) * of_a_line;
      for (const Flag flag : flags) amounts += (flag.words[symbol] & flag_bit) != 0 ? flag.step : 0;
      return amounts;
    }

    std::span<const std::uint16_t> new_symbols;  ///< Those that no row holds, but some may ask for.
    const double* table;
    std::size_t of_a_line;
    const double* lines;  ///< By symbol: its line of the table, such as its rank. Any later than the last read that.
    double last_line = HUGE_VAL;
    std::span<const Flag> flags;
    std::uint64_t flag_bit = 0;
  };

  /// Memory that may be kept from one decision to the next.
  struct Scratch {
    std::vector<std::uint16_t> new_symbols;
    std::vector<Flag> flags;
    std::vector<double> lines;
    AlignedMemory amounts;
    std::optional<GroupDecisions> decisions;
  };

  /// `held` has a bit for each symbol that some row holds.
  Asked at(int time, std::span<const std::uint64_t> held, Scratch& scratch) const {
    scratch.new_symbols.resize(group_.symbols.size());
    return table_ != nullptr ? look_up(time, held, scratch) : work_out(time, held, scratch);
  }

 private:
  std::size_t stride() const { return steps_.statements.size() * kLanes; }

  Asked work_out(int time, std::span<const std::uint64_t> held, Scratch& scratch) const {
    GroupDecisions& decisions = scratch.decisions ? *scratch.decisions : scratch.decisions.emplace(group_, kLanes);
    const auto count = static_cast<int>(group_.symbols.size());
    double* const table = scratch.amounts.room_for(count * stride());
    scratch.lines.resize(count);
    std::uint16_t* next_new = scratch.new_symbols.data();
    for (int first = 0, line = 0; first < count; first += decisions.most_symbols()) {
      const int end = std::min(first + decisions.most_symbols(), count);
      decisions.decide(time, first, end);
      for (std::size_t symbol = first; symbol < static_cast<std::size_t>(end); ++symbol) {
        const auto place = static_cast<int>(symbol) - first;
        const Lanes is_warm = decisions.number(steps_.first_bar, place) <= splat(time);
        const bool is_held = (held[symbol / 64] >> symbol % 64 & 1) != 0;
        if (!read(decisions, place, is_warm, table + line * stride()) && !is_held) continue;
        scratch.lines[symbol] = line++;
        if (!is_held) *next_new++ = symbol;
      }
    }
    return {.new_symbols = {scratch.new_symbols.data(), next_new},
            .table = table,
            .of_a_line = stride(),
            .lines = scratch.lines.data()};
  }

  /// Of the symbol at that place among the decisions. Returns whether any row asks for more than nothing.
  HWY_INLINE bool read(const GroupDecisions& decisions, int place, Lanes is_warm, double* amounts) const {
    bool asks = false;
    for (const auto& hold : steps_.statements) {
      const Vec amount = decisions.number(hold.amount, place);
      const Lanes stands = hn::And(decisions.holds(hold.when, place), is_warm);
      store(hn::IfThenElse(stands, hn::IfThenElse(is_finite(amount), amount, splat(HUGE_VAL)), splat(std::nan(""))),
            amounts);
      asks |= any(hn::AndNot(amount == splat(0), stands));
      amounts += kLanes;
    }
    return asks;
  }

  /// Tries every rank with every setting of the flags, and keeps them up to the last that gets other amounts than
  /// a symbol with no rank does. There is no table if that is asked for anything.
  void make_table() {
    for (const plan::PanelId id : group_.row(0).inputs) {
      const bool is_flag = group_.job.program.exprs[group_.panels.plan().sources()[id.source].expr].is_condition;
      is_flag ? flags_.push_back(&group_.panels[id]) : void(ranks_ = &group_.panels[id]);
    }
    const std::size_t symbols = group_.symbols.size(), of_a_rank = stride() << flags_.size();
    GroupDecisions decisions(group_, kLanes);
    // No rank takes the place of rank 0.
    std::vector<double> table((symbols + decisions.most_symbols() + 1) * of_a_rank);
    const Lanes all = lanes_of(~std::uint64_t{0});
    for (unsigned setting = 0; setting < 1U << flags_.size(); ++setting) {
      decisions.try_out(kNoRank, setting);
      if (read(decisions, 0, all, &table[setting * stride()])) return;
      for (std::size_t first = 1; first <= symbols; first += decisions.most_symbols()) {
        decisions.try_out(static_cast<double>(first), setting);
        for (int place = 0; place < decisions.most_symbols(); ++place)
          read(decisions, place, all, &table[(first + place) * of_a_rank + setting * stride()]);
      }
    }
    std::size_t last = symbols;
    while (last > 0 && std::memcmp(&table[last * of_a_rank], table.data(), of_a_rank * sizeof(double)) == 0) --last;
    last_rank_ = static_cast<double>(last);
    table_ = table_memory_.room_for((last + 2) * of_a_rank);
    double* const after_the_last = std::copy_n(table.data(), (last + 1) * of_a_rank, table_);
    std::copy_n(table.data(), of_a_rank, after_the_last);  // For all later ranks.
  }

  Asked look_up(int time, std::span<const std::uint64_t> held, Scratch& scratch) const {
    const std::size_t count = group_.symbols.size();
    const unsigned decision = group_.decision_at(time);
    const double *const ranks = ranks_->numbers(decision), *const first_times = group_.first_times(0);
    std::uint16_t* next_new = scratch.new_symbols.data();
    for (std::size_t first = 0; first < count; first += 64) {
      const std::uint64_t ranked = bits_of_ranked(ranks + first, std::min<std::size_t>(64, count - first));
      for (const std::size_t bit : BitsOf{ranked & ~held[first / 64]}) {
        *next_new = first + bit;
        next_new += first_times[first + bit] <= time ? 1 : 0;
      }
    }
    scratch.flags.resize(flags_.size());
    for (std::size_t at = 0; at < flags_.size(); ++at)
      scratch.flags[at] = {flags_[at]->words(decision), stride() << at};
    return {.new_symbols = {scratch.new_symbols.data(), next_new},
            .table = table_,
            .of_a_line = stride() << flags_.size(),
            .lines = ranks,
            .last_line = last_rank_ + 1,
            .flags = scratch.flags,
            .flag_bit = std::uint64_t{1} << decision % 64};
  }

  /// A bit for each of up to 64 ranks that is no later than the last.
  HWY_INLINE std::uint64_t bits_of_ranked(const double* ranks, unsigned count) const {
    std::uint64_t word = 0;
    if (count == 64)
      return word_where(0, [&](std::ptrdiff_t at) HWY_ATTR { return load(ranks + at) <= splat(last_rank_); });
    unsigned at = 0;
    for (; at + kLanes <= count; at += kLanes) word |= bits_of(load(ranks + at) <= splat(last_rank_)) << at;
    for (; at < count; ++at) word |= static_cast<std::uint64_t>(ranks[at] <= last_rank_) << at;
    return word;
  }

  const QuickGroup& group_;
  DecisionSteps steps_;
  // For rows that decide by rank.
  const Panel* ranks_ = nullptr;
  std::vector<const Panel*> flags_;  // By slot.
  double last_rank_ = 0;
  AlignedMemory table_memory_;
  double* table_ = nullptr;  // By rank, setting of the flags, statement and lane.
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
