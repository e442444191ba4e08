#pragma once

#include "trading/account/pine/book.h"

namespace backsweep::trading::account::emulator {

/// What stands after the last close, as in Ending.
void log_next_orders(const Script& script, const Position& position, Book& book, const Bar& bar, Log& log);

}  // namespace backsweep::trading::account::emulator
