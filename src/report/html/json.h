#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backsweep/bars.h"
#include "report/table.h"

namespace backsweep::html {

using Json = nlohmann::ordered_json;
/// Sentences that tell the reader what was left out.
using Notes = std::vector<std::string>;

inline constexpr std::size_t kMaxNameBytes = 200;
inline constexpr std::size_t kMaxSentenceBytes = 4000;

inline Json text(std::string_view value, std::size_t max_bytes = kMaxSentenceBytes) {
  return value.size() > max_bytes ? std::string(value.substr(0, max_bytes)) + "…" : std::string(value);
}

inline Json name(std::string_view value) { return text(value, kMaxNameBytes); }

/// A whole number is written with no point, and one that is not finite as null.
inline Json number(double value) {
  return std::abs(value) < 0x1p53 && value == std::floor(value) ? Json(std::llround(value)) : Json(value);
}

/// A column's value, or the label that it stands for.
inline Json value_in(const Column& column, double value) {
  return column.labels.empty() || std::isnan(value) ? number(value)
                                                    : name(column.labels[static_cast<std::size_t>(value)]);
}

/// To save room in the page.
inline Json rounded(double value, int digits) {
  return number(std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr));
}

/// JavaScript's unit of time.
inline Json milliseconds(Time time) { return floor_divide(time, kSecond / 1000); }

template <typename Items, typename Write>
Json array(const Items& items, Write write) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(write(item));
  return json;
}

inline Json array(std::initializer_list<Json> items) { return Json::array_t(items); }

inline Json sentences(const std::vector<std::string>& items) {
  return array(items, [](const std::string& item) { return text(item); });
}

inline Json object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json json = Json::object();
  for (const auto& [key, value] : members) json[std::string(key)] = value;
  return json;
}

/// 0, 1, ... up to `count`.
inline std::vector<std::size_t> positions(std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// A table's column for the page. `kind` is "text", "time", "exact" or "metric", which is shown to two decimals.
template <typename Write>
Json column(std::string_view title, std::string_view kind, const std::vector<std::size_t>& rows, Write write) {
  return object({{"name", name(title)}, {"kind", text(kind)}, {"values", array(rows, write)}});
}

}  // namespace backsweep::html
