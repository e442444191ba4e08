#include <fmt/format.h>

#include "language/orders.h"
#include "language/reachable.h"
#include "pine/translate/translator.h"

// A script runs from the first bar, so that its indicators are warm, but its orders are dropped until trading starts. A
// flag that it set with one would wait for a trade that never ends. So until then, a variable that depends on the
// account hands nothing to the next bar.

namespace backsweep::pine {
namespace {

bool tests_first_bar(const Expressions& e, const Expr& comparison) {
  const auto is_bar = [&](ExprId id) { return e[id].op == Op::kSeries && e[id].index == series::kBarNumber; };
  const auto is_early = [&](ExprId id) { return e.literal(id).value_or(2) <= 1; };
  const ExprId a = comparison.args[0], b = comparison.args[1];
  return (is_bar(a) && is_early(b)) || (is_bar(b) && is_early(a));
}

// Whether such a test chooses the value itself, and not just one that it is compared with.
bool is_set_up_at_first_bar(const Expressions& e, const Value& value) {
  const auto compares = [&](ExprId id) { return e[id].op == Op::kEqual || e[id].op == Op::kGreater; };
  const std::set<ExprId> parts = reachable_from(std::array{value.expr, value.missing}, [&](ExprId id) {
    return operands_if(!compares(id) && (is_bar_by_bar(e[id].op) || e[id].op == Op::kFilled), e[id]);
  });
  return std::ranges::any_of(parts, [&](ExprId id) { return compares(id) && tests_first_bar(e, e[id]); });
}

int count_named(const Node& root, Node::Kind kind, std::string_view name) {
  int count = 0;
  root.for_each([&](const Node& node) { count += node.kind == kind && node.name == name ? 1 : 0; });
  return count;
}

}  // namespace

bool Translator::waits_for_trading(const Variable& variable) const {
  const Facts& facts = tools_.facts;
  return facts.holds(variable.site, Fact::kReadsAccount) && !facts.holds(variable.site, Fact::kIsSetUpOnce);
}

ExprId Translator::remembered_bars(const Variable& variable) {
  if (at_.is_in_prelude || e_.is(is_trading_, 1)) return variable.runs;
  const Value& carried = variable.carry.value().value;
  for (const ExprId part : {carried.expr, carried.missing})
    tools_.facts.watch(variable.site, Fact::kReadsAccount, part);
  return waits_for_trading(variable) ? e_.both(variable.runs, is_trading_) : variable.runs;
}

// One that gets its value at the first bar would lose it for good.
void Translator::note_set_up(const Variable& variable) {
  if (!tools_.facts.holds(variable.site, Fact::kReadsAccount) || !is_set_up_at_first_bar(e_, variable.value)) return;
  tools_.facts.learn(variable.site, Fact::kIsSetUpOnce);
  const language::TextPlace place = std::exchange(e_.place, variable.declaration->place);
  tools_.warn(
      fmt::format("'{}' depends on the account and is set at the first bar, so it remembers the orders that are "
                  "dropped before trading starts; give it that value in a 'var' declaration",
                  variable.declaration->name));
  e_.place = place;
}

// `if not ready`, around the only `ready := true`, runs once. If it sets up a variable that waits, so must its flag.
void Translator::note_set_up_flag(const Node& branching) {
  if (at_.is_in_prelude || e_.is(is_trading_, 1)) return;
  std::vector<const Variable*> assigned;
  for (const Node* statement : branching.parts[1]->parts) {
    if (statement == nullptr || statement->kind != Node::Kind::kAssign) continue;
    if (const Variable* const variable = Variables::find(*at_.scope, statement->name)) assigned.push_back(variable);
  }
  if (std::ranges::none_of(assigned, [&](const Variable* each) { return waits_for_trading(*each); })) return;
  for (const Variable* each : assigned) {
    const std::string& name = each->declaration->name;
    if (each->value.type == Type::kBool && !waits_for_trading(*each) &&
        count_named(*branching.parts[0], Node::Kind::kName, name) > 0 &&
        count_named(*script_.top, Node::Kind::kAssign, name) == 1)
      tools_.facts.learn(each->site, Fact::kReadsAccount);
  }
}

// A script that has rejected its inputs or its bars must not trade later. An error that depends on the account may
// come only of the dropped orders.
void Translator::carry_errors_to_the_start() {
  if (errors_.empty() || is_trading_ == sees_market_) return;
  const std::vector<bool> reads_account = language::find_account_readers(e_.graph());
  for (const auto& [is_met, failure] : errors_) {
    if (!reads_account[is_met]) failure_.value = v_.select(tools_.history.has_run(is_met), failure, failure_.value);
  }
}

}  // namespace backsweep::pine
