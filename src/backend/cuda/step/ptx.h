#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "plan/step/program.h"

// Kernels are printed in the assembly language that NVIDIA's driver compiles. Nothing in them comes from the user's
// text but numbers, as bits.

namespace backsweep::cuda {

inline constexpr const char* kStepKernelName = "steps";

/// What every printed kernel takes first. The lists are by slot, then lane.
struct LaneArguments {
  /// The addresses of the inputs, then of the outputs. That of a mask that is read inverted has its lowest bit set.
  const std::uint64_t* operands;
  const double* constants;
  std::uint32_t count;
};

/// A lane's carried values are stored every so many bars, so that a rerun can tell when it has caught up.
inline constexpr int kMarkBars = 512;

struct CycleArguments {
  LaneArguments lanes;
  double* memory;  ///< By lane, then item.
  std::uint64_t memory_size;
  std::uint64_t* marks;  ///< By mark, then carried value, then lane. Null where one thread runs a whole lane.
  /// By mark, then lane: whether the launch before changed the values there, and whether this one did.
  const std::uint8_t* was_changed;
  std::uint8_t* is_changed;
  std::uint32_t words;
  std::uint32_t span;         ///< The marks that a thread covers.
  std::uint32_t span_before;  ///< Those in the launch before, which divide `span`. 0 makes each thread start afresh.
};

/// For a program with outputs. A block's `x` counts lanes and its `y` spans.
std::string print_cycle_ptx(const plan::StepProgram& program);

/// In each block.
inline constexpr int kRunThreads = 64;

struct RunArguments {
  LaneArguments lanes;  ///< In the place of outputs, each has the first bar to run and the one after its last.
  double* memory;       ///< By lane, then item.
  std::uint64_t memory_size;
  std::array<const double*, plan::kMostTables> tables;
  std::uint32_t last_bar;  ///< Of the data.
};

/// For a program without outputs, of which a thread runs a whole lane.
std::string print_run_ptx(const plan::StepProgram& program);

/// Few threads to a block spread a portfolio's few rows over more of the card.
inline constexpr int kPortfolioThreads = 32;

/// For one stretch of time, in which each lane has its own first and end times.
struct PortfolioArguments {
  RunArguments run;
  double* kept;         ///< The variables, from stretch to stretch: by slot, then lane.
  char* symbol_memory;  ///< By lane: the sets, in whole words of 64 bits, and then each symbol's variables.
  std::uint64_t symbol_bytes;
  const std::int32_t* decisions_before;  ///< By time.
  std::uint32_t symbols;
  std::uint32_t first_time;
};

/// For a program that walks symbols.
std::string print_portfolio_ptx(const plan::StepProgram& program);

inline std::string print_ptx(const plan::StepProgram& program) {
  if (program.walks_symbols()) return print_portfolio_ptx(program);
  return program.outputs.empty() ? print_run_ptx(program) : print_cycle_ptx(program);
}

}  // namespace backsweep::cuda
