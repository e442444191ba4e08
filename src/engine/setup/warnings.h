#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsweep/results.h"
#include "engine/setup/input_warnings.h"
#include "engine/setup/setup.h"

namespace backsweep {

/// What a trader should be told about these rows.
std::vector<std::string> row_warnings(const SweepResult& result, const Findings& findings);

// A client that makes up the combinations itself removes these two.
std::string no_match_warning();
std::string pine_ruin_warning();
/// For the trades of a portfolio.
void warn_of_entries_past_margin(std::span<const Trade> trades, std::vector<std::string>& warnings);
/// For a table of `chosen` combinations, if `require` dropped some.
std::optional<std::string> dropped_rows_warning(const SweepResult& result, std::uint64_t chosen);

/// False for any metric of daily returns in a window of only a few days.
bool can_rank(const Setup& setup, const Window& window, const MetricSet& metrics);
/// What to say of such a window, which `source` sets.
std::string few_days_problem(std::string_view ranking, std::string_view source);

/// The input's warnings, those about the options, and last the rows'.
std::vector<std::string> sweep_warnings(const Setup& setup, const SweepResult& result, const Findings& findings);

}  // namespace backsweep
