#pragma once

#include <vector>

#include "plan/portfolio/decision_times.h"
#include "trading/account/tables.h"

namespace backsweep::trading::account {

/// Makes a portfolio's tables by time and by symbol, and promises those that Cells fills.
void add_portfolio_tables(const Job& job, const plan::DecisionTimes& times, Tables& tables);

/// A portfolio's tables by time and symbol, and by finer bar, for one stretch of time after another.
class Cells {
 public:
  Cells(const Job& job, const Tables& tables);

  /// What one time takes, on average.
  std::size_t bytes_per_time() const;
  /// Makes room for these times, whose first then starts the tables.
  void move_to(int first, int end);
  /// Several threads may each fill other symbols.
  void fill(int first_symbol, int end_symbol);
  /// With those of the Tables.
  const TableSpans& all() const { return all_; }

 private:
  /// The bars that a symbol's cells show, from the latest before these times.
  std::pair<int, int> bars_of(const Listing& symbol) const;
  void fill_finer(int symbol, std::vector<double>& scratch);
  void fill_cells(int symbol, std::vector<double>& scratch);

  std::span<const Listing> symbols_;
  bool is_magnified_;
  std::vector<Table> by_cell_, by_finer_bar_;
  int first_ = 0, end_ = 0;
  std::vector<std::size_t> finer_places_;  // By symbol: where its finer bars start.
  std::array<std::vector<double>, plan::kMostTables> values_;
  TableSpans all_;
};

}  // namespace backsweep::trading::account
