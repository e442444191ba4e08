#pragma once

#include "backsweep/results.h"
#include "report/table.h"

// Each takes the run of a portfolio, which must outlive a table.

namespace backsweep {

Table holdings_table(const RunResult& result);
Table contributions_table(const RunResult& result);

/// For a reader: what was held and when, the turnover, the entries that did not fit, and where the profit came from.
void write_portfolio(const RunResult& result, const Sink& sink);

}  // namespace backsweep
