#include "language/program.h"

#include <fmt/format.h>

#include <set>

#include "backsweep/error.h"
#include "language/builtins.h"
#include "language/orders.h"
#include "language/pine_commands.h"
#include "language/place.h"
#include "language/reachable.h"

namespace backsweep {
namespace {

std::string head_of(const Expr& expr, const Program& program) {
  if (expr.op == Op::kLiteral)
    return expr.is_condition ? fmt::format("{}", expr.value != 0) : fmt::format("{}", expr.value);
  if (expr.op == Op::kParameter) return "param " + program.parameters[expr.index];
  if (expr.op == Op::kIs || expr.op == Op::kOf) return fmt::format("{} symbol {}", info(expr.op).name(), expr.index);
  if (expr.op != Op::kSeries && expr.op != Op::kAccount) return std::string(info(expr.op).name());
  for (const language::Primitive& primitive : language::primitives()) {
    if (primitive.op == expr.op && primitive.index == expr.index) return std::string(primitive.name());
  }
  if (expr.op == Op::kAccount) return fmt::format("account {}", expr.index);
  if (series::is_clock(expr.index)) return fmt::format("clock {}", expr.index);
  return fmt::format("column {}", expr.index - series::kFirstExtra);
}

template <typename Ids>
std::string list_of(const Ids& ids) {
  std::string text;
  for (const ExprId id : ids) {
    if (id != kNoExpr) text += fmt::format(" %{}", id);
  }
  return text;
}

}  // namespace

void Program::fail(ExprId id, std::string_view message) const {
  if (places == nullptr) throw InputError(std::string(message));
  places->exprs[id].fail(message);
}

bool Program::can_open(Side side) const {
  if (pine) {
    return std::ranges::any_of(pine->calls,
                               [&](const pine::Command& each) { return each.opens() && each.side == side; });
  }
  const auto opens = [&](const OrderStatement& order) {
    return !is_exit(order.verb) && (order.verb == Verb::kHold || side_of(order.verb) == side);
  };
  return output(side == Side::kLong ? Output::kLong : Output::kShort) != kNoExpr || std::ranges::any_of(orders, opens);
}

bool Program::reads(AccountValue value) const {
  return std::ranges::any_of(
      exprs, [&](const Expr& expr) { return expr.op == Op::kAccount && expr.index == static_cast<int>(value); });
}

std::vector<ExprId> Program::decisions() const {
  std::vector<ExprId> all(outputs.begin(), outputs.end());
  for (const OrderStatement& order : orders) all.insert(all.end(), {order.when, order.amount, order.level});
  if (portfolio) all.insert(all.end(), {portfolio->max_positions, portfolio->max_size, portfolio->score});
  all.insert(all.end(), pine_values.begin(), pine_values.end());
  return all;
}

std::vector<ExprId> members_under(const Program& program, ExprId prev) {
  const auto is_outside = [&](ExprId id) {
    return program.exprs[id].is_condition || program.exprs[id].group != program.exprs[prev].group;
  };
  std::set<ExprId> found = reachable_from(std::span(program.exprs[prev].args).first(1), [&](ExprId id) {
    return operands_if(!is_outside(id) && is_bar_by_bar(program.exprs[id].op), program.exprs[id]);
  });
  std::erase_if(found, is_outside);
  return {found.begin(), found.end()};
}

std::string to_string(const Program& program) {
  std::string text;
  for (std::size_t id = 0; id < program.exprs.size(); ++id) {
    text += fmt::format("%{} = {}{}\n", id, head_of(program.exprs[id], program), list_of(program.exprs[id].args));
  }
  for (const Group& group : program.groups) {
    text += fmt::format("group %{}..%{} from{}\n", group.begin, group.end - 1, list_of(group.inputs));
  }
  for (const ExprId requirement : program.requirements) text += fmt::format("require %{}\n", requirement);
  for (std::size_t slot = 0; slot < kOutputCount; ++slot) {
    if (program.outputs[slot] == kNoExpr) continue;
    text += fmt::format("{} = %{}\n", output_name(program, static_cast<Output>(slot)), program.outputs[slot]);
  }
  for (const OrderStatement& order : program.orders) {
    const std::string level =
        order.level == kNoExpr ? ""
                               : fmt::format(" {} %{}", order.kind == OrderKind::kStop ? "stop" : "limit", order.level);
    text += fmt::format("when %{} {} {} %{}{}\n", order.when, language::kVerbs[static_cast<std::size_t>(order.verb)],
                        name_of(order.unit), order.amount, level);
  }
  if (const auto& portfolio = program.portfolio) {
    const auto named = [](std::string_view name, ExprId id) {
      return id == kNoExpr ? "" : fmt::format(" {} %{}", name, id);
    };
    text += fmt::format("portfolio{}{}{}\n", named("max_positions", portfolio->max_positions),
                        named("max_size", portfolio->max_size), named("score", portfolio->score));
  }
  if (program.pine) text += fmt::format("pine{}\n", list_of(program.pine_values));
  if (program.shown != kNoExpr) text += fmt::format("show %{}\n", program.shown);
  return text;
}

}  // namespace backsweep
