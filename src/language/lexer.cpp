#include "language/lexer.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

#include "backsweep/error.h"
#include "backsweep/time.h"
#include "language/advice.h"
#include "language/bounds.h"

namespace backsweep::language {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kSymbols[] = {"..", "<=", ">=", "==", "!=", "<", ">", "=", "+", "-",
                                         "*",  "/",  "%",  "(",  ")",  "[", "]", ",", ":", "."};
// What pages and word processors put for a space.
constexpr std::string_view kSpaces[] = {" ",      "\t",     "\f",     "\u00A0", "\u2002", "\u2003",
                                        "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"};
constexpr int kTabWidth = 8;

bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

// The bytes of the letter that starts `text`, in any script; 0 if there is none.
std::size_t letter_size(std::string_view text) {
  const std::string_view first = text.substr(0, character_size(text));
  if (first.size() == 1) return first[0] == '_' || ((first[0] | ' ') >= 'a' && (first[0] | ' ') <= 'z') ? 1 : 0;
  const bool is_alphabetic = first >= "\u00C0" && first < "\u2000" && first != "\u00D7" && first != "\u00F7";
  return is_alphabetic || (first >= "\u3041" && first < "\uE000") ? first.size() : 0;
}

// The letters and digits that start `text`. A dot before a letter joins words, as in btc.close.
std::string_view leading_word(std::string_view text) {
  std::size_t size = 0;
  while (true) {
    const std::string_view rest = text.substr(size);
    const bool joins = size > 0 && rest.starts_with('.') && letter_size(rest.substr(1)) > 0;
    const std::size_t step = joins || starts_with_digit(rest) ? 1 : letter_size(rest);
    if (step == 0) return text.substr(0, size);
    size += step;
  }
}

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(source.text) {}

  std::vector<Token> run() {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    while (!rest_.empty()) {
      if (rest_[0] == '#') {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (rest_[0] == '\n' || rest_[0] == '\r') {
        if (open_.empty()) end_line();
        rest_.remove_prefix(1);
      } else if (!skip_space()) {
        read_token();
      }
    }
    if (!open_.empty()) fail(open_.back(), fmt::format("this '{}' is never closed", open_.back()));
    end_line();
    tokens_.push_back({Kind::kEnd, tokens_.empty() ? rest_ : tokens_.back().text});
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(std::string_view text, std::string_view message) const {
    TextPlace{&source_, text}.fail(message);
  }

  bool at_line_start() const { return tokens_.empty() || tokens_.back().kind == Kind::kLineEnd; }

  void end_line() {
    if (!at_line_start()) tokens_.push_back({Kind::kLineEnd, tokens_.back().text.substr(tokens_.back().text.size())});
    indent_ = 0;
  }

  bool skip_space() {
    for (const std::string_view space : kSpaces) {
      if (rest_[0] != space[0] || !rest_.starts_with(space)) continue;
      if (at_line_start()) indent_ += space == "\t" ? kTabWidth - indent_ % kTabWidth : 1;
      rest_.remove_prefix(space.size());
      return true;
    }
    return false;
  }

  void emit(Kind kind, std::size_t size, double value = 0) {
    tokens_.push_back({kind, rest_.substr(0, size), value, indent_});
    rest_.remove_prefix(size);
  }

  void read_token() {
    if (starts_with_digit(rest_.substr(rest_[0] == '.' ? 1 : 0))) return read_number();
    if (rest_[0] == '"' || rest_[0] == '\'') return read_quoted();
    if (letter_size(rest_) == 0) return read_symbol();
    const std::string_view word = leading_word(rest_);
    if (word.size() > kMaxNameBytes) fail(word, fmt::format("a name may have at most {} bytes", kMaxNameBytes));
    emit(word == "and" || word == "or" || word == "not" ? Kind::kSymbol : Kind::kName, word.size());
  }

  void read_quoted() {
    const std::size_t end = rest_.find_first_of(std::string{rest_[0], '\r', '\n'}, 1);
    if (end == std::string_view::npos || rest_[end] != rest_[0])
      fail(rest_.substr(0, 1), fmt::format("these quotes are never closed; {}", kQuotesAdvice));
    if (end > kMaxNameBytes) fail(rest_.substr(0, end), fmt::format("a name may have at most {} bytes", kMaxNameBytes));
    emit(Kind::kQuoted, end + 1);
  }

  void read_number() {
    double value = 0;
    std::size_t size = fast_float::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr - rest_.data();
    if (size > 0 && rest_.substr(size - 1).starts_with("..")) --size;  // The dot of 5..30 is the range's.
    const std::string_view unit = leading_word(rest_.substr(size));
    const std::string_view text = rest_.substr(0, size + unit.size());
    if (unit == "s") {
      value /= 60;
    } else if (unit == "h" || unit == "d" || unit == "w") {
      value *= unit == "h" ? 60 : unit == "d" ? 24 * 60 : 7 * 24 * 60;
    } else if (unit == "mo" || unit == "y") {
      value = value * static_cast<double>(unit == "y" ? kYear : kMonth) / kMinute;
    } else if (!unit.empty() && unit != "m") {
      fail(text, "this is neither a number nor a duration; write 2.5, 1e6, 2 * x, or 15m, 4h, 1d, 1w, 1mo, 1y");
    }
    if (!std::isfinite(value)) fail(text, "this number is too large");
    emit(Kind::kNumber, text.size(), value);
  }

  // As in "2% - 1", which must not pass for a remainder, or where no divisor follows.
  bool at_percent_sign() const {
    if (rest_[0] != '%' || at_line_start()) return false;
    const std::string_view before = tokens_.back().text, after = rest_.substr(1);
    const bool touches_number = tokens_.back().kind == Kind::kNumber && before.end() == rest_.begin();
    if (touches_number && !after.empty())
      return !starts_with_digit(after) && letter_size(after) == 0 && !after.starts_with('(');
    const std::size_t next = after.find_first_not_of(" \t");
    return next == std::string_view::npos || std::string_view("\r\n#),").find(after[next]) != std::string_view::npos;
  }

  void read_symbol() {
    if (at_percent_sign()) {
      fail(rest_.substr(0, 1), "write a percentage as a plain number (stop_loss_pct = 2), and a remainder as a % b");
    }
    if (const auto foreign = foreign_symbol(rest_)) {
      fail(rest_.substr(0, foreign->text.size()),
           fmt::format("'{}' is not part of the language; {}", foreign->text, foreign->advice));
    }
    for (const std::string_view symbol : kSymbols) {
      if (!rest_.starts_with(symbol)) continue;
      match_bracket(rest_.substr(0, symbol.size()));
      return emit(Kind::kSymbol, symbol.size());
    }
    const std::size_t size = character_size(rest_);
    const auto byte = static_cast<unsigned char>(rest_[0]);
    if (size == 0 || byte < ' ') {
      fail(rest_.substr(0, 1), fmt::format("the byte 0x{:02X} is not text; save the strategy as plain UTF-8", byte));
    }
    fail(rest_.substr(0, size), "this character is not part of the language; remove it, or put it after '#'");
  }

  void match_bracket(std::string_view symbol) {
    if (symbol == "(" || symbol == "[") open_.push_back(symbol);
    if (symbol != ")" && symbol != "]") return;
    if (open_.empty()) fail(symbol, fmt::format("this '{}' closes nothing", symbol));
    const std::string_view wanted = open_.back() == "(" ? ")" : "]";
    if (symbol != wanted) fail(symbol, fmt::format("expected '{}', found '{}'", wanted, symbol));
    open_.pop_back();
  }

  const Source& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  std::vector<std::string_view> open_;
  int indent_ = 0;
};

}  // namespace

std::string Token::describe() const {
  if (kind == Kind::kLineEnd) return "the end of the line";
  if (kind == Kind::kEnd) return "the end of the text";
  return fmt::format("'{}'", text.substr(0, kMaxNameBytes));
}

Tokens::Tokens(const Source& source) : source_(&source) {
  if (source.text.size() > kMaxSourceBytes) {
    throw InputError(fmt::format("{}: the text has more than the limit of {} bytes; is it a data file?", source.name,
                                 kMaxSourceBytes));
  }
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{}: the text is UTF-16; save it as UTF-8", source.name));
  }
  tokens_ = Lexer(source).run();
}

bool Tokens::accept(std::string_view text) {
  if (peek().text != text) return false;
  ++next_;
  return true;
}

void Tokens::fail_expecting(std::string_view wanted) const {
  const std::string_view advice = advice_on_token(peek().text);
  fail(fmt::format("expected {}, found {}{}{}", wanted, peek().describe(), advice.empty() ? "" : "; ", advice));
}

}  // namespace backsweep::language
