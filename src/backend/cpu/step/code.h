#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "backend/cpu/step/machine_code.h"
#include "plan/step/program.h"

// A cycle cannot be split in time, so the lanes of a vector hold different rows. A register holds one step for a block
// of bars, as [bar][lane]. Only the steps of a cycle go bar by bar; the others take a whole block at once.

namespace backsweep::cpu {

inline constexpr int kMostStepLanes = 32;
/// Bars times lanes. A program's registers should stay in the nearest cache.
inline constexpr int kBlockSize = 128;
/// A carried value also has the bar after the block.
inline constexpr int kRegisterSize = kBlockSize + kMostStepLanes;

struct Register {
  int number = 0;
  bool is_next_bar = false;  ///< What a carried value will be is computed straight into its next bar.
};

struct Instruction {
  plan::StepOp op = plan::StepOp::kCopy;
  /// A kSelect whose flag is a kGreater that nothing else reads takes that step's operands after its own two.
  bool compares = false;
  Register out;
  std::array<Register, 5> in{};  ///< A statement's last is the flag of the lanes that it applies to.
  int jump = 0;                  ///< From a kIf to its kEnd, and back.
  /// The variable that it reads or sets, the block that it ends, or else its own step.
  plan::Step subject;
};

/// A step program in the order in which it is interpreted, with its registers.
struct StepCode {
  explicit StepCode(plan::StepProgram steps);

  struct Source {
    plan::StepId id;
    plan::Step step;
    Register place;
    Register start;  ///< Of a kStarting.
  };
  struct Output {
    Register place;
    bool is_flag;
  };
  struct Phase {
    bool is_bar_by_bar = false;
    std::vector<Instruction> instructions;
  };

  std::vector<Source> sources;
  std::vector<Instruction> unchanging;
  std::vector<Phase> phases;
  std::vector<Output> outputs;
  int registers = 0;

  plan::StepProgram program;
  /// By the number of lanes, and which inputs they share.
  std::map<std::pair<int, std::vector<bool>>, std::unique_ptr<MachineCode>> compiled;
  std::vector<CacheLine> frame;
};

/// A program's code for the tiles in which a cycle starts, and the shorter one for those after.
struct StepCodes {
  explicit StepCodes(const plan::StepProgram& program) : starting(program), started(plan::once_started(program)) {}

  int registers() const { return std::max(starting.registers, started.registers); }

  StepCode starting;
  StepCode started;
};

/// Rows that run one program side by side. The lists are by slot, then lane. Spare lanes repeat the last row.
struct StepLanes {
  /// A column, or the words of a mask.
  struct Operand {
    double* column = nullptr;
    std::uint64_t* words = nullptr;
    std::uint64_t flip = 0;
  };

  StepCode& code_from(int bar) const { return bar <= last_start ? codes->starting : codes->started; }

  /// Its first and end words in a tile of `count` bars from `begin`.
  std::pair<int, int> words_in(int begin, int count) const {
    return {std::max(first_bar - begin, 0) / 64, (std::min(end_bar - begin, count) + 63) / 64};
  }

  /// Its first and end times in the stretch of a portfolio.
  std::pair<int, int> times() const {
    return {std::max(first_bar, symbols.first_time), std::min(end_bar, symbols.end_time)};
  }

  StepCodes* codes = nullptr;
  int used = 0;
  int width = 0;  ///< A power of two, from a vector or 4 up to kMostStepLanes.
  int last_start = 0;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<double> constants;
  std::vector<double> carried;

  // For a program with statements.
  int first_bar = 0;
  int end_bar = std::numeric_limits<int>::max();
  std::array<const double*, plan::kMostTables> tables{};
  std::vector<double*> memory;  ///< By lane.
  SymbolStretch symbols;        ///< For one that walks them.
};

}  // namespace backsweep::cpu
