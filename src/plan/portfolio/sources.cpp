#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "plan/portfolio/plan.h"
#include "plan/step/planner.h"

namespace backsweep::plan {

/// Plans the rows' decisions on a graph whose only nodes stand for panels, and gathers the sources of those.
class PortfolioPlan::Builder {
 public:
  Builder(PortfolioPlan& plan, bool decides_seldom)
      : plan_(plan), program_(plan.program_), decides_seldom_(decides_seldom), values_(program_.exprs.size()) {
    graph_.plan().precision = plan.precision_;
    graph_.plan().timelines = {std::numeric_limits<int>::max()};
    plan.decision_inputs_ = steps_.decisions().inputs;
    plan.decision_members_ = steps_.decisions().members;
    if (program_.shown != kNoExpr) plan.decision_inputs_ = {program_.shown};
  }

  void add_row(std::span<const double> parameters) {
    parameters_ = parameters;
    const std::uint64_t changed = constants_.bind(parameters);
    constants_.check_amounts();
    WarmUpCase warm_up;
    for (const ExprId id : plan_.decision_inputs_) {
      const bool is_constant = program_.exprs[id].is_constant && id != program_.shown;
      warm_up.sources.push_back(is_constant ? -1 : source_of(id, false));
      values_[id] = is_constant ? constant_value(constants_, id) : stand_in(id, warm_up.sources.back());
    }
    for (const ExprId id : plan_.decision_members_) {
      if (program_.exprs[id].op == Op::kLag) warm_up.lags.push_back(constants_.length(id));
    }
    PortfolioRow& row = plan_.rows_.emplace_back();
    if (program_.shown != kNoExpr) row.inputs = {{warm_up.sources.front()}};
    const PortfolioStatement& portfolio = *program_.portfolio;
    row.order = source_of(portfolio.has_limits() ? portfolio.score : kNoExpr, false, -1, true);
    const auto [entry, is_new] = warm_ups_.try_emplace(warm_up, plan_.warm_ups_.size());
    if (is_new) plan_.warm_ups_.push_back(std::move(warm_up));
    row.warm_up = entry->second;
    if (program_.shown == kNoExpr) steps_.add_decisions(builder_, values_, changed);
  }

  void finish() {
    steps_.finish();
    const Plan& decisions = graph_.plan();
    plan_.programs_ = decisions.decision_programs;
    for (auto row = plan_.rows_.begin(); const StepCall& call : decisions.decisions) {
      row->program = call.program;
      for (const Mask input : decisions.inputs_of(call))
        row->inputs.push_back(PanelId::of(decisions.nodes[input.node()].index));
      row++->constants.assign(decisions.constants_of(call).begin(), decisions.constants_of(call).end());
    }
    find_needs();
  }

 private:
  Value stand_in(ExprId id, int source) {
    const auto node = [&](Kind kind, bool is_scale) {
      return builder_.add({.kind = kind, .index = PanelId{source, is_scale}.number()});
    };
    const Expr& expr = program_.exprs[id];
    if (expr.is_condition) return {.condition = Mask(node(Kind::kFlagPlaceholder, false))};
    return {Linear::of(node(Kind::kPlaceholder, false)), Scale::of(node(Kind::kPlaceholder, expr.op != Op::kRank))};
  }

  int source_of(ExprId id, bool is_at_every_time, int only_symbol = -1, bool is_order = false) {
    const Expr expr = id == kNoExpr ? Expr() : program_.exprs[id];
    const Source::Kind kind = is_order                    ? Source::Kind::kOrder
                              : is_cross_section(expr.op) ? Source::Kind::kAcross
                              : decides_seldom_ && !is_at_every_time && formula_of(id).is_costly
                                  ? Source::Kind::kFormula
                                  : Source::Kind::kOwn;
    if (kind != Source::Kind::kOwn) only_symbol = -1;
    Key key{kind, id, is_at_every_time, only_symbol, {}};
    for (std::uint64_t left = expr.parameters; left != 0; left &= left - 1)
      std::get<std::vector<double>>(key).push_back(parameters_[std::countr_zero(left)]);
    if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;

    Source source{kind, id, expr.stage + (is_order ? 1 : 0), is_at_every_time, only_symbol, parameters_};
    if (kind == Source::Kind::kOwn) {
      for (const ExprId read : cross_sections_under(id)) source.operands.push_back(source_of(read, true));
    } else if (kind == Source::Kind::kFormula) {
      for (const ExprId read : formula_of(id).operands) source.operands.push_back(source_of(read, false));
    } else if (!is_order && expr.op == Op::kOf) {
      source.operands = {source_of(expr.args[0], true, expr.index)};
    } else {
      for (const ExprId operand : is_order ? std::array{id, kNoExpr, kNoExpr} : expr.args) {
        if (operand != kNoExpr) source.operands.push_back(source_of(operand, is_at_every_time));
      }
    }
    source.first_bars.resize(plan_.joint_.symbols().size());
    plan_.stages_ = std::max(plan_.stages_, source.stage + 1);
    plan_.sources_.push_back(std::move(source));
    return numbers_[std::move(key)] = static_cast<int>(plan_.sources_.size()) - 1;
  }

  /// The arithmetic that differs from row to row, from an expression down.
  struct Formula {
    std::vector<ExprId> operands;
    bool is_costly = false;  ///< Otherwise it is quicker done at every bar than its operands are put in panels.
  };

  const Formula& formula_of(ExprId root) {
    const auto [entry, is_new] = formulas_.try_emplace(root);
    std::set<ExprId> seen;
    for (std::vector<ExprId> waiting(is_new ? 1 : 0, root); !waiting.empty();) {
      const ExprId id = waiting.back();
      waiting.pop_back();
      if (id == kNoExpr || program_.exprs[id].is_constant || !seen.insert(id).second) continue;
      const Expr& expr = program_.exprs[id];
      if (expr.parameters == 0 || !is_bar_by_bar(expr.op) || expr.group >= 0 || steps_.owner(id) >= 0) {
        entry->second.operands.push_back(id);
        continue;
      }
      entry->second.is_costly |= expr.op == Op::kDivide || expr.op == Op::kSqrt || expr.op == Op::kLog;
      waiting.insert(waiting.end(), expr.args.begin(), expr.args.end());
    }
    return entry->second;
  }

  /// With no other between. A step program is computed whole, so all its inputs count.
  const std::vector<ExprId>& cross_sections_under(ExprId root) {
    const auto [entry, is_new] = cross_sections_.try_emplace(root);
    std::set<ExprId> seen;
    for (std::vector<ExprId> waiting(is_new ? 1 : 0, root); !waiting.empty();) {
      const ExprId id = waiting.back();
      waiting.pop_back();
      if (id == kNoExpr || program_.exprs[id].stage == 0 || !seen.insert(id).second) continue;
      const Expr& expr = program_.exprs[id];
      if (is_cross_section(expr.op)) {
        entry->second.push_back(id);
      } else if (const int unit = steps_.owner(id); unit >= 0) {
        waiting.insert(waiting.end(), steps_.units()[unit].inputs.begin(), steps_.units()[unit].inputs.end());
      } else {
        waiting.insert(waiting.end(), expr.args.begin(), expr.args.end());
      }
    }
    return entry->second;
  }

  void find_needs() {
    std::vector<Source>& sources = plan_.sources_;
    for (const PortfolioRow& row : plan_.rows_) {
      sources[row.order].needs_value = true;
      for (const PanelId input : row.inputs)
        (input.is_scale ? sources[input.source].needs_scale : sources[input.source].needs_value) = true;
    }
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
      if (source->kind == Source::Kind::kAcross) source->needs_value |= source->needs_scale;
      if (!source->needs_value && !source->needs_scale) continue;
      for (const int number : source->operands) {
        Source& operand = sources[number];
        const Expr& expr = program_.exprs[operand.expr];
        operand.needs_value = true;
        operand.needs_scale |= !expr.is_condition && expr.op != Op::kRank;
      }
    }
  }

  using Key = std::tuple<Source::Kind, ExprId, bool, int, std::vector<double>>;

  PortfolioPlan& plan_;
  const Program& program_;
  bool decides_seldom_;
  Constants constants_{program_};
  Graph graph_;
  plan::Builder builder_{graph_, 0};
  StepPlanner steps_{program_, constants_, graph_};
  std::vector<Value> values_;  // By expression.
  std::span<const double> parameters_;
  std::map<Key, int> numbers_;
  std::map<WarmUpCase, int> warm_ups_;
  std::map<ExprId, std::vector<ExprId>> cross_sections_;
  std::map<ExprId, Formula> formulas_;
};

PortfolioPlan::PortfolioPlan(const Program& program, const JointMarket& joint, Precision precision,
                             std::span<const std::span<const double>> rows, bool decides_seldom)
    : program_(program), joint_(joint), precision_(precision) {
  Builder builder(*this, decides_seldom);
  for (const std::span<const double> row : rows) builder.add_row(row);
  builder.finish();
}

}  // namespace backsweep::plan
