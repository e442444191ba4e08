#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "core/dates.h"
#include "pine/builtins/builtins.h"

namespace backsweep::pine {
namespace {

// Takes at most `most` leading digits from the text.
std::optional<int> take_number(std::string_view& text, std::size_t most = 6) {
  unsigned number = 0;
  const std::string_view head = text.substr(0, most);
  const auto [end, error] = std::from_chars(head.data(), head.data() + head.size(), number);
  if (error != std::errc()) return {};
  text.remove_prefix(end - head.data());
  return static_cast<int>(number);
}

bool take_one_of(std::string_view& text, std::string_view letters) {
  const bool is_next = !text.empty() && letters.find(text.front()) != std::string_view::npos;
  text.remove_prefix(is_next ? 1 : 0);
  return is_next;
}

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

// Takes a word, and gives its month from 1, or 0.
int take_month(std::string_view& text) {
  constexpr std::array<std::string_view, 12> kMonths{"jan", "feb", "mar", "apr", "may", "jun",
                                                     "jul", "aug", "sep", "oct", "nov", "dec"};
  std::string word;
  for (; !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0; text.remove_prefix(1))
    word += static_cast<char>(text.front() | 0x20);
  return static_cast<int>(std::ranges::find(kMonths, word.substr(0, 3)) - kMonths.begin() + 1) % 13;
}

std::optional<std::int64_t> take_date(std::string_view& text) {
  int month = 0;
  skip(text, " ");
  const bool starts_with_year = text.find_first_not_of("0123456789") == 4;
  std::vector<int> numbers;
  while (!text.empty() && numbers.size() < (month == 0 ? 3U : 2U)) {
    const std::size_t before = text.size();
    if (const auto number = take_number(text)) {
      numbers.push_back(*number);
    } else {
      month = std::max(month, take_month(text));
    }
    if (text.size() == before && !take_one_of(text, " ,-/.")) return {};
  }
  constexpr int kLastDay = 31;
  if (numbers.size() < (month == 0 ? 3U : 2U) || (month == 0 && !starts_with_year)) return {};
  if (!starts_with_year) std::swap(numbers.front(), numbers.back());
  if (month == 0) month = numbers[1];
  if (month < 1 || month > 12 || numbers.back() > kLastDay || numbers.front() > 99'999) return {};
  return first_date_of((numbers.front() - 1970) * 12 + month - 1) + numbers.back() - 1;
}

}  // namespace

std::optional<Time> read_timeframe(std::string_view text, Time chart) {
  if (text.empty()) return chart;
  const Time count = take_number(text, 5).value_or(1);
  const Time unit = text.empty()  ? kMinute
                    : text == "S" ? kSecond
                    : text == "D" ? kDay
                    : text == "W" ? kWeek
                    : text == "M" ? kMonth
                                  : 0;
  return count * unit > 0 ? std::optional(count * unit) : std::nullopt;
}

std::optional<Time> read_fixed_offset(std::string_view text) {
  for (const std::string_view name : {"Etc/UTC", "UTC", "GMT", "Z"}) {
    if (text.starts_with(name)) text.remove_prefix(name.size());
  }
  skip(text, " ");
  if (text.empty()) return 0;
  const Time sign = text.front() == '-' ? -1 : 1;
  take_one_of(text, "+-");
  const std::optional<int> hours = take_number(text, text.size() == 3 && text[1] != ':' ? 1 : 2);
  take_one_of(text, ":");
  const Time minutes = take_number(text, 2).value_or(0);
  skip(text, " ");
  return hours && text.empty() ? std::optional(sign * (*hours * kHour + minutes * kMinute)) : std::nullopt;
}

std::optional<double> read_date(std::string_view text) {
  const std::optional<std::int64_t> date = take_date(text);
  if (!date) return {};
  Time time = *date * kDay;
  skip(text, " T");
  for (const Time unit : {kHour, kMinute, kSecond}) {
    time += take_number(text, 2).value_or(0) * unit;
    if (!take_one_of(text, ":")) break;
  }
  if (take_one_of(text, ".")) take_number(text);
  skip(text, " ");
  const std::optional<Time> offset = read_fixed_offset(text);
  return offset ? std::optional(static_cast<double>(floor_divide(time - *offset, kSecond / 1000))) : std::nullopt;
}

}  // namespace backsweep::pine
