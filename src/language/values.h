#pragma once

#include <string_view>
#include <vector>

#include "language/lexer.h"

namespace backsweep::language {

/// Reads a parameter's numbers and ranges, up to the end of the line. A value that repeats is kept once.
std::vector<double> read_values(Tokens& tokens);

/// Likewise for names, or else texts in quotes. It reads nothing unless one is next.
std::vector<std::string_view> read_labels(Tokens& tokens);

}  // namespace backsweep::language
