#include "backend/cpu/step/machine_code.h"

#ifdef __x86_64__
#include <deque>
#include <stdexcept>
#include <utility>

#include "backend/cpu/step/step_assembler.h"

namespace backsweep::cpu {
namespace {

using plan::kNoStep;
using plan::Step;
using plan::StepId;
using plan::StepOp;

constexpr std::size_t kMostBytesOfAStep = 512;

std::size_t most_bytes_of(const plan::StepProgram& program) {
  return (program.steps.size() + program.outputs.size() + 4) * kMostBytesOfAStep;
}

// Writes the loop over the bars, and its blocks. The arguments stay where they arrive: the frame in rdi, the bar in
// rsi, the end in rdx and the origin in rcx.
class Compiler final : public MachineCode, private StepAssembler {
 public:
  Compiler(const plan::StepProgram& program, int lane_count, const std::vector<bool>& is_shared)
      : StepAssembler(2 * most_bytes_of(program), program, lane_count, is_shared),
        end_of_other_half_(most_bytes_of(program)),
        sets_blocks_aside_(!program.walks_symbols()) {
    prepare = getCurr<decltype(prepare)>();
    write_preparation();
    run = getCurr<decltype(run)>();
    write_loop(program);
    if (getSize() > most_bytes_of(program)) throw std::logic_error("the loop has run into the blocks set aside");
    setProtectModeRE();
  }

 private:
  void write_loop(const plan::StepProgram& program) {
    if (program.walks_symbols()) save_callers_registers();
    registers_.load_carried();
    for (int sum = 0; sum < std::ssize(sums_); ++sum) vmovapd(sum_vector(sum), own_cell(sums_[sum]));
    align(32);
    const Xbyak::Label next_bar = L();
    if (program.has_statements()) find_table_bars();
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      const Step& step = steps_[id];
      if (is_unchanging_[id] || step.is_kept() || step.op == StepOp::kSymbolVariable || registers_.is_read_in_place(id))
        continue;
      if (joins_next(id)) continue;
      if (!step.has_value()) {
        step.op == StepOp::kEnd ? end_block(id) : step.op == StepOp::kAssign ? assign(step) : store(step);
        continue;
      }
      const int number = registers_.begin_step(id);
      const Vector out = step_vector(number);
      write_value(id, out);
      registers_.end_step(id, number);
      if (step.op == StepOp::kIf) begin_block(id, out);
    }
    for (std::size_t slot = 0; slot < program.outputs.size(); ++slot) write_output(slot, program.outputs[slot]);
    carry();
    inc(rsi);
    cmp(rsi, rdx);
    jl(next_bar, T_NEAR);
    registers_.save_carried();
    for (int sum = 0; sum < std::ssize(sums_); ++sum) save(sums_[sum], sum_vector(sum));
    if (program.walks_symbols()) restore_callers_registers();
    vzeroupper();
    ret();
  }

  bool is_always(StepId flag) const { return steps_[flag].op == StepOp::kLiteral && steps_[flag].bits != 0; }

  /// Whether a block runs for every lane whenever it runs at all.
  bool takes_all_lanes(StepId block) const {
    if (block == kNoStep) return true;
    const Step& step = steps_[block];
    return step.walk() == plan::Walk::kSet && takes_all_lanes(step.in[2]);
  }

  /// Goes on writing in the other half of the code: that of the loop, or that of the blocks which are set aside.
  void switch_halves() { setSize(std::exchange(end_of_other_half_, getSize())); }

  void begin_block(StepId id, const Vector& applies) {
    Block& block = blocks_.emplace_back();
    if (!is_always(steps_[id].in[0])) {
      test_lanes(applies);
      // Most bars skip the outermost blocks, and then run in a straight line.
      block.is_aside = sets_blocks_aside_ && blocks_.size() == 1;
      block.is_aside ? jnz(block.begin, T_NEAR) : jz(block.end, T_NEAR);
      if (block.is_aside) switch_halves();
    }
    steps_[id].walk() == plan::Walk::kNone ? L(block.begin) : begin_walk(steps_[id], block.begin, block.end);
    registers_.begin_block();
  }

  void end_block(StepId id) {
    const StepId applies = steps_[id].in[0], repeats = steps_[id].in[1];
    const bool may_stop = repeats != kNoStep && !is_always(repeats);
    if (may_stop) {
      const Vector before = in_register(applies, first_);
      anywhere(repeats, [&](const auto& flag) { vandpd(first_, before, flag); });
    }
    registers_.end_block(id);
    if (may_stop) {
      vmovapd(step_vector(registers_.holding(applies)), first_);
      test_lanes(first_);
      jnz(blocks_.back().begin, T_NEAR);
    } else if (repeats != kNoStep) {
      jmp(blocks_.back().begin, T_NEAR);
    }
    if (blocks_.back().is_aside) {
      jmp(blocks_.back().end, T_NEAR);
      switch_halves();
    }
    L(blocks_.back().end);
    blocks_.pop_back();
  }

  void assign(const Step& step) {
    Vector value = first_;
    if (takes_all_lanes(step.in[2])) {
      value = in_register(step.in[1], first_);
    } else {
      const Vector before = in_register(step.in[0], first_), applies = in_register(step.in[2], second_);
      anywhere(step.in[1], [&](const auto& chosen) { select(first_, applies, chosen, before); });
    }
    const auto held = register_of(step.in[0]);
    held ? copy(*held, value) : save(step.in[0], value);
    if (const Step& variable = steps_[step.in[0]]; variable.makes_a_set())
      mark(static_cast<int>(variable.bits) - 1, value);
  }

  /// Leaves this bar in r10 and the next in r11, but neither past the last.
  void find_table_bars() {
    mov(rax, cell(frame().last_bar()));
    for (const Xbyak::Reg64& bar : {r10, r11}) {
      lea(bar, ptr[rsi + rcx + (bar == r11 ? 1 : 0)]);
      cmp(bar, rax);
      cmovg(bar, rax);
    }
  }

  // A carried value that is another's next must be read before it changes, so those go by way of the stack.
  void carry() {
    std::vector<StepId> carried, late;
    for (StepId id = 0; id < std::ssize(steps_); ++id) {
      if (steps_[id].op == StepOp::kCarried)
        (steps_[steps_[id].in[0]].op == StepOp::kCarried ? late : carried).push_back(id);
    }
    const auto set = [&](StepId id, const Vector& value) {
      const int held = registers_.holding(id);
      held >= 0 ? vmovapd(step_vector(held), value) : save(id, value);
    };
    if (!late.empty()) sub(rsp, late.size() * cell_bytes());
    for (std::size_t i = 0; i < late.size(); ++i) {
      vmovupd(ptr[rsp + i * cell_bytes()], in_register(steps_[late[i]].in[0], first_));
    }
    for (const StepId id : carried) set(id, in_register(steps_[id].in[0], first_));
    for (std::size_t i = 0; i < late.size(); ++i) {
      vmovupd(first_, ptr[rsp + i * cell_bytes()]);
      set(late[i], first_);
    }
    if (!late.empty()) add(rsp, late.size() * cell_bytes());
  }

  struct Block {
    Xbyak::Label begin;
    Xbyak::Label end;
    bool is_aside = false;
  };

  std::size_t end_of_other_half_;
  bool sets_blocks_aside_;
  std::deque<Block> blocks_;  // Those that are open.
};

}  // namespace

std::unique_ptr<MachineCode> MachineCode::compile(const plan::StepProgram& program, int lanes,
                                                  const std::vector<bool>& is_shared) {
  try {
    return std::make_unique<Compiler>(program, lanes, is_shared);
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CANT_PROTECT && error != Xbyak::ERR_CANT_ALLOC) throw;
    return nullptr;
  }
}

}  // namespace backsweep::cpu
#else
std::unique_ptr<backsweep::cpu::MachineCode> backsweep::cpu::MachineCode::compile(
    const plan::StepProgram& /*program*/, int /*lanes*/, const std::vector<bool>& /*is_shared*/) {
  return nullptr;
}
#endif
