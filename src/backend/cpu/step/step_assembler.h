#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "backend/cpu/step/symbol_assembler.h"
#include "backend/cpu/step/vector_registers.h"

namespace backsweep::cpu {

/// Knows where each step's value lies, and writes the instructions of a single step. The bar is in rsi and the origin
/// in rcx. r10 and r11 hold the places of this bar and the next in a table.
class StepAssembler : protected SymbolAssembler, private VectorRegisters::Memory {
 protected:
  /// `is_shared` is as for MachineCode::compile.
  StepAssembler(std::size_t bytes, const plan::StepProgram& program, int lane_count,
                const std::vector<bool>& is_shared);

  /// Writes the function MachineCode::prepare.
  void write_preparation();
  /// Leaves a step's value in `out`.
  void write_value(plan::StepId id, const Vector& out);
  /// Writes a step's value to an output.
  void write_output(std::size_t slot, plan::StepId id);
  void store(const plan::Step& step);

  /// Whether a step of logic is left to the one after it, which alone reads it, to be done in the same instruction.
  bool joins_next(plan::StepId id) const { return id >= 0 && joins_next_[id]; }

  Xbyak::Address own_cell(plan::StepId id) const {
    return steps_[id].op == plan::StepOp::kSymbolVariable ? symbol_variable(steps_[id].slot) : cell(Frame::step(id));
  }
  Xbyak::Address cell_of(plan::StepId id) const {
    return own_cell(registers_.is_read_in_place(id) ? steps_[id].in[0] : id);
  }

  Vector step_vector(int number) const { return vector(kSpareVectors + number); }
  Vector sum_vector(std::ptrdiff_t number) const { return vector(vector_count() - 1 - static_cast<int>(number)); }
  std::optional<Vector> register_of(plan::StepId id) const {
    if (const int held = registers_.holding(id); held >= 0) return step_vector(held);
    const auto sum = std::ranges::find(sums_, registers_.is_read_in_place(id) ? steps_[id].in[0] : id);
    return sum == sums_.end() ? std::nullopt : std::optional(sum_vector(sum - sums_.begin()));
  }
  void save(plan::StepId id, const Vector& from) { vmovapd(own_cell(id), from); }
  void save(plan::StepId id, int from) override { save(id, step_vector(from)); }
  void restore(plan::StepId id, int to) override { vmovapd(step_vector(to), cell_of(id)); }

  /// The register that holds a step, or else `otherwise`, loaded with it.
  Vector in_register(plan::StepId id, const Vector& otherwise) {
    if (const auto held = register_of(id)) return *held;
    vmovapd(otherwise, cell_of(id));
    return otherwise;
  }

  /// Calls `use` with a step's register or, failing that, its cell.
  template <class Use>
  void anywhere(plan::StepId id, Use use) {
    const auto held = register_of(id);
    held ? use(*held) : use(cell_of(id));
  }

  /// These two hold what an instruction needs for a moment, and the other vectors hold steps.
  const Vector first_ = vector(0);
  const Vector second_ = vector(1);
  const std::vector<plan::Step>& steps_;
  std::vector<bool> is_unchanging_;
  std::vector<plan::StepId> sums_;  ///< The variables that `sum_vector` holds.
  VectorRegisters registers_;

 private:
  static constexpr int kSpareVectors = 2;

  Xbyak::Address all_but_sign() const { return cell(frame().first_spare); }
  Xbyak::Address all_bits() const { return cell(frame().first_spare + 1); }
  Xbyak::Address sign_bit() const { return cell(frame().first_spare + 4); }
  Xbyak::Address spare() const { return cell(frame().first_spare + 2); }

  void find_joined();
  void find_items(const plan::Step& step);
  Xbyak::Address item_of(const plan::Step& step, int lane);
  Xbyak::Address bar_of(std::size_t index, int lane);
  void bar_number(const Vector& out);
  void load(const plan::Step& step, const Vector& out);
  void read_table(const plan::Step& step, const Vector& out);
  void read(plan::StepId id, const Vector& out);
  void compute_joined(plan::StepId id, const Vector& out);
  void compute(const plan::Step& step, const Vector& out);

  std::vector<bool> is_shared_;
  std::vector<bool> joins_next_;
};

}  // namespace backsweep::cpu
