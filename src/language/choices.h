#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "language/syntax.h"

namespace backsweep::language {

/// What a `param` line with labels chooses among, once other values may have been given to it.
struct Choices {
  /// Those of the axis, and then the line's others. A name is a place, so that an error can show it.
  std::vector<TextPlace> names;
  std::vector<std::string> labels;  ///< Of the axis.
  std::vector<std::string> texts;   ///< As `names`, for a line whose labels are in quotes.
};

/// `sources` keeps the text of given names. Throws InputError.
Choices choices_of(const Statement& param, const Source& strategy, std::span<const Parameter> given,
                   std::list<Source>& sources);

/// Without its quotes.
inline std::string_view unquoted(std::string_view text) { return text.substr(1, text.size() - 2); }

}  // namespace backsweep::language
