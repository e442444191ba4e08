#pragma once

#include <optional>
#include <string>
#include <string_view>

// What to tell someone who writes pandas, Python or Pine Script. Each function gives nothing when it has no advice.
namespace backsweep::language {

struct Habit {
  std::string_view text;
  std::string_view advice;
};

/// The symbol of another language that starts `text`.
std::optional<Habit> foreign_symbol(std::string_view text);
/// For a token where the grammar has no place for it.
std::string_view advice_on_token(std::string_view text);
/// For the first word of a line that is no statement.
std::string_view advice_on_statement(std::string_view word);
/// For a name that is not defined.
std::string advice_on_name(std::string_view name);

inline constexpr std::string_view kQuotesAdvice =
    "only a portfolio's symbols and a parameter's texts take quotes, plain ones as in is(\"KO\"): write a column as "
    "forecast and a timeframe as 4h";
inline constexpr std::string_view kContinueAdvice = "to continue a line, put the whole expression in parentheses";

}  // namespace backsweep::language
