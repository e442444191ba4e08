#include "pine/syntax/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "backsweep/error.h"
#include "language/bounds.h"
#include "pine/syntax/words.h"

namespace backsweep::pine {
namespace {

using language::TextPlace;

constexpr int kIndent = 4;
constexpr int kNewestVersion = 6;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

// The bytes of the blank that starts the text. Pages put Unicode's in place of spaces.
std::size_t blank_size(std::string_view text) {
  if (text.starts_with(' ') || text.starts_with('\t')) return 1;
  if (text.starts_with("\xC2\xA0")) return 2;
  const std::string_view head = text.substr(0, 3);
  const bool is_wide = head.size() == 3 && head >= "\xE2\x80\x80" && head <= "\xE2\x80\x8B";
  return is_wide || head == "\xE2\x80\xAF" || head == "\xE3\x80\x80" ? 3 : 0;
}

std::string without_blanks(std::string_view text) {
  std::string rest;
  while (!text.empty()) {
    const std::size_t size = blank_size(text);
    if (size == 0) rest += text.front();
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return rest;
}

// Takes it from `text`, with its line break.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(language::kByteOrderMark) ? language::kByteOrderMark.size() : 0);
}

constexpr std::string_view kVersionMark = "//@version=";

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(without_page(source.text)) {}

  std::vector<Token> read() && {
    for (bool starts_line = true; !rest_.empty();) {
      const int columns = skip_blanks();
      if (rest_.empty() || rest_.starts_with("//") || rest_.front() == '\n' || rest_.front() == '\r') {
        take_line(rest_);
        starts_line = true;
        continue;
      }
      Token token = next();
      if (std::exchange(starts_line, false) && !continues_statement(token, columns)) token.indent = columns;
      if (token.is("(") || token.is("[")) ++brackets_;
      if ((token.is(")") || token.is("]")) && brackets_ > 0) --brackets_;
      tokens_.push_back(token);
    }
    tokens_.push_back({Token::Kind::kEnd, rest_, 0});
    if (tokens_.front().indent % kIndent != 0) tokens_.front().indent = 0;
    return std::move(tokens_);
  }

 private:
  int skip_blanks() {
    int columns = 0;
    while (const std::size_t size = blank_size(rest_)) {
      columns += rest_.front() == '\t' ? kIndent : 1;
      rest_.remove_prefix(size);
    }
    return columns;
  }

  bool continues_statement(const Token& first, int columns) const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    if (brackets_ > 0 || is_among(first.text, {"?", ":", "and", "or"}) ||
        is_among(last.text, {"?", ":", "and", "or", "+", "-", "*", "/", "=", ":="}))
      return true;
    // A line that is indented by another amount goes on with the one before, unless two values would then meet.
    const bool ends_value = is_among(last.text, {")", "]"}) ||
                            (last.kind != Token::Kind::kSymbol && !is_among(last.text, {"not", "if", "to"}));
    const bool starts_value =
        first.is("=>") || (first.kind != Token::Kind::kSymbol && !is_among(first.text, {"to", "by"}));
    return columns % kIndent != 0 && !last.is("=>") && !(ends_value && starts_value);
  }

  Token take(Token::Kind kind, std::size_t size) {
    const Token token{kind, rest_.substr(0, size)};
    rest_.remove_prefix(token.text.size());
    return token;
  }

  char at(std::size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }

  template <class Test>
  std::size_t past(std::size_t index, Test belongs) const {
    while (belongs(at(index))) ++index;
    return index;
  }

  Token next() {
    const char first = rest_.front();
    if (is_digit(first) || (first == '.' && is_digit(at(1)))) return take(Token::Kind::kNumber, number_size());
    if (first == '#') return take(Token::Kind::kColor, past(1, is_word_letter));
    if (first == '"' || first == '\'') return take(Token::Kind::kText, text_size());
    if (is_word_letter(first)) {
      const Token name = take(Token::Kind::kName, past(0, is_word_letter));
      if (name.text.size() <= language::kMaxNameBytes) return name;
      fail(name.text, fmt::format("this name is longer than the limit of {} letters", language::kMaxNameBytes));
    }
    constexpr std::array<std::string_view, 11> kPairs{":=", "==", "!=", "<=", ">=", "=>", "+=", "-=", "*=", "/=", "%="};
    if (std::ranges::find(kPairs, rest_.substr(0, 2)) != kPairs.end()) return take(Token::Kind::kSymbol, 2);
    if (std::string_view("()[],.?:=<>+-*/%").find(first) != std::string_view::npos)
      return take(Token::Kind::kSymbol, 1);
    fail(rest_.substr(0, std::max<std::size_t>(language::character_size(rest_), 1)),
         "Pine has no use for this character outside quotes and comments; delete it");
  }

  std::size_t number_size() const {
    std::size_t size = past(0, is_digit);
    if (at(size) == '.') size = past(size + 1, is_digit);
    const std::size_t exponent = size + (at(size + 1) == '-' || at(size + 1) == '+' ? 2 : 1);
    return (at(size) | 0x20) == 'e' && is_digit(at(exponent)) ? past(exponent, is_digit) : size;
  }

  // A text may go on in the next line where a statement could.
  std::size_t text_size() const {
    for (std::size_t size = 1; size < rest_.size(); size += rest_[size] == '\\' ? 2 : 1) {
      if (rest_[size] == rest_.front()) return size + 1;
      const bool ends_line = rest_[size] == '\n' && at(size + 1) != '\n' && at(size + 1) != '\r';
      if (ends_line && brackets_ == 0 && blank_size(rest_.substr(size + 1)) == 0) break;
    }
    fail(rest_.substr(0, 1), "this quote is never closed; end the text with the same mark");
  }

  [[noreturn]] void fail(std::string_view text, std::string_view message) const {
    TextPlace{&source_, text}.fail(message);
  }

  const Source& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  int brackets_ = 0;
};

}  // namespace

bool has_pine_line(std::string_view text) {
  for (text = without_mark(text); !text.empty();) {
    const std::string line = without_blanks(take_line(text));
    if (line.starts_with(kVersionMark) || line.starts_with("strategy(") || line.starts_with("study(")) return true;
  }
  return false;
}

std::string_view without_page(std::string_view text) {
  text = without_mark(text);
  for (std::string_view rest = text; !rest.empty();) {
    if (without_blanks(take_line(rest)) != "Copycode") continue;
    // The page may put notes of its own above the numbers.
    while (!rest.empty() && take_line(rest) != "1") continue;
    for (int number = 2; !rest.empty(); ++number) {
      text = rest;
      if (take_line(rest) != std::to_string(number)) break;
    }
    break;
  }
  const std::size_t end = text.find_last_not_of(" \r\n") + 1, start = text.substr(0, end).find_last_of("\r\n") + 1;
  const std::string last = without_blanks(text.substr(start, end - start));
  return last.starts_with("Expand(") && last.ends_with("lines)") ? text.substr(0, start) : text;
}

int read_version(const Source& source) {
  for (std::string_view rest = without_page(source.text); !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string packed = without_blanks(line);
    if (!packed.starts_with(kVersionMark)) continue;
    const int version = packed[kVersionMark.size()] - '0';
    if (version >= 1 && version <= kNewestVersion && !is_digit(packed.c_str()[kVersionMark.size() + 1])) return version;
    TextPlace{&source, line}.fail(fmt::format("only the versions 1 to {} of Pine are known", kNewestVersion));
  }
  return 1;
}

std::vector<Token> read_tokens(const Source& source) {
  if (source.text.size() > language::kMaxSourceBytes) {
    throw InputError(source.name, fmt::format("the script is past the limit of {} bytes", language::kMaxSourceBytes),
                     "shorten it");
  }
  return Lexer(source).read();
}

}  // namespace backsweep::pine
