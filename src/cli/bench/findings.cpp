#include "cli/bench/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/json.h"

namespace backsweep::bench {
namespace {

// Timings hold no more than four digits, but counts are shown whole.
Cell rounded(const Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  if (number == nullptr || !std::isfinite(*number)) return cell;
  return std::abs(*number) >= 1e3 && std::abs(*number) < 1e7 ? std::round(*number)
                                                             : std::stod(fmt::format("{:.4g}", *number));
}

void write_section(const Section& section, Format format, const Sink& sink) {
  Table table{section.rows.size()};
  for (std::size_t column = 0; column < section.columns.size(); ++column) {
    const auto cell = [&, column](std::size_t row) {
      return format == Format::kTable ? rounded(section.rows[row][column]) : section.rows[row][column];
    };
    table.fields.push_back({section.columns[column], cell,
                            format == Format::kTable && !section.rows.empty() && std::holds_alternative<double>(cell(0))
                                ? Digits::kEightSignificant
                                : Digits::kAll});
  }
  write_table(table, format, sink);
}

template <class Value>
Section as_list(const std::string& heading, const std::vector<std::pair<std::string, Value>>& pairs) {
  Section list{.columns = {heading, ""}};
  for (const auto& [name, value] : pairs) list.rows.push_back({name, value});
  return list;
}

void write_for_reader(const Findings& findings, const Sink& sink) {
  Section about = as_list("benchmark", findings.machine);
  about.columns[1] = findings.name;
  about.rows.insert(about.rows.begin(), {"workload", findings.workload});
  write_section(about, Format::kTable, sink);
  for (const Section& section : findings.sections) {
    sink("\n");
    write_section(section, Format::kTable, sink);
  }
  if (!findings.summary.empty()) {
    sink("\n");
    write_section(as_list("summary", findings.summary), Format::kTable, sink);
  }
  for (const std::string& note : findings.notes) sink("\n" + wrapped(note, ""));
}

Section merged(const Findings& findings) {
  Section all{.columns = {"table"}};
  const auto place = [&](const std::string& column) {
    return static_cast<std::size_t>(std::find(all.columns.begin(), all.columns.end(), column) - all.columns.begin());
  };
  for (const Section& section : findings.sections) {
    for (const std::string& column : section.columns) {
      if (place(column) == all.columns.size()) all.columns.push_back(column);
    }
  }
  std::vector<Cell> blank(all.columns.size(), kNoFigure);
  const auto repeat = [&](const std::string& column, const Cell& cell) {
    all.columns.push_back(column);
    blank.push_back(cell);
  };
  for (const auto& [name, value] : findings.summary) repeat(name, value);
  repeat("workload", findings.workload);
  for (const auto& [name, value] : findings.machine) repeat(name, value);
  for (const Section& section : findings.sections) {
    for (const std::vector<Cell>& cells : section.rows) {
      std::vector<Cell>& row = all.rows.emplace_back(blank);
      row.front() = section.name;
      for (std::size_t i = 0; i < cells.size(); ++i) row[place(section.columns[i])] = cells[i];
    }
  }
  return all;
}

template <class Item, class Text>
std::string joined(const std::vector<Item>& items, Text text) {
  std::string all;
  for (const Item& item : items) all += (all.empty() ? "\n" : ",\n") + text(item);
  return all + "\n";
}

void write_as_json(const Findings& findings, const Sink& sink) {
  const auto fact = [](const auto& pair) { return json_string(pair.first) + ":" + json_string(pair.second); };
  const auto figure = [](const auto& pair) {
    return json_string(pair.first) + ":" + (std::isfinite(pair.second) ? format_number(pair.second) : "null");
  };
  sink(fmt::format("{{\"benchmark\":{},\n\"workload\":{},\n\"machine\":{{{}}},\n", json_string(findings.name),
                   json_string(findings.workload), joined(findings.machine, fact)));
  for (const Section& section : findings.sections) {
    sink(json_string(section.name) + ":");
    write_section(section, Format::kJson, sink);
    sink(",");
  }
  sink(fmt::format("\"summary\":{{{}}},\n\"notes\":[{}]}}\n", joined(findings.summary, figure),
                   joined(findings.notes, json_string)));
}

}  // namespace

void write_findings(const Findings& findings, Format format, const Sink& sink) {
  switch (format) {
    case Format::kTable: return write_for_reader(findings, sink);
    case Format::kCsv: return write_section(merged(findings), format, sink);
    case Format::kJson: return write_as_json(findings, sink);
  }
}

std::string plot_of(const Findings& findings) {
  std::string machine;
  for (const auto& [name, value] : findings.machine) {
    if (name == "processor" || name == "gpu") machine += fmt::format("{}: {}; ", name, value);
    if (name == "backsweep") machine += "backsweep " + value;
  }
  return draw(findings.charts, {findings.workload, machine});
}

}  // namespace backsweep::bench
