#include "backend/cpu/portfolio/symbol_columns.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace backsweep::cpu {
namespace {

/// Makes the outputs that are lags read their operands instead, and returns by output how many bars back. The longest
/// lag of each operand stays, so that enough of its history is kept.
std::vector<int> read_through_lags(plan::Plan& plan) {
  std::vector<int> backs(plan.rows.size());
  const auto lag_of = [&](const plan::Row& row) {
    const plan::NodeId id = row.columns[0];
    return id != plan::kNoNode && plan.nodes[id].kind == plan::Kind::kLag ? &plan.nodes[id] : nullptr;
  };
  std::map<plan::NodeId, int> longest;
  for (const plan::Row& row : plan.rows) {
    if (const plan::Node* lag = lag_of(row)) longest[lag->in[0]] = std::max(longest[lag->in[0]], lag->n);
  }
  for (auto back = backs.begin(); plan::Row& row : plan.rows) {
    if (const plan::Node* lag = lag_of(row); lag != nullptr && lag->n < longest[lag->in[0]]) {
      *back = lag->n;
      row.columns[0] = lag->in[0];
    }
    ++back;
  }
  if (!longest.empty()) plan::drop_unused(plan);
  return backs;
}

/// Its tiles must suit the longest symbol that may come to share it.
Schedule schedule_for_any_length(plan::Plan& plan, int times) {
  if (plan.timelines.size() == 1) plan.timelines.front() = times;
  return Schedule(plan);
}

int end_bar(const Listing& listing, int end_time) {
  return std::min(round_up(listing.bars_before(end_time), 64), listing.size());
}

}  // namespace

SymbolWork::SymbolWork(plan::SymbolPlan planned) : SymbolPlan(std::move(planned)), backs(read_through_lags(plan)) {}

bool SymbolWork::is_like(const SymbolWork& other) const {
  const auto parts = [](const SymbolWork& work) {
    const plan::Plan& own = work.plan;
    return std::tie(own.nodes, work.panels, work.backs, own.programs, own.call_nodes, own.call_constants);
  };
  const auto output_of = [](const plan::Row& row) { return std::pair(row.signals[0], row.columns[0]); };
  const auto call_of = [](const plan::StepCall& call) {
    return std::tuple(call.program, call.first_node, call.first_constant, call.last_start);
  };
  return plan.timelines.size() == 1 && other.plan.timelines.size() == 1 && parts(*this) == parts(other) &&
         std::ranges::equal(plan.rows, other.plan.rows, {}, output_of, output_of) &&
         std::ranges::equal(plan.calls, other.plan.calls, {}, call_of, call_of);
}

SymbolColumns::SymbolColumns(SymbolWork work, int symbol, Panels& panels, const Kernels& kernels, Workspace& workspace)
    : work_(std::move(work)),
      symbol_(symbol),
      panels_(panels),
      schedule_(schedule_for_any_length(work_.plan, panels.plan().joint().calendar().bars().size())),
      runner_(work_.plan, schedule_, kernels, workspace,
              [this](const BoundNode& bound, const Tile& tile) { feed(bound, tile); }) {
  runner_.keep_columns_apart();
  add_symbol(work_, symbol);
}

std::pair<std::size_t, std::size_t> SymbolColumns::bytes_for(const plan::Plan& plan) {
  constexpr std::size_t kBytesOfANode = 512, kBytesOfAProgram = 32 << 10;
  const Schedule schedule(plan);
  std::size_t carried = plan::step_memory(plan), kept = 0;
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const NodeStorage& place = schedule.places[id];
    carried += place.history;
    kept += place.is_kept ? schedule.stages[plan.nodes[id].timeline].kept_length : 0;
  }
  return {plan.nodes.size() * kBytesOfANode + plan.rows.size() * sizeof(plan::Row) +
              plan.programs.size() * kBytesOfAProgram + sizeof(double) * (carried + kept),
          sizeof(double) * carried};
}

int SymbolColumns::overshoot(int end_time) const {
  int reached = end_time;
  for (const Symbol& symbol : symbols_) {
    const Listing& listing = listing_of(symbol.number);
    if (const int end = end_bar(listing, end_time); end > 0) reached = std::max(reached, listing.time_of(end - 1) + 1);
  }
  return reached;
}

void SymbolColumns::find_runs(int first, int end, bool of_decisions, std::vector<BarRun>& runs) const {
  runs.clear();
  const plan::DecisionTimes& decisions = panels_.times();
  const Listing& listing = listing_of(symbol_);
  auto run = std::prev(std::ranges::upper_bound(listing.runs, first, {}, &BarRun::bar));
  for (; run != listing.runs.end() && run->bar < end; ++run) {
    const int bar = std::max(run->bar, first), time = run->time + (bar - run->bar);
    const int count = std::min(run->bar + run->count, end) - bar;
    if (!of_decisions) {
      runs.push_back({bar, time, count});
      continue;
    }
    for (int row = decisions.counts_before()[time]; row < decisions.counts_before()[time + count]; ++row)
      runs.push_back({bar + (decisions.times()[row] - time), row, 1});
  }
}

void SymbolColumns::feed(const BoundNode& bound, const Tile& tile) {
  const plan::PortfolioPlan& plan = panels_.plan();
  std::vector<BarRun> runs;
  find_runs(tile.begin, std::min(tile.begin + tile.count, tile.length), false, runs);
  std::fill_n(bound.out, tile.count, 0);
  const auto fill = [&](auto value_at) {
    for (const BarRun& run : runs) {
      for (int i = 0; i < run.count; ++i) bound.out[run.bar + i - tile.begin] = value_at(run.bar + i, run.time + i);
    }
  };
  if (bound.node->n == 0) {
    const plan::PanelId id = plan::PanelId::of(bound.node->index);
    Panel& panel = panels_[id];
    if (plan.program().exprs[plan.sources()[id.source].expr].is_condition)
      return fill(
          [&](int /*bar*/, int time) { return static_cast<double>(panel.words(time)[symbol_] >> time % 64 & 1); });
    return fill([&](int /*bar*/, int time) { return panel.numbers(time)[symbol_]; });
  }
  const Expr& expr = plan.program().exprs[bound.node->index];
  if (expr.op == Op::kMember)
    return fill([&](int bar, int /*time*/) { return listing_of(symbol_).is_member(bar) ? 1 : 0; });
  const std::span<const double> flags = plan.joint().calendar().bars().values(expr.index);
  fill([&](int /*bar*/, int time) { return flags[time]; });
}

void SymbolColumns::write(int output, const trading::Store& store, std::span<const BarRun> runs) {
  Panel& panel = panels_[work_.panels[output]];
  const plan::Row& row = work_.plan.rows[output];
  const bool is_mask = row.columns[0] == plan::kNoNode;
  const StepLanes::Operand from =
      operand_in(store, is_mask ? row.signals[0] : plan::Mask(row.columns[0]), work_.plan, schedule_);
  if (runs.empty()) return;
  const std::ptrdiff_t symbols = std::ssize(panels_.plan().joint().symbols());
  const int origin = store.origin, first_row = runs.front().time;
  if (!is_mask) {
    double* const cells = panel.numbers(first_row) + symbol_;
    const double* const column = from.column - work_.backs[output];
    if (!panels_.has_every_time(work_.panels[output].source)) {
      // Each decision is a run of one bar.
      for (const BarRun& one : runs) cells[(one.time - first_row) * symbols] = column[one.bar - origin];
      return;
    }
    for (const BarRun& run : runs) {
      double* to = cells + (run.time - first_row) * symbols;
      for (const double value : std::span(column + (run.bar - origin), run.count))
        *std::exchange(to, to + symbols) = value;
    }
    return;
  }
  std::uint64_t* const words = panel.words(first_row) + symbol_;
  for (const BarRun& run : runs) {
    unsigned bar = run.bar - origin, to = run.time - first_row / 64 * 64;
    for (unsigned left = run.count, count = 0; left > 0; left -= count, bar += count, to += count) {
      count = std::min(64 - to % 64, left);
      std::uint64_t flags = from.words[bar / 64] >> bar % 64;
      if (bar % 64 + count > 64) flags |= from.words[bar / 64 + 1] << (64 - bar % 64);
      const std::uint64_t replaced = ~std::uint64_t{0} >> (64 - count) << to % 64;
      std::uint64_t& word = words[to / 64 * symbols];
      // A whole word is not read, which would wait for memory.
      word = (count < 64 ? word & ~replaced : 0) | ((flags ^ from.flip) << to % 64 & replaced);
    }
  }
}

void SymbolColumns::advance(int end_time) {
  std::vector<BarRun> at_times, at_decisions;
  const TileRunner::RowsReady write_outputs = [&](int first, int count, const trading::Store& store, int end) {
    if (first == 0) {
      find_runs(store.origin, end, false, at_times);
      if (!panels_.times().are_all()) find_runs(store.origin, end, true, at_decisions);
    }
    for (int output = first; output < first + count; ++output)
      write(output, store, panels_.has_every_time(work_.panels[output].source) ? at_times : at_decisions);
  };
  for (Symbol& symbol : symbols_) {
    symbol_ = symbol.number;
    work_.plan.series = symbol.series;
    work_.plan.timelines.front() = listing_of(symbol_).size();
    runner_.advance(symbol.bookmark, end_bar(listing_of(symbol_), end_time), write_outputs);
  }
}

}  // namespace backsweep::cpu
