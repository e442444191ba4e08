// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_LOOPS_INL_H
#undef BACKSWEEP_CPU_LOOPS_INL_H
#else
#define BACKSWEEP_CPU_LOOPS_INL_H
#endif

#include "backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

// Recursion cannot be split in time, so the lanes hold different combinations. Each step of the body has a register
// laid out as [quad][bar][4 lanes], and is interpreted once a bar for all the quads.

inline constexpr std::ptrdiff_t kQuadStride = 4 * (kLoopBlock + 1);

struct Instruction {
  plan::LoopOp op;
  double* out;
  /// A select on a comparison with a carried value, the commonest step of a recursion, is one instruction. After its
  /// two branches it has the operands of the kGreater and of its band's kWiden.
  std::array<const double*, 7> in;
};

/// `op` is given a function that loads an operand.
template <int kQuads, class Op>
HWY_INLINE void apply_to_quads(const Instruction& instruction, std::ptrdiff_t offset, Op op) {
  const Instruction copy = instruction;
#pragma GCC unroll 8
  for (std::ptrdiff_t quad = 0; quad < kQuads * kQuadStride; quad += kQuadStride) {
    for (std::ptrdiff_t i = quad; i < quad + 4; i += kQuadLanes) {
      const auto operand = [&](int which) HWY_ATTR { return hn::LoadU(QuadTag(), copy.in[which] + offset + i); };
      hn::StoreU(op(operand), QuadTag(), copy.out + offset + i);
    }
  }
}

template <int kQuads>
HWY_NOINLINE void interpret(std::span<const Instruction> program, int from_bar, int to_bar) {
  using plan::LoopOp;
  const Quad zero = hn::Zero(QuadTag()), one = hn::Set(QuadTag(), 1);
  for (std::ptrdiff_t offset = 4 * from_bar; offset < 4 * to_bar; offset += 4) {
    for (const Instruction& instruction : program) {
      const auto run = [&](auto op) HWY_ATTR {
        apply_to_quads<kQuads>(instruction, offset, [&](auto in) HWY_ATTR { return op(in(0), in(1), in(2)); });
      };
      if (instruction.in.back() != nullptr) {
        apply_to_quads<kQuads>(instruction, offset, [](auto in) HWY_ATTR {
          const Quad band = hn::Max(in(4), hn::Mul(hn::Abs(in(5)), in(6)));
          return hn::IfThenElse(hn::Gt(hn::Sub(in(2), in(3)), band), in(0), in(1));
        });
        continue;
      }
      switch (instruction.op) {
        case LoopOp::kAdd: run([](Quad a, Quad b, Quad) HWY_ATTR { return hn::Add(a, b); }); break;
        case LoopOp::kSubtract: run([](Quad a, Quad b, Quad) HWY_ATTR { return hn::Sub(a, b); }); break;
        case LoopOp::kMultiply: run([](Quad a, Quad b, Quad) HWY_ATTR { return hn::Mul(a, b); }); break;
        case LoopOp::kMin: run([](Quad a, Quad b, Quad) HWY_ATTR { return hn::Min(a, b); }); break;
        case LoopOp::kMax: run([](Quad a, Quad b, Quad) HWY_ATTR { return hn::Max(a, b); }); break;
        case LoopOp::kSqrt: run([](Quad a, Quad, Quad) HWY_ATTR { return hn::Sqrt(a); }); break;
        case LoopOp::kFloor: run([](Quad a, Quad, Quad) HWY_ATTR { return hn::Floor(a); }); break;
        case LoopOp::kWiden:
          run([](Quad a, Quad b, Quad c) HWY_ATTR { return hn::Max(a, hn::Mul(hn::Abs(b), c)); });
          break;
        case LoopOp::kDivide:
          run([&](Quad a, Quad b, Quad c) HWY_ATTR { return hn::IfThenZeroElse(hn::Eq(c, zero), hn::Div(a, b)); });
          break;
        case LoopOp::kGreater:
          run([&](Quad a, Quad b, Quad c) HWY_ATTR { return hn::IfThenElseZero(hn::Gt(hn::Sub(a, b), c), one); });
          break;
        case LoopOp::kSelect:
          run([&](Quad a, Quad b, Quad c) HWY_ATTR { return hn::IfThenElse(hn::Eq(c, zero), b, a); });
          break;
        case LoopOp::kLog:
          for (std::ptrdiff_t quad = offset; quad < kQuads * kQuadStride; quad += kQuadStride) {
            for (std::ptrdiff_t i = quad; i < quad + 4; ++i) instruction.out[i] = std::log(instruction.in[0][i]);
          }
          break;
        default: run([](Quad a, Quad, Quad) HWY_ATTR { return a; });
      }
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

class LoopRunner {
 public:
  LoopRunner(const plan::LoopBody& body, std::span<LoopLane> lanes, double* registers)
      : body_(body), lanes_(lanes), quads_((static_cast<int>(lanes.size()) + 3) / 4), registers_(body.steps.size()) {
    for (std::size_t step = 0; step < registers_.size(); ++step) registers_[step] = registers + step * kLoopStepSize;
    // The carried values come first. Each is computed straight into its own next bar.
    for (std::size_t carried = 0; carried < body.next.size(); ++carried)
      registers_[body.next[carried]] = registers_[carried] + 4;
    for (int index = 0; index < body.source_count; ++index) bind_source(index);
    compile();
  }

  void run(const Tile& tile) {
    for_each_carried([&](LoopLane& lane, std::size_t carried, double* slot) { *slot = lane.carried[carried]; });
    int next_start = start_after(tile.begin - 1);
    for (int first = 0; first < tile.count; first += kLoopBlock) {
      load_inputs(first);
      int bar = 0;
      for (; next_start < tile.begin + first + kLoopBlock; next_start = start_after(next_start)) {
        const int start = next_start - tile.begin - first;
        run_bars(std::exchange(bar, start), start);
        for_each_carried([&](LoopLane& lane, std::size_t carried, double* slot) {
          if (lane.start == next_start) slot[4 * start] = lane.seeds[carried][first + start];
        });
      }
      run_bars(bar, kLoopBlock);
      store_outputs(first);
    }
    // The bar after the tile is what kNext reads at the tile's last.
    for_each_carried([&](LoopLane& lane, std::size_t carried, double* slot) {
      lane.outputs[carried][tile.count] = lane.carried[carried] = *slot;
    });
  }

 private:
  double* slot_of(std::size_t step, std::size_t lane) const {
    return registers_[step] + lane / 4 * kQuadStride + lane % 4;
  }
  /// A quad's spare lanes repeat the last loop.
  LoopLane& lane_at(std::size_t lane) const { return lanes_[std::min(lane, lanes_.size() - 1)]; }

  template <class Visit>
  void for_each_carried(Visit visit) {
    for (std::size_t carried = 0; carried < body_.next.size(); ++carried) {
      for (int lane = 0; lane < 4 * quads_; ++lane) visit(lane_at(lane), carried, slot_of(carried, lane));
    }
  }

  int start_after(int bar) const {
    int next = std::numeric_limits<int>::max();
    for (const LoopLane& lane : lanes_) next = lane.start > bar ? std::min(next, lane.start) : next;
    return next;
  }

  /// Four columns and their place in a register.
  struct Transfer {
    std::array<double*, 4> columns;
    double* slot;
  };

  void bind_source(int index) {
    const plan::LoopStep& step = body_.steps[index];
    for (int first = 0; first < 4 * quads_; first += 4) {
      Transfer transfer{.slot = slot_of(index, first)};
      for (int i = 0; i < 4; ++i) {
        const LoopLane& lane = lane_at(first + i);
        if (step.op == plan::LoopOp::kConstant) {
          for (int bar = 0; bar < kLoopBlock; ++bar) transfer.slot[4 * bar + i] = lane.constants[step.in[0]];
        } else {
          transfer.columns[i] = (step.op == plan::LoopOp::kInput ? lane.inputs : lane.outputs)[step.in[0]];
        }
      }
      if (step.op != plan::LoopOp::kConstant)
        (step.op == plan::LoopOp::kInput ? inputs_ : outputs_).push_back(transfer);
    }
  }

  // From the last step back, so that steps that were folded into a select, and have no other reader, drop out.
  void compile() {
    std::vector<char> is_read(registers_.size());
    for (const int step : body_.next) is_read[step] = 1;
    for (int index = static_cast<int>(registers_.size()) - 1; index >= body_.source_count; --index) {
      if (is_read[index] == 0) continue;
      const plan::LoopStep &step = body_.steps[index], &test = body_.steps[step.in[2]];
      Instruction& instruction = program_.emplace_back(Instruction{step.op, registers_[index]});
      const auto read = [&](std::initializer_list<int> operands) {
        std::transform(operands.begin(), operands.end(), instruction.in.begin(), [&](int operand) {
          is_read[operand] = 1;
          return registers_[operand];
        });
      };
      if (step.op == plan::LoopOp::kSelect && test.op == plan::LoopOp::kGreater &&
          body_.steps[test.in[2]].op == plan::LoopOp::kWiden) {
        const plan::LoopStep& band = body_.steps[test.in[2]];
        read({step.in[0], step.in[1], test.in[0], test.in[1], band.in[0], band.in[1], band.in[2]});
      } else {
        read({step.in[0], step.in[1], step.in[2]});
      }
    }
    std::reverse(program_.begin(), program_.end());
  }

  void run_bars(int from, int to) const {
    (quads_ == 1   ? interpret<1>
     : quads_ == 2 ? interpret<2>
     : quads_ <= 4 ? interpret<4>
                   : interpret<kLoopQuads>)(program_, from, to);
  }

  void load_inputs(std::ptrdiff_t first) const {
    for (const Transfer& input : inputs_) {
      const std::array<double*, 4> from = input.columns;
      double* const slot = input.slot;
#pragma GCC unroll 4
      for (int bar = 0; bar < kLoopBlock; bar += 4) {
        const auto at = [&](int i) { return from[i] + first + bar; };
        transpose({at(0), at(1), at(2), at(3)},
                  {slot + 4 * bar, slot + 4 * bar + 4, slot + 4 * bar + 8, slot + 4 * bar + 12});
      }
    }
  }

  /// Also moves the carried values round to the next block's first bar.
  void store_outputs(std::ptrdiff_t first) const {
    for (const Transfer& output : outputs_) {
      const std::array<double*, 4> to = output.columns;
      double* const slot = output.slot;
#pragma GCC unroll 4
      for (int bar = 0; bar < kLoopBlock; bar += 4) {
        const auto at = [&](int i) { return to[i] + first + bar; };
        transpose({slot + 4 * bar, slot + 4 * bar + 4, slot + 4 * bar + 8, slot + 4 * bar + 12},
                  {at(0), at(1), at(2), at(3)});
      }
      std::memcpy(slot, slot + 4 * kLoopBlock, 4 * sizeof(double));
    }
  }

  const plan::LoopBody& body_;
  std::span<LoopLane> lanes_;
  int quads_;
  std::vector<double*> registers_;
  std::vector<Transfer> inputs_;
  std::vector<Transfer> outputs_;
  std::vector<Instruction> program_;
};

inline void run_loops(const plan::LoopBody& body, std::span<LoopLane> lanes, const Tile& tile, double* registers) {
  LoopRunner(body, lanes, registers).run(tile);
}

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
