#include "backend/cpu/step/code.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/components.h"
#include "plan/slot_pool.h"

namespace backsweep::cpu {
namespace {

using plan::kNoStep;
using plan::StepId;
using plan::StepOp;
using plan::StepProgram;

// A step can be computed into the next bar of only one carried value, and a source or an unchanging step into none.
void copy_where_needed(StepProgram& program, std::vector<bool>& is_unchanging) {
  std::vector<bool> is_taken = is_unchanging;
  for (std::size_t id = 0; id < is_taken.size(); ++id) {
    if (program.steps[id].op != StepOp::kCarried) continue;
    const StepId next = program.steps[id].in[0];
    if (is_taken[next] || program.steps[next].is_source()) {
      program.steps[id].in[0] = static_cast<StepId>(program.steps.size());
      program.steps.push_back({.op = StepOp::kCopy, .in = {next, kNoStep, kNoStep}});
      is_unchanging.push_back(false);
    }
    is_taken[next] = true;
  }
}

// Gives each statement all its operands: without a block it applies to all lanes, and a block repeats for none.
void complete_statements(StepProgram& program, std::vector<bool>& is_unchanging) {
  const auto never = static_cast<StepId>(program.steps.size()), always = never + 1;
  for (plan::Step& step : program.steps) {
    StepId& flag = step.in[step.op == StepOp::kEnd ? 1 : 2];
    if (step.is_statement() && flag == kNoStep) flag = step.op == StepOp::kEnd ? never : always;
  }
  program.steps.push_back({.is_flag = true});
  program.steps.push_back({.is_flag = true, .bits = ~std::uint64_t{0}});
  is_unchanging.resize(program.steps.size(), true);
}

// Even phases take a block at once, and odd ones, which hold the cycles, go bar by bar.
std::vector<std::vector<StepId>> order_in_phases(const StepProgram& program) {
  if (program.has_statements()) {
    std::vector<StepId> all(program.steps.size());
    std::iota(all.begin(), all.end(), 0);
    return {{}, all};
  }
  std::vector<std::vector<StepId>> phases;
  std::vector<int> phase_of(program.steps.size());
  const auto place = [&](std::span<const StepId> members) {
    int phase = 0;
    for (const StepId id : members) {
      for (const StepId operand : program.steps[id].in)
        phase = std::max(phase, operand == kNoStep ? 0 : phase_of[operand]);
    }
    phase += (phase % 2 == 1) == (members.size() > 1) ? 0 : 1;
    phases.resize(std::max<std::size_t>(phases.size(), phase + 1));
    for (const StepId id : members) phases[phase_of[id] = phase].push_back(id);
  };
  ComponentSearch components(program.steps.size());
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    components.search(id, [&](StepId step) { return program.steps[step].in; }, place);
  }
  return phases;
}

class Assembler {
 public:
  Assembler(StepProgram program, StepCode& code)
      : program_(std::move(program)), code_(code), is_unchanging_(plan::find_unchanging(program_)) {
    const bool has_statements = program_.has_statements();
    const auto readers = has_statements ? plan::find_readers(program_) : std::vector<std::vector<StepId>>();
    if (has_statements) complete_statements(program_, is_unchanging_);
    copy_where_needed(program_, is_unchanging_);
    places_.resize(program_.steps.size(), {-1});
    readers_.resize(program_.steps.size());
    for (const plan::Step& step : program_.steps) {
      for (const StepId operand : step.in) {
        if (operand != kNoStep) ++readers_[operand];
      }
    }
    for (const StepId output : program_.outputs) ++readers_[output];
    // What a block that repeats reads from outside keeps its register.
    for (std::size_t id = 0; id < readers.size(); ++id) {
      const auto last = static_cast<std::size_t>(readers[id].empty() ? 0 : readers[id].back());
      if (last < readers.size() && program_.steps[last].op == StepOp::kEnd) ++readers_[id];
    }
    is_fused_.resize(program_.steps.size());
    if (!has_statements) find_fused();
  }

  void run() {
    for (StepId id = 0; id < std::ssize(places_); ++id) keep_register(id);
    for (const std::vector<StepId>& steps : order_in_phases(program_)) {
      StepCode::Phase& phase = code_.phases.emplace_back();
      phase.is_bar_by_bar = code_.phases.size() % 2 == 0;
      for (const StepId id : steps) {
        if (!program_.steps[id].is_source() && !is_unchanging_[id] && !is_fused_[id])
          phase.instructions.push_back(assemble(id));
      }
      link_blocks(phase.instructions);
    }
    for (const StepId output : program_.outputs)
      code_.outputs.push_back({places_[output], program_.steps[output].is_flag});
    code_.registers = pool_.size();
  }

 private:
  static void link_blocks(std::vector<Instruction>& instructions) {
    std::vector<int> open;
    for (int at = 0; at < std::ssize(instructions); ++at) {
      if (instructions[at].op == StepOp::kIf) open.push_back(at);
      if (instructions[at].op != StepOp::kEnd) continue;
      instructions[open.back()].jump = at - open.back();
      instructions[at].jump = open.back() - at;
      open.pop_back();
    }
  }

  void find_fused() {
    for (const plan::Step& step : program_.steps) {
      const StepId flag = step.in[2];
      if (step.op != StepOp::kSelect || is_unchanging_[flag]) continue;
      is_fused_[flag] = program_.steps[flag].op == StepOp::kGreater && readers_[flag] == 1;
    }
  }

  // Sources and unchanging steps hold theirs for the whole run.
  void keep_register(StepId id) {
    const plan::Step& step = program_.steps[id];
    if (!step.is_source() && !is_unchanging_[id]) return;
    ++readers_[id];
    if (!step.is_source()) {
      places_[id] = {pool_.take()};
      return code_.unchanging.push_back(assemble(id));
    }
    places_[id] = {pool_.take()};
    if (step.op == StepOp::kCarried) places_[step.in[0]] = {places_[id].number, true};
    code_.sources.push_back({id, step, places_[id], step.op == StepOp::kStarting ? places_[step.in[0]] : Register()});
  }

  Instruction assemble(StepId id) {
    const plan::Step& step = program_.steps[id];
    Instruction instruction{step.op, step.op == StepOp::kSelect && is_fused_[step.in[2]]};
    std::vector<StepId> operands(step.in.begin(), step.in.end());
    if (instruction.compares) {
      const auto& compared = program_.steps[operands.back()].in;
      operands.pop_back();
      operands.insert(operands.end(), compared.begin(), compared.end());
    }
    std::erase(operands, kNoStep);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      instruction.in[i] = places_[operands[i]];
      if (--readers_[operands[i]] == 0) pool_.give_back(instruction.in[i].number);
    }
    const bool has_subject = step.op == StepOp::kRead || step.op == StepOp::kAssign || step.op == StepOp::kEnd;
    instruction.subject = has_subject ? program_.steps[step.in[0]] : step;
    if (!step.has_value()) return instruction;
    if (places_[id].number < 0) places_[id] = {pool_.take()};
    instruction.out = places_[id];
    return instruction;
  }

  StepProgram program_;
  StepCode& code_;
  std::vector<bool> is_unchanging_;
  std::vector<bool> is_fused_;
  std::vector<int> readers_;  // Those still to come. A carried value or an output never comes, so its step stays.
  std::vector<Register> places_;
  plan::SlotPool pool_;
};

}  // namespace

StepCode::StepCode(StepProgram steps) : program(std::move(steps)) { Assembler(program, *this).run(); }

}  // namespace backsweep::cpu
