#include <algorithm>
#include <map>

#include "plan/lowering.h"
#include "plan/portfolio/plan.h"

namespace backsweep::plan {

void PortfolioPlan::begin_stage(int stage) {
  const std::span<const Listing> symbols = joint_.symbols();
  for (Source& source : sources_) {
    if (source.kind == Source::Kind::kOwn || source.stage != stage) continue;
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
    const bool is_fact = !is_cross_section(expr.op);
    const auto has_expr = [&](int operand) { return sources_[operand].expr == id; };
    const int read = is_fact ? 0 : *std::ranges::find_if(current->operands, has_expr);
    const auto fed = [&](bool is_scale) {
      return builder.add(
          {.kind = Kind::kFed, .n = is_fact ? 1 : 0, .index = is_fact ? id : PanelId{read, is_scale}.number()});
    };
    const int first = is_fact ? 0 : sources_[read].first_bars[symbol];
    if (expr.is_condition) return {.condition = builder.as_mask(fed(false)), .first = first};
    return {Linear::of(fed(false)), is_fact ? Scale() : Scale::of(fed(expr.op != Op::kRank)), {}, first};
  });

  std::vector<PanelId> panels;
  for (int number = 0; number < std::ssize(sources_); ++number) {
    Source& source = sources_[number];
    if (!is_due(source)) continue;
    current = &source;
    lowering.bind(source.parameters);
    const Value& value = lowering.value(source.expr);
    source.first_bars[symbol] = std::min(value.first, builder.length());
    const auto add = [&](bool is_scale, NodeId column) {
      Row row{.signals = {column == kNoNode ? value.condition : Mask()}};
      row.columns.fill(kNoNode);
      row.columns[0] = column;
      graph.plan().rows.push_back(row);
      panels.push_back({number, is_scale});
    };
    if (source.needs_value)
      add(false, program_.exprs[source.expr].is_condition ? kNoNode : builder.column(value.number));
    if (source.needs_scale) add(true, builder.column(value.scale));
  }
  lowering.finish();
  drop_unused(graph.plan());
  graph.plan().nodes.shrink_to_fit();
  return {std::move(graph.plan()), std::move(panels)};
}

void PortfolioPlan::finish() {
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
