#include "engine/select/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backsweep/sweep.h"
#include "core/column_names.h"
#include "core/large_vector.h"
#include "core/parallel.h"
#include "core/spelling.h"
#include "engine/select/rows.h"
#include "engine/setup/names.h"

namespace backsweep {
namespace {

// With `top`, rows gather up to twice that and this many more before the worst are dropped.
constexpr std::uint64_t kSpareRows = 1024;

std::optional<Objective> sort_of(const Selection& selection, const MetricMenu& menu) {
  if (!selection.sort.empty()) return Objective(selection.sort, menu, mention("--sort"));
  return selection.top > 0 ? std::optional(Objective(Metric::kSharpe)) : std::nullopt;
}

std::vector<Objective> shown_metrics(const std::vector<std::string>& names, const MetricMenu& menu) {
  std::vector<Objective> metrics;
  for (const std::string& name : names) {
    Objective metric(name, menu, mention("--metrics"));
    if (std::ranges::find(metrics, metric.name(), &Objective::name) != metrics.end()) {
      throw InputError(mention("--metrics"), fmt::format("'{}' is given twice", metric.name()), "list it once");
    }
    metrics.push_back(std::move(metric));
  }
  return metrics;
}

}  // namespace

std::vector<std::string> shown_names(const Selection& selection, const MetricMenu& menu) {
  std::vector<std::string> names = selection.metrics.empty() ? menu.usual() : selection.metrics;
  const std::string sort = one_line(selection.sort);
  if (is_expression(sort) && std::ranges::find(names, sort, one_line) == names.end()) names.push_back(sort);
  return names;
}

Collector::Collector(const Selection& selection, const MetricMenu& menu)
    : sort_(sort_of(selection, menu)),
      metrics_(shown_metrics(shown_names(selection, menu), menu)),
      filter_(selection.where, menu),
      top_(selection.top <= kMaxResultRows ? selection.top : 0),
      sink_(selection.sink) {
  if (sort_) refuse_sink(selection);
  if (selection.shard) kept_.part = {*selection.shard};
  for (const std::string& name : menu.parameters())
    kept_.parameters.push_back({.name = name, .labels = menu.labels(kept_.parameters.size())});
  for (const Objective& metric : metrics_) kept_.metrics.push_back({metric.name()});
}

Needs Collector::needs() const {
  MetricSet used = sort_ ? sort_->metrics() : MetricSet();
  for (const Objective& metric : metrics_) used.bits |= metric.metrics().bits;
  return filter_.needs() | Needs::of(used);
}

std::vector<Column> Collector::shown(const Outcome& outcome, std::span<const double> parameters) const {
  std::vector<Column> columns;
  columns.reserve(metrics_.size());
  for (const Objective& metric : metrics_) {
    const bool is_known = !parameters.empty() || !metric.formula().reads_columns();
    columns.push_back({metric.name(), {is_known ? metric.value(parameters, outcome) : std::nan("")}});
  }
  return columns;
}

Objective Collector::ranking() const {
  return sort_.value_or(needs_curve() ? Objective(Metric::kSharpe) : metrics_.front());
}

void Collector::expect(std::uint64_t combinations) {
  if (top_ > 0 || sink_ || !filter_.is_empty()) return;
  if (combinations > kMaxResultRows) refuse_rows();
  reserve_large(kept_.index, combinations);
  if (sort_) reserve_large(ranks_, combinations);
  for (std::vector<Column>* columns : {&kept_.parameters, &kept_.metrics}) {
    for (Column& column : *columns) reserve_large(column.values, combinations);
  }
}

bool Collector::add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome) {
  if (!filter_.passes(parameters, outcome)) return false;
  ++kept_.matched;
  if (kept_.rows() >= kMaxResultRows && top_ == 0) refuse_rows();
  if (sort_) {
    const std::uint64_t own = sort_->rank(parameters, outcome);
    if (worst_top_ && own >= *worst_top_) return true;
    ranks_.push_back(own);
  }
  kept_.index.push_back(index);
  for (std::size_t i = 0; i < parameters.size(); ++i) kept_.parameters[i].values.push_back(parameters[i]);
  for (std::size_t i = 0; i < metrics_.size(); ++i)
    kept_.metrics[i].values.push_back(metrics_[i].value(parameters, outcome));
  if (top_ > 0 && kept_.rows() >= 2 * top_ + kSpareRows) drop_worst();
  return true;
}

std::size_t Collector::add_places(std::size_t rows, int threads) {
  const std::size_t first = kept_.rows(), width = kept_.parameters.size();
  kept_.matched += rows;
  // Most of this is the first touch of their pages.
  in_parallel(width + metrics_.size() + 1, threads, [&](std::size_t column) {
    if (column < width) return kept_.parameters[column].values.resize(first + rows);
    if (column - width < metrics_.size()) return kept_.metrics[column - width].values.resize(first + rows);
    kept_.index.resize(first + rows);
    if (sort_) ranks_.resize(first + rows);
  });
  return first;
}

void Collector::put(std::size_t place, std::uint64_t index, std::span<const double> parameters,
                    const Outcome& outcome) {
  kept_.index[place] = index;
  if (sort_) ranks_[place] = sort_->rank(parameters, outcome);
  for (std::size_t i = 0; i < parameters.size(); ++i) kept_.parameters[i].values[place] = parameters[i];
  for (std::size_t i = 0; i < metrics_.size(); ++i)
    kept_.metrics[i].values[place] = metrics_[i].value(parameters, outcome);
}

std::vector<Collector::Ranked> Collector::ranked() const {
  std::vector<Ranked> order;
  reserve_large(order, ranks_.size());
  for (std::size_t row = 0; row < ranks_.size(); ++row) order.push_back({ranks_[row], row});
  return order;
}

void Collector::keep(std::span<const Ranked> order) {
  const auto gather = [&](auto& values, auto& spare) {
    spare.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) spare[i] = values[order[i].row];
    values.swap(spare);
  };
  gather(kept_.index, ranks_);  // The ranks are safe in `order`, so their memory can serve as the spare.
  ranks_.resize(order.size());
  for (std::size_t row = 0; row < order.size(); ++row) ranks_[row] = order[row].rank;
  std::vector<double> spare;
  reserve_large(spare, order.size());
  for (std::vector<Column>* columns : {&kept_.parameters, &kept_.metrics}) {
    for (Column& column : *columns) gather(column.values, spare);
  }
}

void Collector::drop_worst() {
  if (top_ == 0 || kept_.rows() <= top_) return;
  std::vector<Ranked> order = ranked();
  std::nth_element(order.begin(), order.begin() + (top_ - 1), order.end());
  const Ranked worst = order[top_ - 1];
  order.clear();
  for (std::size_t row = 0; row < ranks_.size(); ++row) {
    if (const Ranked own{ranks_[row], row}; !(worst < own)) order.push_back(own);
  }
  worst_top_ = worst.rank;
  carried_ = std::count_if(order.begin(), order.end(), [&](const Ranked& kept) { return kept.row < carried_; });
  keep(order);
}

void Collector::pass_on_if_full() {
  if (!sink_ || kept_.rows() < kBatchRows) return;
  pass_on(kept_, sink_);
  carried_ = 0;
}

void Collector::carry(CheckpointRecord& record) {
  if (!record.is_reading() || kept_.rows() >= 2 * top_) drop_worst();
  record.carry(kept_.matched);
  record.carry_from(carried_, kept_.index);
  const auto carry_column = [&](auto& values) {
    record.carry_from(carried_, values);
    if (values.size() != kept_.rows()) refuse_contents();
  };
  if (sort_) carry_column(ranks_);
  for (std::vector<Column>* columns : {&kept_.parameters, &kept_.metrics}) {
    for (Column& column : *columns) carry_column(column.values);
  }
  carried_ = kept_.rows();
}

SweepResult Collector::finish() && {
  if (sort_) {
    std::vector<Ranked> order = ranked();
    std::sort(order.begin(), order.end());
    keep(std::span(order).first(top_ > 0 ? std::min<std::size_t>(top_, order.size()) : order.size()));
  }
  if (kept_.part) kept_.part->ranks = std::move(ranks_);
  return std::move(kept_);
}

}  // namespace backsweep
