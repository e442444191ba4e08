#include "engine/checkpoint/corrections.h"

#include <algorithm>

#include "core/dates.h"
#include "core/spelling.h"
#include "core/tie.h"

namespace backsweep {
namespace {

bool uses_growth_per_year(const Selection& selection) {
  std::string text = selection.where + " " + selection.sort;
  for (const std::string& name : selection.metrics) text += " " + name;
  return text.find("cagr_pct") != std::string::npos || text.find("calmar") != std::string::npos;
}

// A tie scale is as it was if it follows prices that never fall far, through nothing but sums, choices and windows.
bool may_widen_ties(const Program& program, const Timeline& bars) {
  std::vector<bool> is_plain(program.exprs.size());
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    if (expr.is_condition || expr.is_constant) continue;
    if (expr.op == Op::kPrev) {
      if (!expr.is_anchored || members_under(program, id).empty()) return true;
      continue;
    }
    if (expr.op == Op::kSeries && bars.info(expr.index).price_of >= 0) {
      const bool is_own_scale = bars.scale(expr.index).data() != bars.values(bars.info(expr.index).price_of).data();
      if (is_own_scale || bars.steady_bars(expr.index) != kAlwaysSteady) return true;
    }
    const bool chooses = expr.op == Op::kMin || expr.op == Op::kMax || expr.op == Op::kIf;
    is_plain[id] = expr.is_anchored && std::ranges::all_of(expr.args, [&](ExprId arg) {
                     if (arg == kNoExpr || is_plain[arg] || program.exprs[arg].is_condition) return true;
                     const Expr& operand = program.exprs[arg];
                     return operand.is_constant && (!chooses || (operand.op == Op::kLiteral && operand.value == 0));
                   });
    if (looks_back(expr.op) && !is_plain[id] && !program.exprs[expr.args[0]].is_constant) {
      return true;
    }
  }
  return false;
}

// The release took each bar to open at its time and to last for the commonest step, on UTC's dates.
bool has_own_times(const Bars& bars, bool has_session) {
  const std::vector<Time>& time = bars.columns().time;
  const auto is_short = [&](Time one, Time next) { return next - one < bars.interval(); };
  if (bars.interval() < kDay) return std::ranges::adjacent_find(time, is_short) != time.end();
  return has_session || bars.interval() != kDay ||
         !std::ranges::all_of(time, [](Time each) { return each % kDay == 0; });
}

bool moves_funding(const Setup& setup) {
  const TradingRules& rules = setup.options().trading;
  const auto& funding = setup.options().market.funding;
  return funding && (rules.fill == Fill::kClose || rules.flat_at_session_end ||
                     std::ranges::any_of(funding->time, [](Time time) { return time % kMinute != 0; }));
}

}  // namespace

std::set<std::string> corrections_for(const Setup& setup, const Selection& selection) {
  const Options& options = setup.options();
  const auto other_has_own_times = [](const OtherSymbol& other) { return has_own_times(other.bars, false); };
  std::set<std::string> found;
  if (uses_growth_per_year(selection)) found.insert("cagr_pct and calmar");
  if (may_widen_ties(setup.program(), setup.market().bars())) found.insert("ties");
  if (has_own_times(setup.universe().symbols().front().bars, !options.market.session.empty()) ||
      std::ranges::any_of(options.market.others, other_has_own_times)) {
    found.insert("when bars open and close");
  }
  if (moves_funding(setup)) found.insert("funding");
  if (options.trading.entry_bar == EntryBar::kClose && setup.program().entry_order == OrderKind::kStop) {
    found.insert(spell("`--entry-bar close`"));
  }
  return found;
}

}  // namespace backsweep
