// The part of Lowering that reads `param` lines.

#include <fmt/format.h>

#include <algorithm>

#include "core/suggest.h"
#include "language/labels.h"
#include "language/lower.h"

namespace backsweep::language {

ExprId Lowering::parameter(const Statement& statement, const TextPlace& at, Program& program) {
  const ExprId value = operations_.add({.op = Op::kParameter, .index = static_cast<int>(axes_.size())}, at);
  program.parameters.emplace_back(statement.name);
  if (statement.labels.empty()) {
    axes_.push_back({std::string(statement.name), statement.values});
    return value;
  }
  Choices choices = choices_of(statement, *at.source, given_, given_labels_);
  axes_.push_back(labelled_axis(std::string(statement.name), std::move(choices.labels)));
  if (choices.texts.empty()) return chosen_name(value, choices.names, at);
  const ExprId text = operations_.add({.op = Op::kAbs, .args = {value, kNoExpr, kNoExpr}}, at);
  texts_[text] = {statement.name, value, std::move(choices.texts)};
  return text;
}

ExprId Lowering::is_at(ExprId parameter, std::size_t position, const TextPlace& at) {
  const ExprId number = operations_.number(static_cast<double>(position), at);
  return operations_.add({.op = Op::kEqual, .args = {parameter, number, kNoExpr}, .is_condition = true}, at);
}

ExprId Lowering::chosen_name(ExprId parameter, std::span<const TextPlace> names, const TextPlace& at) {
  const auto value_of = [&](const TextPlace& name) {
    const Script script{name.source};
    const Scope scope{.script = &script, .outer = &globals_, .outer_position = globals_.position};
    return Operand{named({Node::Kind::kName, name.text, name.text}, scope), name};
  };
  Operand result = value_of(names.back());
  for (std::size_t position = names.size(); position-- > 0;) {
    const std::array args{Operand{is_at(parameter, position, at), at}, value_of(names[position]), result};
    result.id = operations_.call(Op::kIf, args, at);
  }
  return result.id;
}

std::optional<ExprId> Lowering::text_comparison(const Node& node, const Scope& scope) {
  if (texts_.empty() || (node.text != "==" && node.text != "!=")) return std::nullopt;
  const auto& nodes = scope.script->nodes;
  const std::size_t quoted_side = nodes[node.args[0]].kind == Node::Kind::kQuoted ? 0 : 1;
  const Node& quoted = nodes[node.args[quoted_side]];
  const NodeId other = node.args[1 - quoted_side];
  if (quoted.kind != Node::Kind::kQuoted || nodes[other].kind != Node::Kind::kName) return std::nullopt;
  const auto found = texts_.find(operand(other, scope).id);
  if (found == texts_.end()) return std::nullopt;

  const TextParameter& own = found->second;
  const std::string_view text = unquoted(quoted.text);
  const auto label = std::ranges::find(own.texts, text);
  if (label == own.texts.end()) {
    const std::string nearest = did_you_mean(text, own.texts);
    operations_.fail(scope.place(quoted.text), fmt::format("'{}' is never {}{}", own.name, quoted.text,
                                                           nearest.empty() ? "; add it to its param line" : nearest));
  }
  const TextPlace at = scope.place(node.text);
  const ExprId is_it = is_at(own.position, label - own.texts.begin(), at);
  if (node.text == "==") return is_it;
  return operations_.add({.op = Op::kNot, .args = {is_it, kNoExpr, kNoExpr}, .is_condition = true}, at);
}

void Lowering::check_texts(std::span<const ExprId> new_ids, const Program& program) {
  for (const auto& [text, own] : texts_) {
    if (const ExprId id = new_ids[text]; id != kNoExpr) {
      const auto reads_it = [&](const Expr& expr) { return std::ranges::count(expr.args, id) > 0; };
      const auto reader = std::ranges::find_if(program.exprs, reads_it);
      program.fail(reader != program.exprs.end() ? static_cast<ExprId>(reader - program.exprs.begin()) : id,
                   fmt::format("'{0}' holds a text, so it can only be compared with one, as in {0} == \"{1}\"",
                               own.name, own.texts.front()));
    }
  }
  for (Binding& binding : bindings_) {
    if (const auto found = texts_.find(binding.value); found != texts_.end()) binding.value = found->second.position;
  }
}

}  // namespace backsweep::language
