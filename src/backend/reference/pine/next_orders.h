#pragma once

#include <vector>

#include "backend/reference/pine/book.h"

namespace backsweep::reference::emulator {

/// What stands after the last close, as in Ending.
std::vector<NextOrder> next_orders(const Script& script, const Position& position, const Book& book, const Bar& bar);

}  // namespace backsweep::reference::emulator
