#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "language/plots.h"

namespace backsweep::language {

/// How the user wrote the expressions of a graph.
class Spellings {
 public:
  /// A spelling of a later kind is preferred.
  enum class Kind : std::uint8_t { kInFunction, kWrittenOut, kName };

  /// Keeps the first of the best kind.
  void add(ExprId id, Kind kind, std::string_view text);
  /// Empty for what only a built-in function holds.
  std::string of(ExprId id) const;

 private:
  std::map<ExprId, std::pair<Kind, std::string>> texts_;
};

/// A text on one line, with single spaces.
std::string on_one_line(std::string_view text);

/// Plots of the series that these decisions compare. Those that are compared with each other share a pane, with the
/// constants that they are compared with.
std::vector<Plot> compared_series(const Graph& graph, std::span<const ExprId> decisions, const Spellings& spellings);

}  // namespace backsweep::language
