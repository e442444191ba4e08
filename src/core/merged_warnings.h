#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace backsweep {

/// The warnings about one of several symbols.
struct SymbolWarnings {
  std::string name;
  std::string source;  ///< What the warnings call its data, as in `BarColumns::source`.
  std::vector<std::string> warnings;
};

/// One warning for all that differ only in their symbol, numbers, quotations and brackets. It counts the symbols, names
/// a few and quotes the first. The warnings of a lone symbol stay as they are. `noun` is what the names are of.
std::vector<std::string> merge_warnings(std::span<const SymbolWarnings> symbols, std::string_view noun = "symbol");

/// "A", "A and B", or "A, B, C, D, E and 75 more".
std::string a_few_of(std::span<const std::string> names);

}  // namespace backsweep
