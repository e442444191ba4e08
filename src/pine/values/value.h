#pragma once

#include <cstdint>
#include <vector>

#include "language/program.h"

namespace backsweep::pine {

enum class Type : std::uint8_t {
  kNa,  ///< The bare `na`, and what a statement gives.
  kInt,
  kFloat,
  kBool,
  kText,  ///< Also a colour, or a member of an enum. Its number is from `Values::text`.
  kTuple,
  kRefused,  ///< Of something that is not supported, which is an error only if an order depends on it.
};

/// What a script computes at each bar. It is `na` before its start and where it is missing. A number is then undefined
/// or any finite one, and a condition is false.
struct Value {
  Type type = Type::kNa;
  ExprId expr = kNoExpr;
  ExprId start = kNoExpr;    ///< A constant. A window over a value that is `na` only before that is a plain column.
  ExprId missing = kNoExpr;  ///< A condition.
  bool is_const = false;     ///< Pine's qualifier, which decides how whole numbers divide.
  std::vector<Value> items;  ///< Of a kTuple.

  bool operator==(const Value&) const = default;
};

}  // namespace backsweep::pine
