#pragma once

#include <string>
#include <vector>

namespace backsweep {

/// A strategy's parameter, or a Pine script's input, and the values it takes.
struct Parameter {
  std::string name;
  std::vector<double> values;
  /// In place of the numbers, for one that chooses among named things: {"SMA", "EMA"}, {"true"}, {"2024-01-31"}.
  std::vector<std::string> labels;
};

}  // namespace backsweep
