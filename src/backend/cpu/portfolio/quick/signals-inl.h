// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_SIGNALS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_SIGNALS_INL_H
#undef BACKSWEEP_CPU_QUICK_SIGNALS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_SIGNALS_INL_H
#endif

#include "backend/cpu/portfolio/quick/group.h"
#include "backend/cpu/portfolio/quick/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// The four conditions of a group whose rows share their exits, at one decision after another.
class GroupSignals {
 public:
  explicit GroupSignals(const QuickGroup& group)
      : group_(group), steps_(group.decisions()), never_(group.symbols.size()) {
    for (std::vector<std::uint64_t>& wants : wants_) wants.resize(never_.size() + kLanes);
    exit_panels_ = {panel_of(Output::kExitLong, 0), panel_of(Output::kExitShort, 0)};
    for (int lane = 0; lane < std::ssize(group.rows); ++lane) {
      add_row(kinds_, {.panels = {panel_of(Output::kLong, lane), panel_of(Output::kShort, lane)}}, lane);
      add_row(warm_ups_, {.first_times = group.first_times(lane)}, lane);
    }
  }

  HWY_INLINE void move_to(int time) {
    const int decision = group_.decision_at(time);
    time_ = time;
    bit_ = decision % 64;
    if (std::exchange(word_, decision / 64) != decision / 64) read_words(decision);
  }

  // These give 1 or 0, to be joined with no branch.
  std::uint64_t has_signal_to_exit(Side side, int symbol) const { return bit_of(exits_[index_of(side)][symbol]); }
  /// Whether `rows_that_want` may have any.
  std::uint64_t some_want(Side side, int symbol) const { return bit_of(wants_[index_of(side)][symbol]); }
  std::uint64_t some_want_either(int symbol) const { return bit_of(wants_[0][symbol] | wants_[1][symbol]); }
  /// The number of such symbols, or more.
  int wanted_symbols() const { return static_cast<int>(counts_[bit_ % 16] >> bit_ / 16 * 16 & 0xffff); }

  /// Of a side that some want.
  HWY_INLINE Rows rows_that_want(Side side, int symbol) const {
    Rows rows;
    for (const Kind& kind : kinds_) rows |= kind.rows.if_set(kind.words[index_of(side)][symbol], bit_);
    return rows;
  }
  /// Those of them whose warm-up is over.
  HWY_INLINE Rows warm(Rows rows, int symbol) const {
    for (const Kind& kind : warm_ups_) {
      if (kind.first_times[symbol] > time_) rows = rows.without(kind.rows);
    }
    return rows;
  }

 private:
  /// The rows with one pair of entry conditions, or with one warm-up.
  struct Kind {
    std::array<const Panel*, 2> panels{};  ///< By side, like `words`.
    const double* first_times = nullptr;
    std::array<const std::uint64_t*, 2> words{};
    Rows rows;
  };

  static void add_row(std::vector<Kind>& kinds, const Kind& own, int lane) {
    auto kind = std::ranges::find_if(
        kinds, [&](const Kind& each) { return each.panels == own.panels && each.first_times == own.first_times; });
    if (kind == kinds.end()) kind = kinds.insert(kind, own);
    kind->rows |= Rows::one(lane);
  }

  static int index_of(Side side) { return side == Side::kLong ? 0 : 1; }
  std::uint64_t bit_of(std::uint64_t word) const { return word >> bit_ & 1; }

  const Panel* panel_of(Output output, int lane) const {
    if (group_.job.program.output(output) == kNoExpr) return nullptr;
    return &group_.panels[group_.row(lane).inputs[group_.program().steps[steps_.holds(output)].slot]];
  }

  /// Calls `visit(tag, symbol)` for vectors of symbols, and then for those that are left.
  template <class Visit>
  HWY_INLINE void for_each_symbol(Visit visit) const {
    const std::size_t count = never_.size();
    std::size_t symbol = 0;
    for (; symbol + kLanes <= count; symbol += kLanes) visit(WordTag(), symbol);
    for (; symbol < count; ++symbol) visit(hn::CappedTag<std::uint64_t, 1>(), symbol);
  }

  void read_words(int decision) {
    const auto words_of = [&](const Panel* panel) { return panel != nullptr ? panel->words(decision) : never_.data(); };
    for (Kind& kind : kinds_) kind.words = {words_of(kind.panels[0]), words_of(kind.panels[1])};
    for (const int side : {0, 1}) {
      exits_[side] = words_of(exit_panels_[side]);
      if (kinds_.front().panels[side] == nullptr) continue;
      // Rows that trade both sides have the same conditions, since those are exits too.
      const std::uint64_t *exits = exits_[side], *others = kinds_.front().words[1 - side];
      for_each_symbol([&](auto tag, std::size_t symbol) HWY_ATTR {
        auto any = hn::Zero(tag);
        for (const Kind& kind : kinds_) any = hn::Or(any, hn::LoadU(tag, kind.words[side] + symbol));
        const auto is_barred = hn::Or(hn::LoadU(tag, exits + symbol), hn::LoadU(tag, others + symbol));
        hn::StoreU(hn::AndNot(is_barred, any), tag, &wants_[side][symbol]);
      });
    }
    count_wanted();
  }

  void count_wanted() {
    const Words lowest_bits = hn::Set(WordTag(), 0x0001000100010001);
    Vectors<16, WordTag> sums;
    for (std::size_t symbol = 0; symbol < never_.size(); symbol += kLanes) {
      Words words = hn::Or(hn::LoadU(WordTag(), &wants_[0][symbol]), hn::LoadU(WordTag(), &wants_[1][symbol]));
#pragma GCC unroll 16
      for (int bit = 0; bit < 16; ++bit, words = hn::ShiftRight<1>(words)) sums[bit] += hn::And(words, lowest_bits);
    }
    for (int bit = 0; bit < 16; ++bit) counts_[bit] = hn::GetLane(hn::SumOfLanes(WordTag(), sums[bit]));
  }

  const QuickGroup& group_;
  DecisionSteps steps_;
  std::vector<Kind> kinds_, warm_ups_;
  std::array<const Panel*, 2> exit_panels_{};
  int time_ = 0;
  int word_ = -1;
  unsigned bit_ = 0;
  // Each has a word for each symbol.
  std::vector<std::uint64_t> never_;
  std::array<std::vector<std::uint64_t>, 2> wants_;  // Zeros follow, to the end of a vector.
  std::array<const std::uint64_t*, 2> exits_{};
  std::array<std::uint64_t, 16> counts_{};  // Each has four counts of 16 bits, for decisions that are 16 apart.
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
