#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace backsweep::cpu {

/// Sorts symbols from the highest value down. Neighbours that tie form a group, which goes by name.
class Sorter {
 public:
  explicit Sorter(double tie_band) : tie_band_(tie_band) {}

  /// The symbols come in the order of their names. `values` and `scales` are by symbol.
  void sort(std::span<std::uint16_t> symbols, const double* values, const double* scales);

 private:
  void sort_by_value(std::span<std::uint16_t> symbols, const double* values);

  double tie_band_;
  std::vector<std::uint32_t> keys_;  // Each is a rounded value, above a symbol.
};

}  // namespace backsweep::cpu
