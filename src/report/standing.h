#pragma once

#include "backsweep/orders.h"
#include "report/table.h"

namespace backsweep {

/// A row for each position. It refers to its argument, which must outlive it.
Table position_table(const Standing& standing);
/// The orders alone, and otherwise likewise.
Table tickets_table(const Standing& standing);
/// What `orders` writes as CSV or JSON: the fills at the last close, the position, its liquidation price, and then the
/// rows of `tickets_table`, all in the columns of those.
Table standing_table(const Standing& standing);

/// All that `fills_table` needs for the fills at the last close.
RunResult fills_at_last_close(const Standing& standing);

/// For a reader of a run: the position and its exits. It writes nothing where nothing is held.
void write_open_position(const Standing& standing, const Sink& sink);
/// For a reader: all of it.
void write_orders(const OrdersResult& result, const TradingRules& rules, const Sink& sink);

}  // namespace backsweep
