#pragma once

#include <cstddef>
#include <set>

#include "backend/cpu/step/machine_code.h"
#include "backend/cpu/step/vector_assembler.h"

namespace backsweep::cpu {

/// Writes the instructions that walk symbols. The symbol is in rbx, the address of its variables in r12, and its items
/// of a table and an input in r15 and rbp. r13 and r14 hold the place in the walk. The frame is in rdi.
class SymbolAssembler : protected VectorAssembler {
 protected:
  SymbolAssembler(std::size_t bytes, const plan::StepProgram& program, int lane_count)
      : VectorAssembler(bytes, lane_count), frame_(program, lane_count), variables_(program.symbol_variables) {
    for (const plan::Step& step : program.steps) {
      if (step.op == plan::StepOp::kOfSymbol && step.symbol_value() == plan::SymbolValue::kTableNow)
        tables_.insert(step.slot);
    }
  }

  const Frame& frame() const { return frame_; }
  std::size_t cell_bytes() const { return lanes() * sizeof(double); }
  Xbyak::Address cell(std::size_t index, int lane = 0) const {
    return ptr[rdi + index * cell_bytes() + lane * sizeof(double)];
  }
  Xbyak::Address symbol_variable(int slot) const { return ptr[r12 + slot * cell_bytes()]; }

  void save_callers_registers() {
    for (const Xbyak::Reg64& each : {rbx, rbp, r12, r13, r14, r15}) push(each);
  }
  void restore_callers_registers() {
    for (const Xbyak::Reg64& each : {r15, r14, r13, r12, rbp, rbx}) pop(each);
  }

  /// Jumping to `next` moves to another symbol, or after the last goes to `end`.
  void begin_walk(const plan::Step& block, Xbyak::Label& next, const Xbyak::Label& end) {
    walk_ = block.walk();
    walk_ == plan::Walk::kSet ? walk_set(block.slot, next, end) : walk_order(block.slot, next, end);
    imul(r12, rbx, static_cast<int>(variables_ * cell_bytes()));
    add(r12, field(offsetof(SymbolPlace, variables)));
    mov(r15, field(offsetof(SymbolPlace, table_item)));
    lea(r15, ptr[r15 + rbx * plan::kTimesOfABlock]);
    mov(rbp, field(offsetof(SymbolPlace, input_item)));
    add(rbp, rbx);
  }

  /// Puts the symbol in a set if the flag holds in any lane, and otherwise takes it out.
  void mark(int set, const Vector& flag) {
    mov(r8, rbx);
    shr(r8, 6);
    for (int earlier = 0; earlier < set; ++earlier) add(r8, field(offsetof(SymbolPlace, set_words)));
    shl(r8, 3);
    add(r8, field(offsetof(SymbolPlace, sets)));
    mov(rax, ptr[r8]);
    btr(rax, rbx);
    mov(r9, rax);
    bts(r9, rbx);
    test_lanes(flag);
    cmovnz(rax, r9);
    mov(ptr[r8], rax);
    // One that joins a set from an order will trade at the next time, on prices that no row may have read yet.
    if (walk_ != plan::Walk::kOrder || set != 0) return;
    for (const int table : tables_) fetch_next_time(table);
  }

  /// `is_shared` says whether all lanes have the same input.
  void read_of_symbol(const plan::Step& step, bool is_shared, const Vector& out) {
    using enum plan::SymbolValue;
    const plan::SymbolValue kind = step.symbol_value();
    if (kind == kNumber) {
      vxorpd(xmm0, xmm0, xmm0);
      vcvtsi2sd(xmm0, xmm0, rbx);
      return vbroadcastsd(out, xmm0);
    }
    if (step.is_flag) {
      mov(r8, field(offsetof(SymbolPlace, flag_item)));
      add(r8, rbx);
    }
    const bool is_table = kind == kTable || kind == kTableNow;
    const Xbyak::Reg64 item = step.is_flag ? r8 : kind == kTableNow ? r15 : kind == kInputNow ? rbp : rbx;
    const auto address_of = [&](int lane) {
      mov(rax, is_table ? cell(frame_.tables(), step.slot) : cell(frame_.input(step.slot), lane));
      return ptr[rax + item * sizeof(double)];
    };
    is_table || is_shared ? vbroadcastsd(out, address_of(0)) : load_lanes(out, address_of);
    if (kind == kTableNow && walk_ == plan::Walk::kSet) fetch_next_time(step.slot);
    if (step.is_flag) vpsllq(out, out, field(offsetof(SymbolPlace, flag_shift)));
  }

 private:
  Xbyak::Address field(std::size_t offset) const { return ptr[rdi + frame_.symbol_place() * sizeof(double) + offset]; }

  void fetch_next_time(int table) {
    mov(rax, field(offsetof(SymbolPlace, to_next_time)));
    add(rax, r15);
    mov(r8, cell(frame_.tables(), table));
    prefetcht0(ptr[r8 + rax * sizeof(double)]);
  }

  // r13 has the bits that are left of a word, and r14 the number of that word's first symbol.
  void walk_set(int set, Xbyak::Label& next, const Xbyak::Label& end) {
    Xbyak::Label next_word;
    mov(r14, -64);
    L(next_word);
    add(r14, 64);
    cmp(r14, field(offsetof(SymbolPlace, symbols)));
    jge(end, T_NEAR);
    mov(r8, r14);
    shr(r8, 6);
    for (int earlier = 0; earlier < set; ++earlier) add(r8, field(offsetof(SymbolPlace, set_words)));
    mov(rax, field(offsetof(SymbolPlace, sets)));
    mov(r13, ptr[rax + r8 * sizeof(std::uint64_t)]);
    L(next);
    tzcnt(rbx, r13);
    jc(next_word);
    blsr(r13, r13);
    add(rbx, r14);
  }

  // r14 has the address of the next entry, and r13 counts those that may follow.
  void walk_order(int input, Xbyak::Label& next, const Xbyak::Label& end) {
    mov(r14, cell(frame_.input(input)));
    mov(rax, field(offsetof(SymbolPlace, input_item)));
    lea(r14, ptr[r14 + rax * sizeof(std::uint16_t)]);
    mov(r13, field(offsetof(SymbolPlace, symbols)));
    L(next);
    dec(r13);
    js(end, T_NEAR);
    movzx(ebx, word[r14]);
    add(r14, sizeof(std::uint16_t));
    cmp(ebx, plan::kEndOfOrder);
    je(end, T_NEAR);
  }

  Frame frame_;
  int variables_;
  std::set<int> tables_;  // Those by time and symbol.
  plan::Walk walk_ = plan::Walk::kNone;
};

}  // namespace backsweep::cpu
