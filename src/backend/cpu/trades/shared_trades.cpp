#include "backend/cpu/trades/shared_trades.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/ranks.h"

namespace backsweep::cpu {
namespace {

// Each ending has at most so many tables. More would not stay in cache, so further kinds take turns in them.
constexpr std::size_t kMostTables = 16;
// A row reads several tables at one bar, which must not share a cache set.
constexpr std::size_t kTableSize = kSectionBars + 1;
// Fewer runs would seldom enter on the same bar.
constexpr std::size_t kLeastRuns = 32;
constexpr std::size_t kMostFamilies = 32;

/// By TradeEnd, after the first.
constexpr std::array kExits{Output::kStopLoss, Output::kTakeProfit, Output::kTrailingStop};

/// Whether a larger factor puts the exit further away. The bounds keep one row's level from overflowing where another's
/// is ordinary.
bool has_looseness(const plan::Row& row, Output exit, const trading::Rules& rules) {
  const Unit unit = exit == Output::kStopLoss     ? rules.stop_loss_unit
                    : exit == Output::kTakeProfit ? rules.take_profit_unit
                                                  : rules.trailing_stop_unit;
  const double factor = row.factors[plan::number_index(exit)];
  return row.has(exit) && unit != Unit::kPrice && factor > 1e-50 && factor < 1e50;
}

/// By row, a number that it has in common with those whose numbers differ only in looseness. Empty if there are many.
std::vector<std::size_t> find_families(const std::vector<plan::Row>& rows, const trading::Rules& rules,
                                       std::size_t most) {
  std::vector<plan::Row> families;
  std::vector<std::size_t> family_of;
  family_of.reserve(rows.size());
  for (const plan::Row& row : rows) {
    plan::Row numbers{.columns = row.columns, .factors = row.factors, .numbers_on = row.numbers_on};
    for (const Output exit : kExits) {
      if (has_looseness(row, exit, rules)) numbers.factors[plan::number_index(exit)] = 1;
    }
    const auto same = std::ranges::find_if(families, [&](const plan::Row& other) {
      return other.numbers_on == numbers.numbers_on && other.factors == numbers.factors &&
             other.columns == numbers.columns;
    });
    family_of.push_back(same - families.begin());
    if (same == families.end()) families.push_back(numbers);
    if (families.size() > most) return {};
  }
  return family_of;
}

}  // namespace

std::vector<TradeSharing> TradeSharing::among(const std::vector<plan::Row>& rows, const trading::Terms& terms,
                                              Memory& memory) {
  const std::size_t most_families = std::min(kMostFamilies, rows.size() * terms.spans.size() / kLeastRuns);
  if (terms.rules.route != Route::kBrackets || rows.size() >> (kRankBits - 1) != 0) return {};
  const std::vector<std::size_t> families = find_families(rows, terms.rules, most_families);
  if (families.empty()) return {};
  if (memory.last_kind > std::numeric_limits<std::uint32_t>::max() - kTradeEnds * rows.size()) memory = {};

  std::vector<TradeSharing> sharings(rows.size());
  std::array<std::vector<std::uint32_t>, kTradeEnds> ranks;
  std::array<std::size_t, kTradeEnds + 1> first_tables{};
  for (int ending = 0; ending < kTradeEnds; ++ending) {
    const bool is_used = ending == 0
                             ? std::ranges::adjacent_find(rows, {}, &plan::Row::signals) != rows.end()
                             : std::ranges::any_of(rows, [&](auto& row) { return row.has(kExits[ending - 1]); });
    first_tables[ending + 1] = first_tables[ending];
    if (!is_used) continue;
    std::vector<std::pair<std::size_t, double>> kinds;
    kinds.reserve(rows.size());
    for (const plan::Row& row : rows) {
      const bool is_ranked = ending > 0 && has_looseness(row, kExits[ending - 1], terms.rules);
      kinds.emplace_back(families[kinds.size()], is_ranked ? row.factors[plan::number_index(kExits[ending - 1])] : 0);
    }
    auto [distinct, of_row] = ranks_of(kinds.size(), [&](std::size_t row) { return kinds[row]; });
    ranks[ending] = std::move(of_row);
    first_tables[ending + 1] += std::min(distinct.size(), kMostTables);
  }
  memory.trades.resize(std::max(memory.trades.size(), first_tables.back() * kTableSize));
  for (int ending = 0; ending < kTradeEnds; ++ending) {
    for (std::size_t row = 0; const std::uint32_t rank : ranks[ending]) {
      TradeSharing& sharing = sharings[row++];
      sharing.tables_[ending] = &memory.trades[(first_tables[ending] + rank % kMostTables) * kTableSize];
      sharing.kinds_[ending] = std::uint64_t{memory.last_kind + 1 + rank} << 32;
      if (ending > 0) sharing.looseness_ |= std::uint64_t{rank} << (ending - 1) * kRankBits;
    }
    memory.last_kind += rows.size();
  }
  return sharings;
}

}  // namespace backsweep::cpu
