#pragma once

#include <deque>
#include <utility>

#include "backend/cpu/columns/tile_runner.h"
#include "backend/cpu/portfolio/panels.h"

namespace backsweep::cpu {

/// Fills the panels of one stage's formulas from those of their operands.
class Formulas {
 public:
  Formulas(Panels& panels, int stage, const Kernels& kernels);

  /// Brings them up to that time, on every thread.
  void advance(int end_time);

 private:
  /// Some of them, for one thread.
  struct Part {
    explicit Part(plan::FormulaPlan planned) : formulas(std::move(planned)), schedule(formulas.plan) {}

    plan::FormulaPlan formulas;
    Schedule schedule;
  };

  void run(const Part& part, int first_row, int end_row, Workspace& workspace);

  Panels& panels_;
  const Kernels& kernels_;
  std::deque<Part> parts_;
  int end_row_ = 0;
};

}  // namespace backsweep::cpu
