#include "engine/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "backsweep/sweep.h"
#include "engine/large_vector.h"
#include "engine/names.h"
#include "engine/rows.h"

namespace backsweep {
namespace {

// With `top`, rows gather up to twice that and this many more before the worst are dropped.
constexpr std::uint64_t kSpareRows = 1024;

std::vector<Metric> shown_metrics(const std::vector<std::string>& names) {
  std::vector<Metric> metrics;
  for (const MetricInfo& each : kMetrics) {
    if (names.empty() && each.is_default) metrics.push_back(each.metric);
  }
  for (const std::string& name : names) {
    if (std::count(names.begin(), names.end(), name) > 1) {
      throw InputError(fmt::format("--metrics: '{}' is given twice; list it once", name));
    }
    metrics.push_back(parse_metric(name, "--metrics"));
  }
  return metrics;
}

struct Ranked {
  std::uint64_t rank;
  std::size_t row;
  bool operator<(const Ranked& other) const { return rank != other.rank ? rank < other.rank : row < other.row; }
};

template <typename Value>
void gather(std::vector<Value>& values, std::span<const Ranked> order, std::vector<Value>& spare) {
  spare.resize(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) spare[i] = values[order[i].row];
  values.swap(spare);
}

}  // namespace

std::uint64_t rank(Metric metric, const Outcome& outcome) {
  if (std::isnan(outcome[metric])) return std::numeric_limits<std::uint64_t>::max();
  // Adding 0 turns -0 into 0. With the sign bit flipped, and all bits of a negative, doubles order as integers.
  const double value = (info(metric).lower_is_better ? outcome[metric] : -outcome[metric]) + 0.0;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return value < 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

Collector::Collector(const Selection& selection, std::span<const std::string> parameters)
    : metrics_(shown_metrics(selection.metrics)),
      filter_(selection.where, parameters),
      top_(selection.top <= kMaxResultRows ? selection.top : 0) {
  if (selection.shard) kept_.part = {*selection.shard};
  if (selection.top > 0) sort_ = Metric::kSharpe;
  if (!selection.sort.empty()) sort_ = parse_metric(selection.sort, "--sort");
  for (const std::string& name : parameters) kept_.parameters.push_back({name});
  for (const Metric metric : metrics_) kept_.metrics.push_back({std::string(info(metric).name)});
}

bool Collector::needs_curve() const {
  const auto needs = [](Metric metric) { return info(metric).needs_curve; };
  return filter_.needs_curve() || (sort_ && needs(*sort_)) || std::any_of(metrics_.begin(), metrics_.end(), needs);
}

Metric Collector::ranking() const { return sort_.value_or(needs_curve() ? Metric::kSharpe : metrics_.front()); }

void Collector::expect(std::uint64_t combinations) {
  if (top_ > 0 || !filter_.is_empty()) return;
  if (combinations > kMaxResultRows) refuse_rows();
  reserve_large(kept_.index, combinations);
  if (sort_) reserve_large(ranks_, combinations);
  for (std::vector<Column>* columns : {&kept_.parameters, &kept_.metrics}) {
    for (Column& column : *columns) reserve_large(column.values, combinations);
  }
}

bool Collector::add(std::uint64_t index, std::span<const double> parameters, const Outcome& outcome) {
  if (!filter_.passes(parameters, outcome)) return false;
  if (++kept_.matched > kMaxResultRows && top_ == 0) refuse_rows();
  if (sort_) {
    const std::uint64_t own = rank(*sort_, outcome);
    if (worst_top_ && own >= *worst_top_) return true;
    ranks_.push_back(own);
  }
  kept_.index.push_back(index);
  for (std::size_t i = 0; i < parameters.size(); ++i) kept_.parameters[i].values.push_back(parameters[i]);
  for (std::size_t i = 0; i < metrics_.size(); ++i) kept_.metrics[i].values.push_back(outcome[metrics_[i]]);
  if (top_ > 0 && kept_.rows() == 2 * top_ + kSpareRows) {
    keep_best();
    worst_top_ = ranks_.back();
  }
  return true;
}

void Collector::keep_best() {
  std::vector<Ranked> order;
  reserve_large(order, ranks_.size());
  for (std::size_t row = 0; row < ranks_.size(); ++row) order.push_back({ranks_[row], row});
  std::sort(order.begin(), order.end());
  if (top_ > 0 && order.size() > top_) order.resize(top_);

  gather(kept_.index, order, ranks_);  // The ranks are safe in `order`, so their memory can serve as the spare.
  ranks_.resize(order.size());
  for (std::size_t row = 0; row < order.size(); ++row) ranks_[row] = order[row].rank;
  std::vector<double> spare;
  reserve_large(spare, order.size());
  for (std::vector<Column>* columns : {&kept_.parameters, &kept_.metrics}) {
    for (Column& column : *columns) gather(column.values, order, spare);
  }
}

SweepResult Collector::finish() && {
  if (sort_) keep_best();
  if (kept_.part) kept_.part->ranks = std::move(ranks_);
  return std::move(kept_);
}

}  // namespace backsweep
