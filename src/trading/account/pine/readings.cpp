#include "trading/account/pine/position.h"

namespace backsweep::trading::account::emulator {
namespace {

/// Reads memory only for the rows where the condition holds, and is 0 for the others.
Number loaded_if(Flag condition, const std::function<Number()>& read) {
  Variable<double> value;
  value = 0.0;
  when(condition, [&] { value = read(); });
  return value;
}

Number place_in_ring(Number trade) {
  return trade - pine::kRememberedTrades * floor(trade * (1.0 / pine::kRememberedTrades));
}

}  // namespace

Position::Lot Position::lot_at(Number index) const {
  return {id_[index],  bar_[index],         time_[index],         units_[index], price_[index],
          fee_[index], lowest_seen_[index], highest_seen_[index], ahead()};
}

Number Position::field_of(const Lot& lot, pine::TradeField field) const {
  const Number fall = (lot.price - lot.lowest_seen) * rules_.point_value;
  const Number rise = (lot.highest_seen - lot.price) * rules_.point_value;
  switch (field) {
    using enum pine::TradeField;
    case kEntryId: return lot.id;
    case kEntryPrice: return lot.price;
    case kEntryBar: return lot.bar;
    case kEntryTime: return lot.time;
    case kSize: return lot.side * lot.units;
    case kProfit: return lot.profit;
    case kCommission: return lot.fees;
    case kMaxRunup: return max(either(lot.side > 0, rise, fall) - lot.fee, 0) * lot.units;
    case kMaxDrawdown: return (either(lot.side > 0, fall, rise) + lot.fee) * lot.units;
    case kExitId: return lot.exit_id;
    case kExitPrice: return lot.exit_price;
    case kExitBar: return lot.exit_bar;
    case kExitTime: return lot.exit_time;
  }
  return 0;
}

// It must be called before the score counts that trade.
void Position::remember(const Lot& closed) {
  gross_profit_ += max(closed.profit, 0);
  gross_loss_ -= min(closed.profit, 0);
  wins_ += count_of(closed.profit > 0);
  losses_ += count_of(closed.profit < 0);
  for (auto& [field, kept] : remembered_) {
    kept.latest = field_of(closed, field);
    store(kept.first_item + place_in_ring(score_.closed_trades()), kept.latest);
  }
}

Number Position::gain_from(Number price, const Bar& bar) const {
  return either(ties(bar, bar.close, price), 0, ahead() * (bar.close - price) * rules_.point_value);
}

Number Position::read_open_trade(pine::TradeField field, Number trade, const Bar& bar) const {
  const auto read_at = [&](Number index) {
    Lot lot = lot_at(index);
    lot.profit = (gain_from(lot.price, bar) - lot.fee - carry_[index]) * lot.units;
    lot.fees = lot.fee * lot.units;
    return field_of(lot, field);
  };
  const Flag exists = trade >= 0 && trade < lots_.size();
  return lots_.is_in_memory() ? loaded_if(exists, [&] { return read_at(floor(trade)); })
                              : either(exists, read_at(trade), 0);
}

// Most scripts read only the latest closed trade, which is therefore not fetched from memory.
Number Position::read_closed_trade(pine::TradeField field, Number trade) const {
  const Remembered& kept = remembered_.at(field);
  const Number closed = score_.closed_trades();
  const Flag exists = trade >= 0 && trade < closed && trade >= closed - pine::kRememberedTrades;
  const Flag is_latest = trade >= closed - 1;
  const Number older =
      loaded_if(exists && !is_latest, [&] { return load(kept.first_item + place_in_ring(floor(trade))); });
  return either(exists && is_latest, kept.latest, older);
}

Number Position::read(pine::Reading reading, const Bar& bar) const {
  switch (reading) {
    using enum pine::Reading;
    case kPositionSize: return signed_units();
    case kPositionAvgPrice: return either(is_held(), average_price_, 0);
    case kPositionEntryName: return read_open_trade(pine::TradeField::kEntryId, 0, bar) - count_of(!is_held());
    case kInitialCapital: return rules_.starting_cash();
    case kEquity: return equity_at(bar.close);
    case kOpenProfit: return gain_from(average_price_, bar) * units();
    case kNetProfit: return gross_profit_ - gross_loss_ - open_costs_;
    case kGrossProfit: return gross_profit_;
    case kGrossLoss: return gross_loss_ + open_costs_;
    case kOpenTrades: return lots_.size();
    case kClosedTrades: return score_.closed_trades();
    case kWinTrades: return wins_;
    case kLossTrades: return losses_;
    case kEvenTrades: return score_.closed_trades() - wins_ - losses_;
    case kMaxDrawdown: return max_drawdown_;
    case kMaxRunup: return max_runup_;
    case kMaxContractsHeldLong: return most_long_;
    case kMaxContractsHeldShort: return most_short_;
    default: return 0;
  }
}

plan::StepId Position::replace(const plan::Step& step, const Bar& bar) const {
  if (step.op != plan::StepOp::kAccount) return plan::kNoStep;
  const Number trade = step.in[1] == plan::kNoStep ? Number() : Number::of(step.in[1]);
  if (const int field = step.slot - static_cast<int>(pine::Reading::kOfClosedTrade); field >= 0)
    return read_closed_trade(static_cast<pine::TradeField>(field), trade).step();
  if (const int field = step.slot - static_cast<int>(pine::Reading::kOfOpenTrade); field >= 0)
    return read_open_trade(static_cast<pine::TradeField>(field), trade, bar).step();
  return read(static_cast<pine::Reading>(step.slot), bar).step();
}

}  // namespace backsweep::trading::account::emulator
