#include "pine/builtins/orders.h"

#include <fmt/format.h>

#include "core/spelling.h"
#include "pine/bounds.h"
#include "pine/builtins/builtins.h"
#include "pine/builtins/declaration.h"
#include "pine/syntax/words.h"

namespace backsweep::pine {
namespace {

const std::map<std::string_view, Call>& calls() {
  static const std::map<std::string_view, Call> kCalls{
      {"strategy.entry", Call::kEntry},         {"strategy.order", Call::kOrder},
      {"strategy.exit", Call::kExit},           {"strategy.close", Call::kClose},
      {"strategy.close_all", Call::kCloseAll},  {"strategy.cancel", Call::kCancel},
      {"strategy.cancel_all", Call::kCancelAll}};
  return kCalls;
}

bool enters(Call call) { return call == Call::kEntry || call == Call::kOrder; }

// Version 5 moved `when` out of the way, and still takes it where it was. A text or `na` in its place is no condition.
std::string_view signature_of(Call call, const Arguments& given, int version) {
  const auto lacks_when_at = [&](std::size_t position) {
    const Type type = position < given.positional.size() ? given.positional[position].type : Type::kBool;
    return version >= 6 || type == Type::kText || type == Type::kNa;
  };
  switch (call) {
    case Call::kEntry:
    case Call::kOrder:
      return lacks_when_at(8) ? "id direction qty limit stop oca_name oca_type"
                              : "id direction qty limit stop oca_name oca_type comment when";
    case Call::kExit:
      return lacks_when_at(13)
                 ? "id from_entry qty qty_percent profit limit loss stop trail_price trail_points trail_offset oca_name"
                 : "id from_entry qty qty_percent profit limit loss stop trail_price trail_points trail_offset "
                   "oca_name comment when";
    case Call::kClose:
      return lacks_when_at(1) ? "id comment qty qty_percent alert_message immediately"
                              : "id when comment qty qty_percent alert_message immediately";
    case Call::kCloseAll:
      return lacks_when_at(0) ? "comment alert_message immediately" : "when comment alert_message immediately";
    case Call::kCancel: return "id when";
    case Call::kCancelAll: return "when";
  }
  return "";
}

void check_names(const Arguments& call) {
  const std::string known = fmt::format(" {} ", call.signature);
  for (const auto& [name, value] : call.named) {
    const bool is_a_remark = name.starts_with("comment") || name.starts_with("alert_") || name == "disable_alert";
    if (!is_a_remark && !is_among(name, {"when", "long"}) && known.find(fmt::format(" {} ", name)) == std::string::npos)
      call.node.place.fail(fmt::format("'{}' has no argument '{}'; it has {}", call.name, name, call.signature));
  }
}

void check_count(const Arguments& call, std::size_t commands) {
  if (commands > kMaxCommands)
    call.node.place.fail(fmt::format("the script places more than the limit of {} orders at one bar", kMaxCommands));
}

}  // namespace

bool Orders::is_order(std::string_view function) { return calls().contains(function); }

std::optional<Value> Orders::call(Arguments& call) {
  if (is_order(call.name)) {
    const Call kind = calls().at(call.name);
    call.signature = signature_of(kind, call, tools_.version);
    check_names(call);
    placed_.push_back({kind, call});
    names_an_entry_ |= kind == Call::kClose || kind == Call::kCancel || call.find("from_entry");
    check_count(call, placed_.size());
  } else if (call.name == "strategy") {
    if (declaration_ != nullptr) call.node.place.fail("a script has one declaration; delete this one");
    declaration_ = &call.node;
    read_declaration(tools_, call, commands_.declaration, rules_);
  } else if (!add_risk(call)) {
    return {};
  }
  return v_.na();
}

Slot Orders::slot(ExprId expr) {
  const auto [entry, is_new] = slots_.try_emplace(e_.total(expr), values_.size());
  if (is_new) values_.push_back(entry->first);
  return entry->second;
}

Argument Orders::argument(const std::optional<Value>& value, ExprId counts) {
  if (!value) return {};
  const Value number =
      value->type == Type::kText ? v_.refused("found a text where a number belongs") : v_.as_number(*value);
  const ExprId is_given = e_.both(counts, e_.negation(v_.is_na(number)));
  return e_.is(is_given, 0) ? Argument() : Argument{slot(number.expr), slot(is_given)};
}

bool Orders::add_risk(Arguments& call) {
  constexpr std::string_view kPrefix = "strategy.risk.";
  if (!call.name.starts_with(kPrefix)) return false;
  const std::string_view rule = call.name.substr(kPrefix.size());
  Risk& risk = commands_.risk;
  Value value = call.at(0);
  if (!e_[value.expr].is_constant)
    value = v_.refused_for(value, "a rule of risk may not change from bar to bar; make it of numbers and inputs");
  const ExprId counts = call.guard.by_inputs;
  if (rule == "allow_entry_in") {
    for (const auto& [allows, other] : {std::pair(&risk.allows_long, "short"), {&risk.allows_short, "long"}}) {
      const ExprId is_barred = e_.both(counts, v_.compare("==", value, v_.text(other)).expr);
      const ExprId so_far = *allows == kNoSlot ? e_.truth(true) : values_[*allows];
      if (!e_.is(is_barred, 0)) *allows = slot(e_.both(so_far, e_.negation(is_barred)));
    }
    return true;
  }
  const std::map<std::string_view, Argument*> limits{{"max_position_size", &risk.max_position_size},
                                                     {"max_intraday_filled_orders", &risk.max_intraday_filled_orders},
                                                     {"max_cons_loss_days", &risk.max_cons_loss_days},
                                                     {"max_drawdown", &risk.max_drawdown.amount},
                                                     {"max_intraday_loss", &risk.max_intraday_loss.amount}};
  if (!limits.contains(rule)) return false;
  Argument& limit = *limits.at(rule);
  const ExprId was_given = limit.may_be_given() ? values_[limit.is_given] : e_.truth(false);
  if (limit.may_be_given()) value = v_.select(counts, value, v_.of(values_[limit.value]));
  limit = argument(value, e_.either(counts, was_given));
  if (rule != "max_drawdown" && rule != "max_intraday_loss") return true;
  const std::optional<std::string> unit = v_.literal_text(call["type"]);
  if (!unit) call.node.place.fail("the type of this rule must be strategy.cash or strategy.percent_of_equity itself");
  (rule == "max_drawdown" ? risk.max_drawdown : risk.max_intraday_loss).is_percent = unit == "percent_of_equity";
  return true;
}

Name Orders::name_of(const std::string& text) {
  const auto [entry, is_new] = numbers_.try_emplace(text, commands_.names.size());
  if (is_new) commands_.names.push_back(text);
  return entry->second;
}

std::vector<std::pair<Name, ExprId>> Orders::names(const Arguments& call, std::string_view parameter) {
  const Value value = v_.or_else(call.find(parameter).value_or(v_.na()), v_.text(""));
  const auto choices = v_.choices(value);
  // Nothing can tell the ids of entries at the market apart, unless the script names an entry or reads its id.
  const bool is_at_market = !call.find("limit") && !call.find("stop");
  if (!choices && parameter == "id" && is_at_market && enters(calls().at(call.name)) && !names_an_entry_) {
    const std::string name = fmt::format("line {} ({})", call.node.place.line(), nameless_.size() + 1);
    return {{name_of(nameless_.try_emplace(value.expr, name).first->second), e_.truth(true)}};
  }
  if (!choices) {
    const std::string rule = fmt::format(
        "an order's '{}' must be a text that the script spells out, or one of at most {} such", parameter, kMaxChoices);
    return {{kNoName, v_.holds(v_.refused_for(value, rule))}};
  }
  std::vector<std::pair<Name, ExprId>> all;
  for (const std::string& text : *choices) {
    const ExprId is_it = v_.compare("==", value, v_.text(text)).expr;
    all.emplace_back(text.empty() && parameter != "id" ? kNoName : name_of(text), is_it);
  }
  return all;
}

void Orders::read_amounts(const Arguments& call, Command& command) {
  const ExprId always = e_.truth(true);
  std::optional<Value> qty = call.find("qty");
  // Scripts close `strategy.position_size`, which is negative for a short and 0 until the entry has filled.
  if (qty && command.call == Call::kClose) qty = v_.apply(Op::kAbs, *qty);
  if (qty && !enters(command.call)) qty = v_.na_where(v_.compare("==", *qty, v_.number(0)).expr, *qty);
  command.qty = argument(qty, always);
  command.qty_percent = argument(call.find("qty_percent"), always);
  command.limit = argument(call.find("limit"), always);
  command.stop = argument(call.find("stop"), always);
  command.trail_price = argument(call.find("trail_price"), always);
  // Before version 6, a price puts the distance that goes with it out of force.
  const auto in_ticks = [&](std::string_view name, std::optional<std::string_view> price) {
    const std::optional<Value> amount = call.find(name),
                               level = tools_.version < 6 && price ? call.find(*price) : std::nullopt;
    const bool is_given = amount && !e_.is(amount->missing, 1), lacks_tick = is_given && tools_.chart.tick == 0;
    if (is_given) tools_.count_ticks();
    return argument(lacks_tick ? builtin_value(tools_, "syminfo.mintick") : amount, level ? v_.is_na(*level) : always);
  };
  command.profit = in_ticks("profit", "limit");
  command.loss = in_ticks("loss", "stop");
  command.trail_points = in_ticks("trail_points", "trail_price");
  command.trail_offset = in_ticks("trail_offset", {});
  if (const auto at_once = call.find("immediately"); at_once && !e_.is(v_.holds(*at_once), 0))
    command.immediately = slot(v_.holds(*at_once));
}

void Orders::add_commands(const Placed& placed, ExprId may_act) {
  const Arguments& call = placed.arguments;
  e_.place = call.node.place;
  const ExprId runs = e_.both(call.guard.runs, v_.holds(call.find("when").value_or(v_.truth(true))));
  if (e_.is(runs, 0)) return;
  Command command{.call = placed.call, .line = call.node.place.line()};
  if (e_.is_in_loop(runs)) {
    command.when = slot(v_.holds(v_.refused_for(
        v_.of(runs),
        fmt::format(
            "a loop that places orders must be a 'for' of at most {} turns, from a number to a number or an input",
            kMaxOrderTurns))));
    return commands_.calls.push_back(command);
  }
  read_amounts(call, command);
  const std::optional<std::string> oca = v_.literal_text(call.find("oca_type").value_or(v_.text("none")));
  if (!oca && call["oca_type"].type != Type::kNa) call.node.place.fail("'oca_type' must be one of strategy.oca itself");
  command.oca = oca == "cancel" ? Oca::kCancel : oca == "reduce" ? Oca::kReduce : Oca::kNone;

  using Variants = std::vector<std::pair<Command, ExprId>>;
  Variants variants{{command, runs}};
  const auto vary = [&]<class T>(T Command::* field, const std::vector<std::pair<T, ExprId>>& choices) {
    for (const auto& [old, condition] : std::exchange(variants, {})) {
      for (const auto& [choice, is_made] : choices) {
        check_count(call, commands_.calls.size() + variants.size() + 1);
        if (!e_.is(e_.both(condition, is_made), 0))
          variants.emplace_back(old, e_.both(condition, is_made)).first.*field = choice;
      }
    }
  };
  if (placed.call != Call::kCloseAll && placed.call != Call::kCancelAll) {
    if (!call.find("id")) call.node.place.fail(fmt::format("'{}' needs its argument 'id'", call.name));
    vary(&Command::id, names(call, "id"));
  }
  vary(&Command::from_entry, names(call, "from_entry"));
  vary(&Command::oca_name, names(call, "oca_name"));
  if (enters(placed.call)) {
    const ExprId is_long = v_.holds(call.find("long") ? call["long"] : call["direction"]);
    vary(&Command::side, std::vector{std::pair(Side::kLong, is_long), std::pair(Side::kShort, e_.negation(is_long))});
  }
  for (auto& [each, condition] : variants) {
    each.when = slot(e_.both(condition, may_act));
    commands_.calls.push_back(each);
  }
}

void Orders::finish(const Script& script, ExprId fails, ExprId may_act, Translation& translation) {
  if (declaration_ == nullptr) {
    script.top->place.fail(
        "this script is no strategy, so it has no trades; a strategy starts with strategy(\"Its title\")");
  }
  for (const Placed& placed : placed_) add_commands(placed, may_act);
  e_.place = declaration_->place;
  if (commands_.calls.empty()) tools_.warn("with these inputs the script places no order");
  if (!e_.is(fails, 0)) commands_.fails = slot(e_.both(fails, may_act));
  const auto reads_a_name = [&](ExprId id) {
    const int index = e_[id].op == Op::kAccount ? e_[id].index : 0;
    return index == static_cast<int>(Reading::kPositionEntryName) ||
           index == index_of(Reading::kOfOpenTrade, TradeField::kEntryId) ||
           index == index_of(Reading::kOfClosedTrade, TradeField::kEntryId) ||
           index == index_of(Reading::kOfClosedTrade, TradeField::kExitId);
  };
  const std::vector<ExprId> used = e_.sources(values_);
  if (const auto read = std::ranges::find_if(used, reads_a_name); read != used.end()) {
    if (!nameless_.empty())
      e_.graph().place(*read).fail(
          "an id that is made of a changing number cannot be read back; use fixed texts as ids");
    tools_.facts.learn_order_ids(commands_.names);
  }
  translation.rules = rules_;
  translation.compiled.program.pine_values = std::move(values_);
  translation.compiled.program.pine = std::make_shared<Commands>(std::move(commands_));
}

}  // namespace backsweep::pine
