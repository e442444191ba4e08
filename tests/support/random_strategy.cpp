#include "support/random_strategy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace backsweep::test {
namespace {

// Alternatives are parted by "|". {rule} is drawn from a rule, and {htf rule} from it inside a new timeframe.
struct Rule {
  std::string plain;
  std::string nested;  // Not drawn at the greatest depth, which ends the recursion.
};
using Grammar = std::map<std::string, Rule, std::less<>>;

const std::map<std::string, std::string> kDefinitions{
    {"smooth(", R"(def smooth(x, gain) =
  y = prev(y, x) + gain * (x - prev(y, x))
  y
)"},
    {"ratchet(", R"(def ratchet(x, room) =
  was = prev(line, x)
  line = if(x > was, max(was, x - room), min(was, x + room))
  line
)"},
    {"tracker(", R"(def tracker(x) =
  guess = prev(level, x) + prev(speed, 0)
  level = guess + 0.4 * (x - guess)
  speed = 0.9 * prev(speed, 0) + 0.05 * (x - guess)
  level
)"},
    {"growth(", R"(def growth(x, gain) =
  y = prev(y, x) * (1 + gain * log(x / prev(y, x)) / (1 + abs(log(x / prev(y, x)))))
  y
)"},
    {"swirl(", R"(def swirl(x) =
  was = prev(y, 0)
  y = atan(x) + 0.2 * sin(was) - 0.1 * cos(3 * was) + 0.1 * exp(-was * was) - 0.05 * pow(1 + abs(was), 1.5)
  y
)"},
    {"latch(", R"(def latch(on, off) =
  held = on or (prev(held, on) and not off)
  held
)"},
    {"last(", R"(def last(x, seed) =
  y = x
  prev(y, seed)
)"},
};

const Grammar kGrammar{
    {"window", {"n|n|n|n|2 * n|n / 2|n + 3|1|2|3|5|8|14|20|33"}},
    // The reference is slow at loops.
    {"turns", {"1|2|3|4|5|min(n, 6)|n % 4 + 1"}},
    {"lengths", {"1, 4, 9|2, 3, 21|5, 16|6, 7, 8|3, 30"}},
    {"lag", {"0|1|1|2|7|n|65"}},
    {"average", {"sma|sma|sma|wma|wma|ema|ema|rma|hma|hma3|hma_trunc|dema|tema|linreg|vwma|highest|lowest"}},
    {"compare", {">|<|>|<|>=|<="}},
    {"price",
     {"close|close|close|close|open|high|low|hl2|hlc3|vwap|supertrend({window}, {factor})|{average}(close, {window})",
      "{average}({price}, {window})|{average}({price}, {window})|{average}({price}, {window})|({price})[{lag}]|"
      "{htf price}|{htf price}|{htf average_price}|(sum({price}, n) / n)|(({price} + {price}) / 2)|"
      "(2 * {price} - {price})|min({price}, {price})|max({price}, {price})|min({price}, 1e30)|"
      "if({test}, {price}, {price})|({price} + {swing})|valuewhen({test}, {price}, close)|smooth({price}, 0.25)|"
      "ratchet({price}, {distance})|tracker({price})|last({price}, open)|sqrt({price} * {price})|"
      "(floor({price} / unit) * unit)|{own}|{borrowed}|{borrowed}"}},
    // What the language has because Pine does.
    {"borrowed",
     {"median(close, {turns})|alma(hl2, {turns}, 0.85, 6)|sar(0.02, 0.02 * k, 0.2)|kama(close, n, 2, "
      "30)|ha_open|ha_high|"
      "bollinger_lower(close, {window}, k)",
      "median({price}, {turns})|alma({price}, {turns}, 0.5, k + 1)|{htf borrowed}|(round({price} / unit) * unit)|"
      "(ceil({price} / unit) * unit)"}},
    {"borrowed_wave",
     {"(percent_rank(close, {turns}) - 50)|(bars_since_highest(high, {turns}) - 1)|correlation(close, volume, {turns})|"
      "(plus_di({window}) - minus_di({window}))|change(obv, {window})|(minute % 7 - 3)|swirl(k * score)|asin(score)|"
      "pow(score, day % 4)|sin(minute * acos(-1) / 10)",
      "median({wave}, {turns})|(percent_rank({price}, {turns}) - 50)|(bars_since_lowest({votes}, {turns}) - 1)|"
      "correlation({price}, {wave}, {turns} + 1)|{htf borrowed_wave}|swirl({wave})|(exp(atan({wave})) - 1)|"
      "cos(3 * atan({wave}))|pow({vote}, 3)|sign({swing})|pow(abs({vote}), k)"}},
    // Cycles with parameters of their own, and what a step program takes in around them.
    {"own",
     {"supertrend(n, k + 0.5)|smooth(close, 1 / (n + 1))|ratchet(hl2, (k + 0.1) * atr(n))|growth(close, 0.5 / "
      "n)|tracker(close + k * unit)",
      "({own})[{lag}]|max({own}, close - k * unit)|if(n > 5, {own}, {own})|(({own} + {price}) / 2)|last({own}, "
      "open)|min({own} * n / n, k * 1e30)|ratchet({own}, {distance})|sqrt({own} * close)|if(latch(close > {own}, "
      "{event}), high, low)"}},
    {"average_price", {"{average}({price}, {window})"}},
    {"factor", {"0.5|1|2|3"}},
    // Above 0, but for still prices.
    {"distance",
     {"atr({window})|(2 * atr(n))|(high - low)|(close / 100)|(3 * unit)|stddev(close, {window} + 3)|tr",
      "abs({swing})|{htf distance}|(highest(high, {window}) - lowest(low, {window}))|ema({distance}, {window})"}},
    // Around 0, in units of price.
    {"swing",
     {"(close - open)|change(close, {window})|macd(close, n, 2 * n + 1)|(score * unit)",
      "({price} - {price})|(-{swing})|{average}({swing}, {window})|sum({swing}, {window})|({swing})[{lag}]|"
      "{htf swing}|max({swing}, -unit)|if({test}, {swing}, 0)|change(cum({swing}), {window})"}},
    // Around 0, with no unit.
    {"wave",
     {"score|other.score|roc(close, {window})|roc(other.close, {window})|(rsi(close, {window}) - 50)|cci({window} + 1)|"
      "(stoch({window}) - 50)|(willr({window}) + 50)|(mfi({window}) - 50)|(adx({window} + 1) - 30)|"
      "(volume - sma(volume, {window}))|(other.volume - 25)|(other.high + other.low - 2 * other.open)|"
      "zscore(close, {window} + 1)|(minute - 25)|(weekday - 3)|(day - 15)|(month - 3)",
      "{average}({wave}, {window})|sum({wave}, {window})|({wave})[{lag}]|{htf wave}|{htf wave}|log({price} / {price})|"
      "({swing} / {distance})|({wave} * {wave})|if({test}, 1, -1)|(stddev({wave}, 5) - abs({wave}))|"
      "(barssince({test}) - 2)|zscore({price}, {window} + 1)|(sqrt(volume) - 5)|smooth({wave}, 0.5)|"
      "{borrowed_wave}|{borrowed_wave}|{borrowed_wave}"}},
    // Often exactly 0, and so is its scale: votes, counts, and ratios whose divisor vanishes.
    {"vote",
     {"if(close > open, 1, if(close < open, -1, 0))|if(close > close[1], 0.1, if(close < close[1], -0.1, 0))|"
      "if(score > 0.5, 0.3, 0)|floor(score * 2)|((close - open) / (high - low))|(change(close, 1) / volume)|"
      "(hour - 10)|(year - 2024)|(minute / 10)|log(close / open)|sqrt(score)",
      "if({event}, 0.7, if({event}, -0.7, 0))|if({test}, {vote}, 0)|({vote} + {vote})|({vote} * "
      "{vote})|({vote})[{lag}]|"
      "{votes}|{votes}|{htf vote}|last({vote}, 0)|max({vote}, 0)"}},
    {"votes",
     {"{tally}({vote}, {window})|{tally}({vote}, {window})|{tally}({vote}, {window})|cum({vote})|smooth({vote}, 0.25)|"
      "change(cum({vote}), {window})|stddev({vote}, {window} + 1)",
      "{htf votes}"}},
    {"tally", {"sma|sma|sum|sum|wma|ema|rma|hma|linreg|highest"}},
    {"test",
     {"({price} {compare} {price})|(close {compare} {average_price})|({average_price} {compare} {average_price})|"
      "({swing} {compare} 0)|({wave} {compare} 0)|({wave} {compare} 0.5)|({votes} {compare} 0)|"
      "({votes} {compare} {votes})|(close {compare} {own})|({own} {compare} {own})",
      "({test} and {test})|({test} or {event})|({test} and not {event})|(not {test})|{test}[{lag}]|{htf test}|"
      "{htf test}|if({test}, {test}, {test})|latch({event}, {event})|if(k > 1, {test}, {test})"}},
    {"event",
     {"crossover({price}, {average_price})|crossunder({average_price}, {average_price})|crossover({wave}, 0)|"
      "({price} == {price})|(not ({price} != close[1]))|session_start|session_end|(hour == 10)|(score > 0.7)|"
      "({votes} == 0)|crossover(close, {own})|{calendar}|pivot_high(high, {turns}, 2)"}},
    {"calendar", {"week_start|week_end|month_start|month_end|(day == 7)", "{htf calendar}"}},
    {"signals",
     {"long = {test}\nshort = not long|long = {test}\nshort = {test}|long = {test}|short = {test}\nexit_short = {test}|"
      "long = {test}\nexit_long = not long|long = {event} or {event}\nshort = {event}|"
      "long = {test}\nshort = {test}\nexit_long = {event}\nexit_short = {event}|"
      "a = {average_price}\nb = {price}\nlong = crossover(a, b)\nshort = crossunder(a, b)|"
      "a = {average}(close, n)\nb = {average}(close, {long_window})\nlong = a > b\nshort = a < b|"
      "a = {average_price} + stddev(close, {long_window})\nlong = close > a[1]\nshort = close < a[{long_window}]"}},
    // `way` is 1 where a long is the side to enter.
    {"stop_loss",
     {"stop_loss_pct = k|stop_loss_pct = 0.5|stop_loss_dist = k * {distance}|stop_loss_dist = 2 * unit|"
      "stop_loss_pct = score + 0.7|stop_loss_price = close - way * {distance}|"
      "stop_loss_price = if(way > 0, lowest(low, n), highest(high, n))"}},
    {"take_profit",
     {"take_profit_pct = k|take_profit_pct = 0.6|take_profit_dist = k * {distance}|take_profit_dist = 3 * unit|"
      "take_profit_price = close + way * 2 * {distance}|take_profit_price = {price}"}},
    {"trailing_stop",
     {"trailing_stop_pct = k|trailing_stop_pct = 1|trailing_stop_dist = k * {distance}|trailing_stop_dist = 4 * unit"}},
    {"max_bars", {"max_bars = n|max_bars = 1|max_bars = 5 * k|max_bars = 70|max_bars = 5 * score + 3"}},
    {"size", {"size = 0.5|size = 2|size = k|size = 25|size = 8 * k|size = score + 0.5|size = min(3, unit / atr(14))"}},
    {"entry",
     {"entry_stop_price = if(way > 0, high, low)|entry_stop_price = close + way * {distance} / 2|"
      "entry_stop_price = {price}|entry_limit_price = if(way > 0, low, high)|entry_limit_price = close - way * unit"}},
    {"moving",
     {"exit_stop_long = lowest(low, n)\nexit_stop_short = highest(high, n)|exit_stop_long = {price}|"
      "exit_limit_long = high + {distance}\nexit_limit_short = low - {distance}|exit_limit_short = {price}|"
      "exit_stop_short = k * close\nexit_limit_long = {price}\nexit_stop_long = low - unit"}},

    // What reads the account. `lot` is units that are worth about a fifth of the cash.
    {"mark",
     {"entry_price|entry_price|last_fill|last_fill|best_price|close",
      "({mark})[{lag}]|max({mark}, {price})|if({state}, {mark}, {price})|smooth({mark}, 0.5)|last({mark}, "
      "open)|ratchet({mark}, {distance})|median({mark}, {turns})"}},
    {"state",
     {"(position == 0)|(position > 0)|(position < 0)|(position != 0)|(entries < 3)|(partial_exits == 0)|(bars_held >= "
      "n)|"
      "(trades_today == 0)|(last_profit < 0)|(closed_trades < 40)|(open_positions == 0)|(close > {mark})|(equity < "
      "equity[{lag}])",
      "({state} and {test})|({state} or {event})|({state} and {state})|{state}[{lag}]|latch({state}, "
      "{event})|crossunder(close, {mark} - {distance})|(percent_rank(position, {turns}) < 100)"}},
    {"when",
     {"when {event}: |when {test}: |when {state}: |when {state}: |when {state} and {test}: |when position == 0 and "
      "{event}: | "}},
    {"gap", {"{distance}|unit|unit|(2 * unit)|(k * unit)|0|({distance} * score)"}},
    {"above", {"{mark} + {gap}|{mark} + {gap}|high|close + {gap}|{price}"}},
    {"below", {"{mark} - {gap}|{mark} - {gap}|low|close - {gap}|{price}|close * score"}},
    {"units", {"units = lot|units = lot|units = k * lot|units = lot * (score + 0.5)|units = lot / 3|units = 9 * lot"}},
    {"value",
     {"{units}|size = 0.25|size = 0.5|size = k|size = score|cash = 0.3 * equity|cash = 20|units = 0.002 * equity / "
      "(atr(n) + unit) / point|size = 6"}},
    {"part", {"share = 1|share = 1|share = 0.5|share = 0.25|share = score + 0.5|{units}|units = abs(position)"}},
    {"buy", {"buy({amount})|buy({amount})|buy({amount}, stop = {above})|buy({amount}, limit = {below})"}},
    {"short", {"short({amount})|short({amount})|short({amount}, stop = {below})|short({amount}, limit = {above})"}},
    {"sell",
     {"sell({part})|sell({part}, stop = {below})|sell({part}, limit = {above})|sell(stop = {below})|sell(limit = "
      "{above})|sell()"}},
    {"cover",
     {"cover({part})|cover({part}, stop = {above})|cover({part}, limit = {below})|cover(stop = {above})|cover(limit = "
      "{below})"}},
    {"hold",
     {"hold({amount})|hold(units = lot * {vote})|hold(units = 0)|hold(units = -lot)|hold(units = position / 2)"}},
    {"account_outputs",
     {"exit_stop_long = if(best_price >= entry_price + unit, entry_price, entry_price - {distance})|"
      "exit_limit_short = {below}\nexit_stop_short = {above}|exit_limit_long = {above}"}},
};

// What a portfolio adds to the rules of the same names, outside timeframes, and its own.
const Grammar kAcrossSymbols{
    {"price",
     {R"(of("A", close)|of("B", {average}(close, {window}))|mean_all(close)|mean_all(hl2, member))",
      R"(of("C", {price})|mean_all({price})|mean_all({price}, {test} or is("A")))"}},
    {"wave",
     {"(rank(close) - 2.5)|(2.5 - rank(roc(close, n)))|(rank(floor(score * 2), member) - 3)|sum_all(score)",
      R"((rank({wave}) - 2)|(3 - rank({votes}, {test}))|mean_all({wave})|sum_all({vote}, {test})|of("B", {wave}))"}},
    {"test",
     {R"(member|is("A", "C")|(rank(roc(close, n)) <= 2)|(sum_all(1, close > open) > 2)|of("A", close > open))",
      R"((rank({wave}, {test}) <= n)|of("B", {test})|({price} > mean_all({price})))"}},
    {"state", {"(open_positions < 3)"}},
    {"value", {"size = 1 / n|size = 0.2|size = if(rank(close) <= n, 0.3, 0)|size = (score - mean_all(score)) / 2"}},
};
const Grammar kPortfolioRules{
    {"slots",
     {"max_positions = 1|max_positions = 2|max_positions = n|max_positions = 2 + score * 3|"
      "max_positions = if(equity > equity[1], 3, 1)"}},
    {"room", {"max_size = 1|max_size = 0.6|max_size = k|max_size = score + 1"}},
    {"score", {"score = {wave}|score = {wave}|score = {vote}|score = -close|score = roc(close, n)|score = 1"}},
    {"portfolio",
     {"()|()|({slots})|({room})|({slots}, {score})|({slots}, {score})|({room}, {score})|({slots}, {room}, {score})"}},
    {"rebalance",
     {"when week_start: |when month_end and {test}: |when week_end or month_start: |when week_start and {state}: "}},

    // For the quick routes. A division that differs from row to row is a formula where decisions are few.
    {"due",
     {"when week_start: |when week_end: |when month_end or week_start: |when week_end and {test}: |when {event}: |when "
      "{test}: "}},
    {"strength", {"roc(close, n)|roc(close, n)|{wave}|{vote}|close / sma(close, n) - k / 100|log(close / close[n])"}},
    {"ranked",
     {"rank({strength})|rank(roc(close, n), roc(close, n) > 0)|rank({strength}, {test})|rank(roc(close, 3), member)|"
      "rank(score)"}},
    {"weight",
     {"size = if({ranked} <= n, 1 / n, 0)|size = if({ranked} <= 2, 0.4, 0)|size = if({ranked} == 1, -0.5, 0)|"
      "size = if({ranked} <= 1 + k, if({event}, -0.3, 0.3), 0)|units = if({ranked} < n / 4, lot, 0)|size = 0.3 / "
      "{ranked}|"
      "size = if({ranked} <= 2, 0.3, -0.1)|size = max(-0.2, min(0.2, ({strength}) / n))|units = lot * {vote}|cash = "
      "3000 * k|"
      "size = (score - mean_all(score)) / 2|size = if({event}, 3, 0.1)|units = if({event} and n == 3, 1e300 * close * "
      "1e300, lot)"}},
    {"entries",
     {"{signals}|{signals}|long = {test} and score > n / 20 - 1\nexit_long = score < -0.3|"
      "short = score < n / 20 - 1\nexit_short = close < open|long = close > sma(close, n)\nexit_long = close < low[1]|"
      "long = week_start and roc(close, n) > k\nexit_long = week_end and {test}"}},
    {"share", {"size = 1 / n|size = 0.2|size = 0.1|size = k / 5|size = score / 3|size = 0.3 / rank(close)|{size}"}},
    {"fixed_slots", {"max_positions = 1|max_positions = 2|max_positions = n|max_positions = 2 * k|max_positions = 20"}},
    {"quick_portfolio", {"()|({fixed_slots})|({fixed_slots}, {score})|({fixed_slots}, {score})"}},
};

std::vector<std::string_view> alternatives(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin < text.size(); begin += parts.back().size() + 1) {
    parts.push_back(text.substr(begin, text.find('|', begin) - begin));
  }
  return parts;
}

class Writer {
 public:
  Writer(Random& random, const Setting& setting) : random_(random), frames_(setting.frames) {
    frames_[0] += "|frame";
    grammar_["long_window"] = {setting.bars > 2500 ? "64|257|1023|1024|1300|40 * n" : "25|63|64|65|5 * n"};
    grammar_["amount"] = {setting.is_in_points ? "{units}" : "{value}"};
    if (!setting.is_portfolio) return;
    across_symbols_ = kAcrossSymbols;
    if (setting.is_in_points) across_symbols_.erase("value");
    grammar_.insert(kPortfolioRules.begin(), kPortfolioRules.end());
    if (random.percent(20)) grammar_["when"] = {"{rebalance}"};
  }

  /// With no cross-sections.
  std::string expand_alone(std::string_view text, int depth) {
    const Grammar across = std::exchange(across_symbols_, {});
    std::string expanded = expand(text, depth);
    across_symbols_ = across;
    return expanded;
  }

  // `depth` is how much further rules may nest; `level` counts the timeframes around this text.
  std::string expand(std::string_view text, int depth, std::size_t level = 0) {
    const std::size_t open = text.find('{'), close = text.find('}');
    if (open == std::string_view::npos) return std::string(text);
    const std::string drawn = draw(text.substr(open + 1, close - open - 1), depth, level);
    return std::string(text.substr(0, open)) + drawn + expand(text.substr(close + 1), depth, level);
  }

 private:
  std::string_view pick(std::string_view text) {
    const auto parts = alternatives(text);
    return parts[random_.between(0, static_cast<int>(parts.size()) - 1)];
  }

  std::string draw(std::string_view name, int depth, std::size_t level) {
    if (name.starts_with("htf ")) {
      if (level == frames_.size()) return draw(name.substr(4), depth, level);
      const char* function = random_.one_of({"htf", "htf_live"});
      const std::string_view frame = pick(frames_[level]);
      return fmt::format("{}({}, {})", function, frame, draw(name.substr(4), depth, level + 1));
    }
    const bool is_across = level == 0 && across_symbols_.contains(name) && random_.percent(25);
    const Rule& rule = (is_across ? across_symbols_ : grammar_).find(name)->second;
    const bool nests = depth > 0 && !rule.nested.empty() && random_.percent(55);
    return expand(pick(nests ? rule.nested : rule.plain), nests ? depth - 1 : depth, level);
  }

  Random& random_;
  std::array<std::string, 3> frames_;
  Grammar grammar_ = kGrammar;
  Grammar across_symbols_;
};

std::string random_outputs(Random& random, Writer& writer, int depth) {
  std::string body = writer.expand("{signals}\n", depth);
  // A third trade on signals alone, which the fast back ends treat apart.
  if (random.percent(67)) {
    body += body.find("long =") == std::string::npos ? "way = -1\n" : "way = if(long, 1, -1)\n";
    for (const char* output : {"stop_loss", "take_profit", "trailing_stop", "max_bars", "size", "entry", "moving"}) {
      if (random.percent(33)) body += writer.expand(fmt::format("{{{}}}\n", output), std::min(depth, 1));
    }
  }
  return body;
}

std::string random_statements(Random& random, Writer& writer, int depth) {
  const auto statement = [&](const char* verb) { return writer.expand(fmt::format("{{when}}{{{}}}\n", verb), depth); };
  const auto verbs = random.one_of<std::vector<const char*>>({{"buy", "sell", "sell"},
                                                              {"short", "cover", "cover"},
                                                              {"buy", "sell", "short", "cover"},
                                                              {"hold", "buy", "sell", "cover", "hold"},
                                                              {"hold"}});
  std::string body = statement(verbs[0]);
  for (int more = random.one_of({1, 2, 3, 4, 6, 12}); more > 0; --more)
    body += statement(verbs[random.between(0, static_cast<int>(verbs.size()) - 1)]);
  // One with no condition began with a space.
  for (std::size_t at = 0; (at = body.find("\n ")) != std::string::npos;) body.erase(at + 1, 1);
  return body.substr(body.front() == ' ' ? 1 : 0);
}

std::string random_quick_portfolio(Random& random, Writer& writer, int depth) {
  if (random.percent(50)) {
    std::string body = "portfolio()\n";
    for (int holds = random.one_of({1, 1, 1, 2}); holds > 0; --holds)
      body += writer.expand("{due}hold({weight})\n", depth);
    return body;
  }
  std::string body = writer.expand_alone("{entries}\n", depth);
  body += body.find("short =") == std::string::npos  ? "way = 1\n"
          : body.find("long =") == std::string::npos ? "way = -1\n"
                                                     : "way = if(long, 1, -1)\n";
  for (const char* output : {"stop_loss", "take_profit", "trailing_stop", "max_bars"}) {
    if (random.percent(33)) body += writer.expand(fmt::format("{{{}}}\n", output), depth);
  }
  return body +
         writer.expand(random.percent(85) ? "{share}\nportfolio{quick_portfolio}\n" : "portfolio{quick_portfolio}\n",
                       depth);
}

std::string random_body(Random& random, Writer& writer, const Setting& setting) {
  const int depth = random.one_of({0, 1, 2, 2, 3, 3});
  if (setting.lot == 0) return random_outputs(random, writer, depth);
  if (setting.is_quick)
    return fmt::format("lot = {}\n{}", setting.lot, random_quick_portfolio(random, writer, std::min(depth, 1)));
  std::string body;
  if (!setting.is_in_points && random.percent(45)) {
    body = random_outputs(random, writer, std::min(depth, 1));
    const bool is_plain = setting.is_portfolio && random.percent(50);
    if (!is_plain && body.find("\nexit_stop") == std::string::npos && body.find("\nexit_limit") == std::string::npos)
      body += writer.expand("{account_outputs}\n", 1);
  }
  if (body.empty() || random.percent(50)) body += random_statements(random, writer, std::min(depth, 2));
  if (setting.is_portfolio) body += writer.expand("portfolio{portfolio}\n", 1);
  return fmt::format("lot = {}\npoint = {}\n{}", setting.lot, setting.point_value, body);
}

}  // namespace

std::string random_strategy(Random& random, const Setting& setting) {
  Writer writer(random, setting);
  const std::string body = random_body(random, writer, setting);

  std::string frames = setting.frames[0];
  std::replace(frames.begin(), frames.end(), '|', ',');
  const bool is_wide = setting.bars < 400 && random.percent(30);
  std::string text = is_wide ? "param n = 1..35\n" : writer.expand("param n = {lengths}\n", 0);
  if (body.find("(frame,") != std::string::npos) text += fmt::format("param frame = {}\n", frames);
  text += fmt::format("param k = {}\n", random.one_of({"0, 1.5", "0.4, 2", "1"}));
  // A whole number of ticks, so that levels fall on prices.
  text += fmt::format("unit = {}\n", setting.price / 500);
  for (const auto& [call, definition] : kDefinitions) {
    if (body.find(call) != std::string::npos) text += definition;
  }
  return text + body;
}

}  // namespace backsweep::test
