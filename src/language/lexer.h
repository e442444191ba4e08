#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "language/place.h"

namespace backsweep::language {

struct Token {
  enum class Kind : std::uint8_t { kName, kNumber, kQuoted, kSymbol, kLineEnd, kEnd };

  Kind kind = Kind::kEnd;
  std::string_view text;
  double value = 0;
  int indent = 0;  ///< Of the line on which its statement starts.

  /// How a message names it.
  std::string describe() const;
};

/// A source's tokens, and a position among them. `and`, `or` and `not` are symbols. Blank lines, and line ends inside
/// brackets, give no token; every statement ends with a kLineEnd.
class Tokens {
 public:
  /// Throws InputError for a stray character, a bad number or an unmatched bracket.
  explicit Tokens(const Source& source);

  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool at(Token::Kind kind) const { return peek().kind == kind; }
  const Token& take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);

  TextPlace place(std::string_view text) const { return {source_, text}; }
  /// Throws InputError at the next token.
  [[noreturn]] void fail(std::string_view message) const { place(peek().text).fail(message); }
  /// Likewise: "expected WANTED, found ...", with advice where the token betrays a habit from another language.
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

 private:
  const Source* source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace backsweep::language
