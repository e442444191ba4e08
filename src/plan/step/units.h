#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "language/constants.h"
#include "language/program.h"

namespace backsweep::plan {

/// The expressions of one step program. They depend on the same parameters, so no other row could share any of them.
struct StepUnit {
  std::uint64_t parameters = 0;
  /// Operands first: cycles, what follows from them, and the arithmetic that feeds them.
  std::vector<ExprId> members;
  std::vector<ExprId> inputs;  ///< The members' other operands.
  /// The members that take memory: each kKept, and lags that are too long to carry or of a length that varies.
  std::vector<ExprId> rings;
  bool is_live = false;  ///< Whether it is one loop or kRecall, for unfinished candles.
};

struct StepUnits {
  StepUnits(const Program& program, const Constants& constants);

  std::vector<StepUnit> units;
  /// What the account asks for at each close: all that reads it, and the arithmetic that differs from row to row. Those
  /// of `Program::decisions` that are no members are inputs.
  StepUnit decisions;
  /// By expression: the unit that alone can give its value, or -1. Feeding arithmetic can also be made a column.
  std::vector<int> owners;
  std::vector<int> live_owners;  ///< The same inside `htf_live`, where the finished candles carry the cycles.
};

/// The first bar at which the operands that a member waits for are defined, given `firsts` of those before it, by
/// expression.
int first_of_member(const Program& program, ExprId id, std::span<const int> firsts);

/// Whether a member must be told its first bar: it begins a group, or is a kKept.
bool has_start(const Program& program, ExprId id);

/// How many of those are among the decisions.
int account_cycles(const Program& program);

/// The longest lag that a step program carries itself.
inline constexpr int kLongestStepLag = 4;

}  // namespace backsweep::plan
