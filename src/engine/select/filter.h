#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/setup/metric_menu.h"
#include "engine/setup/needs.h"

namespace backsweep {

/// `--where`: comparisons of metrics, parameters, numbers and labels, joined by `and` and `or` and grouped by
/// parentheses.
class Filter {
 public:
  static constexpr std::size_t kLongestText = 10'000;

  /// Empty text passes every row. The values of `more_columns` follow those of the parameters. Throws InputError.
  Filter(std::string_view text, const MetricMenu& menu, std::span<const std::string> more_columns = {});

  bool is_empty() const { return nodes_.empty(); }
  const Needs& needs() const { return needs_; }
  /// Whether it reads the parameter or further column at that place.
  bool reads(std::size_t column) const;
  /// No comparison holds for a metric that is NaN.
  bool passes(std::span<const double> parameters, const Outcome& outcome) const {
    return is_empty() || holds(nodes_.back(), parameters, outcome);
  }

 private:
  class Reader;

  struct Operand {
    enum class Kind : std::uint8_t { kNumber, kMetric, kParameter } kind = Kind::kNumber;
    std::size_t index = 0;
    double number = 0;
  };

  struct Node {
    enum class Kind : std::uint8_t { kComparison, kAll, kAny } kind = Kind::kComparison;
    Operand left, right;
    bool if_less = false, if_equal = false, if_greater = false;
    std::vector<std::size_t> parts;
  };

  bool holds(const Node& node, std::span<const double> parameters, const Outcome& outcome) const;

  std::vector<Node> nodes_;  ///< Parts come before the whole.
  Needs needs_;
};

}  // namespace backsweep
