#ifdef __x86_64__
#include "backend/cpu/step/step_assembler.h"

#include <bit>
#include <stdexcept>

namespace backsweep::cpu {

using plan::kNoStep;
using plan::Step;
using plan::StepId;
using plan::StepOp;

namespace {

/// A few of the variables that a walk over a set of symbols adds to. They are kept in the last vectors, since each
/// symbol would otherwise wait for the one before to store them.
std::vector<StepId> find_sums(const plan::StepProgram& program) {
  constexpr std::size_t kMostSums = 3;
  std::vector<StepId> sums;
  for (const Step& step : program.steps) {
    if (step.op == StepOp::kAssign && step.in[2] != kNoStep && program.steps[step.in[2]].walk() == plan::Walk::kSet &&
        program.steps[step.in[0]].op == StepOp::kVariable && sums.size() < kMostSums &&
        std::ranges::count(sums, step.in[0]) == 0)
      sums.push_back(step.in[0]);
  }
  return sums;
}

}  // namespace

StepAssembler::StepAssembler(std::size_t bytes, const plan::StepProgram& program, int lane_count,
                             const std::vector<bool>& is_shared)
    : SymbolAssembler(bytes, program, lane_count),
      steps_(program.steps),
      is_unchanging_(plan::find_unchanging(program)),
      sums_(find_sums(program)),
      registers_(program, vector_count() - kSpareVectors - static_cast<int>(sums_.size()), *this),
      is_shared_(is_shared) {
  find_joined();
}

void StepAssembler::write_value(StepId id, const Vector& out) {
  if (steps_[id].op == StepOp::kInput) return read(id, out);
  joins_next(id - 1) ? compute_joined(id, out) : compute(steps_[id], out);
}

void StepAssembler::write_preparation() {
  splat(first_, ~std::uint64_t{0} >> 1);
  vmovapd(all_but_sign(), first_);
  splat(first_, ~std::uint64_t{0});
  vmovapd(all_bits(), first_);
  splat(first_, std::uint64_t{1} << 63);
  vmovapd(sign_bit(), first_);
  for (StepId id = 0; id < std::ssize(steps_); ++id) {
    if (!is_unchanging_[id] || steps_[id].op == StepOp::kConstant) continue;
    compute(steps_[id], step_vector(0));
    save(id, 0);
  }
  vzeroupper();
  ret();
}

// Leaves the items of a statement in a cell of their own, and in r9 a bit for each lane that it applies to.
void StepAssembler::find_items(const Step& step) {
  store_whole_numbers(cell(frame().first_spare + 3), in_register(step.in[0], first_));
  step.in[2] == kNoStep ? mov(r9d, 255) : lane_bits(r9d, in_register(step.in[2], second_));
}

// One lane's item. If the statement does not apply to the lane, that is a spare one.
Xbyak::Address StepAssembler::item_of(const Step& step, int lane) {
  mov(eax, ptr[rdi + (frame().first_spare + 3) * cell_bytes() + lane * sizeof(std::int32_t)]);
  mov(r8, step.op == StepOp::kLookUp ? cell(frame().tables(), step.slot) : cell(frame().memory(), lane));
  lea(r8, ptr[r8 + rax * sizeof(double)]);
  lea(rax, spare());
  test(r9d, 1 << lane);
  cmovz(r8, rax);
  return ptr[r8];
}

void StepAssembler::load(const Step& step, const Vector& out) {
  find_items(step);
  load_lanes(out, [&](int lane) { return item_of(step, lane); });
}

void StepAssembler::store(const Step& step) {
  find_items(step);
  store_lanes(in_register(step.in[1], first_), [&](int lane) { return item_of(step, lane); });
}

void StepAssembler::bar_number(const Vector& out) {
  lea(rax, ptr[rsi + rcx]);
  vxorpd(xmm0, xmm0, xmm0);
  vcvtsi2sd(xmm0, xmm0, rax);
  vbroadcastsd(out, xmm0);
}

void StepAssembler::read_table(const Step& step, const Vector& out) {
  mov(rax, cell(frame().tables(), step.slot));
  vbroadcastsd(out, ptr[rax + (step.bits == 0 ? r10 : r11) * sizeof(double)]);
}

// This bar of the column whose address a lane of a cell holds.
Xbyak::Address StepAssembler::bar_of(std::size_t index, int lane) {
  mov(rax, cell(index, lane));
  return ptr[rax + rsi * sizeof(double)];
}

void StepAssembler::read(StepId id, const Vector& out) {
  const std::size_t source = frame().input(steps_[id].slot);
  if (steps_[id].is_flag) {
    vmovapd(out, cell(source));
    vpsrlq(first_, out, 1);
    vmovapd(cell(source), first_);
    return vpsllq(out, out, 63);
  }
  if (is_shared_[steps_[id].slot]) return vbroadcastsd(out, bar_of(source, 0));
  load_lanes(out, [&](int lane) { return bar_of(source, lane); });
}

void StepAssembler::write_output(std::size_t slot, StepId id) {
  const Vector value = in_register(id, first_);
  const std::size_t target = frame().output(slot);
  if (steps_[id].is_flag) {
    vandpd(first_, value, sign_bit());
    vmovapd(second_, cell(target));
    vpsrlq(second_, second_, 1);
    vorpd(first_, first_, second_);
    return vmovapd(cell(target), first_);
  }
  store_lanes(value, [&](int lane) { return bar_of(target, lane); });
}

void StepAssembler::find_joined() {
  const auto is_logic = [&](StepId id) {
    return !is_unchanging_[id] && steps_[id].op >= StepOp::kAnd && steps_[id].op <= StepOp::kAndNot;
  };
  joins_next_.resize(steps_.size());
  for (StepId id = 0; id + 1 < std::ssize(steps_) && has_ternary_logic(); ++id) {
    joins_next_[id] = !joins_next(id - 1) && is_logic(id) && is_logic(id + 1) && registers_.is_read_only_by(id, id + 1);
  }
}

void StepAssembler::compute_joined(StepId id, const Vector& out) {
  const Step &inner = steps_[id - 1], &outer = steps_[id];
  const bool inner_is_first = outer.in[0] == id - 1;
  const auto apply = [](StepOp op, int a, int b) {
    return op == StepOp::kOr ? a | b : a & (op == StepOp::kAnd ? b : ~b);
  };
  // The instruction takes a table of truth, which follows from those of its three operands.
  constexpr int kOther = 0xf0, kLeft = 0xcc, kRight = 0xaa;
  const int own = apply(inner.op, kLeft, kRight),
            table = inner_is_first ? apply(outer.op, own, kOther) : apply(outer.op, kOther, own);
  copy(first_, in_register(outer.in[inner_is_first ? 1 : 0], first_));
  const Vector left = in_register(inner.in[0], second_);
  anywhere(inner.in[1], [&](const auto& right) { vpternlogq(first_, left, right, table); });
  copy(out, first_);
}

// `out` may be an operand's register, so only the last instruction writes it.
void StepAssembler::compute(const Step& step, const Vector& out) {
  // Only the second operand may be in memory.
  const bool commutes =
      step.op == StepOp::kAdd || step.op == StepOp::kMultiply || step.op == StepOp::kAnd || step.op == StepOp::kOr;
  const int first = commutes && !register_of(step.in[0]) ? 1 : 0;
  const StepId a = step.in[first], b = step.in[1 - first], c = step.in[2];
  const auto binary = [&](auto instruction) {
    const Vector left = in_register(a, first_);
    anywhere(b, [&](const auto& right) { instruction(left, right); });
  };
#define BACKSWEEP_BINARY(instruction) binary([&](const Vector& x, const auto& y) { instruction(out, x, y); })
  switch (step.op) {
    case StepOp::kLiteral: return splat(out, step.bits);
    case StepOp::kStarting:
      bar_number(first_);
      return anywhere(a, [&](const auto& start) { compare(out, first_, start, kAtMost); });
    case StepOp::kBar: return bar_number(out);
    case StepOp::kTable: return read_table(step, out);
    case StepOp::kOfSymbol:
      return read_of_symbol(step, step.symbol_value() >= plan::SymbolValue::kInputNow && is_shared_[step.slot], out);
    case StepOp::kLookUp:
    case StepOp::kLoad: return load(step, out);
    case StepOp::kIf:
      if (c == kNoStep) return copy(out, in_register(a, out));
      return anywhere(c, [&, own = in_register(a, first_)](const auto& outer) { vandpd(out, own, outer); });
    case StepOp::kRead:
    case StepOp::kCopy: return copy(out, in_register(a, out));
    case StepOp::kAdd: return BACKSWEEP_BINARY(vaddpd);
    case StepOp::kSubtract: return BACKSWEEP_BINARY(vsubpd);
    case StepOp::kMultiply: return BACKSWEEP_BINARY(vmulpd);
    case StepOp::kDivide: return BACKSWEEP_BINARY(vdivpd);
    case StepOp::kMin: return BACKSWEEP_BINARY(vminpd);
    case StepOp::kMax: return BACKSWEEP_BINARY(vmaxpd);
    case StepOp::kAnd: return BACKSWEEP_BINARY(vandpd);
    case StepOp::kOr: return BACKSWEEP_BINARY(vorpd);
    case StepOp::kAbs: return vandpd(out, in_register(a, first_), all_but_sign());
    case StepOp::kNot: return vxorpd(out, in_register(a, first_), all_bits());
    case StepOp::kSqrt: return vsqrtpd(out, in_register(a, first_));
    case StepOp::kFloor: return round_down(out, in_register(a, first_));
    case StepOp::kExponent:
      vpsrlq(first_, in_register(a, first_), 52);
      splat(second_, std::bit_cast<std::uint64_t>(0x1p52));
      vorpd(first_, first_, second_);
      splat(second_, std::bit_cast<std::uint64_t>(0x1p52 + 1023));
      return vsubpd(out, first_, second_);
    case StepOp::kFraction:
      vpsllq(first_, in_register(a, first_), 12);
      vpsrlq(first_, first_, 12);
      splat(second_, std::bit_cast<std::uint64_t>(1.0));
      return vorpd(out, first_, second_);
    case StepOp::kPowerOfTwo:
      splat(second_, std::bit_cast<std::uint64_t>(0x1p52 + 1023));
      vaddpd(first_, in_register(a, first_), second_);
      return vpsllq(out, first_, 52);
    case StepOp::kWiden: {
      // No magnitude is below 0.
      const Vector size = steps_[a].is_literal(0) ? out : second_;
      const bool has_factor = !steps_[c].is_literal(1);
      vandpd(has_factor ? second_ : size, in_register(b, second_), all_but_sign());
      if (has_factor) anywhere(c, [&](const auto& factor) { vmulpd(size, second_, factor); });
      if (size != out) vmaxpd(out, in_register(a, first_), second_);
      return;
    }
    case StepOp::kSelect: {
      const Vector otherwise = in_register(b, first_), flag = in_register(c, second_);
      return anywhere(a, [&](const auto& chosen) { select(out, flag, chosen, otherwise); });
    }
    case StepOp::kGreater:
    case StepOp::kAtMost: {
      const bool is_greater = step.op == StepOp::kGreater;
      if (const auto margin = register_of(c); margin && steps_[b].is_literal(0) && !register_of(a))
        return compare(out, *margin, cell_of(a), is_greater ? kLess : kAtLeast);
      if (!steps_[b].is_literal(0)) binary([&](const Vector& x, const auto& y) { vsubpd(first_, x, y); });
      const Vector gap = steps_[b].is_literal(0) ? in_register(a, first_) : first_;
      return anywhere(c, [&](const auto& margin) { compare(out, gap, margin, is_greater ? kGreater : kAtMost); });
    }
    case StepOp::kAndNot: {
      const Vector excluded = in_register(b, first_);
      return anywhere(a, [&](const auto& kept) { vandnpd(out, excluded, kept); });
    }
    default: throw std::logic_error("a source has no instructions");
  }
#undef BACKSWEEP_BINARY
}

}  // namespace backsweep::cpu
#endif
