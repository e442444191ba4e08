#include "language/compile.h"

#include <memory>
#include <utility>

#include "language/lower.h"
#include "language/order.h"
#include "language/orders.h"
#include "language/outputs.h"
#include "language/portfolio.h"

namespace backsweep {
namespace {

using language::Graph;
using language::Lowering;
using language::Script;

Compiled read_strategy(const Script& script, Lowering& lowering) {
  Compiled compiled;
  compiled.program.outputs.fill(kNoExpr);
  lowering.read_strategy(script, compiled.program);
  compiled.axes = lowering.take_axes();
  return compiled;
}

}  // namespace

bool has_portfolio(const Source& strategy) {
  const Script script = language::parse_strategy(strategy);
  return std::ranges::count(script.statements, language::Statement::Kind::kPortfolio, &language::Statement::kind) > 0;
}

Compiled compile(const Source& strategy, const CompileOptions& options) {
  const auto places = std::make_shared<Places>(Places{.strategy = strategy});
  const Script script = language::parse_strategy(places->strategy);
  Graph graph(options.flag_series);
  Lowering lowering(graph, options, places->labels);
  Compiled compiled = read_strategy(script, lowering);
  Program& program = compiled.program;
  places->orders = lowering.order_places();
  language::assign_outputs(lowering.bindings(), graph, program, *places);
  language::delay_decisions(options.delay, graph, program, *places);
  const std::vector<ExprId> new_ids = language::order_program(graph, program, *places);
  program.places = places;
  lowering.check_texts(new_ids, program);
  language::check_unused(lowering.bindings(), new_ids, program, *places);
  language::check_portfolio(program);
  return compiled;
}

Compiled compile_expression(const Source& expression, const Source& strategy, const CompileOptions& options) {
  const auto places = std::make_shared<Places>(Places{.strategy = strategy, .expression = expression});
  const Script script = language::parse_strategy(places->strategy);
  const Script shown = language::parse_expression(places->expression);
  Graph graph(options.flag_series);
  Lowering lowering(graph, options, places->labels);
  Compiled compiled = read_strategy(script, lowering);
  compiled.program.shown = lowering.read_expression(shown);
  Program& program = compiled.program;
  program.orders.clear();
  program.portfolio = options.symbols.empty() ? std::nullopt : std::optional(PortfolioStatement());
  const std::vector<ExprId> new_ids = language::order_program(graph, program, *places);
  program.places = places;
  lowering.check_texts(new_ids, program);
  language::refuse_account(program);
  language::check_portfolio(program);
  return compiled;
}

}  // namespace backsweep
