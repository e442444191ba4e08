#include "research/pool.h"

#include <algorithm>
#include <deque>
#include <functional>

#include "core/column_names.h"
#include "core/spelling.h"
#include "engine/run/row_review.h"
#include "engine/run/sweeper.h"
#include "research/chooser.h"
#include "research/journal.h"
#include "research/search.h"

namespace backsweep::research {
namespace {

// A pooled row is its parameters, `profitable_pct`, the median and the worst of each metric, and last
// any expressions of those.
class PooledRow {
 public:
  explicit PooledRow(const MetricMenu& menu) : menu_(menu), names_(menu.parameters()), first_(names_.size()) {
    names_.emplace_back("profitable_pct");
    for (const MetricInfo& metric : kMetrics) {
      for (const char* prefix : {"median_", "worst_"}) names_.push_back(prefix + std::string(metric.name));
    }
    pooled_end_ = names_.size();
    values_.resize(pooled_end_);
  }

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<double>& values() const { return values_; }
  const Outcome& medians() const { return medians_; }
  std::size_t profitable() const { return first_; }
  std::size_t pooled_end() const { return pooled_end_; }
  std::span<const std::string> pooled_names() const { return std::span(names_).first(pooled_end_).subspan(first_); }
  /// Of a column after `profitable` and before `pooled_end`.
  Metric metric_of(std::size_t column) const { return static_cast<Metric>((column - first_ - 1) / 2); }
  std::size_t median(Metric metric) const { return first_ + 1 + 2 * static_cast<std::size_t>(metric); }

  /// Returns its column, which it adds if need be. A bare metric in it means its median. Throws InputError.
  std::size_t add_expression(const std::string& text, std::string_view option) {
    Objective expression(text, menu_, mention(option), pooled_names());
    if (const auto found = std::ranges::find(names_, expression.name()); found != names_.end())
      return found - names_.begin();
    needs_ = needs_ | expression.needs();
    require([&](std::size_t column) { return expression.formula().reads(column); }, option);
    names_.push_back(expression.name());
    values_.push_back(0);
    expressions_.push_back(std::move(expression));
    return names_.size() - 1;
  }

  /// A bare metric means its median. Throws InputError.
  std::size_t find_sort(const std::string& sort) {
    if (is_expression(sort)) return add_expression(sort, "--sort");
    const std::span<const std::string> pooled = pooled_names();
    const auto found = std::ranges::find(pooled, sort);
    if (found == pooled.end()) return median(menu_.find(sort.empty() ? "sharpe" : sort, mention("--sort"), pooled));
    return first_ + (found - pooled.begin());
  }

  /// Has the metrics of the pooled columns that `is_used` worked out. Throws InputError for one that cannot be.
  void require(const std::function<bool(std::size_t)>& is_used, std::string_view option) {
    for (std::size_t column = first_ + 1; column < pooled_end_; ++column) {
      if (!is_used(column)) continue;
      menu_.require(metric_of(column), mention(option));
      needs_.add(metric_of(column));
    }
  }
  const Needs& needs() const { return needs_; }

  /// The column's value, signed so that higher is better.
  double score(std::size_t column) const {
    const bool is_flipped = column > first_ && column < pooled_end_ && info(metric_of(column)).lower_is_better;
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
      std::sort(outcomes.begin(), outcomes.end(), [&](auto* a, auto* b) {
        return rank_of_score((*a)[metric], each.lower_is_better) < rank_of_score((*b)[metric], each.lower_is_better);
      });
      medians_[metric] = (*outcomes[(count - 1) / 2])[metric] / 2 + (*outcomes[count / 2])[metric] / 2;
      values_[median(metric)] = medians_[metric];
      values_[median(metric) + 1] = (*outcomes.back())[metric];
    }
    for (std::size_t i = 0; i < expressions_.size(); ++i)
      values_[pooled_end_ + i] = expressions_[i].value(values_, medians_);
  }

 private:
  const MetricMenu& menu_;
  std::vector<std::string> names_;
  std::size_t first_;
  std::size_t pooled_end_ = 0;
  std::vector<Objective> expressions_;
  Needs needs_;
  std::vector<double> values_;
  Outcome medians_;
};

// The columns of a PooledRow that are shown: the parameters, the metrics asked for, and the one sorted by.
std::vector<std::size_t> shown_columns(PooledRow& row, const MetricMenu& menu, const Selection& selection,
                                       std::size_t sort) {
  std::vector<std::size_t> columns;
  const auto show = [&](std::size_t column) {
    if (std::find(columns.begin(), columns.end(), column) == columns.end()) columns.push_back(column);
  };
  for (std::size_t column = 0; column <= row.profitable(); ++column) show(column);
  const std::vector<std::string> usual{"sharpe", "return_pct", "max_drawdown_pct", "trades"};
  for (const std::string& name : selection.metrics.empty() ? usual : selection.metrics) {
    if (is_expression(name)) {
      show(row.add_expression(name, "--metrics"));
      continue;
    }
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
        filter_(selection.where, menu, row_.pooled_names()),
        sort_(row_.find_sort(selection.sort)),
        shown_(shown_columns(row_, menu, selection, sort_)),
        collector_({.metrics = {"sharpe"}, .sort = "sharpe", .top = selection.top}, shown_of(row_.names())) {
    row_.require([&](std::size_t column) { return filter_.reads(column); }, "--where");
    // Those of --metrics have passed already.
    row_.require([&](std::size_t column) { return std::ranges::find(shown_, column) != shown_.end(); }, "--sort");
    needs_ = row_.needs() | filter_.needs() | kNeedsCurve;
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
    return rank_of_score(scored[Metric::kSharpe]);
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
  std::vector<Preview> previews;
  previews.reserve(symbols.size());
  for (const Symbol& symbol : symbols) {
    previews.push_back(preview_of(setups.emplace_back(strategy, symbol, options), search, monitor));
  }
  // The menu of a symbol whose prices may be negative is the narrower one.
  const auto negative =
      std::ranges::find_if(setups, [](const Setup& setup) { return setup.market().allows_negative(); });
  const MetricMenu menu = (negative != setups.end() ? *negative : setups.front()).metrics();
  PoolCollector collector(menu, selection);
  const std::uint64_t runs = previews.front().count * symbols.size();
  Sweeper sweeper(setups.front());
  sweeper.settle_backend(previews.front().example, {&previews.front().window, 1}, runs, false, checkpoint);
  Backend& backend = sweeper.backend();
  Journal journal(checkpoint, options.threads);
  std::deque<RowReview> reviews;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const Verifier::Scope scope{previews[i].window, collector.needs(), previews[i].count, selection.verify};
    reviews.emplace_back(setups[i], backend, scope, monitor);
  }

  Meter meter(monitor, Stage::kSweeping, runs);
  const std::uint64_t tried = explore(setups.front(), search, kBatchRows / symbols.size(), meter, [&](Trials& trials) {
    Batch batch = collector.needs().batch(trials.indices.size(), trials.parameters, {});
    std::vector<BatchResult> done;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      batch.windows = {&previews[i].window, 1};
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
  warn_of_empty_objective(selection.sort, pooled);
  std::vector<SweepResult> parts;
  for (RowReview& review : reviews) {
    parts.push_back(sweeper.with_reason(review.finish({.matched = pooled.matched})));
    warn_of_budget(search, tried, parts.back().warnings);
  }
  return parts;
}

}  // namespace backsweep::research
