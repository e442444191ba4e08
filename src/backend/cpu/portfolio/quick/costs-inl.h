// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_COSTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_COSTS_INL_H
#undef BACKSWEEP_CPU_QUICK_COSTS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_COSTS_INL_H
#endif

#include "backend/cpu/portfolio/quick/symbols.h"
#include "backend/cpu/vectors-inl.h"
#include "core/tie.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// The account's fees and lots, for a vector of rows at one bar of a symbol.
class Costs {
 public:
  Costs(const TradingRules& rules, std::span<const QuickSymbol> symbols)
      : fee_share_(rules.fee_pct / 100),
        per_order_(rules.fee_per_order),
        min_fee_(rules.min_fee.value_or(-HUGE_VAL)),
        is_only_a_share_(per_order_ == 0 && !rules.min_fee &&
                         std::ranges::all_of(symbols, [](const QuickSymbol& each) { return each.fee_per_unit == 0; })) {
  }

  HWY_INLINE Costs of(const QuickSymbol& symbol, double adjustment) const {
    Costs costs = *this;
    costs.lot_ = symbol.lot;
    costs.adjustment_ = adjustment;
    costs.per_unit_ = symbol.fee_per_unit * adjustment;
    return costs;
  }

  /// Of a fill in each of those lanes, of so many units. Its value is 0 in other lanes.
  HWY_INLINE Vec fee_for(Lanes lanes, Vec units, Vec value) const {
    const Vec share = splat(fee_share_) * value;
    if (is_only_a_share_) [[likely]]
      return share;
    return hn::IfThenElseZero(lanes, hn::Max(share + (splat(per_unit_) * units + splat(per_order_)), splat(min_fee_)));
  }

  bool has_lots() const { return lot_ > 0; }
  /// Units of 0 or more, rounded down to whole lots.
  HWY_INLINE Vec in_lots(Vec units) const {
    if (!has_lots()) return units;
    return hn::Floor(units * splat(adjustment_ / lot_ * (1 + kTieBand))) * splat(lot_) / splat(adjustment_);
  }

  /// The most units whose value and fee fit in `cash`, in lots.
  HWY_INLINE Vec units_for(Vec cash, double unit_value) const {
    Vec most = (cash - splat(per_order_)) * splat(1 / (unit_value * (1 + fee_share_) + per_unit_));
    if (min_fee_ > -HUGE_VAL) most = hn::Min((cash - splat(min_fee_)) * splat(1 / unit_value), most);
    return in_lots(hn::Max(most, splat(0)));
  }

 private:
  double fee_share_, per_order_, min_fee_;
  bool is_only_a_share_;
  double lot_ = 0, adjustment_ = 1, per_unit_ = 0;
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
