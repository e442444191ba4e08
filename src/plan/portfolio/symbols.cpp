#include <algorithm>
#include <map>

#include "plan/lowering.h"
#include "plan/portfolio/plan.h"

namespace backsweep::plan {
namespace {

/// Gives the plan a row for each of a source's panels that is needed.
void add_panels(const Builder& builder, const Expr& expr, const Source& source, int number, const Value& value,
                std::vector<PanelId>& panels) {
  const auto add = [&](bool is_scale, NodeId column) {
    Row row{.signals = {column == kNoNode ? value.condition : Mask()}};
    row.columns.fill(kNoNode);
    row.columns[0] = column;
    builder.graph().plan().rows.push_back(row);
    panels.push_back({number, is_scale});
  };
  if (source.needs_value) add(false, expr.is_condition ? kNoNode : builder.column(value.number));
  if (source.needs_scale) add(true, builder.column(value.scale));
}

Value fed_from(const Builder& builder, const Expr& expr, int source) {
  const auto fed = [&](bool is_scale) {
    return builder.add({.kind = Kind::kFed, .index = PanelId{source, is_scale}.number()});
  };
  if (expr.is_condition) return {.condition = builder.as_mask(fed(false))};
  return {Linear::of(fed(false)), Scale::of(fed(expr.op != Op::kRank))};
}

}  // namespace

void PortfolioPlan::begin_stage(int stage) {
  const std::span<const Listing> symbols = joint_.symbols();
  for (Source& source : sources_) {
    // A formula comes after the symbols' plans of its stage.
    if (source.kind == Source::Kind::kOwn || source.stage != (source.compares_symbols() ? stage : stage - 1)) continue;
    const bool is_of = source.kind == Source::Kind::kAcross && program_.exprs[source.expr].op == Op::kOf;
    for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol) {
      const std::size_t read = is_of ? program_.exprs[source.expr].index : symbol;
      int& first = source.first_bars[symbol] = 0;
      for (const int operand : source.operands) first = std::max(first, sources_[operand].first_bars[read]);
      if (!is_of) continue;
      first = first < symbols[read].size() ? symbols[symbol].bars_before(symbols[read].time_of(first))
                                           : symbols[symbol].size();
    }
  }
}

SymbolPlan PortfolioPlan::plan_symbol(int stage, int symbol) {
  const auto is_due = [&](const Source& source) {
    return source.kind == Source::Kind::kOwn && source.stage == stage &&
           (source.only_symbol < 0 || source.only_symbol == symbol);
  };
  if (std::ranges::none_of(sources_, is_due)) return {};
  Graph graph;
  graph.plan().precision = precision_;
  Lowering lowering(program_, joint_.symbols()[symbol].market->bars(), graph);
  const plan::Builder& builder = lowering.builder();
  const Source* current = nullptr;
  lowering.supply_joint([&](ExprId id) -> Value {
    const Expr& expr = program_.exprs[id];
    if (expr.op == Op::kIs) return {.condition = expr.index == symbol ? Mask::always() : Mask()};
    if (!is_cross_section(expr.op)) {
      const NodeId fact = builder.add({.kind = Kind::kFed, .n = 1, .index = id});
      return expr.is_condition ? Value{.condition = builder.as_mask(fact)} : Value{Linear::of(fact)};
    }
    const int read = *std::ranges::find(current->operands, id, [&](int operand) { return sources_[operand].expr; });
    Value value = fed_from(builder, expr, read);
    value.first = sources_[read].first_bars[symbol];
    return value;
  });

  std::vector<PanelId> panels;
  for (int number = 0; number < std::ssize(sources_); ++number) {
    Source& source = sources_[number];
    if (!is_due(source)) continue;
    current = &source;
    lowering.bind(source.parameters);
    const Value& value = lowering.value(source.expr);
    source.first_bars[symbol] = std::min(value.first, builder.length());
    add_panels(builder, program_.exprs[source.expr], source, number, value, panels);
  }
  lowering.finish();
  drop_unused(graph.plan());
  graph.plan().nodes.shrink_to_fit();
  return {std::move(graph.plan()), std::move(panels)};
}

FormulaPlan PortfolioPlan::plan_formulas(std::span<const int> sources) const {
  constexpr int kMostCells = 1 << 30;
  Graph graph;
  graph.plan().precision = precision_;
  graph.plan().timelines = {kMostCells};
  const plan::Builder builder(graph, 0);
  Constants constants(program_);
  std::vector<PanelId> panels;
  for (const int number : sources) {
    const Source& source = sources_[number];
    constants.bind(source.parameters);
    std::map<ExprId, Value> values{{kNoExpr, Value()}};
    for (const int operand : source.operands)
      values[sources_[operand].expr] = fed_from(builder, program_.exprs[sources_[operand].expr], operand);
    // Operands come first, and what is not under the formula finds some of its own missing or is dropped later.
    for (ExprId id = 0; id <= source.expr; ++id) {
      const Expr& expr = program_.exprs[id];
      const auto is_known = [&](ExprId operand) { return values.contains(operand); };
      if (expr.is_constant) {
        values[id] = constant_value(constants, id);
      } else if (!is_known(id) && is_bar_by_bar(expr.op) && std::ranges::all_of(expr.args, is_known)) {
        values[id] = lower_bar_by_bar(builder, expr, values[expr.args[0]], values[expr.args[1]], values[expr.args[2]]);
      }
    }
    add_panels(builder, program_.exprs[source.expr], source, number, values.at(source.expr), panels);
  }
  drop_unused(graph.plan());
  return {std::move(graph.plan()), std::move(panels)};
}

void PortfolioPlan::finish() {
  begin_stage(stages_);
  const std::span<const Listing> symbols = joint_.symbols();
  std::map<std::vector<double>, int> numbers;
  std::vector<int> firsts(program_.exprs.size());
  for (const WarmUpCase& warm_up : warm_ups_) {
    std::vector<std::vector<double>> by_slot(1 + account_cycles(program_), std::vector<double>(symbols.size()));
    for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol) {
      int latest = 0;
      for (auto source = warm_up.sources.begin(); const ExprId id : decision_inputs_) {
        firsts[id] = *source < 0 ? 0 : sources_[*source].first_bars[symbol];
        latest = std::max(latest, firsts[id]);
        ++source;
      }
      auto lag = warm_up.lags.begin();
      auto cycle = by_slot.begin();
      for (const ExprId id : decision_members_) {
        const Expr& expr = program_.exprs[id];
        firsts[id] = first_of_member(program_, id, firsts);
        if (expr.op == Op::kLag) firsts[id] = std::min(firsts[id] + *lag++, symbols[symbol].size());
        if (has_start(program_, id)) (*++cycle)[symbol] = firsts[id];
        latest = std::max(latest, firsts[id]);
      }
      by_slot.front()[symbol] = joint_.time_or_never(symbols[symbol], latest);
    }
    first_decisions_.push_back(static_cast<int>(std::ranges::min(by_slot.front())));
    std::vector<int>& own = first_bars_of_.emplace_back();
    for (std::vector<double>& bars : by_slot) {
      const auto [entry, is_new] = numbers.try_emplace(bars, first_bars_.size());
      own.push_back(entry->second);
      if (is_new) first_bars_.push_back(std::move(bars));
    }
  }
}

}  // namespace backsweep::plan
