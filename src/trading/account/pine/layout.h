#pragma once

#include <map>
#include <vector>

#include "language/pine_commands.h"

// This folder writes TradingView's broker emulator as steps, by the rules in docs/pine-orders.md.

namespace backsweep::trading::account::emulator {

using pine::Call;
using pine::Command;
using pine::kDust;
using pine::kNoName;
using pine::Turn;

/// By row: the calls that write it.
using Rows = std::vector<std::vector<const Command*>>;

inline constexpr int kNoRow = -1;

bool reads(const Program& program, pine::Reading reading);
bool reads(const Program& program, pine::Reading list, pine::TradeField field);
/// Of an open or a closed trade.
bool reads(const Program& program, pine::TradeField field);

/// Where a script's orders and trades are kept, and which of the rules it can meet.
class Layout {
 public:
  explicit Layout(const Program& program);

  /// One exit of each holding. It has a row for each of `orders`, or one for all if its calls name no entry.
  struct Leg {
    bool is_for_all = false;
    bool may_trail = false;
    Rows rows;
  };
  struct Place {
    int leg = kNoRow;
    int row = kNoRow;
  };

  /// Each id of `strategy.entry` and `order` has a row, and so has each close that replaces no other.
  Rows orders;
  std::vector<Leg> legs;
  int most_holdings = 1;
  bool has_rival_exits = false;  ///< Several may reserve parts of one holding.
  bool has_partial_exits = false;
  bool may_withdraw_exits = false;  ///< A reversal may lack margin at its fill.
  /// The holdings are always the open trades, and unless `closes_any` the oldest always goes first.
  bool has_one_list = true;

  int row_of(pine::Name entry) const;
  /// Of its order or exit. A call for an entry that no call makes has none, and does nothing.
  Place place_of(const Command& call) const;
  bool may_take(int row, Side side) const;
  bool may_rest(int row) const;
  /// Whether no other id opens the sides that this one does.
  bool names_a_whole_side(pine::Name entry) const;
  template <class Test>
  bool any_call(Test test) const {
    return std::ranges::any_of(commands_.calls, test);
  }
  /// After a run with so many fills.
  std::size_t most_next_orders(std::int64_t fills) const;

 private:
  void find_orders();
  void find_legs(bool for_all);

  const pine::Commands& commands_;
  std::map<pine::Name, int> entry_rows_;
  std::map<const Command*, Place> places_;
};

}  // namespace backsweep::trading::account::emulator
