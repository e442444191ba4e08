#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace backsweep {

/// One parameter and the values it takes.
struct Axis {
  std::string name;
  std::vector<double> values;
  /// Of a parameter that chooses among named things: the name of each value, which is its position.
  std::vector<std::string> labels;
};

/// Reads the values of a `param` line: "5..30", "0.5..3 step 0.5", "50..400 count 8" or "10, 20, 4h".
/// Throws InputError, whose message starts with `what`.
std::vector<double> parse_values(std::string_view text, std::string_view what);

/// Every combination of the axes, the last changing fastest. It is index arithmetic, never a list, and knows nothing
/// of `require`.
class Grid {
 public:
  static constexpr std::uint64_t kMaxPoints = 1'000'000'000'000'000'000;

  /// Throws InputError for an empty axis or more than kMaxPoints. No axes make one point.
  explicit Grid(std::vector<Axis> axes);

  const std::vector<Axis>& axes() const { return axes_; }
  std::uint64_t size() const { return size_; }
  /// Writes the values of point `index`, one for each axis.
  void point(std::uint64_t index, std::span<double> values) const;

 private:
  std::vector<Axis> axes_;
  std::uint64_t size_ = 1;
};

}  // namespace backsweep
