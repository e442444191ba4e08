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
  void sort_as_floats();

  double tie_band_;
  // A float that sorts as a whole number, above a symbol.
  std::vector<std::uint64_t> keys_, moved_;
};

}  // namespace backsweep::cpu
