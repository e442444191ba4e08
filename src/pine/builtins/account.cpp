#include <map>

#include "language/pine_commands.h"
#include "pine/builtins/builtins.h"

namespace backsweep::pine {
namespace {

Value read(Toolkit& tools, int index, bool is_price, ExprId trade = kNoExpr) {
  Expressions& e = tools.expressions;
  const ExprId close = is_price ? builtin_value(tools, "close")->expr : kNoExpr;
  return tools.values.of(e.add({.op = Op::kAccount, .args = {close, trade, kNoExpr}, .index = index}));
}

Value read(Toolkit& tools, Reading reading) {
  Value value = read(tools, static_cast<int>(reading), reading == Reading::kPositionAvgPrice);
  if (reading >= Reading::kOpenTrades && reading <= Reading::kEvenTrades) {
    value.type = Type::kInt;
    tools.expressions.set_range(value.expr, {.low = 0});
  }
  return value;
}

// A delay makes `bar_index` and `time` late. So are a trade's, or it would begin in the script's future.
Value by_late_clock(Toolkit& tools, TradeField field, const Value& value) {
  using enum TradeField;
  const Time per_bar = field == kEntryBar || field == kExitBar     ? 1
                       : field == kEntryTime || field == kExitTime ? tools.chart.interval / (kSecond / 1000)
                                                                   : 0;
  const double late = static_cast<double>(per_bar) * tools.delay;
  return late == 0 ? value : tools.values.apply(Op::kSubtract, value, tools.values.number(late));
}

// The broker's names are the first texts.
Value as_text(Toolkit& tools, const Value& name) {
  return tools.values.of(tools.expressions.plus(name.expr, tools.expressions.number(1)), Type::kText);
}

}  // namespace

std::optional<Value> account_value(Toolkit& tools, std::string_view name) {
  using enum Reading;
  static const std::map<std::string_view, Reading> kReadings{
      {"strategy.position_size", kPositionSize},
      {"strategy.position_avg_price", kPositionAvgPrice},
      {"strategy.position_entry_name", kPositionEntryName},
      {"strategy.initial_capital", kInitialCapital},
      {"strategy.equity", kEquity},
      {"strategy.openprofit", kOpenProfit},
      {"strategy.netprofit", kNetProfit},
      {"strategy.grossprofit", kGrossProfit},
      {"strategy.grossloss", kGrossLoss},
      {"strategy.opentrades", kOpenTrades},
      {"strategy.closedtrades", kClosedTrades},
      {"strategy.wintrades", kWinTrades},
      {"strategy.losstrades", kLossTrades},
      {"strategy.eventrades", kEvenTrades},
      {"strategy.max_drawdown", kMaxDrawdown},
      {"strategy.max_runup", kMaxRunup},
      {"strategy.max_contracts_held_long", kMaxContractsHeldLong},
      {"strategy.max_contracts_held_short", kMaxContractsHeldShort}};
  const auto found = kReadings.find(name);
  if (found == kReadings.end()) return {};
  Values& v = tools.values;
  Value value = read(tools, found->second);
  if (found->second != kPositionAvgPrice && found->second != kPositionEntryName) return value;
  const ExprId is_flat = v.compare("==", read(tools, kPositionSize), v.number(0)).expr;
  return found->second == kPositionAvgPrice ? v.na_where(is_flat, value)
                                            : v.select(is_flat, v.text(""), as_text(tools, value));
}

ExprId is_trading(Toolkit& tools) {
  return tools.expressions.greater(read(tools, Reading::kIsTrading).expr, tools.expressions.number(0));
}

std::optional<Value> call_trade(Toolkit& tools, Arguments& call) {
  using enum TradeField;
  static const std::map<std::string_view, TradeField> kFields{{"entry_id", kEntryId},
                                                              {"entry_price", kEntryPrice},
                                                              {"entry_bar_index", kEntryBar},
                                                              {"entry_time", kEntryTime},
                                                              {"size", kSize},
                                                              {"profit", kProfit},
                                                              {"commission", kCommission},
                                                              {"max_runup", kMaxRunup},
                                                              {"max_drawdown", kMaxDrawdown},
                                                              {"exit_id", kExitId},
                                                              {"exit_price", kExitPrice},
                                                              {"exit_bar_index", kExitBar},
                                                              {"exit_time", kExitTime}};
  const bool is_open = call.name.starts_with("strategy.opentrades.");
  const auto found = kFields.find(call.name.substr(call.name.rfind('.') + 1));
  if ((!is_open && !call.name.starts_with("strategy.closedtrades.")) || found == kFields.end()) return {};
  const TradeField field = found->second;
  if (is_open && field > kMaxDrawdown) return {};

  Values& v = tools.values;
  Expressions& e = tools.expressions;
  const Value number = v.whole(call.at(0)),
              count = read(tools, is_open ? Reading::kOpenTrades : Reading::kClosedTrades);
  const ExprId exists = e.both(v.compare(">=", number, v.number(0)).expr, v.compare("<", number, count).expr);
  // No trade is looked up in a branch that does not run, where one that is forgotten would stop the script.
  const ExprId asked = e.choose(e.both(exists, call.guard.runs), number.expr, e.minus(count.expr, e.number(1)));
  const Value value = read(tools, index_of(is_open ? Reading::kOfOpenTrade : Reading::kOfClosedTrade, field),
                           field == kEntryPrice || field == kExitPrice, asked);
  return v.na_where(e.negation(exists),
                    field == kEntryId || field == kExitId ? as_text(tools, value) : by_late_clock(tools, field, value));
}

ExprId reads_a_forgotten_trade(Toolkit& tools, const Arguments& call) {
  Values& v = tools.values;
  Expressions& e = tools.expressions;
  if (!call.name.starts_with("strategy.closedtrades.")) return e.truth(false);
  const Value number = v.whole(call.at(0));
  const Value oldest = v.of(e.minus(read(tools, Reading::kClosedTrades).expr, e.number(kRememberedTrades)));
  return e.both(call.guard.runs,
                e.both(v.compare(">=", number, v.number(0)).expr, v.compare("<", number, oldest).expr));
}

}  // namespace backsweep::pine
