#include "backend/cpu/portfolio/accounts.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "backend/cpu/portfolio/quick/routes.h"
#include "backend/cpu/portfolio/rows_alike.h"
#include "backend/cpu/trades/account_lanes.h"

namespace backsweep::cpu {
namespace {

struct ThreadMemory {
  AccountCodes codes;
  AlignedMemory registers;
};

/// Some rows in one window.
class Group {
 public:
  Group(std::span<const int> rows, std::size_t window, int width) : rows_(rows), window_(window), width_(width) {}

  /// Of its symbols' variables.
  std::size_t bytes(const PortfolioFeed& feed) const {
    const plan::StepProgram& steps = feed.program_of(feed.plan().rows()[rows_.front()]).steps;
    return LargeBlock::room(sizeof(double) * feed.plan().joint().symbols().size() * steps.symbol_variables * width_);
  }
  void take_memory(const PortfolioFeed& feed, LargeBlock& block) {
    variables_ = reinterpret_cast<double*>(block.take(bytes(feed)));
  }

  std::size_t size() const { return rows_.size(); }

  void run(const PortfolioFeed& feed, const trading::account::Runs& runs, const Kernels& kernels,
           ThreadMemory& memory) {
    const std::vector<plan::PortfolioRow>& rows = feed.plan().rows();
    const trading::account::RunProgram& program = feed.program_of(rows[rows_.front()]);
    const trading::Span& span = runs.spans()[window_];
    if (feed.end_time() <= runs.first_bar(program, span) || feed.first_time() >= span.end) return;
    const auto symbols = static_cast<std::int64_t>(feed.plan().joint().symbols().size()), words = (symbols + 63) / 64;
    if (!accounts_) {
      accounts_.emplace(runs, program, span, rows_.size(), width_,
                        [&](std::size_t row) { return std::span(rows[rows_[row]].constants); });
      sets_.resize(words * program.steps.sets);
    }
    StepLanes& lanes = accounts_->lanes;
    lanes.codes = &memory.codes.try_emplace(&program, program.steps).first->second;
    std::ranges::transform(feed.tables(), lanes.tables.begin(), [](auto table) { return table.data(); });
    for (int lane = 0; lane < width_; ++lane) {
      // Steps only read their inputs.
      for (int slot = 0; const auto input : feed.inputs_of(rows[rows_[std::min<std::size_t>(lane, size() - 1)]]))
        lanes.inputs[slot++ * width_ + lane].column = reinterpret_cast<double*>(const_cast<std::byte*>(input.data()));
    }
    lanes.symbols = {{.symbols = symbols, .set_words = words, .variables = variables_, .sets = sets_.data()},
                     feed.first_time(),
                     feed.end_time(),
                     runs.decision_times().counts_before()};
    const Tile tile{.length = feed.plan().joint().calendar().bars().size()};
    kernels.run_steps(lanes, tile, memory.registers.room_for(lanes.codes->registers() * kRegisterSize));
  }

  void report(const PortfolioFeed& feed, RowNumbers numbers, const RunEnded& run_ended) const {
    for (std::size_t lane = 0; lane < rows_.size(); ++lane) {
      const plan::PortfolioRow& row = feed.plan().rows()[rows_[lane]];
      run_ended({numbers[rows_[lane]], window_, feed.plan().first_decision(row), feed.program_of(row),
                 accounts_->results(lane)});
    }
  }

 private:
  std::span<const int> rows_;
  std::size_t window_;
  int width_;
  std::optional<AccountLanes> accounts_;
  double* variables_ = nullptr;
  std::vector<std::uint64_t> sets_;
};

void run_on_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Kernels& kernels,
                     const Progress& progress, const RunEnded& run_ended) {
  // One vector of machine code. The interpreter takes several, since its every step costs a jump.
  const std::size_t width = kernels.lanes == 4 ? 4 : kMaxLanes;
  tbb::enumerable_thread_specific<ThreadMemory> memory;
  feed_in_parts(job, batch, runs, kernels, kMostRunBytes, [&](PortfolioFeed& feed, RowNumbers numbers) {
    const std::vector<std::vector<int>> alike =
        rows_alike(feed.plan(), [](int /*row*/) { return std::vector<double>(); });
    std::vector<Group> groups;
    for (const std::vector<int>& rows : alike) {
      for (std::size_t first = 0; first < rows.size(); first += width) {
        for (std::size_t window = 0; window < batch.windows.size(); ++window)
          groups.emplace_back(std::span(rows).subspan(first, std::min(width, rows.size() - first)), window, width);
      }
    }
    std::size_t bytes = 0;
    for (const Group& group : groups) bytes += group.bytes(feed);
    LargeBlock variables(bytes);
    for (Group& group : groups) group.take_memory(feed, variables);
    while (feed.advance()) {
      tbb::parallel_for(std::size_t{0}, groups.size(), [&](std::size_t group) {
        groups[group].run(feed, runs, kernels, memory.local());
        if (progress)
          progress(feed.share() * static_cast<double>(groups[group].size()) /
                   static_cast<double>(batch.windows.size()));
      });
    }
    for (const Group& group : groups) group.report(feed, numbers, run_ended);
  });
}

}  // namespace

void run_portfolios(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Kernels& kernels,
                    const Progress& progress, const RunEnded& run_ended) {
  const trading::PortfolioRoute route = trading::portfolio_route_of(job);
  if (route == trading::PortfolioRoute::kAccount || runs.request().needs_log)
    return run_on_accounts(job, batch, runs, kernels, progress, run_ended);

  const std::vector<char> is_left = run_quick_portfolios(route, job, batch, runs, kernels, progress, run_ended);
  const std::size_t windows = batch.windows.size();
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    if (std::ranges::count(std::span(is_left).subspan(row * windows, windows), 1) > 0) rows.push_back(row);
  }
  if (rows.empty()) return;
  std::vector<double> parameters;
  // These rows were counted already, but the work must still be able to stop.
  const auto no_further = [&](double /*rows*/) { progress ? progress(0) : void(); };
  run_on_accounts(job, batch.chosen(rows, parameters), runs, kernels, no_further, [&](EndedRun run) {
    run.row = rows[run.row];
    if (is_left[run.row * windows + run.window] != 0) run_ended(run);
  });
}

}  // namespace backsweep::cpu
