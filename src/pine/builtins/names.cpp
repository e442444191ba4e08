#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include "core/spelling.h"
#include "pine/builtins/builtins.h"
#include "pine/syntax/words.h"

namespace backsweep::pine {
namespace {

std::optional<Value> of_bars(Toolkit& tools, std::string_view name) {
  static const std::map<std::string_view, SeriesId> kSeries{{"open", series::kOpen},
                                                            {"high", series::kHigh},
                                                            {"low", series::kLow},
                                                            {"close", series::kClose},
                                                            {"volume", series::kVolume},
                                                            {"bar_index", series::kBarNumber},
                                                            {"time", series::kOpenTime},
                                                            {"time_close", series::kCloseTime},
                                                            {"hour", series::kHour},
                                                            {"minute", series::kMinute},
                                                            {"_weekday", series::kWeekday},
                                                            {"_year", series::kYear},
                                                            {"_month", series::kMonthOfYear},
                                                            {"_day", series::kDayOfMonth},
                                                            {"session.isfirstbar", series::kSessionStart},
                                                            {"session.isfirstbar_regular", series::kSessionStart},
                                                            {"session.islastbar", series::kSessionEnd},
                                                            {"session.islastbar_regular", series::kSessionEnd}};
  const auto found = kSeries.find(name);
  if (found == kSeries.end()) return {};
  Expressions& e = tools.expressions;
  const SeriesId id = found->second;
  Range range;
  if (id <= series::kClose && !tools.chart.allows_negative) range.low = std::numeric_limits<double>::min();
  if (id > series::kClose && id <= series::kBarNumber) range.low = 0;
  const ExprId value = e.series(id, range);
  if (series::is_clock_flag(id)) return tools.values.of(e.greater(value, e.number(0)));
  return tools.values.of(value, series::is_clock(id) ? Type::kInt : Type::kFloat);
}

// These know where the data ends, which no bar before the last could.
std::optional<Value> of_last_bar(Toolkit& tools, std::string_view name) {
  const bool is_test = is_among(name, {"barstate.islast", "barstate.islastconfirmedhistory"});
  if (!is_test && !is_among(name, {"last_bar_index", "last_bar_time", "timenow"})) return {};
  Expressions& e = tools.expressions;
  const Chart& chart = tools.chart;
  const Time milliseconds = (name == "timenow" ? chart.last_close : chart.last_open) / (kSecond / 1000);
  const ExprId known =
      e.number(static_cast<double>(is_test || name == "last_bar_index" ? chart.bars - 1 : milliseconds));
  // An operation, so that it can be told from an equal number.
  const ExprId value = e.add({.op = Op::kMax, .args = {known, known, kNoExpr}});
  tools.warn("this depends on where the data ends, so more bars would change earlier trades", value);
  return tools.values.of(is_test ? e.equal(e.series(series::kBarNumber, {.low = 0}), value) : value, Type::kInt);
}

Value guessed(Toolkit& tools, std::string_view name, std::string_view guess) {
  Values& v = tools.values;
  Expressions& e = tools.expressions;
  const Value text = v.text(guess);
  // It always holds, but is not folded away.
  const ExprId mark = e.add({.op = Op::kGreater, .args = {text.expr, e.number(0), kNoExpr}, .is_condition = true});
  tools.warn(fmt::format("a price file does not hold '{}', so it is taken to be \"{}\"; if that is wrong, write the "
                         "chart's own text in its place",
                         name, guess),
             mark);
  return v.marked(mark, text);
}

std::optional<Value> of_symbol(Toolkit& tools, std::string_view name) {
  Values& v = tools.values;
  const Chart& chart = tools.chart;
  if (name == "syminfo.mintick") {
    tools.count_ticks();
    return chart.tick > 0 ? v.number(chart.tick, Type::kFloat) : v.refused(chart.lack_of_tick);
  }
  if (name == "syminfo.mincontract") {
    return chart.lot > 0 ? v.number(chart.lot, Type::kFloat)
                         : v.refused(spell("the least quantity is not known; give it with `--lot`"));
  }
  if (name == "syminfo.type") return guessed(tools, name, chart.trades_on_saturdays ? "crypto" : "stock");
  if (name == "syminfo.currency" || name == "strategy.account_currency") return guessed(tools, name, "USD");
  if (name == "syminfo.pointvalue") return v.number(chart.point_value, Type::kFloat);
  if (name == "syminfo.timezone") return v.text(chart.zone);
  if (name == "syminfo.session") return v.text("regular");
  if (name == "syminfo.prefix") return v.text("");
  if (is_among(name, {"syminfo.ticker", "syminfo.tickerid", "syminfo.main_tickerid"})) return v.text(chart.symbol);
  return {};
}

std::optional<Value> constant(Values& v, std::string_view name) {
  if (name == "na") return v.na();
  if (is_among(name, {"true", "strategy.long", "barmerge.gaps_on", "barmerge.lookahead_on", "barstate.isconfirmed",
                      "barstate.ishistory", "barstate.isnew", "session.ismarket", "chart.is_standard"}))
    return v.truth(true);
  if (is_among(name, {"false", "strategy.short", "barmerge.gaps_off", "barmerge.lookahead_off", "barstate.isrealtime",
                      "session.ispremarket", "session.ispostmarket", "chart.is_heikinashi", "chart.is_renko"}))
    return v.truth(false);
  static const std::map<std::string_view, double> kNumbers{{"math.pi", std::numbers::pi},
                                                           {"math.e", std::numbers::e},
                                                           {"math.phi", std::numbers::phi},
                                                           {"math.rphi", 1 / std::numbers::phi}};
  if (kNumbers.contains(name)) return v.number(kNumbers.at(name), Type::kFloat);

  const std::size_t dot = name.rfind('.');
  const std::string_view space = dot == std::string_view::npos ? "" : name.substr(0, dot), last = name.substr(dot + 1);
  constexpr std::array<std::string_view, 7> kDays{"sunday",   "monday", "tuesday", "wednesday",
                                                  "thursday", "friday", "saturday"};
  if (const auto* const day = std::ranges::find(kDays, last); day != kDays.end() && is_among(space, {"", "dayofweek"}))
    return v.number(static_cast<double>(day - kDays.begin() + 1));
  // A script may write these as the texts that they are.
  if (is_among(space, {"strategy.commission", "strategy.direction", "strategy.oca", "session", "input", "currency"}) ||
      is_among(name, {"strategy.cash", "strategy.fixed", "strategy.percent_of_equity"}))
    return v.text(last);
  if (is_among(name, {"aqua", "black", "blue", "fuchsia", "gray", "green", "lime", "maroon", "navy", "olive", "orange",
                      "purple", "red", "silver", "teal", "white", "yellow"}))
    return v.text(fmt::format("color.{}", name));
  if (is_among(space, {"color", "shape", "location", "size", "plot", "hline", "line", "label", "position", "text",
                       "xloc", "yloc", "extend", "display", "format", "scale", "alert", "font", "adjustment"}))
    return v.text(name);
  return {};
}

}  // namespace

std::string_view modern_name(std::string_view name, int version) {
  static const std::map<std::string_view, std::string_view> kBefore4{
      {"n", "bar_index"},           {"period", "timeframe.period"},    {"interval", "timeframe.multiplier"},
      {"integer", "input.integer"}, {"float", "input.float"},          {"bool", "input.bool"},
      {"source", "input.source"},   {"resolution", "input.resolution"}};
  return version < 4 && kBefore4.contains(name) ? kBefore4.at(name) : name;
}

std::optional<Value> builtin_value(Toolkit& tools, std::string_view name) {
  if (name == "barstate.isfirst") {
    Expressions& e = tools.expressions;
    return tools.values.of(e.equal(e.series(series::kBarNumber, {.low = 0}), e.number(0)));
  }
  if (name == "_version") return tools.values.number(tools.version);
  // A bar's date is its session's, which begins the evening before in some zones.
  if (name == "_has_own_dates") return tools.values.truth(tools.chart.interval >= kDay || tools.chart.zone == "UTC");
  for (const auto find : {of_bars, of_last_bar, of_symbol}) {
    if (std::optional<Value> value = find(tools, name)) return value;
  }
  return constant(tools.values, name);
}

}  // namespace backsweep::pine
