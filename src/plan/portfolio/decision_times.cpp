#include "plan/portfolio/decision_times.h"

#include <algorithm>

namespace backsweep::plan {
namespace {

/// The values that the calendar's four flags may have at one time, as a bit for each of their 16 settings.
using Settings = std::uint16_t;
constexpr Settings kAnySetting = 0xffff;
constexpr std::array<Settings, 4> kWhereFlagIsSet{0xaaaa, 0xcccc, 0xf0f0, 0xff00};

Settings where_orders_may_be_placed(const Program& program) {
  if (program.output(Output::kMaxBars) != kNoExpr || program.has(OutputKind::kMovingExit)) return kAnySetting;
  std::vector<Settings> may_hold(program.exprs.size(), kAnySetting);
  for (std::size_t id = 0; id < may_hold.size(); ++id) {
    const auto [a, b, c] = program.exprs[id].args;
    const Op op = program.exprs[id].op;
    if (op == Op::kAnd) may_hold[id] = may_hold[a] & may_hold[b];
    if (op == Op::kOr) may_hold[id] = may_hold[a] | may_hold[b];
    if (op != Op::kGreater) continue;
    const Expr &left = program.exprs[a], &right = program.exprs[b];
    if (left.op == Op::kSeries && left.is_joint() && right.op == Op::kLiteral && right.value == 0)
      may_hold[id] = kWhereFlagIsSet[left.index - series::kWeekStart];
  }
  Settings any = 0;
  for (const auto [output, kind] : kOutputs) {
    if (kind == OutputKind::kCondition && program.output(output) != kNoExpr) any |= may_hold[program.output(output)];
  }
  for (const OrderStatement& order : program.orders) any |= may_hold[order.when];
  return program.shown != kNoExpr ? kAnySetting : any;
}

}  // namespace

bool decides_at_every_bar(const Program& program, const TradingRules& rules) {
  const auto remembers = [](const Expr& expr) {
    return expr.reads_account && (expr.op == Op::kLag || expr.op == Op::kPrev || expr.op == Op::kRecall);
  };
  return rules.reentry == Reentry::kFresh || std::ranges::any_of(program.exprs, remembers);
}

DecisionTimes::DecisionTimes(const Program& program, const TradingRules& rules, const Timeline& calendar) {
  const Settings settings = decides_at_every_bar(program, rules) ? kAnySetting : where_orders_may_be_placed(program);
  std::array<std::span<const double>, 4> flags;
  for (int flag = 0; flag < 4 && settings != kAnySetting; ++flag)
    flags[flag] = calendar.values(series::kWeekStart + flag);
  for (int time = 0; time < calendar.size(); ++time) {
    int setting = 0;
    for (int flag = 0; flag < 4; ++flag) setting |= !flags[flag].empty() && flags[flag][time] != 0 ? 1 << flag : 0;
    if ((settings >> setting & 1) != 0) times_.push_back(time);
    counts_before_.push_back(static_cast<std::int32_t>(times_.size()));
  }
}

}  // namespace backsweep::plan
