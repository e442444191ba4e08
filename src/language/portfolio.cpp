#include "language/portfolio.h"

#include <fmt/format.h>

#include <algorithm>

#include "language/bounds.h"

namespace backsweep::language {

PortfolioStatement make_portfolio(Graph& graph, std::span<const NamedOperand> arguments) {
  PortfolioStatement portfolio;
  for (const auto& [name, value] : arguments) {
    ExprId* const own = name.text == "max_positions" ? &portfolio.max_positions
                        : name.text == "max_size"    ? &portfolio.max_size
                        : name.text == "score"       ? &portfolio.score
                                                     : nullptr;
    if (own == nullptr)
      name.fail(fmt::format("portfolio has no argument '{}'; it takes max_positions, max_size and score", name.text));
    if (*own != kNoExpr) name.fail(fmt::format("'{}' is given twice; keep one", name.text));
    if (graph[value.id].is_condition)
      value.place.fail(fmt::format("'{}' must be a number, but found a condition; {}", name.text, kCountAdvice));
    *own = value.id;
  }
  return portfolio;
}

void check_portfolio(Program& program) {
  constexpr std::string_view kOfAccount =
      "compares symbols by a value that depends on the account, which a symbol can use only for itself; equity and "
      "open_positions are already the whole portfolio's";
  std::vector<bool> needs_symbols(program.exprs.size());
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    if (needs_portfolio(expr.op) && !program.portfolio) {
      program.fail(
          id, "this needs several symbols on one account; give the data several, and the strategy a line: portfolio()");
    }
    if (is_cross_section(expr.op) && expr.reads_account) program.fail(id, fmt::format("this {}", kOfAccount));
    if (expr.stage > kMaxCrossSectionNesting)
      program.fail(id, fmt::format("cross-sections may be nested at most {} deep", kMaxCrossSectionNesting));
    const auto operands =
        expr.group >= 0 ? std::span(program.groups[expr.group].inputs) : std::span<const ExprId>(expr.args);
    needs_symbols[id] = needs_portfolio(expr.op) || std::ranges::any_of(operands, [&](ExprId operand) {
                          return operand != kNoExpr && needs_symbols[operand];
                        });
    if (is_timeframe(expr.op) && needs_symbols[id]) {
      program.fail(id,
                   "a timeframe takes one symbol's own candles, so it cannot hold rank, sum_all, mean_all, of, is or "
                   "member; put it inside, as in rank(htf(1w, x)) or of(\"KO\", htf(1w, x))");
    }
  }
  if (!program.portfolio || program.portfolio->score == kNoExpr) return;
  const ExprId score = program.portfolio->score;
  if (program.exprs[score].reads_account) program.fail(score, fmt::format("'score' {}", kOfAccount));
  if (!program.portfolio->has_limits()) {
    program.warnings.push_back(program.places->exprs[score].label(
        "'score' orders the entries that compete for max_positions or max_size, and neither is given"));
  }
}

}  // namespace backsweep::language
