// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_DECISIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_DECISIONS_INL_H
#undef BACKSWEEP_CPU_QUICK_DECISIONS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_DECISIONS_INL_H
#endif

#include "backend/cpu/aligned_memory.h"
#include "backend/cpu/portfolio/quick/group.h"
#include "backend/cpu/step/interpreter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// Works out a group's decisions for a few symbols at once. They read no account, so they are arithmetic on panels.
class GroupDecisions {
 public:
  static constexpr int kMostVectors = 8;

  /// Of `width` lanes from the first, in whole vectors.
  HWY_NOINLINE GroupDecisions(const QuickGroup& group, int width, int first_lane = 0)
      : group_(group),
        width_(width),
        first_lane_(first_lane),
        registers_(memory_.room_for(group.program().steps.size() * kBlockSize)) {
    const std::vector<bool> is_unchanging = plan::find_unchanging(group.program());
    std::vector<BoundInstruction> once;
    for (plan::StepId id = 0; const plan::Step& step : group.program().steps) {
      if (step.is_source()) {
        bind(step, place_of(id));
      } else {
        const std::array<const double*, 5> in{place_of(step.in[0]), place_of(step.in[1]), place_of(step.in[2])};
        (is_unchanging[id] ? once : instructions_).push_back({static_cast<int>(step.op), place_of(id), in});
      }
      ++id;
    }
    interpret<kBlockSize>(once);
  }

  int most_symbols() const { return kBlockSize / width_; }

  void decide(int time, int first_symbol, int end_symbol) {
    const unsigned decision = group_.decision_at(time);
    for (const Input& input : inputs_) {
      for (int lane = 0; lane < (input.is_shared ? 1 : width_); ++lane) {
        const Panel* const panel = input.panels[lane];
        if (!input.is_flag) {
          const double* const values =
              panel != nullptr ? panel->numbers(decision) : group_.first_times(first_lane_ + lane);
          copy(input, lane, first_symbol, end_symbol, [values](int symbol) { return values[symbol]; });
          continue;
        }
        const std::uint64_t* const words = panel->words(decision);
        copy(input, lane, first_symbol, end_symbol,
             [words, decision](int symbol) { return flag_of(words[symbol] >> decision % 64); });
      }
    }
    interpret<kBlockSize>(instructions_);
  }

  /// The same for made-up symbols and one vector of rows. Their only number counts up from `first`, and the flags, by
  /// slot, are the bits of `flags`.
  void try_out(double first, unsigned flags) {
    for (const Input& input : inputs_) {
      const auto bit =
          std::ranges::count_if(inputs_, [&](const Input& other) { return other.is_flag && other.slot < input.slot; });
      for (int symbol = 0; symbol < most_symbols(); ++symbol)
        store(splat(input.is_flag ? flag_of(flags >> bit) : first + symbol), input.place + symbol * kLanes);
    }
    interpret<kBlockSize>(instructions_);
  }

  // Of the symbol at that place among those that were last decided, from a lane on.
  HWY_INLINE Vec number(plan::StepId step, int symbol = 0, int lane = 0) const {
    return load(registers_ + step * kBlockSize + symbol * width_ + lane);
  }
  HWY_INLINE Lanes holds(plan::StepId step, int symbol = 0) const { return hn::MaskFromVec(number(step, symbol)); }

 private:
  struct Input {
    double* place;
    bool is_flag;
    int slot;
    bool is_shared = true;
    std::array<const Panel*, kMostVectors * kLanes> panels{};  ///< By lane; null for the first times.
  };

  static double flag_of(std::uint64_t word) { return std::bit_cast<double>(0 - (word & 1)); }
  double* place_of(plan::StepId id) { return id == plan::kNoStep ? nullptr : &registers_[id * kBlockSize]; }

  void bind(const plan::Step& step, double* place) {
    if (step.op == plan::StepOp::kLiteral) {
      for (int at = 0; at < kBlockSize; at += kLanes) store(splat(step.literal()), place + at);
    } else if (step.op == plan::StepOp::kConstant) {
      for (int lane = 0; lane < width_; ++lane) place[lane] = group_.row(first_lane_ + lane).constants[step.slot];
      for (int at = width_; at < kBlockSize; at += kLanes) store(load(place + at - width_), place + at);
    } else {
      Input& input = inputs_.emplace_back(Input{place, step.is_flag, step.slot});
      const bool is_panel = step.op == plan::StepOp::kInput;
      for (int lane = 0; lane < width_; ++lane) {
        if (is_panel) input.panels[lane] = &group_.panels[group_.row(first_lane_ + lane).inputs[step.slot]];
        input.is_shared &= is_panel ? input.panels[lane] == input.panels[0]
                                    : group_.first_times(first_lane_ + lane) == group_.first_times(first_lane_);
      }
    }
  }

  template <class ValueOf>
  HWY_INLINE void copy(const Input& input, int lane, int first_symbol, int end_symbol, ValueOf value_of) const {
    const int width = width_;
    double* to = input.place + lane;
    for (int symbol = first_symbol; symbol < end_symbol; ++symbol, to += width) {
      if (!input.is_shared) *to = value_of(symbol);
      for (int first = 0; input.is_shared && first < width; first += kLanes) store(splat(value_of(symbol)), to + first);
    }
  }

  const QuickGroup& group_;
  int width_;
  int first_lane_;
  AlignedMemory memory_;
  double* registers_;  // By step, then symbol, then lane.
  std::vector<Input> inputs_;
  std::vector<BoundInstruction> instructions_;
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
