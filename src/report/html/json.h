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

/// Keeps so many significant digits, to save room in the page.
inline Json rounded(double value, int digits) {
  return number(std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr));
}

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

/// For a script element. Without a "<", nothing in it can end that element or start a comment.
inline std::string inert_text(const Json& data) {
  std::string inert;
  // A file's name need not be UTF-8.
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? inert += "\\u003c" : inert += letter;
  return inert;
}

}  // namespace backsweep::html
