#include "engine/setup/pine_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

namespace backsweep {
namespace {

// Those of the amounts that are not 0, each before its unit.
std::string amounts(std::initializer_list<std::pair<double, std::string_view>> all) {
  std::vector<std::string> parts;
  for (const auto& [amount, unit] : all) {
    if (amount != 0) parts.push_back(fmt::format("{}{}", amount, unit));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

Overrides overrides_of(const Options& given) {
  const TradingRules& rules = given.trading;
  Overrides overrides = given.overrides;
  overrides.fill |= rules.fill != Fill::kNextOpen;
  overrides.fee |= rules.fee_pct != 0 || rules.fee_per_unit != 0 || rules.fee_per_order != 0;
  overrides.slippage |= rules.slippage_ticks != 0 || rules.slippage_pct != 0;
  overrides.limit_through_ticks |= rules.limit_through_ticks != 0;
  overrides.tick |= rules.tick != 0;
  return overrides;
}

void take_declared(const TradingRules& declared, const Overrides& overrides, TradingRules& rules) {
  if (!rules.cash) rules.cash = declared.cash;
  if (!overrides.fill) rules.fill = declared.fill;
  if (!overrides.fee) {
    rules.fee_pct = declared.fee_pct;
    rules.fee_per_unit = declared.fee_per_unit;
    rules.fee_per_order = declared.fee_per_order;
  }
  if (!overrides.slippage) rules.slippage_ticks = declared.slippage_ticks;
  if (!overrides.limit_through_ticks) rules.limit_through_ticks = declared.limit_through_ticks;
}

std::vector<ScriptRule> describe_rules(const Options& given, const TradingRules& used,
                                       const pine::Declaration& declaration) {
  constexpr auto kSizeUnits = std::to_array({" in units", " in cash", "% of equity"});
  const Overrides overrides = overrides_of(given);
  const auto origin = [](bool is_given) { return is_given ? "the options" : "the script"; };
  const char* size_unit = kSizeUnits.at(static_cast<std::size_t>(declaration.default_quantity));
  return {
      {"cash", fmt::format("{}", used.starting_cash()), origin(given.trading.cash.has_value())},
      {"order size", fmt::format("{}{}", declaration.default_amount, size_unit), origin(false)},
      {"pyramiding", std::to_string(declaration.pyramiding), origin(false)},
      {"margin", amounts({{declaration.margin_long_pct, "% long"}, {declaration.margin_short_pct, "% short"}}),
       origin(false)},
      {"exits close", declaration.closes_any ? "their own entry" : "the oldest entry", origin(false)},
      {"fill", used.fill == Fill::kClose ? "close" : "next-open", origin(overrides.fill)},
      {"commission", amounts({{used.fee_pct, "%"}, {used.fee_per_unit, " a unit"}, {used.fee_per_order, " an order"}}),
       origin(overrides.fee)},
      {"slippage ticks", amounts({{used.slippage_ticks, ""}, {used.slippage_pct, "% of the price"}}),
       origin(overrides.slippage)},
      {"ticks through a limit", amounts({{used.limit_through_ticks, ""}}), origin(overrides.limit_through_ticks)},
      {"tick", amounts({{used.tick, ""}}), overrides.tick ? origin(true) : "the prices"}};
}

}  // namespace backsweep
