#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/spelling.h"
#include "language/reachable.h"
#include "pine/builtins/builtins.h"

// `request.security` works its expression out as usual, on the chart. What that gives is then copied with other series
// in place of the prices, and wrapped in a timeframe.

namespace backsweep::pine {
namespace {

constexpr std::string_view kHeikinAshi = "Heikin-Ashi ";

using Prices = std::array<ExprId, series::kVolume + 1>;

// "BINANCE:BTC/USD" gives "btc_usd".
std::string as_name(std::string_view symbol) {
  std::string name(symbol.substr(symbol.rfind(':') + 1));
  for (char& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : '_';
  }
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" + name : name;
}

Prices heikin_ashi(Expressions& e, const Prices& bar) {
  const auto [open, high, low, close, volume] = bar;
  const auto halfway = [&](ExprId a, ExprId b) { return e.times(e.plus(a, b), e.number(0.5)); };
  const ExprId mean = e.times(e.plus(e.plus(e.plus(open, high), low), close), e.number(0.25));
  const ExprId start = e.carried(Op::kPrev, halfway(open, close));
  e.resolve(start, halfway(start, mean));
  return {start, e.apply(Op::kMax, high, start), e.apply(Op::kMin, low, start), mean, volume};
}

// Whether it reads a part of the present bar that is not known at its open.
bool reads_unfinished_bar(const Expressions& e, const std::vector<ExprId>& roots) {
  const auto at_this_bar = [&](ExprId id) {
    const Expr& expr = e[id];
    const bool looks_only_back = (expr.op == Op::kLag || expr.op == Op::kRecall) && e.range(expr.args[1]).low >= 1;
    return expr.op == Op::kPrev ? std::span(expr.args).subspan(1) : operands_if(!looks_only_back, expr);
  };
  return std::ranges::any_of(reachable_from(roots, at_this_bar), [&](ExprId id) {
    return e[id].op == Op::kSeries && e[id].index > series::kOpen && !series::is_clock(e[id].index);
  });
}

class Security {
 public:
  Security(Toolkit& tools, Arguments& call) : tools_(tools), e_(tools.expressions), v_(tools.values), site_(call.site) {
    call.signature = "symbol timeframe expression gaps lookahead";
    symbol_ = call["symbol"];
    minutes_ =
        timeframe_minutes(tools, call.find("resolution") ? call["resolution"] : call["timeframe"], call.requested);
    minutes_around_ = timeframe_minutes(tools, v_.text(""), call.requested).expr;
    if (call.find("currency"))
      minutes_ = v_.refused("'currency' is not supported; give prices in the currency that is wanted");
    has_gaps_ = v_.holds(call.find("gaps").value_or(v_.truth(false)));
    looks_ahead_ = v_.holds(call.find("lookahead").value_or(v_.truth(tools.version < 3)));
  }

  Value of(const Value& value) {
    if (value.type == Type::kTuple) {
      Value all{.type = Type::kTuple};
      for (const Value& item : value.items) all.items.push_back(of(item));
      return all;
    }
    if (value.type == Type::kRefused || minutes_.type == Type::kRefused)
      return value.type == Type::kRefused ? value : minutes_;
    return v_.for_text(symbol_, "a symbol",
                       [&](const std::string& symbol) { return on_candles(on_symbol(symbol, value)); });
  }

 private:
  Value on_symbol(std::string_view symbol, const Value& value) {
    const bool is_smoothed = symbol.starts_with(kHeikinAshi);
    if (is_smoothed) symbol.remove_prefix(kHeikinAshi.size());
    const std::string name = as_name(symbol);
    const bool is_own = symbol.empty() || name == as_name(tools_.chart.symbol);
    if (is_own && !is_smoothed) return value;

    const std::array roots{value.expr, value.missing};
    const std::vector<ExprId> ids = e_.sources(roots);
    const auto has = [&](auto test) { return std::ranges::any_of(ids, [&](ExprId id) { return test(e_[id]); }); };
    if (has([](const Expr& expr) {
          return expr.op == Op::kAccount || (expr.op == Op::kPrev && expr.args[0] == kNoExpr);
        }))
      return refuse_mutable();
    const bool is_plain =
        !is_smoothed && !has([](const Expr& expr) { return expr.op == Op::kFilled || expr.op == Op::kPrev; });

    constexpr std::array<std::string_view, 5> kNames{"open", "high", "low", "close", "volume"};
    Prices own{}, other{};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      own[i] = builtin_value(tools_, kNames[i])->expr;
      other[i] = is_own ? own[i] : column_of(symbol, fmt::format("{}.{}", name, kNames[i]), is_plain);
    }
    if (is_smoothed) other = heikin_ashi(e_, other);
    if (is_smoothed)
      tools_.warn(
          "Heikin-Ashi prices are averages at which nothing trades, so levels and profits that are worked out from "
          "them flatter; orders fill at the real prices",
          other[series::kClose]);
    const std::vector<std::string>& apart = tools_.chart.symbols_on_other_bars;
    if (!is_own && std::ranges::any_of(apart, [&](const std::string& each) { return as_name(each) == name; })) {
      tools_.warn(
          fmt::format(
              "the bars of \"{}\" lie at other times than the traded ones. Each traded bar takes its latest, and "
              "lags, windows and candles count those, where TradingView counts the symbol's own",
              symbol),
          other[series::kClose]);
    }
    std::map<ExprId, ExprId> copies;
    for (std::size_t i = 0; i < own.size(); ++i) copies[own[i]] = other[i];
    e_.copy(ids, copies);
    for (const auto& [original, copy] : copies) tools_.facts.watch_copy(original, copy);

    Value result = value;
    result.expr = copies.at(value.expr);
    result.missing = copies.at(value.missing);
    const auto is_late = [&](ExprId id) { return !e_.is_total(id); };
    return std::ranges::any_of(other, is_late) ? v_.na_where(is_undefined(result.expr), result) : result;
  }

  ExprId column_of(std::string_view symbol, const std::string& name, bool may_start_late) {
    const std::vector<Chart::Column>& columns = tools_.chart.columns;
    const auto is_it = [&](const Chart::Column& column) { return as_name(column.name) == as_name(name); };
    const auto found = std::ranges::find_if(columns, is_it);
    if (found == columns.end()) {
      return v_
          .refused(fmt::format("this needs the bars of \"{}\"; give them with {}", symbol,
                               mention("--with", as_name(symbol) + "=FILE")))
          .expr;
    }
    if (found->starts_late && !may_start_late) {
      return v_
          .refused(fmt::format("the bars of \"{}\" start after the traded ones, so only its prices and plain windows "
                               "of them can be read; give bars that start as early",
                               symbol))
          .expr;
    }
    return e_.series(series::kFirstExtra + static_cast<int>(found - columns.begin()), {}, found->starts_late);
  }

  ExprId is_undefined(ExprId x) {
    const ExprId number = e_[x].is_condition ? e_.apply(Op::kIf, x, e_.number(1), e_.number(0)) : x;
    return e_.negation(e_.equal(number, number));
  }

  Value refuse_mutable() {
    return v_.refused(
        "'request.security' cannot take a value that depends on the account, on its own result or on a "
        "variable that is assigned later; work it out in a function");
  }

  Value on_candles(const Value& value) {
    const double chart = static_cast<double>(tools_.chart.interval) / kMinute;
    if (value.type == Type::kRefused || minutes_.expr == minutes_around_) return value;
    const Range around = e_.range(minutes_around_);
    if (around.high > chart && (e_.is(minutes_.expr, chart) || e_.range(minutes_.expr).high < around.low))
      return v_.refused("this asks for finer bars than the request around it, which is not supported; move it out");
    if (e_.is(minutes_.expr, chart)) return value;
    if (e_.range(minutes_.expr).low < chart) {
      return v_.refused(
          fmt::format("this asks for bars of {}, which are finer than the data's, {}; give data that is as fine",
                      format_duration(static_cast<Time>(e_.range(minutes_.expr).low * kMinute)),
                      format_duration(tools_.chart.interval)));
    }
    if (tools_.facts.holds(site_, Fact::kIsStepped) || e_.is_in_loop(value.expr) || e_.is_in_loop(value.missing))
      return refuse_mutable();
    if (e_.is(looks_ahead_, 0)) return seen(Op::kHtf, value);
    const Value early =
        !reads_unfinished_bar(e_, {value.expr, value.missing}) ? seen(Op::kHtfLive, value) : refuse_future();
    return e_.is(looks_ahead_, 1) ? early : v_.select(looks_ahead_, early, seen(Op::kHtf, value));
  }

  Value refuse_future() {
    return v_.refused(
        tools_.version < 3
            ? "before version 3, 'security' gives a candle's values from its start, which reads the future; begin the "
              "script with //@version=3, or ask for the candle before, as in security(tickerid, \"D\", close[1])"
            : "with lookahead on, this gives a candle's values from its start, which reads the future; ask for the "
              "candle before, as in request.security(syminfo.tickerid, \"D\", close[1], lookahead = "
              "barmerge.lookahead_on)");
  }

  Value seen(Op op, const Value& value) {
    const auto wrapped = [&](ExprId id) {
      const ExprId result = e_.spanning(op, id, minutes_.expr, op == Op::kHtfLive ? 1 : 0);
      tools_.facts.watch(site_, Fact::kIsStepped, result);
      return result;
    };
    Value result = v_.of(wrapped(value.expr), value.type);
    if (value.type == Type::kBool) result.expr = e_.total(result.expr);
    result.missing = e_.negation(e_.total(wrapped(e_.negation(v_.is_na(value)))));
    if (e_.is(has_gaps_, 0)) return result;
    const ExprId candle = e_.total(wrapped(e_.plus(e_.series(series::kBarNumber, {.low = 0}), e_.number(1))));
    const ExprId is_new = e_.greater(candle, e_.total(e_.spanning(Op::kLag, candle, e_.number(1))));
    return v_.na_where(e_.both(has_gaps_, e_.negation(is_new)), result);
  }

  Toolkit& tools_;
  Expressions& e_;
  Values& v_;
  Site site_;
  Value symbol_, minutes_;
  ExprId minutes_around_;  // Of the chart, or of a request that holds this one.
  ExprId has_gaps_, looks_ahead_;
};

}  // namespace

std::optional<Value> call_request(Toolkit& tools, Arguments& call) {
  Values& v = tools.values;
  const std::string_view name = call.name;
  if (name == "request.security") {
    Security security(tools, call);
    return security.of(call["expression"]);
  }
  if (name == "ticker.new" || name == "tickerid") return call.at(1);
  if (name == "ticker.modify") return call.at(0);
  if (name != "ticker.heikinashi" && name != "ticker.standard") return {};
  if (call.positional.empty() && call.named.empty()) return v.text(tools.chart.symbol);
  return v.for_text(call.at(0), "a symbol", [&](std::string_view symbol) {
    if (symbol.starts_with(kHeikinAshi)) symbol.remove_prefix(kHeikinAshi.size());
    return v.text(fmt::format("{}{}", name == "ticker.standard" ? "" : kHeikinAshi, symbol));
  });
}

}  // namespace backsweep::pine
