// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_INTERPRETER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_INTERPRETER_INL_H
#undef BACKSWEEP_CPU_INTERPRETER_INL_H
#else
#define BACKSWEEP_CPU_INTERPRETER_INL_H
#endif

#include "backend/cpu/step/compiled.h"
#include "backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// An instruction with the addresses of its registers.
struct BoundInstruction {
  int code;  ///< A StepOp, or kSelectAbove.
  double* out;
  std::array<const double*, 5> in;
  // Of a statement.
  double* variable;
  const double* table;
  const StepLanes::Operand* inputs;
  const plan::Step* subject;
  int jump;
};

/// What statements need beside their registers.
struct RowState {
  double* const* memory = nullptr;  ///< By lane.
  SymbolWalk* walk = nullptr;
  int symbol_variables = 0;
};
inline constexpr int kSelectAbove = static_cast<int>(plan::StepOp::kEnd) + 1;

/// `op` is given a function that loads an operand.
template <int kCount, class Op>
HWY_INLINE void apply(const BoundInstruction& instruction, std::ptrdiff_t offset, Op op) {
  const BoundInstruction copy = instruction;
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < kCount; i += kLanes) {
    store(op([&](int which) HWY_ATTR { return load(copy.in[which] + offset + i); }), copy.out + offset + i);
  }
}

HWY_INLINE void read_of_symbol(const BoundInstruction& instruction, int count, const SymbolWalk& walk) {
  using enum plan::SymbolValue;
  const plan::SymbolValue kind = instruction.subject->symbol_value();
  const SymbolPlace& place = walk.place();
  const bool is_flag = instruction.subject->is_flag;
  const std::int64_t item = kind == kTableNow ? place.table_item + walk.symbol() * plan::kTimesOfABlock
                                              : walk.symbol() + (is_flag             ? place.flag_item
                                                                 : kind == kInputNow ? place.input_item
                                                                                     : 0);
  for (int lane = 0; lane < count; ++lane) {
    if (kind == kNumber) {
      instruction.out[lane] = static_cast<double>(walk.symbol());
      continue;
    }
    std::uint64_t word = 0;
    std::memcpy(&word, (kind < kInputNow ? instruction.table : instruction.inputs[lane].column) + item, sizeof(word));
    instruction.out[lane] = std::bit_cast<double>(is_flag ? 0 - (word << place.flag_shift >> 63) : word);
  }
}

/// Whether a block runs, or runs again, given that some lane wants it to.
HWY_INLINE bool enters_block(const BoundInstruction& statement, SymbolWalk* walk) {
  const plan::Step& block = *statement.subject;
  if (block.walk() == plan::Walk::kNone) return true;
  if (statement.code == static_cast<int>(plan::StepOp::kIf))
    block.walk() == plan::Walk::kSet ? walk->begin_set(block.slot) : walk->begin_order(statement.inputs->column);
  return walk->step();
}

/// Runs a statement for `count` lanes of one bar, and returns how far to jump.
HWY_INLINE int run_statement(const BoundInstruction& statement, std::ptrdiff_t offset, int count,
                             const RowState& rows) {
  using enum plan::StepOp;
  const auto op = static_cast<plan::StepOp>(statement.code);
  const auto in = [&](int which) { return statement.in[which] + offset; };
  if (op == kOfSymbol) {
    read_of_symbol(statement, count, *rows.walk);
    return 0;
  }
  if (op == kLookUp || op == kLoad || op == kStore) {
    for (int lane = 0; lane < count; ++lane) {
      if (std::bit_cast<std::uint64_t>(in(op == kStore ? 2 : 1)[lane]) == 0) continue;
      const auto item = static_cast<std::ptrdiff_t>(in(0)[lane]);
      if (op == kStore) {
        rows.memory[lane][item] = in(1)[lane];
      } else {
        statement.out[offset + lane] = (op == kLoad ? rows.memory[lane] : statement.table)[item];
      }
    }
    return 0;
  }
  const plan::Step& subject = *statement.subject;
  double* const variable =
      subject.op != kSymbolVariable
          ? statement.variable
          : rows.walk->place().variables + (rows.walk->symbol() * rows.symbol_variables + subject.slot) * count;
  Vec any = splat(0);
  for (int lane = 0; lane < count; lane += kLanes) {
    if (op == kRead) {
      store(load(variable + lane), statement.out + offset + lane);
      continue;
    }
    const Vec value =
        op == kAssign ? hn::IfThenElse(hn::MaskFromVec(load(in(2) + lane)), load(in(1) + lane), load(variable + lane))
                      : hn::And(load(in(0) + lane), load(in(1) + lane));
    store(value, op == kAssign ? variable + lane : statement.out + offset + lane);
    any = hn::Or(any, value);
  }
  if (op == kRead || (op == kAssign && !subject.makes_a_set())) return 0;
  const bool holds = !hn::AllFalse(Tag(), hn::MaskFromVec(any));
  if (op != kAssign) return (holds && enters_block(statement, rows.walk)) == (op == kEnd) ? statement.jump : 0;
  rows.walk->mark(static_cast<int>(subject.bits) - 1, holds);
  return 0;
}

/// Runs the instructions on `kCount` values at a time, through a block. A flag is a lane with all or no bits set.
template <int kCount>
HWY_NOINLINE void interpret(std::span<const BoundInstruction> instructions, const RowState& rows = {}) {
  using enum plan::StepOp;
  const auto bits = [](std::uint64_t word) HWY_ATTR { return hn::BitCast(Tag(), hn::Set(WordTag(), word)); };
  // A portfolio runs one time.
  for (std::ptrdiff_t offset = 0, end = rows.walk != nullptr ? kCount : kBlockSize; offset < end; offset += kCount) {
    for (auto next = instructions.begin(); next != instructions.end(); ++next) {
      const BoundInstruction& instruction = *next;
#define BACKSWEEP_STEP(code, value) \
  case static_cast<int>(code): apply<kCount>(instruction, offset, [&](auto in) HWY_ATTR { return (value); }); break;
      switch (instruction.code) {
        BACKSWEEP_STEP(kCopy, in(0))
        BACKSWEEP_STEP(kAdd, hn::Add(in(0), in(1)))
        BACKSWEEP_STEP(kSubtract, hn::Sub(in(0), in(1)))
        BACKSWEEP_STEP(kMultiply, hn::Mul(in(0), in(1)))
        BACKSWEEP_STEP(kDivide, hn::Div(in(0), in(1)))
        BACKSWEEP_STEP(kMin, hn::IfThenElse(hn::Lt(in(0), in(1)), in(0), in(1)))
        BACKSWEEP_STEP(kMax, hn::IfThenElse(hn::Gt(in(0), in(1)), in(0), in(1)))
        BACKSWEEP_STEP(kAbs, hn::Abs(in(0)))
        BACKSWEEP_STEP(kSqrt, hn::Sqrt(in(0)))
        BACKSWEEP_STEP(kFloor, hn::Floor(in(0)))
        BACKSWEEP_STEP(kExponent, hn::Sub(hn::Or(hn::BitCast(Tag(), hn::ShiftRight<52>(hn::BitCast(WordTag(), in(0)))),
                                                 splat(0x1p52)),
                                          splat(0x1p52 + 1023)))
        BACKSWEEP_STEP(kFraction, hn::Or(hn::And(in(0), bits((std::uint64_t{1} << 52) - 1)), splat(1)))
        BACKSWEEP_STEP(
            kPowerOfTwo,
            hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::BitCast(WordTag(), hn::Add(in(0), splat(0x1p52 + 1023))))))
        BACKSWEEP_STEP(kWiden, hn::Max(in(0), hn::Mul(hn::Abs(in(1)), in(2))))
        BACKSWEEP_STEP(kSelect, hn::IfThenElse(hn::MaskFromVec(in(2)), in(0), in(1)))
        BACKSWEEP_STEP(kGreater, hn::VecFromMask(Tag(), hn::Gt(hn::Sub(in(0), in(1)), in(2))))
        BACKSWEEP_STEP(kAtMost, hn::VecFromMask(Tag(), hn::Le(hn::Sub(in(0), in(1)), in(2))))
        BACKSWEEP_STEP(kAnd, hn::And(in(0), in(1)))
        BACKSWEEP_STEP(kOr, hn::Or(in(0), in(1)))
        BACKSWEEP_STEP(kAndNot, hn::AndNot(in(1), in(0)))
        BACKSWEEP_STEP(kNot, hn::Xor(in(0), bits(~std::uint64_t{0})))
        BACKSWEEP_STEP(kSelectAbove, hn::IfThenElse(hn::Gt(hn::Sub(in(2), in(3)), in(4)), in(0), in(1)))
        default: next += run_statement(instruction, offset, kCount, rows);
      }
#undef BACKSWEEP_STEP
    }
  }
}

/// Of four rows of four doubles.
HWY_INLINE void transpose(const std::array<const double*, 4>& from, const std::array<double*, 4>& to) {
#if HWY_CAP_GE256
  const QuadTag tag;
  const Quad a = hn::LoadU(tag, from[0]), b = hn::LoadU(tag, from[1]), c = hn::LoadU(tag, from[2]),
             d = hn::LoadU(tag, from[3]);
  const Quad even_ab = hn::InterleaveLower(tag, a, b), odd_ab = hn::InterleaveUpper(tag, a, b);
  const Quad even_cd = hn::InterleaveLower(tag, c, d), odd_cd = hn::InterleaveUpper(tag, c, d);
  hn::StoreU(hn::ConcatLowerLower(tag, even_cd, even_ab), tag, to[0]);
  hn::StoreU(hn::ConcatLowerLower(tag, odd_cd, odd_ab), tag, to[1]);
  hn::StoreU(hn::ConcatUpperUpper(tag, even_cd, even_ab), tag, to[2]);
  hn::StoreU(hn::ConcatUpperUpper(tag, odd_cd, odd_ab), tag, to[3]);
#else
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) to[column][row] = from[row][column];
  }
#endif
}

/// Runs one tile of a step program, for `kWidth` rows.
template <int kWidth>
class StepRun {
 public:
  StepRun(const StepCode& code, StepLanes& lanes, double* registers)
      : code_(code), lanes_(lanes), registers_(registers) {
    for (const StepCode::Source& source : code.sources) bind(source);
    interpret<kBlockSize>(bound(code.unchanging));
    for (const StepCode::Phase& phase : code.phases) phases_.push_back(bound(phase.instructions));
    for (std::size_t slot = 0; slot < code.outputs.size(); ++slot) {
      const StepCode::Output& output = code.outputs[slot];
      (output.is_flag ? flag_outputs_ : column_outputs_).push_back({at(output.place), &lanes.outputs[slot * kWidth]});
    }
  }

  void run(const Tile& tile) { code_.program.walks_symbols() ? run_times() : run_words(tile); }

 private:
  void run_times() {
    SymbolWalk walk(lanes_.symbols.place);
    for (auto [time, end] = lanes_.times(); time < end; ++time) {
      lanes_.symbols.move_to(time);
      for (const auto& [place, step] : by_bar_)
        std::fill_n(place, kWidth, step->op == plan::StepOp::kBar ? time : lanes_.tables[step->slot][time]);
      interpret<kWidth>(phases_.back(), {lanes_.memory.data(), &walk, code_.program.symbol_variables});
    }
  }

  void run_words(const Tile& tile) {
    for (auto [word, end] = lanes_.words_in(tile.begin, tile.count); word < end; ++word) {
      for (Transfer& input : flag_inputs_) {
        for (int lane = 0; lane < kWidth; ++lane)
          input.words[lane] = input.operands[lane].words[word] ^ input.operands[lane].flip;
      }
      for (int first = word * 64; first < (word + 1) * 64; first += kBars) run_block(tile, first);
      for (const Transfer& output : flag_outputs_) {
        for (int lane = 0; lane < kWidth; ++lane) output.operands[lane].words[word] = output.words[lane];
      }
    }
    for (const auto& [place, kept] : carried_) std::memcpy(kept, place, kWidth * sizeof(double));
  }

  static constexpr int kBars = kBlockSize / kWidth;

  /// A register, and each lane's column or mask.
  struct Transfer {
    double* place;
    const StepLanes::Operand* operands;
    std::array<std::uint64_t, kWidth> words{};
  };

  double* at(Register place) const {
    return registers_ + place.number * kRegisterSize + (place.is_next_bar ? kWidth : 0);
  }

  std::vector<BoundInstruction> bound(std::span<const Instruction> instructions) const {
    std::vector<BoundInstruction> all;
    all.reserve(instructions.size());
    for (const Instruction& each : instructions) {
      BoundInstruction& one =
          all.emplace_back(BoundInstruction{each.compares ? kSelectAbove : static_cast<int>(each.op), at(each.out)});
      for (std::size_t i = 0; i < each.in.size(); ++i) one.in[i] = at(each.in[i]);
      const plan::Step& subject = *(one.subject = &each.subject);
      const bool is_of_symbol = subject.op == plan::StepOp::kOfSymbol;
      if (subject.op == plan::StepOp::kVariable) {
        one.variable = &lanes_.carried[subject.slot * kWidth];
      } else if (subject.walk() == plan::Walk::kOrder ||
                 (is_of_symbol && subject.symbol_value() >= plan::SymbolValue::kInputNow)) {
        one.inputs = &lanes_.inputs[subject.slot * kWidth];
      } else if (is_of_symbol || subject.op == plan::StepOp::kLookUp) {
        one.table = lanes_.tables[subject.slot];
      }
      // A block's end narrows the flag of its lanes.
      if (each.op == plan::StepOp::kEnd) one.out = at(each.in[0]);
      one.jump = each.jump;
    }
    return all;
  }

  void bind(const StepCode::Source& source) {
    double* const place = at(source.place);
    const std::size_t first = static_cast<std::size_t>(source.step.slot) * kWidth;
    if (source.step.op == plan::StepOp::kLiteral) {
      std::fill_n(place, kBlockSize, source.step.literal());
    } else if (source.step.op == plan::StepOp::kConstant) {
      for (int bar = 0; bar < kBars; ++bar) std::copy_n(&lanes_.constants[first], kWidth, place + bar * kWidth);
    } else if (source.step.op == plan::StepOp::kCarried) {
      carried_.emplace_back(place, &lanes_.carried[first]);
      std::memcpy(place, &lanes_.carried[first], kWidth * sizeof(double));
    } else if (source.step.op == plan::StepOp::kStarting) {
      starts_.emplace_back(place, at(source.start));
    } else if (source.step.op == plan::StepOp::kBar || source.step.op == plan::StepOp::kTable) {
      by_bar_.emplace_back(place, &source.step);
    } else if (source.step.op == plan::StepOp::kInput) {
      const StepLanes::Operand* operands = &lanes_.inputs[first];
      const auto is_first_column = [&](const StepLanes::Operand& each) { return each.column == operands->column; };
      const bool is_shared = std::all_of(operands, operands + kWidth, is_first_column);
      (source.step.is_flag ? flag_inputs_ : is_shared ? shared_inputs_ : own_inputs_).push_back({place, operands});
    }
  }

  void run_block(const Tile& tile, int first) {
    load_inputs(first);
    for (const auto& [place, starts] : starts_) {
      for (int i = 0; i < kBlockSize; i += kLanes) {
        const int bar = tile.begin + first + i / kWidth;
        store(hn::VecFromMask(Tag(), hn::Le(splat(bar), load(starts + i))), place + i);
      }
    }
    for (const auto& [place, step] : by_bar_) {
      for (int i = 0; i < kBlockSize; i += kLanes) {
        const int bar = tile.begin + first + i / kWidth,
                  read = std::min(bar + static_cast<int>(step->bits), tile.length - 1);
        store(splat(step->op == plan::StepOp::kBar ? bar : lanes_.tables[step->slot][read]), place + i);
      }
    }
    for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
      code_.phases[phase].is_bar_by_bar ? interpret<kWidth>(phases_[phase], {lanes_.memory.data()})
                                        : interpret<kBlockSize>(phases_[phase]);
    }
    store_outputs(first);
    for (const auto& [place, kept] : carried_) {
      for (int lane = 0; lane < kWidth; lane += kLanes) store(load(place + kBlockSize + lane), place + lane);
    }
  }

  /// Calls `visit(in_columns, in_register)` for each square of four lanes and four bars.
  template <class Visit>
  HWY_INLINE static void for_each_square(const Transfer& transfer, int first, Visit visit) {
    for (int lane = 0; lane < kWidth; lane += 4) {
      for (int bar = 0; bar < kBars; bar += 4) {
        const auto column = [&](int i) { return transfer.operands[lane + i].column + first + bar; };
        double* const place = transfer.place + bar * kWidth + lane;
        visit(std::array{column(0), column(1), column(2), column(3)},
              std::array{place, place + kWidth, place + 2 * kWidth, place + 3 * kWidth});
      }
    }
  }

  HWY_INLINE void load_inputs(int first) {
    for (const Transfer& input : shared_inputs_) {
      const double* const column = input.operands->column + first;
      double* const place = input.place;
      for (int bar = 0; bar < kBars; ++bar) {
        const Vec value = splat(column[bar]);
        for (int lane = 0; lane < kWidth; lane += kLanes) store(value, place + bar * kWidth + lane);
      }
    }
    for (const Transfer& input : own_inputs_) {
      for_each_square(input, first,
                      [](auto from, auto to) HWY_ATTR { transpose({from[0], from[1], from[2], from[3]}, to); });
    }
    for (Transfer& input : flag_inputs_) {
      for (int lane = 0; lane < kWidth; lane += kLanes) {
        Words words = hn::LoadU(WordTag(), &input.words[lane]);
        for (int bar = 0; bar < kBars; ++bar, words = hn::ShiftRight<1>(words)) {
          const Words flags = hn::Sub(hn::Zero(WordTag()), hn::And(words, hn::Set(WordTag(), 1)));
          store(hn::BitCast(Tag(), flags), input.place + bar * kWidth + lane);
        }
        hn::StoreU(words, WordTag(), &input.words[lane]);
      }
    }
  }

  HWY_INLINE void store_outputs(int first) {
    for (const Transfer& output : column_outputs_) {
      for_each_square(output, first,
                      [](auto to, auto from) HWY_ATTR { transpose({from[0], from[1], from[2], from[3]}, to); });
    }
    // Each bar's flag enters a word at the top, so after 64 the first is lowest.
    const Words top = hn::Set(WordTag(), std::uint64_t{1} << 63);
    for (Transfer& output : flag_outputs_) {
      const double* const place = output.place;
      for (int lane = 0; lane < kWidth; lane += kLanes) {
        Words words = hn::LoadU(WordTag(), &output.words[lane]);
        for (int bar = 0; bar < kBars; ++bar) {
          const Words flags = hn::BitCast(WordTag(), load(place + bar * kWidth + lane));
          words = hn::Or(hn::ShiftRight<1>(words), hn::And(flags, top));
        }
        hn::StoreU(words, WordTag(), &output.words[lane]);
      }
    }
  }

  const StepCode& code_;
  StepLanes& lanes_;
  double* registers_;
  std::vector<std::vector<BoundInstruction>> phases_;
  std::vector<Transfer> shared_inputs_, own_inputs_, flag_inputs_, column_outputs_, flag_outputs_;
  std::vector<std::pair<double*, double*>> carried_;           // Each register, and where it is kept between tiles.
  std::vector<std::pair<double*, const double*>> starts_;      // The registers of each kStarting and of its constant.
  std::vector<std::pair<double*, const plan::Step*>> by_bar_;  // Each kBar and kTable, with its register.
};

inline void run_steps(StepLanes& lanes, const Tile& tile, double* registers) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  if (run_compiled_steps(lanes, tile, kLanes)) return;
#endif
  const StepCode& code = lanes.code_from(tile.begin);
  switch (lanes.width) {
    case 32: return StepRun<32>(code, lanes, registers).run(tile);
    case 16: return StepRun<16>(code, lanes, registers).run(tile);
    case 8: return StepRun<8>(code, lanes, registers).run(tile);
    default: return StepRun<std::max(4, kLanes)>(code, lanes, registers).run(tile);
  }
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
