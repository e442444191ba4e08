#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "pine/bounds.h"
#include "pine/builtins/builtins.h"

namespace backsweep::pine {
namespace {

constexpr std::size_t kLongestText = 4'096;

Value checked(Values& v, const std::string& text) {
  if (text.size() <= kLongestText) return v.text(text);
  return v.refused(fmt::format("this text is longer than the limit of {} bytes", kLongestText));
}

bool is_small_and_whole(const Toolkit& tools, const Value& value) {
  constexpr double kFirstWithSeparator = 1'000;
  if (value.type != Type::kInt) return false;
  const Range range = tools.expressions.range(value.expr);
  return range.low > -kFirstWithSeparator && range.high < kFirstWithSeparator;
}

Value spelled(Toolkit& tools, const Value& value) {
  Values& v = tools.values;
  Expressions& e = tools.expressions;
  if (value.type == Type::kText || value.type == Type::kRefused) return value;
  if (value.type == Type::kBool) return v.select(value.expr, v.text("true"), v.text("false"));
  const auto text_of = [&](double number) { return v.text(fmt::format("{}", std::round(number * 1e10) / 1e10)); };
  if (const auto known = v.literal(value)) return text_of(*known);
  const Range range = value.type == Type::kInt && !v.may_be_na(value) ? e.range(value.expr) : Range();
  if (!(range.high - range.low < kMaxChoices))
    return v.refused_for(value, "a text made of a number that changes is not supported; choose among fixed texts");
  Value result = text_of(range.low);
  for (int more = 1; range.low + more <= range.high; ++more)
    result = v.select(e.equal(value.expr, e.number(range.low + more)), text_of(range.low + more), result);
  return result;
}

Value for_two(Values& v, const Value& a, const Value& b,
              const std::function<Value(const std::string&, const std::string&)>& use) {
  if (a.type == Type::kRefused || b.type == Type::kRefused) return a.type == Type::kRefused ? a : b;
  const auto firsts = v.choices(a), seconds = v.choices(b);
  if (firsts && seconds && firsts->size() * seconds->size() > kMaxChoices)
    return v.refused(fmt::format("this may be more than the limit of {} texts", kMaxChoices));
  return v.for_text(a, "this", [&](const std::string& first) {
    return v.for_text(b, "this", [&](const std::string& second) { return use(first, second); });
  });
}

std::optional<Value> of_one_text(Values& v, const Arguments& call) {
  const std::string_view name = call.name;
  if (name != "str.lower" && name != "str.upper" && name != "str.length" && name != "str.tonumber") return {};
  return v.for_text(call.at(0), "this", [&](std::string text) {
    if (name == "str.length") return v.number(static_cast<double>(text.size()));
    if (name == "str.tonumber") {
      char* end = nullptr;
      const double number = std::strtod(text.c_str(), &end);
      return text.empty() || *end != '\0' || !std::isfinite(number) ? v.na(Type::kFloat)
                                                                    : v.number(number, Type::kFloat);
    }
    for (char& letter : text) {
      const auto code = static_cast<unsigned char>(letter);
      letter = static_cast<char>(name == "str.lower" ? std::tolower(code) : std::toupper(code));
    }
    return v.text(text);
  });
}

// Only fields such as {0} are known, and so only numbers that need no rounding or separators.
Value formatted(Toolkit& tools, const Arguments& call, std::string_view pattern) {
  Values& v = tools.values;
  Value result = v.text("");
  for (std::size_t open = 0; (open = pattern.find_first_of("{'")) != std::string_view::npos;
       pattern.remove_prefix(open + 3)) {
    const std::size_t field = pattern.size() > open + 2 && pattern[open + 2] == '}' ? pattern[open + 1] - '0' + 1 : 0;
    const bool is_given = pattern[open] == '{' && field >= 1 && field < call.positional.size();
    if (!is_given || !(call.at(field).type == Type::kText || is_small_and_whole(tools, call.at(field))))
      return v.refused("'str.format' is supported only for texts and small whole numbers, in fields such as {0}");
    result = joined(tools, joined(tools, result, v.text(pattern.substr(0, open))), spelled(tools, call.at(field)));
  }
  return joined(tools, result, v.text(pattern));
}

std::optional<Value> edited(Values& v, const Arguments& call) {
  if (call.name != "str.substring" && call.name != "str.replace_all") return {};
  return v.for_text(call.at(0), "this", [&](const std::string& text) {
    if (call.name == "str.substring") {
      const auto size = static_cast<double>(text.size());
      const double from = v.literal(call.at(1)).value_or(-1);
      const double to = call.positional.size() + call.named.size() > 2 ? v.literal(call.at(2)).value_or(-1) : size;
      if (from < 0 || to < from || from > size)
        return v.refused("'str.substring' needs fixed positions within its text");
      return v.text(text.substr(static_cast<std::size_t>(from), static_cast<std::size_t>(std::min(to, size) - from)));
    }
    return for_two(v, call.at(1), call.at(2), [&](const std::string& old, const std::string& fresh) {
      std::string result = text;
      for (std::size_t at = 0;
           !old.empty() && result.size() <= kLongestText && (at = result.find(old, at)) != std::string::npos;
           at += fresh.size())
        result.replace(at, old.size(), fresh);
      return checked(v, result);
    });
  });
}

}  // namespace

Value joined(Toolkit& tools, const Value& a, const Value& b) {
  Values& v = tools.values;
  return for_two(v, a, b,
                 [&](const std::string& first, const std::string& second) { return checked(v, first + second); });
}

std::optional<Value> call_text(Toolkit& tools, Arguments& call) {
  Values& v = tools.values;
  const std::string_view name = call.name;
  if (name == "str.tostring" || name == "str.format") {
    Value text = name == "str.format"
                     ? v.for_text(call.at(0), "this",
                                  [&](const std::string& pattern) { return formatted(tools, call, pattern); })
                 : call.positional.size() + call.named.size() == 1
                     ? spelled(tools, call.at(0))
                     : v.refused("'str.tostring' is supported only without a format");
    // Even where it is refused, it is no condition.
    text.type = Type::kText;
    return text;
  }
  if (std::optional<Value> value = edited(v, call)) return value;
  if (name == "color" && call.positional.size() == 1) return call.at(0);
  // Scripts compare the colours that they chose, so each is a text of its parts.
  if (name == "color" || name == "color.new" || name == "color.rgb") {
    Value color = v.text("color");
    for (std::size_t i = 0; i < call.positional.size() + call.named.size(); ++i) {
      const bool is_fixed = call.at(i).type == Type::kText || v.literal(call.at(i));
      if (!is_fixed) return v.refused_for(call.at(i), "a colour that is worked out from numbers cannot be compared");
      color = joined(tools, joined(tools, color, v.text(" ")), spelled(tools, call.at(i)));
    }
    return color;
  }
  if (name == "str.contains" || name == "str.startswith" || name == "str.endswith") {
    return for_two(v, call.at(0), call.at(1), [&](const std::string& text, const std::string& part) {
      return v.truth(name == "str.contains"     ? text.find(part) != std::string::npos
                     : name == "str.startswith" ? text.starts_with(part)
                                                : text.ends_with(part));
    });
  }
  return of_one_text(v, call);
}

}  // namespace backsweep::pine
