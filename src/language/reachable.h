#pragma once

#include <set>
#include <span>
#include <vector>

#include "language/program.h"

namespace backsweep {

/// The roots and all that they lead to, but for kNoExpr. `leads_to(id)` gives the operands to go on to, as a span.
template <typename LeadsTo>
std::set<ExprId> reachable_from(std::span<const ExprId> roots, const LeadsTo& leads_to) {
  std::set<ExprId> found;
  for (std::vector<ExprId> waiting(roots.begin(), roots.end()); !waiting.empty();) {
    const ExprId id = waiting.back();
    waiting.pop_back();
    if (id == kNoExpr || !found.insert(id).second) continue;
    const std::span<const ExprId> next = leads_to(id);
    waiting.insert(waiting.end(), next.begin(), next.end());
  }
  return found;
}

/// For `leads_to`: all of an expression's operands if the walk goes on, and otherwise none.
inline std::span<const ExprId> operands_if(bool goes_on, const Expr& expr) {
  return std::span(expr.args).first(goes_on ? expr.args.size() : 0);
}

}  // namespace backsweep
