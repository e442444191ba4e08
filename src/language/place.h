#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "language/compile.h"

namespace backsweep {
namespace language {

/// A stretch of a source's text.
struct TextPlace {
  const Source* source = nullptr;
  std::string_view text;  ///< Points into the source.

  int line() const;
  /// "file:line:column: message".
  std::string label(std::string_view message) const;
  /// The label, then the line with a caret under this stretch.
  std::string show(std::string_view message) const;
  /// Throws InputError with what `show` gives.
  [[noreturn]] void fail(std::string_view message) const;
};

/// From the start of `first` to the end of `last`, both in one text.
inline std::string_view join(std::string_view first, std::string_view last) {
  const char* const begin = first.data();
  return {begin, last.data() + last.size()};
}

/// The bytes of the UTF-8 character that starts `text`; 0 if there is none.
std::size_t character_size(std::string_view text);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace language

struct Places {
  Source strategy;
  Source expression;
  std::vector<language::TextPlace> exprs;                 ///< By ExprId.
  std::array<language::TextPlace, kOutputCount> outputs;  ///< The names that define them.
  std::vector<language::TextPlace> orders;                ///< Their verbs.
  std::list<Source> labels;                               ///< Given in place of a parameter's own.
};

}  // namespace backsweep
