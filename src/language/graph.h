#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "language/place.h"
#include "language/program.h"

namespace backsweep::language {

/// Expressions in the order they were written. Equal ones merge as they are added.
class Graph {
 public:
  explicit Graph(std::span<const SeriesId> flag_series) : flag_series_(flag_series) {}

  /// Works out the flags that follow from the operands. A new expression is remembered as written at `place`.
  ExprId add(Expr expr, const TextPlace& place);
  /// Points a kPrev or a loop's variable, added with no first operand and an `index` that tells it from others, at the
  /// value it reads.
  void resolve_prev(ExprId prev, ExprId target);
  /// With values that are as anchored as the old ones. Nothing may be merged with it afterwards.
  void replace_operands(ExprId id, const std::array<ExprId, 3>& operands) { exprs_[id].args = operands; }

  const Expr& operator[](ExprId id) const { return exprs_[id]; }
  const TextPlace& place(ExprId id) const { return places_[id]; }
  /// Whether it is a number that passes on the 1s and 0s of flag columns.
  bool is_flag(ExprId id) const { return is_flag_[id]; }
  std::size_t size() const { return exprs_.size(); }

 private:
  using Key = std::tuple<Op, std::array<ExprId, 3>, double, int, bool>;

  bool is_anchored(const Expr& expr) const;
  bool is_flag(const Expr& expr) const;
  ExprId loop_of(const Expr& expr) const;

  std::span<const SeriesId> flag_series_;
  std::vector<Expr> exprs_;
  std::vector<bool> is_flag_;
  std::vector<TextPlace> places_;
  std::map<Key, ExprId> ids_;
};

/// What messages call the constant operand of an operation that spans bars.
constexpr std::string_view length_noun(Op op) {
  return op == Op::kLag ? "lag" : is_timeframe(op) ? "timeframe" : "window";
}

}  // namespace backsweep::language
