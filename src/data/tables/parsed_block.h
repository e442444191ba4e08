#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/tables/symbol_column.h"
#include "data/tables/time_column.h"

namespace backsweep::data {

/// Records on consecutive lines, with one symbol and one zone. Each is whole, and has a time, a close and nothing but
/// numbers or blanks where those belong. Records whose symbols are left out share a run, and have no values.
struct ParsedRun {
  const char* from = nullptr;  ///< Where a cursor stands before them, and then after them.
  const char* to = nullptr;
  /// These are the lines of `from`, of `to` and of the first record, counted from the start of the block.
  std::uint32_t from_line = 0;
  std::uint32_t to_line = 0;
  std::uint32_t first_line = 0;
  std::size_t first = 0;  ///< Among the block's records.
  std::size_t count = 0;
  std::string_view symbol;
  Stamp stamp;  ///< The first record's, but it has a time of day if any has.
};

/// Parses a stretch of a table of prices ahead of its reader, on any thread. It only guesses where a record starts,
/// since a line break may lie inside quotes, and it leaves out every record with a fault. The reader takes a run only
/// if its own cursor arrives just there, and reads all other records itself. So no result or message depends on the
/// blocks. It is aligned so that no two threads write to one cache line.
class alignas(128) ParsedBlock {
 public:
  /// The layout and the symbols must outlive it.
  ParsedBlock(const Layout& layout, const SymbolIndex& symbols, TimeColumn times, char mark);

  /// Sets how `parse` reads times, and which columns' numbers it reads. Those from `first_own` on may hold flags too.
  void expect(const TimeColumn& times, std::vector<std::size_t> columns, std::size_t first_own);
  /// Replaces its records by those that start after `from`, and not after `to`.
  void parse(const char* from, const char* to);
  /// The run that a cursor reads from there, or null. Positions must be asked for in order.
  const ParsedRun* find(const char* position);

  const TimeColumn& times() const { return times_; }
  /// As in a Stamp.
  Time wall(std::size_t record) const { return walls_[record]; }
  /// Only where times are counts.
  const EpochCount& epoch(std::size_t record) const { return epochs_[record]; }
  /// `place` is among the columns that it was given.
  double value(std::size_t record, std::size_t place) const { return values_[record * columns_.size() + place]; }

 private:
  void parse_records(Cursor cursor, const char* to);
  bool parse_values(const TableRow& record, double* values) const;

  const Layout& layout_;
  const SymbolIndex& symbols_;
  TimeColumn times_;
  char mark_;
  std::vector<std::size_t> columns_;
  std::size_t first_own_ = 0;
  std::vector<ParsedRun> runs_;
  std::size_t next_run_ = 0;
  std::vector<Time> walls_;  ///< It only grows, like the next.
  std::vector<EpochCount> epochs_;
  std::vector<double> values_;
};

}  // namespace backsweep::data
