#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "backend/cpu/step/code.h"
#include "trading/account/runs.h"

namespace backsweep::cpu {

/// One thread's code for a batch's programs.
using AccountCodes = std::map<const trading::account::RunProgram*, StepCodes>;

/// Some rows' runs of one program in one window, side by side. The caller gives the lanes their code, inputs and
/// tables.
class AccountLanes {
 public:
  /// `constants_of` gives those of a row's decisions.
  AccountLanes(const trading::account::Runs& runs, const trading::account::RunProgram& program,
               const trading::Span& span, std::size_t rows, std::size_t width,
               const std::function<std::span<const double>(std::size_t row)>& constants_of);

  const double* results(std::size_t row) const { return lanes.memory[row] + first_result_; }

  StepLanes lanes;

 private:
  std::vector<double> memory_;
  int first_result_;
};

}  // namespace backsweep::cpu
