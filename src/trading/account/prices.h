#pragma once

#include "trading/account/bar.h"
#include "trading/account/tables.h"

namespace backsweep::trading::account {

/// Reads the tables, from the current bar on. In a portfolio it reads only the current time and symbol.
class PriceReader {
 public:
  PriceReader(const Job& job, const Tables& tables) : job_(job), tables_(tables) {}

  bool is_magnified() const { return tables_.has(Table::kLastFiner); }
  /// Of any table that is not by finer bar.
  Number at_bar(Table table, int bars_on = 0, double if_empty = 0) const {
    if (!tables_.has(table)) return if_empty;
    if (!is_portfolio() || table < Table::kPointValue)
      return plan::recorded::table_at_bar(static_cast<int>(table), bars_on);
    const auto kind = table < Table::kHigh ? plan::SymbolValue::kTable : plan::SymbolValue::kTableNow;
    return Number::of(plan::recorded::of_symbol(kind, static_cast<int>(table)));
  }

  /// A finer bar of the traded bar that lies `bars_on` ahead. Without `magnify`, the index is not read.
  struct FinerBar {
    int bars_on;
    Number index;
  };
  FinerBar last_finer(int bars_on) const { return {bars_on, at_bar(Table::kLastFiner, bars_on)}; }
  /// The finer bar before the first of that traded bar.
  Number before_first_finer(int bars_on) const {
    return is_portfolio() ? at_bar(Table::kFirstFiner) - 1 : last_finer(bars_on - 1).index;
  }
  Number funded_before(const FinerBar& finer) const {
    return is_portfolio() ? at(Table::kFundedBefore, finer)
                          : at(Table::kFundingInBar, {finer.bars_on - 1, finer.index - 1});
  }

  /// Records `visit` once, and runs it for each finer bar of that traded bar.
  void for_each_finer(int bars_on, const std::function<void(const FinerBar&)>& visit) const {
    if (!is_magnified()) return visit({bars_on, 0});
    Variable<double> index = before_first_finer(bars_on);
    plan::recorded::repeat(true, [&] {
      index += 1;
      visit({bars_on, index});
      return index < last_finer(bars_on).index;
    });
  }

  /// Of a table by finer bar.
  Number at(Table table, const FinerBar& finer, double if_empty = 0) const {
    if (!is_magnified() || !tables_.has(table)) return at_bar(table, finer.bars_on, if_empty);
    return look_up(static_cast<int>(table), finer.index);
  }

  Bar bar(const FinerBar& finer) const {
    const TradingRules& rules = job_.rules;
    const Number time = plan::recorded::bar_number() + finer.bars_on;
    return {is_portfolio() ? at_bar(Table::kOwnBar) : time,
            time,
            at_bar(Table::kDay, finer.bars_on),
            at(Table::kFinerOpen, finer),
            at(Table::kFinerHigh, finer),
            at(Table::kFinerLow, finer),
            at(Table::kFinerClose, finer),
            at(Table::kFundingInBar, finer),
            at(Table::kAdjustment, finer, 1),
            kTieBand * at(Table::kScale, finer),
            is_portfolio() ? Number::of(plan::recorded::of_symbol(plan::SymbolValue::kNumber)) : 0,
            at_bar(Table::kPointValue, 0, rules.point_value),
            at_bar(Table::kLot, 0, rules.lot),
            at_bar(Table::kTick, 0, rules.tick),
            at_bar(Table::kFeePerUnit, 0, rules.fee_per_unit)};
  }

  /// A traded bar's own high, low and close. The rest are its last finer bar's.
  Bar traded_bar(int bars_on) const {
    Bar whole = bar(last_finer(bars_on));
    whole.high = at_bar(Table::kHigh, bars_on);
    whole.low = at_bar(Table::kLow, bars_on);
    whole.close = at_bar(Table::kClose, bars_on);
    return whole;
  }

 private:
  bool is_portfolio() const { return job_.joint != nullptr; }

  const Job& job_;
  const Tables& tables_;
};

}  // namespace backsweep::trading::account
