#pragma once

#include <vector>

#include "data/tables/layout.h"
#include "data/tables/time_column.h"

namespace backsweep::data {

/// Gathers a table's faulty records by their fault, and tells them from its footer.
class RowFaults {
 public:
  /// `wanted` is as in a TableRequest. The rest must outlive it.
  RowFaults(const Layout& layout, Role wanted, const TimeColumn& times)
      : layout_(layout), wanted_(wanted), times_(times) {}

  /// For a record whose time cannot be read. Words where a time belongs are a footer, if no more data follows.
  void add_timeless(const TableRow& record);
  void add_blank(const TableRow& record);
  /// Data has followed, so what was taken for a footer is records with bad times.
  void reject_footer() {
    for (const TableRow& record : footer_) reject_time(record);
    footer_.clear();
  }
  /// If so, its records still point into the text.
  bool has_footer() const { return !footer_.empty(); }

  /// Passes them all to the log. Throws InputError if one fault is commoner than sound rows are.
  void report(std::size_t sound_rows, ReadLog& log);

  FaultyRows not_numbers, not_prices, misshapen, nameless, unpriced;

 private:
  void reject_time(const TableRow& record);

  const Layout& layout_;
  Role wanted_;
  const TimeColumn& times_;
  std::vector<TableRow> footer_;
  FaultyRows not_times_, headers_;
};

}  // namespace backsweep::data
