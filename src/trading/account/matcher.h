#pragma once

#include "trading/account/order_book.h"
#include "trading/account/prices.h"

namespace backsweep::trading::account {

/// Fills the market orders that a close takes, in their order.
void fill_at_close(const TradingRules& rules, OrderBook& book, const Bar& bar);

/// Charges the carry of the bar that lies `bars_on` ahead, finds which orders it fills, in which order and at which
/// prices, and fills them.
void run_bar(const TradingRules& rules, const PriceReader& prices, int bars_on, Account& account, OrderBook& book,
             Score& score);

}  // namespace backsweep::trading::account
