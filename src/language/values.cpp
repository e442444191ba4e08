#include "language/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "language/bounds.h"
#include "language/choices.h"

namespace backsweep::language {
namespace {

struct Number {
  double value = 0;
  std::string_view text;

  bool is_written_whole() const { return text.find_first_of(".eE") == text.npos && value == std::floor(value); }
};

Number read_number(Tokens& tokens) {
  const std::string_view first = tokens.peek().text;
  const bool is_negative = tokens.accept("-");
  if (!is_negative) tokens.accept("+");
  if (!tokens.at(Token::Kind::kNumber)) {
    tokens.fail_expecting("values such as 5..30, 0.5..3 step 0.5, 50..400 count 8 or 10, 20, 40");
  }
  const Token& token = tokens.take();
  return {is_negative ? 0 - token.value : token.value, join(first, token.text)};
}

// A range in units of its last decimal place, where its arithmetic is exact and one division rounds each value.
struct Decimals {
  double first = 0;
  double last = 0;
  double step = 0;
  double unit = 1;
};

Decimals to_decimals(double first, double last, double step) {
  constexpr int kExactPowersOfTen = 22;
  constexpr double kExactWholes = 1e15;
  double unit = 1;
  for (int places = 0; places <= kExactPowersOfTen; ++places, unit *= 10) {
    const auto scaled = [&](double x) { return std::nearbyint(x * unit); };
    const auto fits = [&](double x) { return std::abs(x * unit) < kExactWholes && scaled(x) / unit == x; };
    if (fits(first) && fits(last) && fits(step)) return {scaled(first), scaled(last), scaled(step), unit};
  }
  return {first, last, step, 1};
}

void require_room(double count, const TextPlace& place) {
  if (count <= kMaxAxisValues) return;
  place.fail(fmt::format("a parameter may have at most {} values; take larger steps", kMaxAxisValues));
}

void append_steps(const Decimals& range, const TextPlace& place, std::vector<double>& values) {
  const double count = std::floor((range.last - range.first) / range.step) + 1;
  require_room(values.size() + count, place);
  for (int i = 0; i < count; ++i) values.push_back((range.first + i * range.step) / range.unit);
}

void append_spread(const Number& first, const Number& last, int count, std::vector<double>& values) {
  const Decimals range = to_decimals(first.value, last.value, 0);
  const bool rounds = first.is_written_whole() && last.is_written_whole();
  const int gaps = count - 1;
  values.push_back(first.value);
  for (int i = 1; i < gaps; ++i) {
    const double value = (range.first * (gaps - i) + range.last * i) / (range.unit * gaps);
    values.push_back(rounds ? std::nearbyint(value) + 0.0 : value);  // Adding 0 turns -0 into 0.
  }
  if (gaps > 0) values.push_back(last.value);
}

void read_range(Tokens& tokens, const Number& first, std::vector<double>& values) {
  constexpr double kLargestEnd = 1e300;  // Leaves room to multiply by a count.
  const Number last = read_number(tokens);
  const TextPlace place = tokens.place(join(first.text, last.text));
  if (last.value < first.value) place.fail("this range is empty; write its lower end first");
  if (std::max(-first.value, last.value) > kLargestEnd) place.fail("this range is too large");
  if (tokens.accept("count")) {
    const Number count = read_number(tokens);
    if (count.value < 1 || count.value != std::floor(count.value)) {
      tokens.place(count.text).fail("a count must be a whole number, 1 or more");
    }
    require_room(values.size() + count.value, place);
    append_spread(first, last, static_cast<int>(count.value), values);
  } else if (tokens.accept("step")) {
    const Number step = read_number(tokens);
    if (step.value <= 0) tokens.place(step.text).fail("a step must be above 0");
    append_steps(to_decimals(first.value, last.value, step.value), place, values);
  } else {
    const Decimals range = to_decimals(first.value, last.value, 1);
    if (std::fmod(range.last - range.first, range.step) != 0) {
      place.fail("steps of 1 miss the end of this range; add a step or a count, as in 0.5..3 step 0.5");
    }
    append_steps(range, place, values);
  }
}

void drop_repeats(std::vector<double>& values) {
  if (std::is_sorted(values.begin(), values.end())) {
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return;
  }
  std::unordered_set<double> seen;
  std::erase_if(values, [&](double value) { return !seen.insert(value).second; });
}

}  // namespace

std::vector<double> read_values(Tokens& tokens) {
  const std::string_view closer = tokens.accept("(") ? ")" : tokens.accept("[") ? "]" : "";
  std::vector<double> values;
  do {
    const Number first = read_number(tokens);
    if (tokens.accept("..")) {
      read_range(tokens, first, values);
    } else {
      values.push_back(first.value);
      require_room(values.size(), tokens.place(first.text));
    }
  } while (tokens.accept(","));
  if (!closer.empty()) tokens.accept(closer);
  if (!tokens.at(Token::Kind::kLineEnd)) {
    tokens.fail(
        fmt::format("unexpected {} among the values; write 5..30, 0.5..3 step 0.5, 50..400 count 8 or 10, 20, 40",
                    tokens.peek().describe()));
  }
  drop_repeats(values);
  return values;
}

std::vector<std::string_view> read_labels(Tokens& tokens) {
  const Token::Kind kind = tokens.peek().kind;
  const bool is_quoted = kind == Token::Kind::kQuoted;
  if (kind != Token::Kind::kName && !is_quoted) return {};
  std::vector<std::string_view> labels;
  do {
    if (!tokens.at(kind)) tokens.fail_expecting(is_quoted ? "another text in quotes" : "another name");
    if (labels.size() == kMaxLabels) tokens.fail(fmt::format("a parameter may have at most {} names", kMaxLabels));
    const std::string_view label = tokens.take().text;
    const auto is_same = [&](std::string_view other) {
      return is_quoted ? unquoted(other) == unquoted(label) : other == label;
    };
    if (std::ranges::none_of(labels, is_same)) labels.push_back(label);
  } while (tokens.accept(","));
  if (!tokens.at(Token::Kind::kLineEnd)) {
    tokens.fail(fmt::format("unexpected {} among the values; to choose among expressions, give each a name above",
                            tokens.peek().describe()));
  }
  return labels;
}

}  // namespace backsweep::language
