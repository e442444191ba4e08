#include "backend/cpu/portfolio/quick/routes.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "backend/cpu/portfolio/feed.h"
#include "backend/cpu/portfolio/quick/group.h"

namespace backsweep::cpu {
namespace {

// Every group runs this many times before any goes on, so that the prices which one reads are in cache for the next.
constexpr int kTimesAtOnce = 512;

class QuickBatch {
 public:
  QuickBatch(trading::PortfolioRoute route, const Job& job, const Batch& batch, const trading::account::Runs& runs,
             const Kernels& kernels)
      : route_(route),
        shares_trades_(route == trading::PortfolioRoute::kSharedTrades),
        job_(job),
        batch_(batch),
        runs_(runs),
        kernels_(kernels),
        symbols_(quick_symbols(job)),
        is_left_(batch.rows * batch.windows.size()) {}

  /// As if each group held every symbol.
  double share_of_memory(const plan::PortfolioPlan& plan, RowNumbers numbers) const {
    constexpr std::size_t kBytesOfAPosition = 384, kBytesOfASharingRow = 2 * sizeof(double);
    const std::size_t of_a_symbol = rows_by_group(plan, numbers).size() * kBytesOfAPosition +
                                    (shares_trades_ ? numbers.size() * kBytesOfASharingRow : 0);
    return static_cast<double>(of_a_symbol * symbols_.size() * runs_.spans().size()) / kMostRunBytes;
  }

  void run_part(plan::PortfolioPlan& plan, RowNumbers numbers, const Progress& progress, const RunEnded& run_ended) {
    PortfolioFeed feed(job_, runs_, plan, kernels_, false);
    const std::vector<std::vector<int>> rows = rows_by_group(plan, numbers);
    UnitValues unit_values(symbols_, runs_.decision_times());
    std::vector<QuickGroup> groups;
    for (const trading::Span& span : runs_.spans()) {
      for (const std::vector<int>& some : rows)
        groups.push_back({job_, runs_, feed.panels(), symbols_, unit_values, span, some});
    }
    const auto for_each_group = [&](auto visit) { tbb::parallel_for(std::size_t{0}, groups.size(), visit); };
    std::vector<std::unique_ptr<QuickRuns>> started(groups.size());
    for_each_group([&](std::size_t at) {
      started[at] = (shares_trades_ ? kernels_.start_shared_trades : kernels_.start_rebalancing)(groups[at]);
    });
    while (feed.advance()) {
      for (int first = feed.first_time(); first < feed.end_time(); first += kTimesAtOnce) {
        const int end = std::min(first + kTimesAtOnce, feed.end_time());
        if (!shares_trades_) unit_values.move_to(first, end);
        const double share = feed.share() * (end - first) / (feed.end_time() - feed.first_time());
        for_each_group([&](std::size_t at) {
          const trading::Span& span = groups[at].span;
          if (first < span.end && end > span.begin)
            started[at]->run(std::max(first, span.begin), std::min(end, span.end));
          if (progress) progress(share * groups[at].rows.size() / runs_.spans().size());
        });
      }
    }
    for_each_group([&](std::size_t at) { report(feed, groups[at], *started[at], numbers, run_ended); });
  }

  std::vector<char> take_left() { return std::move(is_left_); }

 private:
  std::vector<std::vector<int>> rows_by_group(const plan::PortfolioPlan& plan, RowNumbers numbers) const {
    // Wider groups share more, but every thread should have a few.
    const std::size_t lanes = 2 * tbb::this_task_arena::max_concurrency() * kernels_.lanes;
    const std::size_t vectors = (numbers.size() * runs_.spans().size() + lanes - 1) / lanes;
    return quick_groups(route_, plan, batch_, numbers,
                        kernels_.lanes * std::min<std::size_t>(vectors, shares_trades_ ? kMostSharingVectors : 1));
  }

  void report(const PortfolioFeed& feed, const QuickGroup& group, const QuickRuns& ended, RowNumbers numbers,
              const RunEnded& run_ended) {
    const auto window = static_cast<std::size_t>(&group.span - runs_.spans().data());
    for (int lane = 0; lane < std::ssize(group.rows); ++lane) {
      const std::size_t number = numbers[group.rows[lane]];
      const plan::PortfolioRow& row = group.row(lane);
      if (const std::vector<double> results = ended.results(lane); results.empty()) {
        is_left_[number * runs_.spans().size() + window] = 1;
      } else {
        run_ended({number, window, feed.plan().first_decision(row), feed.program_of(row), results.data()});
      }
    }
  }

  trading::PortfolioRoute route_;
  bool shares_trades_;
  const Job& job_;
  const Batch& batch_;
  const trading::account::Runs& runs_;
  const Kernels& kernels_;
  std::vector<QuickSymbol> symbols_;
  std::vector<char> is_left_;
};

}  // namespace

std::vector<char> run_quick_portfolios(trading::PortfolioRoute route, const Job& job, const Batch& batch,
                                       const trading::account::Runs& runs, const Kernels& kernels,
                                       const Progress& progress, const RunEnded& run_ended) {
  QuickBatch quick(route, job, batch, runs, kernels);
  plan_portfolio_in_parts(
      job, batch, runs, std::bind_front(&QuickBatch::share_of_memory, &quick),
      [&](plan::PortfolioPlan& plan, RowNumbers numbers) { quick.run_part(plan, numbers, progress, run_ended); });
  return quick.take_left();
}

}  // namespace backsweep::cpu
