#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "language/builtins.h"
#include "language/graph.h"

namespace backsweep::language {

/// A value, and the text that gave it.
struct Operand {
  ExprId id = kNoExpr;
  TextPlace place;
};

inline constexpr std::string_view kCompareAdvice = "compare it with something, as in x > 0";
inline constexpr std::string_view kCountAdvice = "if(condition, 1, 0) makes a number of it";

/// Checks the types of operators and primitives, and adds them to the graph. `at` is where each is written.
class Operations {
 public:
  explicit Operations(Graph& graph) : graph_(graph) {}

  ExprId number(double value, const TextPlace& at) { return add({.value = value}, at); }
  ExprId series(SeriesId id, const TextPlace& at);
  ExprId bare(const Primitive& primitive, const TextPlace& at);
  /// A name in quotes, which is also the condition that this is that symbol.
  ExprId symbol(int number, const TextPlace& at) {
    return add({.op = Op::kIs, .index = number, .is_condition = true}, at);
  }
  ExprId unary(const Operand& operand, const TextPlace& at);
  ExprId binary(const Operand& left, const Operand& right, const TextPlace& at);
  /// A lag, a window or a timeframe.
  ExprId spanning(Op op, const Operand& value, const Operand& length, const TextPlace& at);
  /// Any primitive function but `prev` and the variables of loops, with the right number of arguments.
  ExprId call(Op op, std::span<const Operand> args, const TextPlace& at);
  /// A flag as a condition, if one is wanted. Anything else stays as it is.
  Operand as_wanted(const Operand& operand, bool wants_condition);
  /// Throws InputError for a number that is no flag.
  ExprId as_condition(const Operand& operand);
  ExprId add(const Expr& expr, const TextPlace& at) { return graph_.add(expr, blamed(at)); }

  /// Between these two, expressions and errors belong to the outermost call.
  void enter_call(const TextPlace& call) { calls_.push_back(call); }
  void leave_call() { calls_.pop_back(); }
  TextPlace blamed(const TextPlace& at) const { return calls_.empty() ? at : calls_.front(); }
  [[noreturn]] void fail(const TextPlace& at, std::string_view message) const;

 private:
  ExprId apply(Op op, const TextPlace& at, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr);
  ExprId as_number(const Operand& operand);
  ExprId as_length(const Operand& operand, Op user) const;
  ExprId as_symbol(const Operand& operand) const;
  ExprId across_symbols(Op op, std::span<const Operand> args, const TextPlace& at);
  ExprId ordering(const Operand& left, const Operand& right, const TextPlace& at);
  ExprId equality(const Operand& first, const Operand& second, const TextPlace& at);
  bool is_condition(const Operand& operand) const { return graph_[operand.id].is_condition; }

  Graph& graph_;
  std::vector<TextPlace> calls_;
};

}  // namespace backsweep::language
