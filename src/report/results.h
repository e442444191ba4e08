#pragma once

#include <span>
#include <vector>

#include "backsweep/results.h"
#include "report/table.h"

namespace backsweep {

/// The columns must outlive the table.
void add_columns(std::span<const Column> parameters, std::span<const Column> metrics, Table& table);

/// Each refers to its argument, which must outlive it.
Table rows_table(const SweepResult& result);
/// It starts with the symbol, if there is one.
Table rows_table(const RowBatch& rows);
Table trades_table(const RunResult& result);
Table fills_table(const RunResult& result);
Table equity_table(const RunResult& result);
Table values_table(const Evaluation& evaluation);

bool is_of_equity(std::string_view metric);

/// A column's first value, as `--param` takes it.
std::string typed_parameter(const Column& parameter);

/// Columns of one value, as a line such as "fast=5 slow=20". It writes nothing for none.
void write_parameters(const std::vector<Column>& parameters, const Sink& sink);

/// Columns of one value, side by side. `benchmark` heads the second.
void write_comparison(const std::vector<Column>& metrics, const std::vector<Column>& buy_and_hold,
                      const std::string& benchmark, const Sink& sink, bool only_compared = false);

/// For a reader: the metrics beside buy-and-hold, how the trades ended, the trades, and what is still open.
void write_run_summary(const RunResult& result, const Sink& sink);

}  // namespace backsweep
