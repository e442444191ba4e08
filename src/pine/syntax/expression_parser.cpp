#include "pine/syntax/expression_parser.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pine/bounds.h"

namespace backsweep::pine {
namespace {

using Kind = Node::Kind;

// From the loosest to the tightest.
constexpr std::array<std::array<std::string_view, 4>, 6> kBinaryOperators{
    {{"or"}, {"and"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}}};

std::string unquoted(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    const bool is_escaped = quoted[at] == '\\';
    at += is_escaped ? 1 : 0;
    text += is_escaped && quoted[at] == 'n' ? '\n' : quoted[at];
    // A script that was copied from a page may have no-break spaces.
    if (text.ends_with("\xC2\xA0")) text.replace(text.size() - 2, 2, " ");
  }
  return text;
}

}  // namespace

ExpressionParser::Nested::Nested(ExpressionParser& parser) : depth_(parser.depth_) {
  if (++depth_ <= kMaxNesting) return;
  language::TextPlace{&parser.source_, parser.upcoming().text}.fail(
      fmt::format("this is nested deeper than the limit of {}; give its parts names", kMaxNesting));
}

const Token& ExpressionParser::peek(std::size_t ahead) const {
  // Whoever looks ahead has seen each token before, so only the last can start a line.
  const std::size_t at = std::min(next_ + ahead, tokens_.size() - 1);
  return tokens_[at].indent == Token::kInsideLine || at == statement_ ? tokens_[at] : tokens_.back();
}

bool ExpressionParser::take_if(std::string_view word) {
  const bool is_next = peek().is(word);
  next_ += is_next ? 1 : 0;
  return is_next;
}

void ExpressionParser::expect(std::string_view word) {
  if (!take_if(word)) fail(fmt::format("'{}'", word));
}

const Token& ExpressionParser::take_name() {
  if (peek().kind != Token::Kind::kName) fail("a name");
  return take();
}

std::string ExpressionParser::take_path() {
  std::string path(take_name().text);
  while (take_if(".")) path.append(".").append(take_name().text);
  return path;
}

std::optional<std::size_t> ExpressionParser::past_type(std::size_t ahead) const {
  const auto is_name = [&](std::size_t at) { return peek(at).kind == Token::Kind::kName; };
  if (!is_name(ahead++)) return {};
  while (peek(ahead).is(".") && is_name(ahead + 1)) ahead += 2;
  if (peek(ahead).is("[") && peek(ahead + 1).is("]")) return ahead + 2;
  if (!peek(ahead).is("<")) return ahead;
  for (++ahead; is_name(ahead) || peek(ahead).is(",") || peek(ahead).is(".");) ++ahead;
  return peek(ahead).is(">") ? std::optional(ahead + 1) : std::nullopt;
}

std::size_t ExpressionParser::past_brackets(std::size_t ahead) const {
  for (int open = 0; peek(ahead).kind != Token::Kind::kEnd;) {
    const Token& token = peek(ahead++);
    open += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
    if (open == 0) break;
  }
  return ahead;
}

Node& ExpressionParser::add(Kind kind, std::string_view text, std::string name, std::vector<const Node*> parts) {
  return script_.nodes.emplace_back(Node{kind, {&source_, text}, std::move(name), std::move(parts)});
}

void ExpressionParser::fail(std::string_view wanted) const {
  const bool has_ended = is_at_line_end() && next_ > 0;
  language::TextPlace{&source_, tokens_[has_ended ? next_ - 1 : next_].text}.fail(
      has_ended ? fmt::format("the line ends here, but {} should follow", wanted)
                : fmt::format("found this where {} belongs", wanted));
}

const Node* ExpressionParser::expression() {
  const Nested nested(*this);
  const Node* const test = binary(0);
  if (!peek().is("?")) return test;
  const std::string_view mark = take().text;
  const Node* const first = expression();
  expect(":");
  return &add(Kind::kIf, mark, "?", {test, first, expression()});
}

const Node* ExpressionParser::binary(std::size_t level) {
  if (level == kBinaryOperators.size()) return unary();
  const Node* left = binary(level + 1);
  const auto is_next = [&](std::string_view word) { return !word.empty() && peek().is(word); };
  while (std::ranges::any_of(kBinaryOperators[level], is_next)) {
    const std::string_view word = take().text;
    left = &add(Kind::kBinary, word, std::string(word), {left, binary(level + 1)});
  }
  return left;
}

const Node* ExpressionParser::unary() {
  if (!peek().is("-") && !peek().is("+") && !peek().is("not")) return postfix(primary());
  const Nested nested(*this);
  const std::string_view word = take().text;
  return &add(Kind::kUnary, word, std::string(word), {unary()});
}

const Node* ExpressionParser::postfix(const Node* value) {
  while (peek().is("[") || peek().is(".")) {
    const std::string_view mark = take().text;
    if (mark == "[") {
      value = &add(Kind::kHistory, mark, {}, {value, expression()});
      expect("]");
      continue;
    }
    const std::string_view name = take_name().text;
    Node& field = add(Kind::kField, name, std::string(name), {value});
    if (peek().is("(")) read_arguments(field);
    value = &field;
  }
  return value;
}

const Node* ExpressionParser::primary() {
  const Token& token = peek();
  if (token.kind == Token::Kind::kName) return name_or_call();
  if (token.kind == Token::Kind::kText) return &add(Kind::kText, take().text, unquoted(token.text));
  if (token.kind == Token::Kind::kColor) {
    Node& color = add(Kind::kText, take().text, std::string(token.text));
    for (char& digit : color.name) digit = static_cast<char>(digit | 0x20);
    return &color;
  }
  if (token.kind == Token::Kind::kNumber) {
    Node& number = add(Kind::kNumber, take().text);
    fast_float::from_chars(token.text.data(), token.text.data() + token.text.size(), number.number);
    number.type = token.text.find_first_of(".eE") == std::string_view::npos ? "int" : "float";
    return &number;
  }
  if (take_if("(")) {
    const Node* const inner = expression();
    expect(")");
    return inner;
  }
  if (!token.is("[")) fail("a value");
  Node& tuple = add(Kind::kTuple, take().text);
  while (!take_if("]")) {
    if (!tuple.parts.empty()) expect(",");
    tuple.parts.push_back(expression());
  }
  return &tuple;
}

const Node* ExpressionParser::name_or_call() {
  const std::string_view first = peek().text;
  std::string path = take_path();
  Node& node = add(Kind::kName, language::join(first, tokens_[next_ - 1].text), std::move(path));
  if (node.name.ends_with(".new") && peek().is("<")) {
    while (!is_at_line_end() && !take_if(">")) take();
  }
  if (!peek().is("(")) return &node;
  node.kind = Kind::kCall;
  read_arguments(node);
  return &node;
}

void ExpressionParser::read_arguments(Node& call) {
  expect("(");
  for (bool is_first = true; !take_if(")"); is_first = false) {
    if (!is_first && !take_if(",")) fail("',' or ')'");
    if (peek().kind != Token::Kind::kName || !peek(1).is("=")) {
      call.parts.push_back(expression());
      continue;
    }
    const std::string_view name = take().text;
    take();
    call.parts.push_back(&add(Kind::kNamed, name, std::string(name), {expression()}));
  }
}

}  // namespace backsweep::pine
