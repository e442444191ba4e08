#pragma once

#include <array>

#include "language/constants.h"
#include "language/program.h"
#include "plan/graph.h"

namespace backsweep::plan {

/// An expression of the strategy, lowered for one combination.
struct Value {
  Linear number;
  Scale scale;
  Mask condition;
  int first = 0;  ///< The first defined bar; the timeline's length if there is none.
  bool is_constant = false;
  NodeId cover = kNoNode;  ///< Of a numeric `prev`: the scale that it takes over from the bars before.

  /// Only in a step program is a constant not known yet.
  bool is_known() const { return is_constant && number.count == 0; }

  /// A number that is never defined. Nothing is computed for it, however long its window.
  static Value never(const Builder& builder) { return {.first = builder.length()}; }
};

Value constant_value(const Constants& constants, ExprId id);

/// Where a is above b by the tie rule.
Mask greater(const Builder& builder, const Value& a, const Value& b);
Mask equal(const Builder& builder, const Value& a, const Value& b);

/// a rounded down, unless it ties with a whole number.
Value floored(const Builder& builder, const Value& a);

/// Lowers a bar-by-bar operation, with its scale. Operands that it does not take are empty values.
Value lower_bar_by_bar(const Builder& builder, const Expr& expr, const Value& a, const Value& b, const Value& c);

/// a where `condition` holds, else b, with the scale of the one taken. The first bar is left to the caller.
Value switched(const Builder& builder, const Expr& expr, Mask condition, const Value& a, const Value& b);

/// A kFilled, given where x is defined. Likewise.
Value filled(const Builder& builder, const Expr& expr, Mask is_defined, const Value& x, const Value& otherwise);

/// A value of the candles, seen from bars: that of the candle `back` before the one that `map` gives. Likewise.
Value gathered(const Builder& bars, const Builder& candles, const Expr& expr, const Value& value, int map, int back);

}  // namespace backsweep::plan
