#include "language/builtins.h"

#include <algorithm>

namespace backsweep::embedded {
std::string_view prelude_text();
}

namespace backsweep::language {
namespace {

constexpr std::string_view kNone = "none";

constexpr Primitive kValues[] = {
    {"open", Op::kSeries, series::kOpen, "The bar's first price.", kNone},
    {"high", Op::kSeries, series::kHigh, "The bar's highest price.", kNone},
    {"low", Op::kSeries, series::kLow, "The bar's lowest price.", kNone},
    {"close", Op::kSeries, series::kClose, "The bar's last price.", kNone},
    {"volume", Op::kSeries, series::kVolume, "The bar's volume. Refused on data that has none.", kNone},
    {"hour", Op::kSeries, series::kHour, "The hour at which the bar opens, 0 to 23, in UTC or the session's zone.",
     kNone},
    {"minute", Op::kSeries, series::kMinute, "The minute at which the bar opens, 0 to 59.", kNone},
    {"weekday", Op::kSeries, series::kWeekday, "The day on which the bar opens: Monday is 1 and Sunday 7.", kNone},
    {"year", Op::kSeries, series::kYear, "The year of the bar's date, which is its session's.", kNone},
    {"month", Op::kSeries, series::kMonthOfYear, "The month of the bar's date, 1 to 12.", kNone},
    {"day", Op::kSeries, series::kDayOfMonth, "The day of the month of the bar's date, 1 to 31.", kNone},
    {"session_start", Op::kSeries, series::kSessionStart, "True on a session's first bar.", kNone},
    {"session_end", Op::kSeries, series::kSessionEnd, "True on a bar that reaches its session's scheduled end.", kNone},
    {"week_start", Op::kSeries, series::kWeekStart, "True on a week's first bar. Weeks start on Monday.", kNone},
    {"week_end", Op::kSeries, series::kWeekEnd, "True on a week's last bar. It knows of holidays ahead.", kNone},
    {"month_start", Op::kSeries, series::kMonthStart, "True on a month's first bar.", kNone},
    {"month_end", Op::kSeries, series::kMonthEnd, "True on a month's last bar. It knows of holidays ahead.", kNone},
    {"true", Op::kLiteral, 1, "The condition that always holds.", kNone},
    {"false", Op::kLiteral, 0, "The condition that never holds.", kNone},
    {"member", Op::kMember, 0, "In a portfolio: whether the table of members lists the symbol on this date.", kNone},
};

constexpr Primitive of_account(std::string_view name, AccountValue value, std::string_view meaning) {
  return {name, Op::kAccount, static_cast<int>(value), meaning, kNone};
}

constexpr Primitive kAccountValues[] = {
    of_account("position", AccountValue::kPosition, "The units held: negative for a short, and 0 when flat."),
    of_account("entry_price", AccountValue::kEntryPrice, "The mean fill price of the units held; the close when flat."),
    of_account("last_fill", AccountValue::kLastFill, "The price of this trade's latest entry; the close when flat."),
    of_account("best_price", AccountValue::kBestPrice, "The best price that this trade has seen; the close when flat."),
    of_account("bars_held", AccountValue::kBarsHeld, "Bars since this trade's first fill; 0 when flat."),
    of_account("entries", AccountValue::kEntries, "This trade's entry fills; 0 when flat."),
    of_account("partial_exits", AccountValue::kPartialExits, "This trade's exit fills so far; 0 when flat."),
    of_account("equity", AccountValue::kEquity, "The account in money, with the position at this close."),
    of_account("closed_trades", AccountValue::kClosedTrades, "The number of trades that have ended."),
    of_account("last_profit", AccountValue::kLastProfit, "The last closed trade's net profit in money, or 0."),
    of_account("trades_today", AccountValue::kTradesToday, "The trades whose first fill was in this bar's session."),
    of_account("open_positions", AccountValue::kOpenPositions, "The symbols held: outside a portfolio, 1 or 0."),
};

// Only the prelude uses these, and its comments explain them.
constexpr Primitive kPreludesOwn[] = {
    {"_back(x, n, k)", Op::kRecall},
    {"_loop(name, first, ...)", Op::kLoop},
    {"_passed(name, first, loop)", Op::kLoopValue},
    {"_after(passed)", Op::kLoopResult},
};

}  // namespace

std::span<const Primitive> primitives() {
  static const std::vector<Primitive> kAll = [] {
    std::vector<Primitive> all(std::begin(kValues), std::end(kValues));
    all.insert(all.end(), std::begin(kAccountValues), std::end(kAccountValues));
    all.insert(all.end(), std::begin(kPreludesOwn), std::end(kPreludesOwn));
    for (const OpInfo& each : kOperations) {
      if (each.is_function()) all.push_back({each.signature, each.op, 0, each.meaning, each.warm_up});
    }
    return all;
  }();
  return kAll;
}

const Primitive* find_primitive(std::string_view name) {
  for (const Primitive& primitive : primitives()) {
    if (primitive.signature.starts_with(name) && primitive.name() == name) return &primitive;
  }
  return nullptr;
}

const Script& prelude() {
  static const Source source{"prelude", std::string(embedded::prelude_text())};
  static const Script script = parse_strategy(source);
  return script;
}

bool needs_portfolio(std::string_view name) {
  if (const Primitive* primitive = find_primitive(name)) return needs_portfolio(primitive->op);
  const auto def = std::ranges::find(prelude().statements, name, &Statement::name);
  if (def == prelude().statements.end()) return false;
  // A def's nodes follow those of the def before it.
  const NodeId first = def == prelude().statements.begin() ? 0 : std::prev(def)->result + 1;
  return std::ranges::any_of(std::span(prelude().nodes).first(def->result + 1).subspan(first), [](const Node& node) {
    return node.kind == Node::Kind::kCall && needs_portfolio(node.text);
  });
}

std::string signature_of(const Statement& def) {
  std::string signature(def.name);
  for (std::size_t i = 0; i < def.parameters.size(); ++i)
    signature.append(i == 0 ? "(" : ", ").append(def.parameters[i]);
  return def.parameters.empty() ? signature : signature + ")";
}

}  // namespace backsweep::language
