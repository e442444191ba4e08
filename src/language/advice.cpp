#include "language/advice.h"

#include <span>

#include "core/spelling.h"

namespace backsweep::language {
namespace {

constexpr std::string_view kUseIf = "choose with if(condition, a, b)";
constexpr std::string_view kUsePrev = "a name is defined once; to carry a value from bar to bar, use prev(name, seed)";
constexpr std::string_view kUsePower = "write pow(x, y), or x * x for a square";
constexpr std::string_view kUseBollinger = "write bollinger_upper(x, n, k) or bollinger_lower(x, n, k)";
constexpr std::string_view kPlainMinus = "write a plain '-'";
constexpr std::string_view kUseParam = "declare a parameter as in: param n = 5..30";
constexpr std::string_view kUseOutputs =
    "trade by defining long, short, exit_long, exit_short and stop_loss_pct, or with orders such as: when c: buy()";
constexpr std::string_view kUseHtf = "use htf(4h, expr) for a higher timeframe, and `--with` for another symbol";
constexpr std::string_view kNoMissing =
    "no value is missing after the warm-up; start a recursion with prev(name, seed)";
constexpr std::string_view kNoLoops = "there are no loops; use a window such as sum(x, n), or prev(name, seed)";
constexpr std::string_view kOpenProfit = "write position * (close - entry_price), times any point value";
constexpr std::string_view kNoType = "a name needs no declaration: write name = expression";

// A longer symbol comes before one that starts it.
constexpr Habit kSymbolHabits[] = {
    {"&&", "write 'and'"},
    {"&", "write 'and'"},
    {"||", "write 'or'"},
    {"|", "write 'or'"},
    {"~", "write 'not'"},
    {"!", "write 'not'"},
    {":=", kUsePrev},
    {"+=", kUsePrev},
    {"-=", kUsePrev},
    {"?", kUseIf},
    {"//", "a comment starts with '#', and floor(a / b) divides to a whole number"},
    {"/*", "a comment starts with '#'"},
    {"**", kUsePower},
    {"^", kUsePower},
    {"===", "write '=='"},
    {"<>", "write '!='"},
    {"=<", "write '<='"},
    {"=>", "write '>=' to compare, or 'def f(x) = ...' to define a function"},
    {";", "put each statement on its own line"},
    {"\\", kContinueAdvice},
    {"{", "group with parentheses, and indent the lines of a def"},
    {"`", kQuotesAdvice},
    {"\u2018", kQuotesAdvice},
    {"\u2019", kQuotesAdvice},
    {"\u201C", kQuotesAdvice},
    {"\u201D", kQuotesAdvice},
    {"\u2013", kPlainMinus},
    {"\u2014", kPlainMinus},
    {"\u2212", kPlainMinus},
    {"\u2026", "write a range with two dots, as in 5..30"},
    {"\u00D7", "write '*'"},
    {"\u00F7", "write '/'"},
    {"\u2264", "write '<='"},
    {"\u2265", "write '>='"},
    {"\u2260", "write '!='"},
};

constexpr Habit kTokens[] = {
    {"=", "compare with '==', and give arguments by position"},
    {".", "there are no methods: write x[1] for x.shift(1) and sma(x, n) for x.rolling(n).mean()"},
    {"if", kUseIf},
    {"then", kUseIf},
    {"else", kUseIf},
    {"AND", "write 'and'"},
    {"OR", "write 'or'"},
    {"not", "put 'not' and its condition in parentheses"},
    {"..", "a range belongs on a param line, as in: param n = 5..30"},
};

constexpr Habit kStatements[] = {
    {"if", "choose with if(condition, a, b), and place an order with: when condition: buy()"},
    {"else", "choose with if(condition, a, b), and give another order its own line: when not c: sell()"},
    {"for", kNoLoops},
    {"while", kNoLoops},
    {"var", kUsePrev},
    {"float", kNoType},
    {"int", kNoType},
    {"bool", kNoType},
    {"let", kNoType},
    {"import", "every function is built in"},
    {"and", kContinueAdvice},
    {"or", kContinueAdvice},
    {"+", kContinueAdvice},
    {"-", kContinueAdvice},
    {"params", kUseParam},
    {"strategy", kUseOutputs},
};

constexpr Habit kNames[] = {
    {"shift", "write x[n] for the value n bars ago"},
    {"rolling", "write sma(x, n), sum(x, n), highest(x, n), lowest(x, n) or stddev(x, n)"},
    {"mean", "write sma(x, n)"},
    {"ewm", "write ema(x, n)"},
    {"std", "write stddev(x, n)"},
    {"stdev", "write stddev(x, n)"},
    {"dev", "write mean_deviation(x, n)"},
    {"diff", "write change(x, n)"},
    {"mom", "write change(x, n)"},
    {"pct_change", "write roc(x, n), which is in percent"},
    {"cumsum", "write cum(x)"},
    {"cross", "write crossover(a, b) or crossunder(a, b)"},
    {"wpr", "write willr(n)"},
    {"slope", "write linreg_slope(x, n)"},
    {"highestbars", "write bars_since_highest(x, n), which is never negative"},
    {"lowestbars", "write bars_since_lowest(x, n), which is never negative"},
    {"bb", kUseBollinger},
    {"bbands", kUseBollinger},
    {"dmi", "write plus_di(n), minus_di(n) or adx(n)"},
    {"mod", "write a % b"},
    {"dayofweek", "write weekday, where Monday is 1"},
    {"bar_index", "cum(1) - 1 counts bars from 0"},
    {"where", kUseIf},
    {"iff", kUseIf},
    {"na", kNoMissing},
    {"nan", kNoMissing},
    {"nz", kNoMissing},
    {"fillna", kNoMissing},
    {"security", kUseHtf},
    {"resample", kUseHtf},
    {"input", kUseParam},
    {"position_size", "write position"},
    {"avg_price", "write entry_price"},
    {"position_avg_price", "write entry_price"},
    {"opentrades", "write entries"},
    {"closedtrades", "write closed_trades"},
    {"equity", "write equity"},
    {"cash", "write equity for the account's value, and position * close for the position's"},
    {"flat", "write position == 0"},
    {"open_profit", kOpenProfit},
    {"openprofit", kOpenProfit},
    {"bars_since_entry", "write bars_held"},
};

std::string_view find_advice(std::span<const Habit> habits, std::string_view text) {
  for (const Habit& habit : habits) {
    if (habit.text == text) return habit.advice;
  }
  return {};
}

}  // namespace

std::optional<Habit> foreign_symbol(std::string_view text) {
  if (text.starts_with("!=")) return std::nullopt;
  for (const Habit& habit : kSymbolHabits) {
    if (text[0] == habit.text[0] && text.starts_with(habit.text)) return habit;
  }
  return std::nullopt;
}

std::string_view advice_on_token(std::string_view text) { return find_advice(kTokens, text); }

std::string_view advice_on_statement(std::string_view word) {
  return find_advice(kStatements, word.substr(0, word.find('.')));
}

std::string advice_on_name(std::string_view name) {
  if (name.starts_with("input.")) return std::string(kUseParam);
  const std::string_view advice = find_advice(kNames, name.substr(name.rfind('.') + 1));
  return advice.empty() && name.starts_with("strategy.") ? std::string(kUseOutputs) : spell_template(advice);
}

}  // namespace backsweep::language
