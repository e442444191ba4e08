#include "report/inspection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/merged_warnings.h"
#include "core/terminal.h"
#include "market/joint_bars.h"
#include "report/json.h"

namespace backsweep {
namespace {

Table figures_table(const Reading& reading) {
  const BarColumns& bars = reading.bars.columns();
  Table table{1};
  const auto add = [&](const char* name, const Cell& cell) { table.fields.push_back(constant_field(name, cell)); };
  add("source", bars.source);
  add("bars", static_cast<double>(reading.bars.size()));
  add("first_time", bars.time.front());
  add("last_time", bars.time.back());
  add("first_close", bars.close.front());
  add("last_close", bars.close.back());
  add("interval", format_duration(reading.bars.interval()));
  add("gaps", static_cast<double>(reading.gaps.count));
  return table;
}

Table columns_table(const std::vector<ColumnReading>& columns) {
  return {columns.size(),
          {member_field("column", columns, &ColumnReading::header),
           {"read as", [&](std::size_t row) { return columns[row].name.empty() ? "-" : columns[row].name; }},
           member_field("note", columns, &ColumnReading::note)}};
}

void write_labelled(const Sink& sink, std::string_view label, const std::string& text) {
  sink(fmt::format("{:10}{}\n", label, without_controls(text)));
}

void write_source(const std::string& source, const std::vector<std::string>& layout, const Sink& sink) {
  write_labelled(sink, "source", source);
  if (!layout.empty()) write_labelled(sink, "layout", fmt::format("{}", fmt::join(layout, ", ")));
}

void write_warnings_and_columns(const std::vector<std::string>& warnings, const std::vector<ColumnReading>& columns,
                                const Sink& sink) {
  if (warnings.empty()) write_labelled(sink, "warnings", "none");
  for (const std::string& warning : warnings) write_labelled(sink, "warning", warning);
  if (columns.empty()) return;
  sink("\n");
  write_table(columns_table(columns), Format::kTable, sink);
}

void write_account(const Reading& reading, const Sink& sink) {
  const BarColumns& bars = reading.bars.columns();
  const auto line = [&](std::string_view label, const std::string& text) { write_labelled(sink, label, text); };
  const Gaps& gaps = reading.gaps;

  write_source(bars.source, reading.layout, sink);
  line("bars", with_commas(reading.bars.size()));
  line("interval", format_duration(reading.bars.interval()));
  line("first", fmt::format("{}, close {}", format_time(bars.time.front()), bars.close.front()));
  line("last", fmt::format("{}, close {}", format_time(bars.time.back()), bars.close.back()));
  if (!bars.zone_known) line("zone", "not written, so taken as UTC; --timezone names another");
  if (bars.allow_negative)
    line("prices", fmt::format("may be negative or 0; the lowest is {}", std::ranges::min(bars.low)));
  line("volume", reading.bars.has_volume() ? "present" : "absent or all 0");
  line("gaps", gaps.count == 0 ? "none"
                               : fmt::format("{}; the longest is {}, after {}", with_commas(gaps.count),
                                             format_duration(gaps.longest), format_time(gaps.longest_after)));
  write_warnings_and_columns(reading.warnings, reading.columns, sink);
}

// Where a symbol's bars lie on the joint calendar.
struct Lifetime {
  bool starts_late = false;
  bool ends_early = false;
  double missing = std::nan("");
};

struct Lifetimes {
  std::vector<Lifetime> symbols;
  std::size_t times = 0;  // 0 where the symbols have no joint calendar.
};

Lifetimes find_lifetimes(const Universe& universe) try {
  const JointBars joint = join_bars(universe, Calendar(""));
  const std::vector<Time>& all = joint.all_times.columns().time;
  Lifetimes lifetimes{.times = all.size()};
  for (const Bars& bars : joint.symbols) {
    const auto first = std::ranges::lower_bound(all, bars.columns().time.front());
    const auto end = std::ranges::upper_bound(all, bars.columns().time.back());
    lifetimes.symbols.push_back(
        {first != all.begin(), end != all.end(), static_cast<double>(end - first - bars.size())});
  }
  return lifetimes;
} catch (const InputError&) {
  return {std::vector<Lifetime>(universe.size())};
}

Table table_of(const Universe& universe, const Lifetimes& lifetimes) {
  Table table{universe.size()};
  const auto add = [&](const char* name, auto cell) {
    table.fields.push_back({name, [universe, cell](std::size_t row) { return Cell(cell(universe.symbols()[row])); }});
  };
  add("symbol", [](const Symbol& each) { return each.name; });
  add("bars", [](const Symbol& each) { return static_cast<double>(each.bars.size()); });
  add("first_time", [](const Symbol& each) { return each.bars.columns().time.front(); });
  add("last_time", [](const Symbol& each) { return each.bars.columns().time.back(); });
  add("first_close", [](const Symbol& each) { return each.bars.columns().close.front(); });
  add("last_close", [](const Symbol& each) { return each.bars.columns().close.back(); });
  add("interval", [](const Symbol& each) { return format_duration(each.bars.interval()); });
  table.fields.push_back({"missing", [symbols = lifetimes.symbols](std::size_t row) { return symbols[row].missing; }});
  return table;
}

void write_summary(const UniverseReading& reading, const Sink& sink) {
  const Universe& universe = reading.universe;
  const Lifetimes lifetimes = find_lifetimes(universe);
  const auto line = [&](std::string_view label, const std::string& text) { write_labelled(sink, label, text); };
  const auto list = [&](std::string_view label, auto holds) {
    std::vector<std::string> names;
    for (std::size_t symbol = 0; symbol < universe.size(); ++symbol) {
      if (holds(lifetimes.symbols[symbol])) names.push_back(universe.symbols()[symbol].name);
    }
    if (lifetimes.times > 0) line(label, names.empty() ? "none" : with_commas(names.size()) + ": " + a_few_of(names));
  };
  std::size_t bars = 0;
  std::set<Time> firsts, lasts;
  std::set<std::string> intervals;
  for (const Symbol& symbol : universe.symbols()) {
    bars += symbol.bars.size();
    firsts.insert(symbol.bars.columns().time.front());
    lasts.insert(symbol.bars.columns().time.back());
    intervals.insert(format_duration(symbol.bars.interval()));
  }

  write_source(universe.source(), reading.layout, sink);
  line("symbols", with_commas(universe.size()));
  line("bars", with_commas(bars) + (lifetimes.times > 0 ? ", at " + count_of(lifetimes.times, "time") : ""));
  line("interval", a_few_of(std::vector(intervals.begin(), intervals.end())));
  line("first", format_time(*firsts.begin()));
  line("last", format_time(*lasts.rbegin()));
  list("late", [](const Lifetime& life) { return life.starts_late; });
  list("ended", [](const Lifetime& life) { return life.ends_early; });
  list("holes", [](const Lifetime& life) { return life.missing > 0; });
  write_warnings_and_columns(reading.warnings, reading.columns, sink);
  sink("\n");
  write_excerpt(table_of(universe, lifetimes), "get all with --format csv, or one's details with --symbol", sink);
}

Table own_bars_table(const Bars& bars) {
  const BarColumns& columns = bars.columns();
  Table table{bars.size(),
              {field_of("time", columns.time), field_of("open", columns.open), field_of("high", columns.high),
               field_of("low", columns.low), field_of("close", columns.close)}};
  if (bars.has_volume()) table.fields.push_back(field_of("volume", columns.volume));
  for (const Column& extra : columns.extra) table.fields.push_back(field_of(extra.name, extra.values));
  return table;
}

}  // namespace

void write_inspection(const UniverseReading& reading, Format format, const Sink& sink) {
  if (reading.universe.size() > 1) {
    if (format == Format::kTable) return write_summary(reading, sink);
    const Table symbols = lifetimes_table(reading.universe);
    return format == Format::kCsv ? write_table(symbols, format, sink) : sink(universe_as_json(reading, symbols));
  }
  const Reading only{reading.universe.symbols().front().bars, reading.warnings, reading.layout, reading.columns,
                     reading.gaps.front()};
  switch (format) {
    case Format::kTable: return write_account(only, sink);
    case Format::kCsv: return write_table(figures_table(only), format, sink);
    case Format::kJson: return sink(reading_as_json(only));
  }
}

void warn_of_intervals(UniverseReading& reading) try {
  if (reading.universe.size() > 1) join_bars(reading.universe, Calendar(""));
} catch (const InputError& error) {
  reading.warnings.emplace_back(error.what());
}

Table lifetimes_table(const Universe& universe) { return table_of(universe, find_lifetimes(universe)); }

Table bars_table(const Universe& universe) {
  if (universe.size() == 1) return own_bars_table(universe.symbols().front().bars);
  struct Part {
    std::size_t first_row;
    Table table;
  };
  const auto parts = std::make_shared<std::vector<Part>>();
  std::vector<std::string> names{"time", "symbol"};
  Table all;
  for (const auto& [name, bars] : universe.symbols()) {
    Table& own = parts->emplace_back(Part{all.rows, own_bars_table(bars)}).table;
    own.fields.push_back(constant_field("symbol", name));
    all.rows += own.rows;
    for (const Field& field : own.fields) {
      if (std::ranges::find(names, field.name) == names.end()) names.push_back(field.name);
    }
  }
  for (const std::string& name : names) {
    all.fields.push_back({name, [parts, name](std::size_t row) {
                            const Part& part = *std::prev(std::ranges::upper_bound(*parts, row, {}, &Part::first_row));
                            const auto field = std::ranges::find(part.table.fields, name, &Field::name);
                            return field == part.table.fields.end() ? Cell(std::nan(""))
                                                                    : field->cell(row - part.first_row);
                          }});
  }
  return all;
}

}  // namespace backsweep
