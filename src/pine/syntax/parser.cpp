#include "pine/syntax/expression_parser.h"

namespace backsweep::pine {
namespace {

using Kind = Node::Kind;

// Reads statements. Each takes the `indent` of the line that it starts on.
class Parser {
 public:
  Parser(const Source& source, Script& script) : in_(source, script), version_(script.version) {}

  const Node* top() {
    const Node* const all = block(-1);
    in_.begin_statement();
    if (!in_.is_at_line_end()) in_.fail("a statement that is not indented");
    return all;
  }

 private:
  bool is_name(std::size_t ahead) const { return in_.peek(ahead).kind == Token::Kind::kName; }
  bool has_line_below(int indent) const {
    return in_.upcoming().kind != Token::Kind::kEnd && in_.upcoming().indent > indent;
  }

  const Node* block(int outer) {
    const ExpressionParser::Nested nested(in_);
    Node& all = in_.add(Kind::kBlock, in_.upcoming().text);
    while (has_line_below(outer)) {
      const int indent = in_.upcoming().indent;
      in_.begin_statement();
      read_line(all, indent);
    }
    if (all.parts.empty() && outer >= 0) in_.fail("a block indented by four spaces");
    return &all;
  }

  void read_line(Node& all, int indent) {
    all.parts.push_back(statement(indent));
    while (in_.take_if(",") && !in_.is_at_line_end()) all.parts.push_back(statement(indent));
    if (!in_.is_at_line_end()) in_.fail("the end of the line");
  }

  // What follows `=>`.
  const Node* body(int indent) {
    if (in_.is_at_line_end()) return block(indent);
    const ExpressionParser::Nested nested(in_);
    Node& all = in_.add(Kind::kBlock, in_.peek().text);
    read_line(all, indent);
    return &all;
  }

  const Node* statement(int indent) {
    if (indent == 0) {
      if (const Node* const found = definition()) return found;
    }
    if (in_.peek().is("break") || in_.peek().is("continue")) {
      const std::string_view word = in_.take().text;
      return &in_.add(Kind::kBreak, word, std::string(word));
    }
    if (in_.peek().is("[") && in_.peek(in_.past_brackets(0)).is("=")) return unpacking(indent);
    if (const Node* const found = declaration(indent)) return found;
    const Node* const target = value(indent);
    const std::string_view word = in_.peek().text;
    const bool changes = in_.peek().kind == Token::Kind::kSymbol && word.size() == 2 && word[1] == '=';
    if (!changes) return target;
    if (target->kind != Kind::kName && target->kind != Kind::kField) in_.fail("the end of the line");
    in_.take();
    const Node* result = value(indent);
    if (word != ":=") result = &in_.add(Kind::kBinary, word, std::string(1, word[0]), {target, result});
    return &in_.add(Kind::kAssign, target->place.text, target->kind == Kind::kName ? target->name : ".", {result});
  }

  const Node* definition() {
    if (in_.peek().is("export") && is_name(1)) in_.take();
    if (in_.peek().is("import") && is_name(1)) return import();
    if ((in_.peek().is("type") || in_.peek().is("enum")) && is_name(1) && in_.peek(2).kind == Token::Kind::kEnd)
      return members();
    if (in_.peek().is("method") && is_name(1) && in_.peek(2).is("(")) in_.take();
    const std::size_t name_end = is_name(0) ? in_.past_type(0).value_or(0) : 0;
    if (name_end == 0 || !in_.peek(name_end).is("(") || !in_.peek(in_.past_brackets(name_end)).is("=>")) return nullptr;
    const std::string_view text = in_.peek().text;
    Node& function = in_.add(Kind::kFunction, text, in_.take_path(), {nullptr});
    in_.expect("(");
    while (!in_.take_if(")")) {
      if (function.parts.size() > 1) in_.expect(",");
      Node& parameter = typed_name(Kind::kNamed);
      parameter.parts = {in_.take_if("=") ? in_.expression() : nullptr};
      function.parts.push_back(&parameter);
    }
    in_.expect("=>");
    function.parts[0] = body(0);
    return &function;
  }

  // "import user/library/1 as name"
  const Node* import() {
    Node& node = in_.add(Kind::kImport, in_.take().text);
    for (int slashes = 0; !in_.is_at_line_end();) {
      const Token& token = in_.take();
      slashes += token.is("/") ? 1 : 0;
      if (token.is("as") || (token.is("/") && slashes == 1)) node.name = in_.peek().text;
    }
    return &node;
  }

  const Node* members() {
    const bool is_enum = in_.take().is("enum");
    const std::string_view name = in_.take().text;
    Node& node = in_.add(is_enum ? Kind::kEnum : Kind::kType, name, std::string(name));
    while (has_line_below(0)) {
      in_.begin_statement();
      const std::string_view member = in_.take_name().text;
      if (is_enum) node.parts.push_back(&in_.add(Kind::kName, member, std::string(member)));
      while (!in_.is_at_line_end()) in_.take();
    }
    return &node;
  }

  // Where a name lies that may follow a qualifier and a type.
  std::size_t declared_name() const {
    std::size_t at = 0;
    for (int words = 0; words < 2; ++words) {
      const auto end = in_.past_type(at);
      if (end && is_name(*end)) at = *end;
    }
    return at;
  }

  Node& typed_name(Kind kind) {
    std::string type;
    for (std::size_t left = declared_name(); left > 0; --left) {
      const std::string_view word = in_.take().text;
      if (word != "const" && word != "simple" && word != "series") type += word;
    }
    const std::string_view name = in_.take_name().text;
    Node& node = in_.add(kind, name, std::string(name));
    node.type = std::move(type);
    return node;
  }

  const Node* declaration(int indent) {
    const bool is_kept = (in_.peek().is("var") || in_.peek().is("varip")) && is_name(1);
    if (is_kept) in_.take();
    const bool is_structure = in_.peek().is("if") || in_.peek().is("for") || in_.peek().is("while");
    if (!is_kept && (is_structure || !is_name(declared_name()) || !in_.peek(declared_name() + 1).is("=")))
      return nullptr;
    Node& node = typed_name(Kind::kDeclare);
    in_.expect("=");
    node.is_kept = is_kept;
    node.parts = {value(indent)};
    return &node;
  }

  const Node* unpacking(int indent) {
    Node& node = in_.add(Kind::kUnpack, in_.take().text, {}, {nullptr});
    while (!in_.take_if("]")) {
      if (node.parts.size() > 1) in_.expect(",");
      node.parts.push_back(&typed_name(Kind::kName));
    }
    in_.expect("=");
    node.parts[0] = value(indent);
    return &node;
  }

  // An expression, or a structure with its blocks. Before version 5, `switch` and `while` could be names.
  const Node* value(int indent) {
    if (in_.peek().is("if")) return branches(indent);
    if (in_.peek().is("for")) return counted_loop(indent);
    if (version_ < 5 || (!in_.peek().is("switch") && !in_.peek().is("while"))) return in_.expression();
    const Token& word = in_.take();
    if (word.is("while")) return &in_.add(Kind::kWhile, word.text, {}, {in_.expression(), block(indent)});
    Node& node = in_.add(Kind::kSwitch, word.text, {}, {in_.is_at_line_end() ? nullptr : in_.expression()});
    while (has_line_below(indent)) {
      const int own = in_.upcoming().indent;
      in_.begin_statement();
      node.parts.push_back(in_.peek().is("=>") ? nullptr : in_.expression());
      in_.expect("=>");
      node.parts.push_back(body(own));
    }
    return &node;
  }

  const Node* branches(int indent) {
    const ExpressionParser::Nested nested(in_);
    const std::string_view word = in_.take().text;
    Node& node = in_.add(Kind::kIf, word, "if", {in_.expression(), block(indent), nullptr});
    if (!in_.upcoming().is("else") || in_.upcoming().indent != indent) return &node;
    in_.begin_statement();
    in_.take();
    node.parts[2] = in_.peek().is("if") ? branches(indent) : block(indent);
    return &node;
  }

  const Node* counted_loop(int indent) {
    const std::string_view word = in_.take().text;
    if (in_.peek().is("[") || (is_name(0) && in_.peek(1).is("in"))) {
      while (!in_.is_at_line_end() && !in_.take_if("in")) in_.take();
      return &in_.add(Kind::kForIn, word, {}, {in_.expression(), block(indent)});
    }
    Node& node = typed_name(Kind::kFor);
    node.place.text = word;
    in_.expect("=");
    node.parts = {in_.expression()};
    in_.expect("to");
    node.parts.push_back(in_.expression());
    node.parts.push_back(in_.take_if("by") ? in_.expression() : nullptr);
    node.parts.push_back(block(indent));
    return &node;
  }

  ExpressionParser in_;
  int version_;
};

}  // namespace

Script parse(const Source& source) {
  Script script{.version = read_version(source)};
  script.top = Parser(source, script).top();
  return script;
}

}  // namespace backsweep::pine
