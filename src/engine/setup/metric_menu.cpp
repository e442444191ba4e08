#include "engine/setup/metric_menu.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "language/syntax.h"

namespace backsweep {

bool names_a_column_of(std::string_view name, const MetricInfo& metric) {
  if (!name.ends_with(metric.name)) return false;
  name.remove_suffix(metric.name.size());
  return name.empty() || name == "median_" || name == "worst_";
}

bool is_column_name(std::string_view name, bool counts_account_metrics) {
  constexpr auto kOthers =
      std::to_array<std::string_view>({"symbol", "plateau", "profitable_pct", "fold", "trials", "sample_days",
                                       "is_real", "verdict", "train_from", "train_to", "test_from", "test_to"});
  const auto clashes = [&](const MetricInfo& metric) {
    return (counts_account_metrics || !metric.needs_account) && names_a_column_of(name, metric);
  };
  return std::ranges::find(kOthers, name) != kOthers.end() || std::ranges::any_of(kMetrics, clashes);
}

MetricMenu::MetricMenu(std::vector<std::string> parameters, bool counts_in_money, bool allows_negative,
                       std::vector<std::vector<std::string>> labels)
    : parameters_(std::move(parameters)),
      counts_in_money_(counts_in_money),
      allows_negative_(allows_negative),
      labels_(std::move(labels)) {}

MetricMenu::MetricMenu(const Strategy& strategy) {
  // A script's parameters are the inputs that are given values, and none of them hides a metric.
  counts_in_money_ = strategy.is_pine();
  if (counts_in_money_) return;
  const Source source{strategy.name, strategy.text};
  const language::Script script = language::parse_strategy(source);
  for (const language::Statement& statement : script.statements) {
    if (statement.kind == language::Statement::Kind::kParam) parameters_.emplace_back(statement.name);
    counts_in_money_ |=
        statement.kind == language::Statement::Kind::kOrder || statement.kind == language::Statement::Kind::kPortfolio;
  }
}

const std::string* MetricMenu::hider_of(Metric metric) const {
  const auto found =
      std::ranges::find_if(parameters_, [&](const std::string& name) { return names_a_column_of(name, info(metric)); });
  return info(metric).needs_account && found != parameters_.end() ? &*found : nullptr;
}

std::vector<std::string> MetricMenu::names() const {
  std::vector<std::string> names;
  for (const MetricInfo& each : kMetrics) {
    if (hider_of(each.metric) == nullptr) names.emplace_back(each.name);
  }
  return names;
}

std::vector<std::string> MetricMenu::usual() const {
  std::vector<std::string> names;
  for (const MetricInfo& each : kMetrics) {
    // A sum of percentages misleads where trades differ in size.
    const Metric metric = each.metric == Metric::kPnlPct && counts_in_money_ ? Metric::kProfit : each.metric;
    if (each.is_default && hider_of(metric) == nullptr) names.emplace_back(info(metric).name);
  }
  return names;
}

void MetricMenu::require(Metric metric, std::string_view what) const {
  if (const std::string* parameter = hider_of(metric)) {
    throw InputError(what, fmt::format("the parameter '{}' hides the metric {}", *parameter, info(metric).name),
                     "rename the parameter to use the metric");
  }
  if (allows_negative_ && (metric == Metric::kPnlPct || metric == Metric::kAvgTradePct)) {
    throw InputError(
        what, spell("{} is a percentage of price, which means nothing with `--allow-negative`", info(metric).name),
        metric == Metric::kPnlPct ? "use profit" : "use expectancy");
  }
}

Metric MetricMenu::find(std::string_view name, std::string_view what, std::span<const std::string> others) const {
  std::vector<std::string> known;
  known.reserve(kMetricCount + others.size());
  for (const MetricInfo& each : kMetrics) known.emplace_back(each.name);
  known.insert(known.end(), others.begin(), others.end());
  const Metric metric = kMetrics.at(find_name(name, known, what, "metric")).metric;
  require(metric, what);
  return metric;
}

}  // namespace backsweep
