#include "backend/cpu/portfolio/quick/grouping.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "backend/cpu/portfolio/rows_alike.h"

namespace backsweep::cpu {
namespace {

constexpr int kMostFlagsBesideARank = 4;
// These fill the widest vector, whose lanes then mostly make the same trades.
constexpr std::size_t kThresholdsTogether = 8;
// More would share more trades, but each costs a test for every symbol that any of them would enter.
constexpr std::size_t kMostEntryConditions = 32;

/// A bit for each parameter that can move the end of a trade.
std::uint64_t parameters_of_exits(const Program& program) {
  const bool reverses = program.can_open(Side::kLong) && program.can_open(Side::kShort);
  std::uint64_t parameters = 0;
  for (const OutputInfo& each : kOutputs) {
    const bool is_entry = each.output == Output::kLong || each.output == Output::kShort;
    if (program.output(each.output) != kNoExpr && each.output != Output::kSize && (reverses || !is_entry))
      parameters |= program.exprs[program.output(each.output)].parameters;
  }
  return parameters;
}

/// The parameters, by what they do to a strategy's entry conditions.
struct EntryParameters {
  explicit EntryParameters(const Program& program) {
    std::uint64_t read = 0;
    for (const Output output : {Output::kLong, Output::kShort})
      read |= program.output(output) != kNoExpr ? program.exprs[program.output(output)].parameters : 0;
    for (const Expr& expr : program.exprs)
      windows |= spans_bars(expr.op) || expr.op == Op::kPrev ? expr.parameters & read : 0;
    thresholds = read & ~windows;
    for (std::size_t bit = 0; bit < program.parameters.size(); ++bit) unread |= std::uint64_t{1} << bit & ~read;
  }

  std::uint64_t windows = 0, thresholds = 0, unread = 0;
};

std::vector<double> values_of(std::uint64_t parameters, std::span<const double> row) {
  std::vector<double> values;
  for (; parameters != 0; parameters &= parameters - 1) values.push_back(row[std::countr_zero(parameters)]);
  return values;
}

/// Rows that differ in a threshold mostly make the same trades, and rows with other numbers of slots do not. So a few
/// thresholds at a time come together, for each value of the parameters that no condition reads.
template <class ValuesOf>
void interleave_thresholds(const EntryParameters& entries, std::vector<int>& rows, ValuesOf values) {
  // By the values of the windows: a number for each of their thresholds.
  std::map<std::vector<double>, std::map<std::vector<double>, std::size_t>> numbers;
  std::vector<std::tuple<std::vector<double>, std::size_t, std::vector<double>, int>> keyed;
  for (const int row : rows) {
    auto& own = numbers[values(entries.windows, row)];
    const std::size_t number = own.try_emplace(values(entries.thresholds, row), own.size()).first->second;
    keyed.emplace_back(values(entries.windows, row), number / kThresholdsTogether, values(entries.unread, row), row);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, rows.begin(), [](const auto& each) { return std::get<int>(each); });
}

}  // namespace

bool decides_by_rank(const plan::PortfolioPlan& plan, const plan::PortfolioRow& row) {
  const auto count = [&](auto test) {
    return std::ranges::count_if(
        row.inputs, [&](plan::PanelId id) { return test(plan.program().exprs[plan.sources()[id.source].expr]); });
  };
  const auto flags = count([](const Expr& expr) { return expr.is_condition; });
  return flags <= kMostFlagsBesideARank && flags + 1 == std::ssize(row.inputs) &&
         count([](const Expr& expr) { return expr.op == Op::kRank; }) == 1;
}

std::vector<std::vector<int>> quick_groups(trading::PortfolioRoute route, const plan::PortfolioPlan& plan,
                                           const Batch& batch, RowNumbers numbers, std::size_t width) {
  const bool shares_trades = route == trading::PortfolioRoute::kSharedTrades;
  const auto values = [&](std::uint64_t parameters, int row) { return values_of(parameters, batch.row(numbers[row])); };
  const std::uint64_t of_exits = parameters_of_exits(plan.program());
  const EntryParameters entries(plan.program());
  const auto key_of = [&](int number) -> std::vector<double> {
    if (shares_trades) return values(of_exits, number);
    // Rows with one warm-up have the same inputs.
    const plan::PortfolioRow& row = plan.rows()[number];
    return {decides_by_rank(plan, row) ? static_cast<double>(row.warm_up) : -1};
  };
  std::vector<std::vector<int>> groups;
  for (std::vector<int>& rows : rows_alike(plan, key_of)) {
    if (shares_trades) interleave_thresholds(entries, rows, values);
    // In a rebalancing, spare lanes go with the first values of the parameters, which mostly hold the fewest symbols.
    std::size_t room = shares_trades ? width : (rows.size() - 1) % width + 1;
    std::set<std::vector<double>> conditions;
    groups.emplace_back();
    for (const int row : rows) {
      const std::vector<double> own = values(shares_trades ? entries.windows | entries.thresholds : 0, row);
      conditions.insert(own);
      if (groups.back().size() == room || conditions.size() > kMostEntryConditions) {
        groups.emplace_back();
        room = width;
        conditions = {own};
      }
      groups.back().push_back(row);
    }
  }
  return groups;
}

}  // namespace backsweep::cpu
