#include "report/html/packed.h"

#include <algorithm>
#include <cstdint>

namespace backsweep::html {
namespace {

// The first 32 letters end a number, and the others say that more digits follow.
constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr char kBlankLetter = '.';
constexpr int kMostDecimals = 200;
constexpr int kFewestDecimals = -5;  // A day is 864e5 milliseconds.

double shifted(double value, int decimals) {
  return decimals < 0 ? value / std::pow(10.0, -decimals) : value * std::pow(10.0, decimals);
}

int magnitude_of(double size) { return static_cast<int>(std::floor(std::log10(size))); }

// The fewest decimals that keep so many significant digits of every value.
int decimals_for(std::span<const double> values, int digits) {
  int decimals = kFewestDecimals;
  for (const double value : values) {
    if (value == 0 || !std::isfinite(value)) continue;
    const auto is_whole = [&] {
      const double scaled = shifted(value, decimals);
      return std::abs(scaled - std::round(scaled)) <= 1e-15 * std::abs(scaled);
    };
    const int enough = std::min(kMostDecimals, digits - 1 - magnitude_of(std::abs(value)));
    while (decimals < enough && !is_whole()) ++decimals;
  }
  return decimals;
}

std::int64_t code_of(double value, int decimals, int digits) {
  const double size = std::abs(value);
  if (size == 0) return 0;
  const int dropped = std::max(0, magnitude_of(size) + decimals + 1 - digits);
  const std::int64_t code =
      std::llround(shifted(size, decimals - dropped)) + std::llround(dropped * 9 * std::pow(10.0, digits - 1));
  return value < 0 ? -code : code;
}

}  // namespace

Json packed(std::span<const double> values, int digits) {
  const int decimals = decimals_for(values, digits);
  std::string letters;
  std::int64_t before = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      letters += kBlankLetter;
      continue;
    }
    const std::int64_t code = code_of(value, decimals, digits), step = code - std::exchange(before, code);
    std::int64_t rest = 2 * std::abs(step) + (step < 0 ? 1 : 0);
    for (; rest >= 32; rest /= 32) letters += kLetters[32 + rest % 32];
    letters += kLetters[rest];
  }
  return object({{"packed", letters}, {"digits", digits}, {"decimals", decimals}});
}

}  // namespace backsweep::html
