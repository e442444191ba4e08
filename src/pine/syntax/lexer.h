#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "language/place.h"

namespace backsweep::pine {

struct Token {
  enum class Kind : std::uint8_t { kName, kNumber, kText, kColor, kSymbol, kEnd };
  static constexpr int kInsideLine = -1;

  Kind kind = Kind::kEnd;
  std::string_view text;
  /// Of a statement's first token: the columns before it, a tab counting as four.
  int indent = kInsideLine;

  bool is(std::string_view word) const { return text == word && kind != Kind::kText; }
};

/// Whether the text has a line that only Pine could have: its version, or the start of its declaration.
bool has_pine_line(std::string_view text);

/// Leaves out what TradingView's page puts around a script that is copied from it: the heading, the line numbers and
/// the last line.
std::string_view without_page(std::string_view text);

/// That of the `//@version=` line, and 1 without one. Throws InputError for one that is unknown.
int read_version(const Source& source);

/// The last is a kEnd. Throws InputError.
std::vector<Token> read_tokens(const Source& source);

}  // namespace backsweep::pine
