#pragma once

#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "language/graph.h"

namespace backsweep::pine {

/// All that a number may be, in any row and at any bar.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// Adds expressions to a graph, and works out at once what is known. Pine runs from the first bar, while a window is
/// undefined until it is full; so this fills such a value with 0 wherever it could hold up a cycle.
class Expressions {
 public:
  Expressions(language::Graph& graph, const language::TextPlace& start) : place(start), graph_(graph) {}

  const Expr& operator[](ExprId id) const { return graph_[id]; }
  const language::Graph& graph() const { return graph_; }
  std::optional<double> literal(ExprId id) const;
  bool is(ExprId id, double value) const { return literal(id) == value; }
  Range range(ExprId id) const { return traits_[id].range; }
  void set_range(ExprId id, Range range) { traits_[id].range = range; }
  /// Whether it depends on the account, a loop or a value that is carried from bar to bar.
  bool is_recursive(ExprId id) const { return traits_[id].is_recursive; }
  /// A series of a negative index stands in for something that is not supported. This gives one that the expression is
  /// computed from within a bar, or kNoExpr.
  ExprId stand_in_of(ExprId id) const { return traits_[id].stand_in; }
  /// Whether it is made of prices by sums, choices, windows and constant factors, given that for what it carries.
  bool follows_prices(ExprId id) const { return traits_[id].kind == Magnitude::kPrices; }
  bool is_in_loop(ExprId id) const { return graph_[id].loop != kNoExpr; }
  bool is_total(ExprId id) const { return traits_[id].first == kNoExpr; }

  ExprId number(double value) { return add({.value = value}); }
  ExprId truth(bool holds) { return add({.value = holds ? 1.0 : 0.0, .is_condition = true}); }
  ExprId series(SeriesId id, Range range = {}, bool may_start_late = false);
  /// Any operation, as it is.
  ExprId add(const Expr& expr);

  /// A bar-by-bar operation.
  ExprId apply(Op op, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr);
  ExprId plus(ExprId a, ExprId b) { return apply(Op::kAdd, a, b); }
  ExprId minus(ExprId a, ExprId b) { return apply(Op::kSubtract, a, b); }
  ExprId times(ExprId a, ExprId b) { return apply(Op::kMultiply, a, b); }
  ExprId over(ExprId a, ExprId b) { return apply(Op::kDivide, a, b); }
  ExprId both(ExprId p, ExprId q) { return apply(Op::kAnd, p, q); }
  ExprId either(ExprId p, ExprId q) { return apply(Op::kOr, p, q); }
  ExprId negation(ExprId p) { return apply(Op::kNot, p); }
  ExprId greater(ExprId a, ExprId b) { return total(apply(Op::kGreater, a, b)); }
  ExprId equal(ExprId a, ExprId b) { return total(apply(Op::kEqual, a, b)); }
  ExprId choose(ExprId condition, ExprId a, ExprId b);

  // A *start* is a constant number of a bar, 0 or more.
  ExprId later(ExprId start, ExprId other);
  /// Whether the first is known to be no earlier.
  bool covers(ExprId start, ExprId other) const { return covers(start, other, 4); }
  /// The condition that holds from that bar on.
  ExprId since(ExprId start);
  /// A start before which the condition is false.
  ExprId false_before(ExprId condition);
  /// x, with 0 or false where it is undefined.
  ExprId total(ExprId x);
  /// The same, and 0 or false before `start` too.
  ExprId total_from(ExprId x, ExprId start);
  /// x, but undefined before `start`.
  ExprId starting_at(ExprId x, ExprId start);

  /// A lag, a window or a timeframe, by a constant.
  ExprId spanning(Op op, ExprId x, ExprId length, int index = 0);
  /// A kPrev, kLoop or kLoopValue, whose first operand `resolve` gives later.
  ExprId carried(Op op, ExprId seed, ExprId loop = kNoExpr);
  void resolve(ExprId carried, ExprId next) { graph_.resolve_prev(carried, total(next)); }

  /// All that the roots are computed from, in rising order.
  std::vector<ExprId> sources(std::span<const ExprId> roots) const;
  /// Adds to `copies`, which maps some series to what replaces them, each of `ids` as it is with those.
  void copy(std::span<const ExprId> ids, std::map<ExprId, ExprId>& copies);

  language::TextPlace place;  ///< Where new expressions count as written.

 private:
  static constexpr ExprId kUnknownBar = -2;

  /// What size a value has. A sum has that of whichever of its terms comes later in this list.
  enum class Magnitude : std::uint8_t { kAny, kPrices, kOther };

  struct Traits {
    ExprId first = kNoExpr;  ///< The start from which it is defined, kUnknownBar, or kNoExpr for the first bar.
    ExprId false_before = kNoExpr;
    ExprId stand_in = kNoExpr;
    bool is_recursive = false;
    Range range;
    Magnitude kind = Magnitude::kAny;
  };

  bool covers(ExprId start, ExprId other, int depth) const;
  ExprId simplified(Op op, ExprId a, ExprId b);
  ExprId first_of(const Expr& expr);
  Range range_of(const Expr& expr) const;
  Magnitude magnitude_of(const Expr& expr) const;

  language::Graph& graph_;
  std::vector<Traits> traits_;
  int tags_ = 0;
};

}  // namespace backsweep::pine
