#include "research/pool.h"

#include <algorithm>
#include <deque>

#include "core/spelling.h"
#include "engine/run/row_review.h"
#include "engine/run/sweeper.h"
#include "research/chooser.h"
#include "research/journal.h"
#include "research/search.h"

namespace backsweep::research {
namespace {

// A pooled row is its parameters, `profitable_pct`, and the median and the worst of each metric.
class PooledRow {
 public:
  explicit PooledRow(const MetricMenu& menu) : menu_(menu), names_(menu.parameters()), first_(names_.size()) {
    names_.emplace_back("profitable_pct");
    for (const MetricInfo& metric : kMetrics) {
      for (const char* prefix : {"median_", "worst_"}) names_.push_back(prefix + std::string(metric.name));
    }
    values_.resize(names_.size());
  }

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<double>& values() const { return values_; }
  const Outcome& medians() const { return medians_; }
  std::size_t profitable() const { return first_; }
  /// Of a column after `profitable`.
  Metric metric_of(std::size_t column) const { return static_cast<Metric>((column - first_ - 1) / 2); }
  std::size_t median(Metric metric) const { return first_ + 1 + 2 * static_cast<std::size_t>(metric); }

  /// A bare metric means its median. Throws InputError.
  std::size_t find_sort(const std::string& sort) const {
    const std::span<const std::string> pooled = std::span(names_).subspan(first_);
    if (const auto found = std::ranges::find(pooled, sort); found != pooled.end())
      return first_ + (found - pooled.begin());
    return median(menu_.find(sort.empty() ? "sharpe" : sort, mention("--sort"), pooled));
  }

  /// The column's value, signed so that higher is better.
  double score(std::size_t column) const {
    const bool is_flipped = column > first_ && info(metric_of(column)).lower_is_better;
    return is_flipped ? -values_[column] : values_[column];
  }

  // An empty metric counts as the worst, so that a row cannot shine by trading on one symbol alone.
  void set(std::span<const double> parameters, std::vector<const Outcome*> outcomes, const Needs& needs) {
    std::copy(parameters.begin(), parameters.end(), values_.begin());
    const auto gains = [](const Outcome* outcome) { return (*outcome)[Metric::kReturnPct] > 0; };
    const std::size_t count = outcomes.size();
    values_[first_] = 100.0 * std::count_if(outcomes.begin(), outcomes.end(), gains) / count;
    for (const MetricInfo& each : kMetrics) {
      const Metric metric = each.metric;
      if (!needs.cover(metric)) continue;
      std::sort(outcomes.begin(), outcomes.end(),
                [&](auto* a, auto* b) { return rank(metric, *a) < rank(metric, *b); });
      medians_[metric] = (*outcomes[(count - 1) / 2])[metric] / 2 + (*outcomes[count / 2])[metric] / 2;
      values_[median(metric)] = medians_[metric];
      values_[median(metric) + 1] = (*outcomes.back())[metric];
    }
  }

 private:
  const MetricMenu& menu_;
  std::vector<std::string> names_;
  std::size_t first_;
  std::vector<double> values_;
  Outcome medians_;
};

// The columns of a PooledRow that are shown: the parameters, the metrics asked for, and the one sorted by.
std::vector<std::size_t> shown_columns(const PooledRow& row, const MetricMenu& menu, const Selection& selection,
                                       std::size_t sort) {
  std::vector<std::size_t> columns;
  const auto show = [&](std::size_t column) {
    if (std::find(columns.begin(), columns.end(), column) == columns.end()) columns.push_back(column);
  };
  for (std::size_t column = 0; column <= row.profitable(); ++column) show(column);
  const std::vector<std::string> usual{"sharpe", "return_pct", "max_drawdown_pct", "trades"};
  for (const std::string& name : selection.metrics.empty() ? usual : selection.metrics) {
    const std::size_t median = row.median(menu.find(name, mention("--metrics")));
    show(median);
    show(median + 1);
  }
  show(sort);
  return columns;
}

// Keeps the best pooled rows. To the Collector, a row's columns are all parameters and its score is a Sharpe ratio.
class PoolCollector {
 public:
  /// The menu must outlive it.
  PoolCollector(const MetricMenu& menu, const Selection& selection)
      : row_(menu),
        filter_(selection.where, menu, std::span(row_.names()).subspan(row_.profitable())),
        sort_(row_.find_sort(selection.sort)),
        shown_(shown_columns(row_, menu, selection, sort_)),
        collector_({.metrics = {"sharpe"}, .sort = "sharpe", .top = selection.top}, shown_of(row_.names())),
        needs_(filter_.needs() | kNeedsCurve) {
    for (std::size_t column = row_.profitable() + 1; column < row_.names().size(); ++column) {
      const bool is_filtered = filter_.reads(column);
      if (!is_filtered && std::ranges::find(shown_, column) == shown_.end()) continue;
      // Those of --metrics have passed already.
      menu.require(row_.metric_of(column), mention(is_filtered ? "--where" : "--sort"));
      needs_.add(row_.metric_of(column));
    }
  }

  const Needs& needs() const { return needs_; }

  /// Returns the row's rank, if it passes `where`.
  std::optional<std::uint64_t> add(std::uint64_t index, std::span<const double> parameters,
                                   const std::vector<const Outcome*>& outcomes) {
    row_.set(parameters, outcomes, needs_);
    if (!filter_.passes(row_.values(), row_.medians())) return std::nullopt;
    Outcome scored;
    scored[Metric::kSharpe] = row_.score(sort_);
    collector_.add(index, shown_of(row_.values()), scored);
    return rank(Metric::kSharpe, scored);
  }

  SweepResult finish() && {
    SweepResult rows = std::move(collector_).finish();
    const auto first_metric = rows.parameters.begin() + row_.profitable();
    rows.metrics.assign(std::make_move_iterator(first_metric), std::make_move_iterator(rows.parameters.end()));
    rows.parameters.resize(row_.profitable());
    return rows;
  }

 private:
  template <typename Value>
  std::vector<Value> shown_of(const std::vector<Value>& all) const {
    std::vector<Value> shown;
    shown.reserve(shown_.size());
    for (const std::size_t column : shown_) shown.push_back(all[column]);
    return shown;
  }

  PooledRow row_;
  Filter filter_;
  std::size_t sort_;
  std::vector<std::size_t> shown_;
  Collector collector_;
  Needs needs_;
};

}  // namespace

std::vector<SweepResult> pool(const Strategy& strategy, const std::vector<Symbol>& symbols, const Options& options,
                              const Selection& selection, const Search& search, const Monitor& monitor,
                              Checkpoint* checkpoint, SweepResult& pooled) {
  if (selection.sort == kPlateau) {
    throw InputError("", spell("`--sort plateau` does not work with `--pool`"),
                     "sort by a median or a worst, such as worst_sharpe");
  }
  std::deque<Setup> setups;
  std::vector<Outlook> outlooks;
  outlooks.reserve(symbols.size());
  for (const Symbol& symbol : symbols) {
    outlooks.push_back(look_ahead(setups.emplace_back(strategy, symbol, options), search, monitor));
  }
  // The menu of a symbol whose prices may be negative is the narrower one.
  const auto negative =
      std::ranges::find_if(setups, [](const Setup& setup) { return setup.market().allows_negative(); });
  const MetricMenu menu = (negative != setups.end() ? *negative : setups.front()).metrics();
  PoolCollector collector(menu, selection);
  const std::uint64_t runs = outlooks.front().count * symbols.size();
  Sweeper sweeper(setups.front());
  sweeper.settle_backend(outlooks.front().example, {&outlooks.front().window, 1}, runs, false, checkpoint);
  Backend& backend = sweeper.backend();
  Journal journal(checkpoint, options.threads);
  std::deque<RowReview> reviews;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const Verifier::Scope scope{outlooks[i].window, collector.needs(), outlooks[i].count, selection.verify};
    reviews.emplace_back(setups[i], backend, scope, monitor);
  }

  Meter meter(monitor, Stage::kSweeping, runs);
  const std::uint64_t tried = explore(setups.front(), search, kBatchRows / symbols.size(), meter, [&](Trials& trials) {
    Batch batch = collector.needs().batch(trials.indices.size(), trials.parameters, {});
    std::vector<BatchResult> done;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      batch.windows = {&outlooks[i].window, 1};
      done.push_back(journal.run(backend, setups[i].job(), batch, meter, i));
    }
    std::vector<const Outcome*> outcomes(symbols.size());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t i = 0; i < symbols.size(); ++i) outcomes[i] = &done[i].outcomes[row];
      const auto own = collector.add(trials.indices[row], batch.row(row), outcomes);
      trials.ranks[row] = own.value_or(kWorstRank);
      for (std::size_t i = 0; i < symbols.size(); ++i) reviews[i].add(batch.row(row), *outcomes[i], own);
    }
  });
  pooled = std::move(collector).finish();
  for (std::size_t i = 0; i < pooled.parameters.size(); ++i) pooled.parameters[i].labels = menu.labels(i);
  pooled.combinations = tried;
  std::vector<SweepResult> parts;
  for (RowReview& review : reviews) {
    parts.push_back(sweeper.with_reason(review.finish({.matched = pooled.matched})));
    warn_of_budget(search, tried, parts.back().warnings);
  }
  return parts;
}

}  // namespace backsweep::research
