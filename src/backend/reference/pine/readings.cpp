#include "backend/reference/pine/position.h"

namespace backsweep::reference::emulator {

double Position::read_trade(const ClosedLot& trade, pine::TradeField field) const {
  const auto time_of = [&](int bar) { return static_cast<double>(floor_divide(bars_.time()[bar], kSecond / 1000)); };
  const double point = rules_.point_value;
  const double fall = (trade.price - trade.lowest_seen) * point, rise = (trade.highest_seen - trade.price) * point;
  const bool is_long = trade.side == Side::kLong;
  switch (field) {
    using enum pine::TradeField;
    case kEntryId: return trade.id;
    case kEntryPrice: return trade.price;
    case kEntryBar: return trade.bar;
    case kEntryTime: return time_of(trade.bar);
    case kSize: return sign(trade.side) * trade.units;
    case kProfit: return trade.profit;
    case kCommission: return trade.fees;
    case kMaxRunup: return std::max(0.0, (is_long ? rise : fall) - trade.fee) * trade.units;
    case kMaxDrawdown: return ((is_long ? fall : rise) + trade.fee) * trade.units;
    case kExitId: return trade.exit_id;
    case kExitPrice: return trade.exit_price;
    case kExitBar: return trade.exit_bar;
    case kExitTime: return time_of(trade.exit_bar);
  }
  return 0;
}

double Position::read(int reading, double trade, const Bar& bar) const {
  const auto gain_from = [&](double price) {
    return ties(bar, bar.close, price) ? 0 : sign(side_) * (bar.close - price) * rules_.point_value;
  };
  const auto closed = static_cast<double>(history_.trades.size());
  if (const int field = reading - static_cast<int>(pine::Reading::kOfClosedTrade); field >= 0) {
    const double at = std::floor(trade) - closed + static_cast<double>(remembered_.size());
    if (!(at >= 0 && trade < closed)) return 0;
    return read_trade(remembered_[static_cast<std::size_t>(at)], static_cast<pine::TradeField>(field));
  }
  if (const int field = reading - static_cast<int>(pine::Reading::kOfOpenTrade); field >= 0) {
    if (!(trade >= 0 && trade < static_cast<double>(lots_.size()))) return 0;
    const Lot& lot = lots_[static_cast<std::size_t>(trade)];
    const double profit = (gain_from(lot.price) - lot.fee - lot.carry) * lot.units;
    return read_trade({lot, side_, kNoName, 0, 0, profit, lot.fee * lot.units}, static_cast<pine::TradeField>(field));
  }
  switch (static_cast<pine::Reading>(reading)) {
    using enum pine::Reading;
    case kPositionSize: return sign(side_) * units();
    case kPositionAvgPrice: return is_held() ? average_price() : 0;
    case kPositionEntryName: return is_held() ? lots_.front().id : kNoName;
    case kInitialCapital: return purse_.cash;
    case kEquity: return equity_at(bar.close);
    case kOpenProfit: return is_held() ? gain_from(average_price()) * units() : 0;
    case kNetProfit: return gross_profit_ - gross_loss_ - open_costs();
    case kGrossProfit: return gross_profit_;
    case kGrossLoss: return gross_loss_ + open_costs();
    case kOpenTrades: return static_cast<double>(lots_.size());
    case kClosedTrades: return closed;
    case kWinTrades: return wins_;
    case kLossTrades: return losses_;
    case kEvenTrades: return closed - wins_ - losses_;
    case kMaxDrawdown: return max_drawdown_;
    case kMaxRunup: return max_runup_;
    case kMaxContractsHeldLong: return most_held_.at(Side::kLong);
    case kMaxContractsHeldShort: return most_held_.at(Side::kShort);
    default: return 0;
  }
}

}  // namespace backsweep::reference::emulator
