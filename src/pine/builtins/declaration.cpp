#include "pine/builtins/declaration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/spelling.h"

namespace backsweep::pine {
namespace {

class Settings {
 public:
  Settings(Values& values, const Arguments& call) : v_(values), call_(call) {}

  double number(std::string_view name, double otherwise) const {
    const std::optional<Value> value = call_.find(name);
    if (!value || value->type == Type::kNa) return otherwise;
    const std::optional<double> known = value->type != Type::kText ? v_.literal(*value) : std::nullopt;
    if (!known || *known < 0 || !std::isfinite(*known)) fail(name, "must be a fixed number of 0 or more");
    return *known;
  }

  /// The position of its value among `words`; the first is the default.
  std::size_t choice(std::string_view name, const std::vector<std::string_view>& words) const {
    const std::optional<Value> value = call_.find(name);
    if (!value) return 0;
    const std::string text = v_.literal_text(*value).value_or("");
    const auto found = std::ranges::find(words, text.substr(text.rfind('.') + 1));
    if (found == words.end()) fail(name, fmt::format("must be one of {}", fmt::join(words, ", ")));
    return found - words.begin();
  }

  [[noreturn]] void fail(std::string_view name, std::string_view rule) const {
    const auto is_it = [&](const Node* part) { return part->kind == Node::Kind::kNamed && part->name == name; };
    const auto own = std::ranges::find_if(call_.node.parts, is_it);
    (own != call_.node.parts.end() ? **own : call_.node).place.fail(fmt::format("'{}' {}", name, rule));
  }

 private:
  Values& v_;
  const Arguments& call_;
};

}  // namespace

void read_declaration(Toolkit& tools, Arguments& call, Declaration& declaration, TradingRules& rules) {
  call.signature =
      tools.version < 4
          ? "title shorttitle overlay precision scale pyramiding calc_on_order_fills calc_on_every_tick "
            "max_bars_back backtest_fill_limits_assumption default_qty_type default_qty_value initial_capital"
          : "title shorttitle overlay format precision scale pyramiding calc_on_order_fills "
            "calc_on_every_tick max_bars_back backtest_fill_limits_assumption default_qty_type "
            "default_qty_value initial_capital currency slippage commission_type commission_value "
            "process_orders_on_close close_entries_rule margin_long margin_short";
  const Settings settings(tools.values, call);
  if (settings.number("calc_on_order_fills", 0) != 0) {
    settings.fail("calc_on_order_fills",
                  "runs the script again inside a bar, where it sees that bar's close and so reads the future; "
                  "write calc_on_order_fills = false");
  }
  if (settings.number("use_bar_magnifier", 0) != 0 && !tools.chart.is_magnified) {
    tools.warn(
        spell("'use_bar_magnifier' needs finer bars, so orders meet each bar's assumed path instead; give finer "
              "data, with `--bars` and `--magnify`"));
  }
  const double margin = tools.version < 6 ? 0 : 100;
  declaration = {.pyramiding = static_cast<int>(std::clamp<double>(settings.number("pyramiding", 1), 1, 1e9)),
                 .default_quantity =
                     static_cast<Quantity>(settings.choice("default_qty_type", {"fixed", "cash", "percent_of_equity"})),
                 .default_amount = settings.number("default_qty_value", 1),
                 .margin_long_pct = settings.number("margin_long", margin),
                 .margin_short_pct = settings.number("margin_short", margin),
                 .closes_any = settings.choice("close_entries_rule", {"FIFO", "ANY"}) == 1,
                 .closes_replace = tools.version < 6};

  const double usual_cash = tools.version < 4 ? 100'000 : 1'000'000,
               cash = settings.number("initial_capital", usual_cash);
  rules.cash = cash > 0 ? cash : usual_cash;
  if (cash == 0)
    tools.warn(spell("nothing can be traded with an 'initial_capital' of 0, so it is {} unless `--cash` is given",
                     usual_cash));
  const std::array fees{&rules.fee_pct, &rules.fee_per_unit, &rules.fee_per_order};
  *fees.at(settings.choice("commission_type", {"percent", "cash_per_contract", "cash_per_order"})) =
      settings.number("commission_value", 0);
  rules.slippage_ticks = settings.number("slippage", 0);
  rules.limit_through_ticks = settings.number("backtest_fill_limits_assumption", 0);
  if (rules.slippage_ticks > 0 || rules.limit_through_ticks > 0) tools.count_ticks();
  rules.fill = settings.number("process_orders_on_close", 0) != 0 ? Fill::kClose : Fill::kNextOpen;
}

}  // namespace backsweep::pine
