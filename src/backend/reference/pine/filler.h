#pragma once

#include "backend/reference/pine/guard.h"

namespace backsweep::reference::emulator {

/// Where and how the price meets an order.
struct Meeting {
  const Bar& bar;
  Moment moment = Moment::kOpen;
  double price = 0;  ///< Before it is put on a tick, and before slippage.
  bool is_limit = false;
  bool is_maker = false;
  bool is_only_touched = false;
};

/// Works out what an order that the price has met comes to, and fills it.
class Filler {
 public:
  Filler(const Script& script, Position& position, Book& book, Guard& guard, const Purse& purse, Notices& notices)
      : script_(script), position_(position), book_(book), guard_(guard), purse_(purse), notices_(notices) {}

  void fill(Waiting order, const Meeting& at);
  /// Returns whether there were units left for it.
  bool fill(Exit exit, std::size_t holding, ExitReason reason, double level, const Meeting& at);
  /// Closes units for the broker's own reasons, such as a margin call.
  void force(double units, ExitReason reason, const Meeting& at);
  void liquidate(double level, const Meeting& at);
  /// Before the orders of a close meet any price.
  void begin_orders() { has_closed_ = false; }

 private:
  Deal deal_for(const Meeting& at, Side side, Name id) const;
  void charge(Deal& deal, double units, const Meeting& at) const;
  void close(const Deal& deal, double units, const Target& target, bool is_liquidated = false);
  void fill_close(const Waiting& order, const Meeting& at);
  void fill_entry(const Waiting& order, const Meeting& at);
  double units_admitted(const Waiting& order, double units, const Bar& bar) const;
  bool lacks_funds(const Waiting& order, double units, const Deal& deal) const;
  void finish(const Command& call, const Deal& deal, double units, bool has_closed);

  const Script& script_;
  Position& position_;
  Book& book_;
  Guard& guard_;
  const Purse& purse_;
  Notices& notices_;
  bool has_closed_ = false;  // By a `strategy.close` among this close's orders.
};

}  // namespace backsweep::reference::emulator
