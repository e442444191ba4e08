#include "plan/step/units.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "plan/recursion.h"

namespace backsweep::plan {
namespace {

// Columns have a logarithm, powers and waves of their own, whose bits are the reference's.
bool is_plain_arithmetic(const Expr& expr) {
  constexpr std::array kOwnInColumns{Op::kLog, Op::kExp, Op::kPow, Op::kSin, Op::kCos, Op::kAtan};
  return !expr.is_constant && expr.group < 0 && (is_bar_by_bar(expr.op) || expr.op == Op::kFilled) &&
         std::ranges::count(kOwnInColumns, expr.op) == 0;
}

bool is_memory(const Expr& expr) { return info(expr.op).kind == OpKind::kMemory; }

bool is_carried_lag(const Program& program, const Constants& constants, const Expr& expr) {
  return expr.op == Op::kLag && program.exprs[expr.args[1]].parameters == 0 && constants.value(expr.args[1]) >= 0 &&
         constants.value(expr.args[1]) <= kLongestStepLag;
}

// Without parameters there is one lane for all rows, and columns, which are computed along time, are quicker.
bool can_follow(const Program& program, const Constants& constants, const Expr& expr) {
  if (is_memory(expr) && expr.group < 0) return true;
  return expr.parameters != 0 &&
         (expr.group >= 0 || is_plain_arithmetic(expr) || is_carried_lag(program, constants, expr));
}

// By expression: the timeframes that read it with no other between, and kNoExpr if the bars themselves do.
std::vector<std::set<ExprId>> find_timeframes(const Program& program) {
  std::vector<std::set<ExprId>> frames(program.exprs.size());
  std::vector<ExprId> roots = program.decisions();
  roots.push_back(program.shown);
  std::vector<std::pair<ExprId, ExprId>> waiting;
  waiting.reserve(roots.size());
  for (const ExprId root : roots) waiting.emplace_back(root, kNoExpr);
  while (!waiting.empty()) {
    const auto [id, frame] = waiting.back();
    waiting.pop_back();
    if (id == kNoExpr || !frames[id].insert(frame).second) continue;
    const Expr& expr = program.exprs[id];
    for (const ExprId operand : expr.args) waiting.emplace_back(operand, is_timeframe(expr.op) ? id : frame);
  }
  return frames;
}

// Gives each cycle, loop and memory, and all that follows from it, the number of one of its expressions; -1 to the
// rest.
std::vector<ExprId> find_owned(const Program& program, const Constants& constants) {
  std::vector<ExprId> leaders(program.exprs.size(), -1);
  const auto leader_of = [&](ExprId id) {
    while (leaders[id] != id) id = leaders[id] = leaders[leaders[id]];
    return id;
  };
  // How many step programs must have run before. Only equally deep expressions join, so no program waits for itself.
  std::vector<int> depths(program.exprs.size());
  // A unit is computed whole, so its expressions must all be wanted on the same candles.
  const std::vector<std::set<ExprId>> frames = find_timeframes(program);
  for (ExprId id = 0, end = 0; id < std::ssize(program.exprs); id = end) {
    const Expr& expr = program.exprs[id];
    const Group* group = expr.group >= 0 ? &program.groups[expr.group] : nullptr;
    end = group != nullptr ? group->end : id + 1;
    if (expr.reads_account) continue;
    std::vector<ExprId> operands = group != nullptr ? group->inputs : std::vector(expr.args.begin(), expr.args.end());
    std::erase(operands, kNoExpr);
    const bool follows = can_follow(program, constants, expr);
    const auto could_join = [&](ExprId operand) {
      return follows && leaders[operand] >= 0 && program.exprs[operand].parameters == expr.parameters &&
             frames[operand] == frames[id] && program.exprs[operand].stage == expr.stage;
    };
    int depth = 0;
    for (const ExprId operand : operands) {
      depth = std::max(depth, depths[operand] + (leaders[operand] >= 0 && !could_join(operand) ? 1 : 0));
    }
    std::fill(depths.begin() + id, depths.begin() + end, depth);
    std::erase_if(operands, [&](ExprId operand) { return !could_join(operand) || depths[operand] != depth; });
    if (operands.empty() && !(group != nullptr ? needs_steps(program, *group) : is_memory(expr))) continue;
    std::fill(leaders.begin() + id, leaders.begin() + end, id);
    for (const ExprId operand : operands) leaders[leader_of(operand)] = id;
  }
  for (ExprId id = 0; id < std::ssize(leaders); ++id) leaders[id] = leaders[id] < 0 ? -1 : leader_of(id);
  return leaders;
}

// Sorts what is `wanted`, and all that the members read, into further members and inputs. A kKept has no value to be an
// input, so each unit that recalls from it has its own.
template <class Joins>
void complete(const Program& program, StepUnit& unit, std::vector<ExprId> wanted, Joins joins) {
  std::set<ExprId> seen(unit.members.begin(), unit.members.end());
  for (std::size_t next = 0; next < unit.members.size() || !wanted.empty();) {
    if (wanted.empty()) {
      const Expr& member = program.exprs[unit.members[next++]];
      wanted.assign(member.args.begin(), member.args.end());
      if (member.op == Op::kLag || member.op == Op::kKept) wanted[1] = kNoExpr;
    }
    for (const ExprId id : std::exchange(wanted, {})) {
      if (id == kNoExpr || !seen.insert(id).second) continue;
      (program.exprs[id].op == Op::kKept || joins(id) ? unit.members : unit.inputs).push_back(id);
    }
  }
  std::ranges::sort(unit.members);
  std::ranges::sort(unit.inputs);
  std::ranges::copy_if(unit.members, std::back_inserter(unit.rings),
                       [&](ExprId id) { return program.exprs[id].op == Op::kKept; });
}

void add_live_units(const Program& program, StepUnits& all) {
  if (std::ranges::find(program.exprs, Op::kHtfLive, &Expr::op) == program.exprs.end()) return;
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    const bool is_recall = expr.op == Op::kRecall && expr.loop == kNoExpr;
    if (expr.reads_account || !(is_recall || (expr.op == Op::kLoop && expr.args[2] == kNoExpr))) continue;
    StepUnit unit{expr.parameters, is_recall ? std::vector{id} : program.loops.at(id).results, {}, {}, true};
    for (const ExprId result : unit.members) all.live_owners[result] = static_cast<int>(all.units.size());
    complete(program, unit, {}, [&](ExprId read) { return program.exprs[read].loop != kNoExpr; });
    all.units.push_back(std::move(unit));
  }
}

}  // namespace

int first_of_member(const Program& program, ExprId id, std::span<const int> firsts) {
  const Expr& expr = program.exprs[id];
  // A kKept may be away from the rest of its group.
  const Group* group = expr.group >= 0 && expr.op != Op::kKept ? &program.groups[expr.group] : nullptr;
  if (group != nullptr && id != group->begin) return firsts[group->begin];
  if (group == nullptr && expr.op == Op::kFilled) return firsts[expr.args[1]];
  int first = 0;
  for (const ExprId operand : group != nullptr ? std::span(group->inputs) : std::span<const ExprId>(expr.args)) {
    if (operand != kNoExpr) first = std::max(first, firsts[operand]);
  }
  return first;
}

bool has_start(const Program& program, ExprId id) {
  const Expr& expr = program.exprs[id];
  return expr.op == Op::kKept || (expr.group >= 0 && program.groups[expr.group].begin == id);
}

int account_cycles(const Program& program) {
  std::set<ExprId> starts;
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Expr& expr = program.exprs[id];
    if (expr.reads_account && has_start(program, id)) starts.insert(id);
    if (expr.reads_account && expr.op == Op::kRecall) starts.insert(expr.args[0]);
  }
  return static_cast<int>(starts.size());
}

StepUnits::StepUnits(const Program& program, const Constants& constants)
    : owners(program.exprs.size(), -1), live_owners(owners) {
  const std::vector<ExprId> leaders = find_owned(program, constants);
  std::map<ExprId, int> numbers;
  for (ExprId id = 0; id < std::ssize(leaders); ++id) {
    if (leaders[id] < 0) continue;
    const auto [entry, is_new] = numbers.try_emplace(leaders[id], units.size());
    if (is_new) units.push_back({program.exprs[id].parameters});
    units[owners[id] = entry->second].members.push_back(id);
  }
  const auto can_feed = [&](ExprId id) {
    return program.exprs[id].parameters != 0 && owners[id] < 0 && is_plain_arithmetic(program.exprs[id]);
  };
  for (StepUnit& unit : units) {
    complete(program, unit, {},
             [&](ExprId id) { return can_feed(id) && program.exprs[id].parameters == unit.parameters; });
  }
  add_live_units(program, *this);
  // What follows from a cross-section joins too, so that this is needed only at the times of decisions.
  std::vector<bool> follows_cross_section(program.exprs.size());
  for (std::size_t id = 0; id < program.exprs.size(); ++id) {
    const Expr& expr = program.exprs[id];
    follows_cross_section[id] =
        is_plain_arithmetic(expr) && owners[id] < 0 &&
        std::ranges::any_of(
            expr.args,
            [&](ExprId arg) {
              return arg != kNoExpr && (is_cross_section(program.exprs[arg].op) || follows_cross_section[arg]);
            });
  }
  // Other conditions stay masks, which cost a 64th of a column.
  complete(program, decisions, program.decisions(), [&](ExprId id) {
    return program.exprs[id].reads_account || follows_cross_section[id] ||
           (can_feed(id) && !program.exprs[id].is_condition);
  });
  for (const ExprId id : decisions.members) {
    const Expr& expr = program.exprs[id];
    if (expr.op == Op::kLag && !is_carried_lag(program, constants, expr)) decisions.rings.push_back(id);
  }
}

}  // namespace backsweep::plan
