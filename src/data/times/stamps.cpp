#include "data/times/stamps.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <string>

#include "data/text.h"

namespace backsweep::data {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"jan january januar janv janvier ene enero janeiro gen",
                                                   "feb february februar févr février febrero fev fevereiro",
                                                   "mar march mär märz mrz mars marzo março",
                                                   "apr april avr avril abr abril",
                                                   "may mai mayo maio mag",
                                                   "jun june juni juin junio junho giu",
                                                   "jul july juli juil juillet julio julho lug",
                                                   "aug august août ago agosto",
                                                   "sep sept september septembre septiembre set setembro",
                                                   "oct october okt oktober octobre octubre out outubro ott",
                                                   "nov november novembre noviembre novembro",
                                                   "dec december dez dezember déc décembre dic diciembre dezembro"};
constexpr std::string_view kWeekdays =
    "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday";

// Only abbreviations with one meaning in markets: CST and IST have several.
constexpr auto kZoneHours = std::to_array<std::pair<std::string_view, int>>(
    {{"EST", -5}, {"EDT", -4}, {"PST", -8}, {"PDT", -7}, {"CET", 1}, {"CEST", 2}, {"MSK", 3}, {"JST", 9}});

template <typename Test>
std::string_view take_while(std::string_view& text, Test test) {
  std::size_t count = 0;
  while (count < text.size() && test(text[count])) ++count;
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(count);
  return taken;
}

std::string_view take_digits(std::string_view& text) {
  return take_while(text, [](char c) { return is_digit(c); });
}

std::string_view take_word(std::string_view& text) {
  return take_while(text, [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; });
}

void skip_punctuation(std::string_view& text) {
  take_while(text, [](char c) { return c == '-' || c == '/' || c == '.' || c == ' ' || c == ',' || c == '_'; });
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Of at most nine digits.
int number(std::string_view digits) {
  int value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  return value;
}

constexpr int kFirstYear = 1600, kLastYear = 2300;

// The first day of each month, from 1970. Looking it up is quicker than working it out for each row.
constexpr auto kMonthStarts = [] {
  std::array<int, (kLastYear + 1 - kFirstYear) * 12 + 1> starts{};
  constexpr std::array kLengths{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  int* start = starts.data();
  *start = std::chrono::sys_days(std::chrono::year(kFirstYear) / 1 / 1).time_since_epoch().count();
  for (int year = kFirstYear; year <= kLastYear; ++year) {
    for (const int length : kLengths) {
      start[1] = start[0] + length + (length == 28 && std::chrono::year(year).is_leap() ? 1 : 0);
      ++start;
    }
  }
  return starts;
}();

bool set_date(int year, int month, int day, Stamp& stamp) {
  if (year < kFirstYear || year > kLastYear || month < 1 || month > 12 || day < 1) return false;
  const int* const start = &kMonthStarts[(year - kFirstYear) * 12 + month - 1];
  if (day > start[1] - start[0]) return false;
  stamp.wall = (start[0] + day - 1) * kDay;
  return true;
}

bool set_date(std::string_view year, int month, std::string_view day, Stamp& stamp) {
  if ((year.size() != 2 && year.size() != 4) || day.size() > 2) return false;
  const int century = year.size() == 4 ? 0 : (number(year) < 69 ? 2000 : 1900);
  return set_date(century + number(year), month, number(day), stamp);
}

bool set_date(const std::array<std::string_view, 3>& fields, DateOrder order, Stamp& stamp) {
  const bool year_first = order == DateOrder::kYmd || fields[0].size() == 4;
  const std::string_view month = fields[!year_first && order == DateOrder::kMdy ? 0 : 1];
  const std::string_view day = fields[year_first ? 2 : (order == DateOrder::kMdy ? 1 : 0)];
  return month.size() <= 2 && set_date(fields[year_first ? 0 : 2], number(month), day, stamp);
}

// 20240131 or 240131. Longer runs of digits go on with the time of day.
bool take_compact_date(std::string_view& text, std::size_t digits, DateOrder order, Stamp& stamp) {
  if (digits % 2 != 0 || digits > 14 || (digits > 8 && order != DateOrder::kYmd)) return false;
  const std::size_t year = digits == 6 ? 2 : 4;
  const std::string_view date = text.substr(0, year + 4);
  text.remove_prefix(date.size());
  const std::size_t first = order == DateOrder::kYmd ? year : 2;
  return set_date({date.substr(0, first), date.substr(first, 2), date.substr(first + 2)}, order, stamp);
}

int month_named(const std::string& word) {
  if (word.empty()) return 0;
  const auto found = std::find_if(kMonths.begin(), kMonths.end(), [&](auto names) { return is_among(word, names); });
  return found == kMonths.end() ? 0 : found - kMonths.begin() + 1;
}

bool take_date(std::string_view& text, DateOrder order, Stamp& stamp) {
  std::array<std::string_view, 3> fields;
  std::size_t count = 0;
  int month = 0;
  while (count < (month == 0 ? 3 : 2)) {
    const std::string_view before = text;
    if (const std::string_view digits = take_digits(text); !digits.empty()) {
      if (count == 0 && month == 0 && digits.size() > 5) {
        text = before;
        return take_compact_date(text, digits.size(), order, stamp);
      }
      fields[count++] = digits;
    } else if (const std::string word = lower(take_word(text)); month == 0 && month_named(word) != 0) {
      month = month_named(word);
    } else if (!is_among(word, kWeekdays) && !is_among(word, "st nd rd th de 年 月")) {
      return false;
    }
    if (count < (month == 0 ? 3 : 2)) skip_punctuation(text);
  }
  take(text, "日");
  if (month == 0) return set_date(fields, order, stamp);
  const bool year_first = fields[0].size() == 4;
  return set_date(fields[year_first ? 0 : 1], month, fields[year_first ? 1 : 0], stamp);
}

// Turns an hour of a 12-hour clock into one of 24, if AM or PM follows.
bool take_half_of_day(std::string_view& text, int& hour) {
  std::string_view rest = text;
  take(rest, " ") || take(rest, "-") || take(rest, "\u202f");
  if (rest.size() < 2 || (rest[1] != 'M' && rest[1] != 'm')) return true;
  const std::string half = lower(take_word(rest));
  if (half != "am" && half != "pm") return true;
  if (hour > 12) return false;
  hour = hour % 12 + (half == "pm" ? 12 : 0);
  text = rest;
  return true;
}

Time take_fraction(std::string_view& text) {
  Time fraction = 0, unit = kSecond;
  for (const char c : take_digits(text)) fraction += (c - '0') * (unit /= 10);
  return fraction;
}

bool take_clock(std::string_view& text, Stamp& stamp) {
  std::array<int, 3> parts{};
  std::size_t count = 0;
  if (const std::string_view digits = take_digits(text); digits.size() == 4 || digits.size() == 6) {
    for (; 2 * count < digits.size(); ++count) parts[count] = number(digits.substr(2 * count, 2));
  } else {
    if (digits.empty() || digits.size() > 2) return false;
    for (parts[count++] = number(digits); count < 3 && take(text, ":"); ++count) {
      const std::string_view part = take_digits(text);
      if (part.size() != 2) return false;
      parts[count] = number(part);
    }
  }
  const Time fraction = count == 3 && (take(text, ".") || take(text, ",")) ? take_fraction(text) : 0;
  auto& [hour, minute, second] = parts;
  if (!take_half_of_day(text, hour) || minute > 59 || second > 59) return false;
  const Time of_day = hour * kHour + minute * kMinute + second * kSecond + fraction;
  stamp.wall += of_day;
  stamp.has_clock = true;
  return of_day <= kDay;
}

bool read_zone(std::string_view text, Stamp& stamp) {
  text = trim(text);
  if (text.empty()) return true;
  if (is_letter(text.front()) && text.find('/') != std::string_view::npos) {
    stamp.zone = text;
    return true;
  }
  stamp.offset = read_offset(text);
  return stamp.offset.has_value();
}

// Eight characters, which are compared with a pattern all at once. Each 0 in that stands for any digit.
class DigitPairs {
 public:
  DigitPairs(std::string_view text, std::size_t from, const char* pattern) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    std::uint64_t own = 0, wanted = 0;
    std::memcpy(&own, &text[from], sizeof own);
    std::memcpy(&wanted, pattern, sizeof wanted);
    // Of 0, plus, minus and colon, only 0 has bit 4 without bit 1.
    const std::uint64_t digits = wanted >> 4 & ~(wanted >> 1) & kEachByte, differences = own ^ wanted;
    fits_ = (((differences + (0x7f * kEachByte - 9 * digits)) | differences) & 0x80 * kEachByte) == 0;
    pairs_ = differences * 10 + (differences >> 8);
  }

  bool fits() const { return fits_; }
  /// The number of two digits that starts there.
  int at(int place) const { return static_cast<int>(pairs_ >> 8 * place & 0xff); }

 private:
  bool fits_;
  std::uint64_t pairs_;
};

[[gnu::noinline]] bool read_any_stamp(std::string_view cell, DateOrder order, Stamp& stamp) {
  if (!take_date(cell, order, stamp)) return false;
  // What follows a point is the fraction of a number, never a time of day.
  take_while(cell, [](char c) { return c == ' ' || c == ',' || c == '_'; });
  take(cell, "T") || take(cell, "-") || take(cell, ".0");
  cell = trim(cell);
  if (!cell.empty() && is_digit(cell.front()) && !take_clock(cell, stamp)) return false;
  return read_zone(cell, stamp);
}

}  // namespace

bool read_iso(std::string_view cell, Stamp& stamp) {
  const std::size_t size = cell.size();
  if (size != 10 && size != 19 && size != 20 && size != 25) return false;
  const DigitPairs century(cell, 0, "0000-00-"), date(cell, 2, "00-00-00");
  if (!century.fits() || !date.fits() || !set_date(century.at(0) * 100 + date.at(0), date.at(3), date.at(6), stamp))
    return false;
  if (size == 10) return true;
  const DigitPairs clock(cell, 11, "00:00:00");
  if ((cell[10] != 'T' && cell[10] != ' ') || !clock.fits() || clock.at(0) > 23 || clock.at(3) > 59 || clock.at(6) > 59)
    return false;
  if (size == 20 && cell[19] != 'Z') return false;
  Time offset = 0;
  if (size == 25) {
    const bool is_behind = cell[19] == '-';
    const DigitPairs zone(cell, 17, is_behind ? "00-00:00" : "00+00:00");
    if (!zone.fits() || zone.at(3) > 18 || zone.at(6) > 59) return false;
    offset = (zone.at(3) * kHour + zone.at(6) * kMinute) * (is_behind ? -1 : 1);
  }
  stamp.wall += ((clock.at(0) * 60 + clock.at(3)) * 60 + clock.at(6)) * kSecond;
  stamp.has_clock = true;
  if (size > 19) stamp.offset = offset;
  return true;
}

std::optional<Time> read_offset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") return 0;
  take(text, "UTC") || take(text, "GMT");
  const bool behind = take(text, "-");
  if (!behind && !take(text, "+")) {
    for (const auto& [name, hours] : kZoneHours) {
      if (text == name) return hours * kHour;
    }
    return std::nullopt;
  }
  std::string_view hours = take_digits(text), minutes;
  if (hours.size() == 4) {
    minutes = hours.substr(2);
    hours.remove_suffix(2);
  } else if (take(text, ":")) {
    minutes = take_digits(text);
  }
  if (!text.empty() || hours.empty() || hours.size() > 2 || minutes.size() > 2) return std::nullopt;
  if (number(hours) > 18 || number(minutes) > 59) return std::nullopt;
  return (number(hours) * kHour + number(minutes) * kMinute) * (behind ? -1 : 1);
}

bool read_stamp(std::string_view cell, DateOrder order, Stamp& stamp) {
  stamp = {};
  return read_iso(cell, stamp) || read_any_stamp(cell, order, stamp);
}

bool add_clock(std::string_view cell, std::size_t digits, Stamp& stamp) {
  const std::size_t full = digits > 4 ? 6 : (digits > 2 ? 4 : 2);
  std::array<char, 6> padded{'0', '0', '0', '0', '0', '0'};
  if (!cell.empty() && cell.size() < full && std::all_of(cell.begin(), cell.end(), is_digit)) {
    std::copy_backward(cell.begin(), cell.end(), padded.begin() + full);
    cell = {padded.data(), full};
  }
  stamp.wall = floor_divide(stamp.wall, kDay) * kDay;
  return take_clock(cell, stamp) && read_zone(cell, stamp);
}

bool is_date(std::string_view cell) {
  Stamp stamp;
  return read_stamp(cell, DateOrder::kYmd, stamp) || read_stamp(cell, DateOrder::kDmy, stamp) ||
         read_stamp(cell, DateOrder::kMdy, stamp);
}

bool is_time_of_day(std::string_view cell) {
  Stamp stamp;
  return cell.find(':') != std::string_view::npos && add_clock(cell, cell.size(), stamp);
}

}  // namespace backsweep::data
