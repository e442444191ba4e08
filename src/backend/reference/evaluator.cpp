#include "backend/reference/evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backsweep/error.h"
#include "core/tie.h"

namespace backsweep::reference {
namespace {

bool is_smoothing(Op op) { return op == Op::kEma || op == Op::kRma; }

double smoothed(Op op, int n, double before, double value) {
  const double alpha = op == Op::kEma ? 2.0 / (n + 1) : 1.0 / n;
  return before + alpha * (value - before);
}

// Stops at constants and cross-sections, which are known, and at timeframes, whose operand is computed on other bars.
std::vector<ExprId> needed_by(const Program& program, std::span<const ExprId> roots) {
  std::vector<bool> is_needed(program.exprs.size());
  std::vector<ExprId> needed, waiting(roots.begin(), roots.end());
  while (!waiting.empty()) {
    const ExprId id = waiting.back();
    waiting.pop_back();
    if (id == kNoExpr || is_needed[id]) continue;
    is_needed[id] = true;
    needed.push_back(id);
    const Expr& expr = program.exprs[id];
    if (!expr.is_constant && !is_timeframe(expr.op) && !is_cross_section(expr.op))
      waiting.insert(waiting.end(), expr.args.begin(), expr.args.end());
    if (expr.op == Op::kLoop)
      waiting.insert(waiting.end(), program.loops.at(id).results.begin(), program.loops.at(id).results.end());
  }
  std::sort(needed.begin(), needed.end());
  return needed;
}

// A blank is NaN. Blanks only lead, so one in a candle is in `earlier`, which std::max and std::min then return.
double merge(Merge how, double earlier, double value) {
  switch (how) {
    case Merge::kFirst: return earlier;
    case Merge::kHighest: return std::max(earlier, value);
    case Merge::kLowest: return std::min(earlier, value);
    case Merge::kSum: return earlier + value;
    default: return value;
  }
}

}  // namespace

Evaluator::Evaluator(const Program& program, const Constants& constants, const Timeline& bars,
                     std::span<const ExprId> roots, const Given* given)
    : program_(program),
      constants_(constants),
      bars_(bars),
      order_(needed_by(program, roots)),
      carried_scale_(program),
      nodes_(program.exprs.size()),
      now_(program.exprs.size()),
      before_(program.exprs.size()) {
  for (const ExprId id : order_) {
    given != nullptr&& program.exprs[id].is_joint() ? void(nodes_[id].given = &given->at(id)) : prepare(id);
  }
  for (const ExprId root : roots) nodes_[root].history.resize(bars.size());
}

void Evaluator::prepare(ExprId id) {
  const Expr& expr = program_.exprs[id];
  if (looks_back(expr.op) || expr.op == Op::kPrev) covered_.push_back(id);
  if (looks_back(expr.op)) {
    nodes_[id].length = constants_.length(id);
    nodes_[expr.args[0]].history.resize(bars_.size());
  } else if (expr.op == Op::kKept) {
    nodes_[id].length = constants_.length(id);
  } else if (is_timeframe(expr.op)) {
    add_timeframe(id);
  } else if (expr.op == Op::kPrev) {
    nodes_[id].members = members_under(program_, id);
  } else if (expr.op == Op::kSeries && series::is_clock(expr.index)) {
    nodes_[id].clock = bars_.values(expr.index);
  } else if (expr.op == Op::kSeries) {
    add_series(expr.index);
    if (bars_.info(expr.index).price_of >= 0) add_series(bars_.info(expr.index).price_of);
  }
}

void Evaluator::add_series(SeriesId id) {
  const auto place = std::lower_bound(series_.begin(), series_.end(), id);
  if (place == series_.end() || *place != id) series_.insert(place, id);
}

void Evaluator::add_timeframe(ExprId id) {
  const Expr& expr = program_.exprs[id];
  const Time frame = constants_.frame(id);
  nodes_[id].timeframe = static_cast<int>(timeframes_.size());
  Timeframe& timeframe = timeframes_.emplace_back();
  try {
    timeframe.candles = &bars_.candles(frame);
  } catch (const InputError& error) {
    program_.fail(id, error.what());
  }
  timeframe.is_live = expr.op == Op::kHtfLive;
  timeframe.evaluator =
      std::make_unique<Evaluator>(program_, constants_, *timeframe.candles->timeline, std::span(expr.args).first(1));
  for (const SeriesId read : timeframe.evaluator->series()) {
    add_series(read);
    timeframe.current.resize(read + 1);
  }
}

void Evaluator::step(int bar, std::span<const double> data) {
  if (bar != bar_) {
    bar_ = bar;
    before_ = now_;
    for (const ExprId id : covered_) nodes_[id].old_cover = nodes_[id].new_cover;
    for (Timeframe& timeframe : timeframes_) timeframe.earlier = timeframe.current;
  }
  for (Timeframe& timeframe : timeframes_) grow_candle(timeframe, data);
  for (const ExprId id : order_) {
    Node& node = nodes_[id];
    if (node.first_bar == kNever) {
      if (!is_ready(id, data)) continue;
      node.first_bar = bar;
    }
    if (program_.exprs[id].loop != kNoExpr) continue;
    now_[id] = compute(id, data);
    if (!node.history.empty()) node.history[bar] = now_[id];
  }
  for (const ExprId id : covered_) {
    Node& node = nodes_[id];
    if (program_.exprs[id].op != Op::kPrev || node.first_bar == kNever) continue;
    node.new_cover = node.members.empty() ? now_[program_.exprs[id].args[0]].scale
                                          : carried_scale_.next_cover(id, node.members, prev_cover(id), now_);
  }
}

void Evaluator::grow_candle(Timeframe& timeframe, std::span<const double> data) const {
  const int candle = timeframe.candles->containing()[bar_];
  const bool is_first = bar_ == timeframe.candles->first_bar[candle];
  const bool is_last = bar_ + 1 == timeframe.candles->first_bar[candle + 1];
  for (const SeriesId id : timeframe.evaluator->series()) {
    timeframe.current[id] = is_first ? data[id] : merge(bars_.info(id).merge, timeframe.earlier[id], data[id]);
  }
  if (timeframe.is_live || is_last) timeframe.evaluator->step(candle, timeframe.current);
}

bool Evaluator::is_ready(ExprId id, std::span<const double> data) const {
  const Expr& expr = program_.exprs[id];
  const Node& node = nodes_[id];
  const auto is_defined = [&](ExprId input) { return input == kNoExpr || first_bar(input) != kNever; };
  if (expr.is_constant) return true;
  if (node.given != nullptr) return node.given->first_bar <= bar_;
  if (expr.op == Op::kSeries) return series::is_clock(expr.index) || !std::isnan(data[expr.index]);
  if (expr.op == Op::kFilled) return is_defined(expr.args[1]);
  if (expr.op == Op::kLag) return first_bar(expr.args[0]) <= bar_ - node.length;
  if (looks_back(expr.op)) return first_bar(expr.args[0]) <= bar_ - node.length + 1;
  if (is_timeframe(expr.op)) {
    const Timeframe& timeframe = timeframes_[node.timeframe];
    return timeframe.evaluator->first_bar(expr.args[0]) <= timeframe.visible_candle(bar_);
  }
  if (expr.group < 0) return std::all_of(expr.args.begin(), expr.args.end(), is_defined);
  const std::vector<ExprId>& inputs = program_.groups[expr.group].inputs;
  return std::all_of(inputs.begin(), inputs.end(), is_defined);
}

Scaled Evaluator::compute(ExprId id, std::span<const double> data) {
  const Expr& expr = program_.exprs[id];
  const auto [a, b, c] = expr.args;
  if (expr.is_constant) return {constants_.value(id), constants_.scale(id)};
  if (nodes_[id].given != nullptr) return nodes_[id].given->values[bar_];
  if (expr.op == Op::kSeries) return read_series(id, data);
  if (expr.op == Op::kAccount) return read_account(id);
  if (expr.op == Op::kFilled) return now_[first_bar(a) != kNever ? a : b];
  if (expr.op == Op::kRecall) return recall(id);
  if (expr.op == Op::kKept) {
    keep(id);
    return {};
  }
  if (expr.op == Op::kLoopResult) {
    const Loop& loop = program_.loops.at(program_.exprs[a].loop);
    if (id == loop.results.front()) run_loop(loop, data);
    return now_[a];
  }
  if (looks_back(expr.op)) return {look_back(id), window_scale(id)};
  if (is_timeframe(expr.op)) {
    const Timeframe& timeframe = timeframes_[nodes_[id].timeframe];
    return timeframe.evaluator->history(a)[timeframe.visible_candle(bar_)];
  }
  if (expr.op == Op::kPrev) {
    const double value = bar_ == first_bar(id) ? now_[b].value : before_[a].value;
    return {value, covering(std::max(now_[b].scale, std::abs(value)), prev_cover(id))};
  }
  return bar_by_bar(expr.op, operand(a), operand(b), operand(c));
}

Scaled Evaluator::read_series(ExprId id, std::span<const double> data) const {
  const SeriesId read = program_.exprs[id].index;
  if (series::is_clock(read)) return {nodes_[id].clock[bar_], 0};
  const SeriesId close = bars_.info(read).price_of;
  const double size = std::abs(data[read]);
  return {data[read], close >= 0 ? covering(data[close], size) : std::max(before_[id].scale, size)};
}

Scaled Evaluator::read_account(ExprId id) const {
  const Expr& expr = program_.exprs[id];
  const ExprId close = expr.args[0], trade = expr.args[1];
  const double value = !program_.pine  ? account_[expr.index]
                       : pine_account_ ? pine_account_(expr.index, trade == kNoExpr ? 0 : now_[trade].value)
                                       : 0;
  if (close == kNoExpr) return {value, std::abs(value)};
  return {std::isnan(value) ? now_[close].value : value, now_[close].scale};
}

void Evaluator::keep(ExprId id) {
  const auto [value, length, condition] = program_.exprs[id].args;
  Node& node = nodes_[id];
  if (std::exchange(node.kept_at, -1) == bar_) node.kept.pop_back();
  if (now_[condition].value == 0) return;
  node.kept.push_back(now_[value]);
  node.kept_at = bar_;
}

Scaled Evaluator::recall(ExprId id) const {
  const Node& from = nodes_[program_.exprs[id].args[0]];
  const double back = now_[program_.exprs[id].args[1]].value;
  const bool is_kept = back >= 0 && back < from.length && back < static_cast<double>(from.kept.size());
  return is_kept ? from.kept.rbegin()[static_cast<std::ptrdiff_t>(back)] : Scaled{};
}

void Evaluator::run_loop(const Loop& loop, std::span<const double> data) {
  std::vector<Scaled> next(loop.variables.size());
  const auto take = [&](int operand) {
    std::ranges::transform(loop.variables, next.begin(),
                           [&](ExprId id) { return now_[program_.exprs[id].args[operand]]; });
    for (std::size_t i = 0; i < next.size(); ++i) now_[loop.variables[i]] = next[i];
  };
  for (take(1); now_[loop.variables.front()].value != 0; take(0)) {
    for (const ExprId id : loop.body) now_[id] = compute(id, data);
  }
}

double Evaluator::look_back(ExprId id) const {
  const Op op = program_.exprs[id].op;
  const int n = nodes_[id].length;
  const std::span<const Scaled> past = history(program_.exprs[id].args[0]).first(bar_ + 1);
  if (op == Op::kLag) return past[bar_ - n].value;
  if (!is_smoothing(op)) return over_window(op, past.last(n));
  if (bar_ == first_bar(id) || n == 1) return over_window(Op::kSma, past.last(n));
  return smoothed(op, n, before_[id].value, past.back().value);
}

double Evaluator::window_scale(ExprId id) {
  const Expr& expr = program_.exprs[id];
  Node& node = nodes_[id];
  const int n = node.length;
  const auto size_at = [&](int bar) {
    const Scaled input = history(expr.args[0])[bar];
    return expr.is_anchored ? input.scale : std::max(input.scale, std::abs(input.value));
  };
  const double now = size_at(bar_);
  const bool is_first = bar_ == node.first_bar;
  double cover = 0;
  if (expr.op == Op::kLag) {
    cover = size_at(bar_ - n);
  } else if (is_smoothing(expr.op) && is_first) {
    for (int back = 0; back < n; ++back) cover += size_at(bar_ - back) / n;
  } else if (is_smoothing(expr.op)) {
    cover = n == 1 ? now : smoothed(expr.op, n, node.old_cover, now);
  } else if (is_first || (now < node.old_cover && size_at(bar_ - n) == node.old_cover)) {
    for (int back = 0; back < n; ++back) cover = std::max(cover, size_at(bar_ - back));
  } else {
    cover = std::max(node.old_cover, now);  // The largest size has not left the window, or this one replaces it.
  }
  node.new_cover = cover;
  return (expr.op == Op::kSum ? n : 1) * covering(now, cover);
}

double Evaluator::prev_cover(ExprId id) const {
  return bar_ == first_bar(id) ? now_[program_.exprs[id].args[1]].scale : nodes_[id].old_cover;
}

Operand Evaluator::operand(ExprId id) const {
  return id == kNoExpr ? Operand{} : Operand{now_[id], program_.exprs[id].is_constant};
}

}  // namespace backsweep::reference
