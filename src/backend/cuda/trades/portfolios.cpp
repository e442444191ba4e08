#include "backend/cuda/trades/portfolios.h"

#include <algorithm>
#include <map>

#include "backend/cpu/portfolio/feed.h"
#include "backend/cuda/columns/columns.h"
#include "backend/cuda/step/kernel.h"

namespace backsweep::cuda {
namespace {

using trading::account::RunProgram;
using trading::account::Table;

constexpr std::size_t kMostRunBytes = std::size_t{12} << 30;
// Those before it last through all the stretches.
constexpr auto kFirstOfAStretch = static_cast<std::size_t>(Table::kHigh);

const cpu::Kernels& host_kernels() {
  static const cpu::Kernels kBest = cpu::available_targets().front().kernels;
  return kBest;
}

/// The rows that have one program, in every window. Its lanes are by window, then row.
class PortfolioLaunch {
 public:
  PortfolioLaunch(const Job& job, const trading::account::Runs& runs, const RunProgram& program, std::vector<int> rows)
      : runs_(runs), program_(program), rows_(std::move(rows)), symbol_bytes_(cpu::symbol_bytes(job, program.steps)) {}

  std::size_t room() const {
    return Arena::room<double>(steps().constants * lanes()) + Arena::room<double>(steps().carried * lanes()) +
           Arena::room<double>(runs_.memory(program_) * lanes()) + Arena::room<char>(symbol_bytes_ * lanes());
  }
  std::size_t room_for_a_stretch() const { return Arena::room<std::uint64_t>((steps().inputs + 2) * lanes()); }

  void prepare(const plan::PortfolioPlan& plan, const PortfolioArguments& shared, Arena& arena) {
    std::vector<double> constants(steps().constants * lanes()), kept(steps().carried * lanes());
    for (std::size_t lane = 0; const trading::Span& span : runs_.spans()) {
      const std::vector<double> of_window = runs_.constants(program_, span);
      for (const int row : rows_) {
        std::size_t slot = 0;
        for (const std::span<const double> values : {std::span(plan.rows()[row].constants), std::span(of_window)}) {
          for (const double value : values) constants[slot++ * lanes() + lane] = value;
        }
        ++lane;
      }
    }
    for (const plan::Step& step : steps().steps) {
      if (step.is_kept()) std::fill_n(&kept[step.slot * lanes()], lanes(), step.literal());
    }
    arguments_ = shared;
    arguments_.run.lanes = {nullptr, arena.copy(constants), static_cast<std::uint32_t>(lanes())};
    arguments_.run.memory_size = runs_.memory(program_);
    arguments_.run.memory = arena.take<double>(arguments_.run.memory_size * lanes());
    arguments_.kept = arena.copy(kept);
    arguments_.symbol_bytes = symbol_bytes_;
    arguments_.symbol_memory = arena.take<char>(symbol_bytes_ * lanes());
    zero(arguments_.run.memory, arguments_.run.memory_size * lanes() * sizeof(double));
    zero(arguments_.symbol_memory, symbol_bytes_ * lanes());
  }

  void run(const cpu::PortfolioFeed& feed, Arena& arena, Uploads& uploads) {
    std::vector<std::uint64_t> operands((steps().inputs + 2) * lanes());
    for (std::size_t own = 0; own < rows_.size(); ++own) {
      std::vector<std::uint64_t> values;
      for (const auto input : feed.inputs_of(feed.plan().rows()[rows_[own]]))
        values.push_back(reinterpret_cast<std::uint64_t>(uploads.of(input)));
      for (std::size_t lane = own; const trading::Span& span : runs_.spans()) {
        values.resize(steps().inputs);
        values.push_back(std::max(trading::account::Runs::first_bar(program_, span), feed.first_time()));
        values.push_back(std::min(span.end, feed.end_time()));
        for (std::size_t slot = 0; slot < values.size(); ++slot) operands[slot * lanes() + lane] = values[slot];
        lane += rows_.size();
      }
    }
    for (std::size_t table = kFirstOfAStretch; table < plan::kMostTables; ++table)
      arguments_.run.tables[table] = uploads.of(feed.tables()[table]);
    arguments_.run.lanes.operands = arena.copy(operands);
    arguments_.first_time = feed.first_time();
    StepKernel::of(steps()).launch(arguments_);
  }

  void report(const plan::PortfolioPlan& plan, RowNumbers numbers, const RunEnded& run_ended) const {
    const std::size_t size = arguments_.run.memory_size - program_.first_result;
    std::vector<double> results(size * lanes());
    download_each(results.data(), arguments_.run.memory + program_.first_result, size * sizeof(double),
                  arguments_.run.memory_size * sizeof(double), lanes());
    for (std::size_t lane = 0; lane < lanes(); ++lane) {
      const int row = rows_[lane % rows_.size()];
      run_ended(
          {numbers[row], lane / rows_.size(), plan.first_decision(plan.rows()[row]), program_, &results[size * lane]});
    }
  }

 private:
  const plan::StepProgram& steps() const { return program_.steps; }
  std::size_t lanes() const { return rows_.size() * runs_.spans().size(); }

  const trading::account::Runs& runs_;
  const RunProgram& program_;
  std::vector<int> rows_;
  std::size_t symbol_bytes_;
  PortfolioArguments arguments_{};
};

std::vector<PortfolioLaunch> prepare_launches(const Job& job, const trading::account::Runs& runs,
                                              const cpu::PortfolioFeed& feed, Arena& arena) {
  std::map<const RunProgram*, std::vector<int>> alike;
  for (int number = 0; const plan::PortfolioRow& row : feed.plan().rows())
    alike[&feed.program_of(row)].push_back(number++);
  const std::vector<std::int32_t>& decisions_before = runs.decision_times().counts_before();
  const auto lasting_tables = std::span(runs.tables().all()).first(kFirstOfAStretch);
  std::vector<PortfolioLaunch> launches;
  launches.reserve(alike.size());
  std::size_t bytes = Arena::room<std::int32_t>(decisions_before.size());
  for (auto& [program, rows] : alike) bytes += launches.emplace_back(job, runs, *program, std::move(rows)).room();
  for (const std::span<const double> table : lasting_tables) bytes += Arena::room<double>(table.size());
  arena.reset(bytes);
  PortfolioArguments shared{.decisions_before = arena.copy(decisions_before),
                            .symbols = static_cast<std::uint32_t>(symbol_count(job))};
  std::ranges::transform(lasting_tables, shared.run.tables.begin(), [&](auto table) { return arena.copy(table); });
  for (PortfolioLaunch& launch : launches) launch.prepare(feed.plan(), shared, arena);
  return launches;
}

std::size_t room_for_a_stretch(const cpu::PortfolioFeed& feed, std::span<const PortfolioLaunch> launches) {
  std::map<const void*, std::size_t> sizes;
  for (const auto table : std::span(feed.tables()).subspan(kFirstOfAStretch)) sizes[table.data()] = table.size_bytes();
  for (const plan::PortfolioRow& row : feed.plan().rows()) {
    for (const auto input : feed.inputs_of(row)) sizes[input.data()] = input.size();
  }
  std::size_t bytes = 0;
  for (const auto& [data, size] : sizes) bytes += Arena::room<char>(size);
  for (const PortfolioLaunch& launch : launches) bytes += launch.room_for_a_stretch();
  return bytes;
}

}  // namespace

void run_portfolios(const Job& job, const Batch& batch, const trading::account::Runs& runs, Memory& memory,
                    const Progress& progress, const RunEnded& run_ended) {
  const std::size_t most_bytes = std::min(kMostRunBytes, memory.queues.front().arena.limit() / 4 * 3);
  const auto run_part = [&](cpu::PortfolioFeed& feed, RowNumbers numbers) {
    std::vector<PortfolioLaunch> launches = prepare_launches(job, runs, feed, memory.queues.front().arena);
    while (feed.advance()) {
      // This waits for the stretch before. A little more spares allocating again for each longer one.
      const std::size_t bytes = room_for_a_stretch(feed, launches);
      memory.for_prices.reset(bytes <= memory.for_prices.capacity() ? bytes : bytes + bytes / 8);
      Uploads uploads(memory.for_prices);
      for (PortfolioLaunch& launch : launches) launch.run(feed, memory.for_prices, uploads);
      if (progress) progress(feed.share() * static_cast<double>(numbers.size()));
    }
    for (const PortfolioLaunch& launch : launches) launch.report(feed.plan(), numbers, run_ended);
  };
  cpu::feed_in_parts(job, batch, runs, host_kernels(), most_bytes, run_part);
}

std::vector<double> evaluate_portfolio(const Job& job, std::span<const double> parameters) {
  return cpu::evaluate_portfolio(job, parameters, host_kernels());
}

}  // namespace backsweep::cuda
