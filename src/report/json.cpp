#include "report/json.h"

#include <nlohmann/json.hpp>

namespace backsweep {
namespace {

using Json = nlohmann::ordered_json;

// A file's name need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

Json columns_as_json(const std::vector<ColumnReading>& columns) {
  Json json = Json::array();
  for (const ColumnReading& column : columns) {
    Json& entry = json.emplace_back();
    entry["header"] = column.header;
    entry["name"] = column.name.empty() ? Json() : Json(column.name);
    entry["note"] = column.note;
  }
  return json;
}

}  // namespace

std::string json_string(std::string_view text) { return dump(text); }

std::string reading_as_json(const Reading& reading) {
  const BarColumns& bars = reading.bars.columns();
  Json json;
  json["source"] = bars.source;
  json["bars"] = reading.bars.size();
  json["first_time"] = format_time(bars.time.front());
  json["last_time"] = format_time(bars.time.back());
  json["first_close"] = bars.close.front();
  json["last_close"] = bars.close.back();
  json["interval"] = format_duration(reading.bars.interval());
  json["gaps"] = reading.gaps.count;
  json["longest_gap"] = reading.gaps.count > 0 ? Json(format_duration(reading.gaps.longest)) : Json();
  json["longest_gap_after"] = reading.gaps.count > 0 ? Json(format_time(reading.gaps.longest_after)) : Json();
  json["has_volume"] = reading.bars.has_volume();
  json["zone_known"] = bars.zone_known;
  json["layout"] = reading.layout;
  json["columns"] = columns_as_json(reading.columns);
  json["warnings"] = reading.warnings;
  return dump(json) + "\n";
}

std::string universe_as_json(const UniverseReading& reading, const Table& symbols) {
  std::string rows;
  write_table(symbols, Format::kJson, [&](std::string_view text) { rows += text; });
  Json json;
  json["source"] = reading.universe.source();
  json["layout"] = reading.layout;
  json["columns"] = columns_as_json(reading.columns);
  json["warnings"] = reading.warnings;
  json["symbols"] = Json::parse(rows);
  return dump(json) + "\n";
}

}  // namespace backsweep
