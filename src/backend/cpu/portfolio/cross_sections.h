#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backend/cpu/portfolio/panels.h"

namespace backsweep::cpu {

/// Fills the panels of cross-sections and orders from those of their operands.
class CrossSections {
 public:
  /// The plan's first bars must be known.
  explicit CrossSections(Panels& panels);

  /// Brings those of a stage up to that time, on every thread.
  void advance(int stage, int end_time);

 private:
  /// What is known of one source.
  struct Progress {
    int end_time = 0;
    std::vector<int> first_times;    ///< By symbol.
    std::array<double, 2> latest{};  ///< Of an `of`: the value and its scale.
  };

  bool has_bar(int symbol, int time) { return (has_bar_.words(time)[symbol] >> time % 64 & 1) != 0; }
  void copy_from_symbol(int source, int end_time);
  void compare_symbols(int source, int first_row, int end_row);

  Panels& panels_;
  const plan::PortfolioPlan& plan_;
  int symbols_;
  std::vector<Progress> progress_;  // By source.
  Panel has_bar_;
};

}  // namespace backsweep::cpu
