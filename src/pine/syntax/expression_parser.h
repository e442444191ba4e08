#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pine/syntax/lexer.h"
#include "pine/syntax/tree.h"

namespace backsweep::pine {

/// Walks the tokens, and reads the expressions among them. Everything here throws InputError.
class ExpressionParser {
 public:
  ExpressionParser(const Source& source, Script& script)
      : source_(source), script_(script), tokens_(read_tokens(source)) {}

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(ExpressionParser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

  /// The next token, even if it starts another statement.
  const Token& upcoming() const { return tokens_[next_]; }
  /// Lets the statement that the next token starts be read.
  void begin_statement() { statement_ = next_; }
  /// A kEnd past the end of the statement's line.
  const Token& peek(std::size_t ahead = 0) const;
  bool is_at_line_end() const { return peek().kind == Token::Kind::kEnd; }
  const Token& take() { return tokens_[next_++]; }
  bool take_if(std::string_view word);
  void expect(std::string_view word);
  const Token& take_name();
  /// A name with its dots.
  std::string take_path();
  /// How far ahead a type ends that starts at `ahead`, such as `array<float>`; nothing if none does.
  std::optional<std::size_t> past_type(std::size_t ahead) const;
  /// How far ahead the bracket at `ahead` has been closed.
  std::size_t past_brackets(std::size_t ahead) const;

  const Node* expression();
  Node& add(Node::Kind kind, std::string_view text, std::string name = {}, std::vector<const Node*> parts = {});
  [[noreturn]] void fail(std::string_view wanted) const;

 private:
  const Node* binary(std::size_t level);
  const Node* unary();
  const Node* postfix(const Node* value);
  const Node* primary();
  const Node* name_or_call();
  void read_arguments(Node& call);

  const Source& source_;
  Script& script_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t statement_ = 0;
  int depth_ = 0;
};

}  // namespace backsweep::pine
