#include "backend/cpu/portfolio/feed.h"

#include <algorithm>
#include <limits>

#include "plan/row_order.h"

namespace backsweep::cpu {
namespace {

// Every row reads a stretch's prices and panels, and windows redo some of their history for each stretch.
constexpr std::size_t kStretchBytes = std::size_t{32} << 20;
constexpr int kLeastStretch = 256;
constexpr std::size_t kMostPanelBytes = std::size_t{128} << 20;

int stretch_for(std::size_t bytes_per_time) {
  constexpr std::size_t kLongest = 1 << 16;
  return round_up(
      static_cast<int>(std::clamp<std::size_t>(kStretchBytes / (bytes_per_time + 1), kLeastStretch, kLongest)), 64);
}

}  // namespace

PortfolioFeed::PortfolioFeed(const Job& job, const trading::account::Runs& runs, plan::PortfolioPlan& plan,
                             const Kernels& kernels, bool needs_cells)
    : filler_(plan, runs.decision_times(), kernels), last_end_(std::ranges::max(runs.spans(), {}, &Window::end).end) {
  if (needs_cells) cells_.emplace(job, runs.tables());
  stretch_ =
      job.stretch > 0 ? job.stretch : stretch_for(filler_.bytes_per_time() + (cells_ ? cells_->bytes_per_time() : 0));
  filler_.reserve(stretch_);
  for (const plan::StepProgram& decisions : plan.programs()) programs_.push_back(&runs.program_for(decisions));
}

bool PortfolioFeed::advance() {
  if (end_time_ == last_end_) return false;
  first_time_ = std::exchange(end_time_, std::min(end_time_ + stretch_, last_end_));
  filler_.advance(end_time_);
  if (!cells_) return true;
  cells_->move_to(first_time_, end_time_);
  for_each_strip(static_cast<int>(plan().joint().symbols().size()),
                 [&](int first, int end) { cells_->fill(first, end); });
  return true;
}

std::vector<std::span<const std::byte>> PortfolioFeed::inputs_of(const plan::PortfolioRow& row) const {
  const Panels& panels = filler_.panels();
  const int end = panels.times().counts_before()[end_time_];
  std::vector<std::span<const std::byte>> inputs;
  inputs.reserve(program_of(row).steps.inputs);
  for (const plan::PanelId input : row.inputs) inputs.push_back(panels[input].up_to(end));
  for (const int bars : plan().first_bars_of(row))
    inputs.push_back(std::as_bytes(std::span(plan().first_bars()[bars])));
  inputs.push_back(panels[{row.order}].up_to(end));
  return inputs;
}

std::size_t symbol_bytes(const Job& job, const plan::StepProgram& program) {
  const std::size_t symbols = symbol_count(job);
  return sizeof(double) * (symbols * program.symbol_variables + (symbols + 63) / 64 * program.sets);
}

void plan_portfolio_in_parts(const Job& job, const Batch& batch, const trading::account::Runs& runs,
                             const std::function<double(const plan::PortfolioPlan&, RowNumbers)>& share_of_memory,
                             const std::function<void(plan::PortfolioPlan&, RowNumbers)>& run_part) {
  const std::vector<std::uint32_t> order = plan::sharing_order(job.program, batch.parameters, batch.rows);
  constexpr std::size_t kMostRows = 1 << 16;
  std::size_t most_rows = kMostRows;
  for (RowNumbers left(order); !left.empty();) {
    const std::size_t parts = (left.size() + most_rows - 1) / most_rows, count = (left.size() + parts - 1) / parts;
    std::vector<std::span<const double>> rows;
    for (const std::uint32_t row : left.first(count)) rows.push_back(batch.row(row));
    plan::PortfolioPlan plan(job.program, *job.joint, job.precision, rows, runs.decision_times().are_few());
    // One row's panels are needed however few rows there are.
    plan::PortfolioPlan one(job.program, *job.joint, job.precision, std::span(rows).first(1),
                            runs.decision_times().are_few());
    const std::size_t shared = PanelFiller::bytes_for(one, runs.decision_times(), kLeastStretch);
    const double excess =
        std::max(share_of_memory(plan, left.first(count)),
                 static_cast<double>(PanelFiller::bytes_for(plan, runs.decision_times(), kLeastStretch)) /
                     static_cast<double>(shared + kMostPanelBytes));
    if (excess > 1 && count > kMaxLanes) {
      most_rows = std::clamp<std::size_t>(static_cast<std::size_t>(0.95 * count / excess), kMaxLanes, count - 1);
      continue;
    }
    run_part(plan, left.first(count));
    left = left.subspan(count);
  }
}

void feed_in_parts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Kernels& kernels,
                   std::size_t most_run_bytes, const std::function<void(PortfolioFeed&, RowNumbers)>& run_part) {
  const auto share_of_memory = [&](const plan::PortfolioPlan& plan, RowNumbers rows) {
    const trading::account::RunProgram& program = runs.program_for(plan.programs().front());
    const std::size_t run_bytes = symbol_bytes(job, program.steps) + sizeof(double) * runs.memory(program);
    return static_cast<double>(rows.size() * batch.windows.size() * run_bytes) / static_cast<double>(most_run_bytes);
  };
  const auto feed_part = [&](plan::PortfolioPlan& plan, RowNumbers rows) {
    PortfolioFeed feed(job, runs, plan, kernels, true);
    run_part(feed, rows);
  };
  plan_portfolio_in_parts(job, batch, runs, share_of_memory, feed_part);
}

std::vector<double> evaluate_portfolio(const Job& job, std::span<const double> parameters, const Kernels& kernels) {
  const plan::DecisionTimes times(job.program, job.rules, job.market.bars());
  plan::PortfolioPlan plan(job.program, *job.joint, job.precision, {&parameters, 1});
  PanelFiller filler(plan, times, kernels);
  const plan::PanelId shown = plan.rows().front().inputs.front();
  const bool is_condition = job.program.exprs[job.program.shown].is_condition;
  const std::span<const Listing> symbols = job.joint->symbols();
  std::vector<std::size_t> starts{0};
  for (const Listing& symbol : symbols) starts.push_back(starts.back() + symbol.size());
  std::vector<double> values(starts.back(), std::numeric_limits<double>::quiet_NaN());
  const int stretch = job.stretch > 0 ? job.stretch : stretch_for(filler.bytes_per_time());
  filler.reserve(stretch);
  for (int first = 0; first < job.market.bars().size(); first += stretch) {
    const int end = std::min(first + stretch, job.market.bars().size());
    filler.advance(end);
    Panel& panel = filler.panels()[shown];
    for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol) {
      const int first_bar =
          std::max(symbols[symbol].bars_before(first), plan.sources()[shown.source].first_bars[symbol]);
      for (int bar = first_bar, end_bar = symbols[symbol].bars_before(end); bar < end_bar; ++bar) {
        const int time = symbols[symbol].time_of(bar);
        values[starts[symbol] + bar] = is_condition ? static_cast<double>(panel.words(time)[symbol] >> time % 64 & 1)
                                                    : panel.numbers(time)[symbol];
      }
    }
  }
  return values;
}

}  // namespace backsweep::cpu
