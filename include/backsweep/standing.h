#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsweep/bars.h"
#include "backsweep/time.h"
#include "backsweep/trading.h"

namespace backsweep {

/// An order for the next bar, as a broker takes it. A `hold` is the entry or exit that it comes to, and a reversal is
/// an exit and then an entry.
struct Ticket {
  Verb verb = Verb::kBuy;  ///< Never kHold.
  OrderKind kind = OrderKind::kMarket;
  ExitReason reason = ExitReason::kSignal;  ///< Of an exit: what a trade that it ends would give.
  std::int32_t line = 0;                    ///< Of its statement; 0 for an output's order.
  /// Negative for a sale. They count on the market orders before it, and on no other. NaN for a share of a position
  /// that is yet to be entered. Those of `long` and `short` are for a fill at the level, or else at the last close.
  double units = 0;
  double price = 0;           ///< The stop or the limit; NaN at the market.
  double share = 0;           ///< Of the units held when it fills; NaN where its units are fixed.
  bool opens_trade = false;   ///< An entry that is no add, and so gets `Standing::new_trade_exits`.
  bool awaits_entry = false;  ///< An exit that stands only once a stop or limit entry has filled.
  std::string id;             ///< In a Pine script.
  /// Of a Pine script's stop-limit order, whose kind is kStop: the limit that it becomes there.
  std::optional<double> then_limit;
};

/// Where an account stands after its last bar.
struct Standing {
  Time time = 0;  ///< Of that bar.
  double close = 0;
  double equity = 0;  ///< In money.
  std::optional<OpenPosition> position;
  Time entry_time = 0;                      ///< Of the position.
  std::optional<double> liquidation_price;  ///< Of the position, if a price can reach it.
  /// What filled at that very close, as under Fill::kClose. The position counts it already.
  std::vector<FilledOrder> fills;
  /// The market orders in the order in which they fill, and then the others. Any that cannot fill is left out.
  std::vector<Ticket> orders;
  /// The strategy's fixed exits, such as `stop_loss_pct`, as columns of one value: NaN if it is switched off.
  std::vector<Column> new_trade_exits;

  bool is_pine = false;  ///< Then the orders have ids, and stand until the script changes or cancels them.

  /// A portfolio's own standing has only a time, an equity and the names of the exits. The rest is in `by_symbol`.
  bool is_portfolio = false;
  /// One for each symbol that is held, has an order or filled at the last close. Its `close` is its latest.
  std::vector<Standing> by_symbol;
  std::string symbol;  ///< Of one of those.
};

}  // namespace backsweep
