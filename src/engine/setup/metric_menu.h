#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/metrics.h"
#include "backsweep/strategy.h"

namespace backsweep {

/// The metrics that a strategy's rows can have, beside its parameters.
class MetricMenu {
 public:
  /// A list of parameters alone stands for a strategy with no order statement or portfolio, on prices above 0.
  MetricMenu(std::vector<std::string> parameters, bool counts_in_money = false, bool allows_negative = false,
             std::vector<std::vector<std::string>> labels = {});
  /// For a client that has read no data yet. Throws InputError for text that does not parse.
  explicit MetricMenu(const Strategy& strategy);

  const std::vector<std::string>& parameters() const { return parameters_; }
  /// Of the parameter at that place. Empty for one that takes numbers.
  std::vector<std::string> labels(std::size_t parameter) const {
    return parameter < labels_.size() ? labels_[parameter] : std::vector<std::string>();
  }
  /// Of the metrics that no parameter hides.
  std::vector<std::string> names() const;
  /// Of those that are shown by default.
  std::vector<std::string> usual() const;

  /// Throws InputError, at the place `what`, if the metric is hidden or means nothing for these prices.
  void require(Metric metric, std::string_view what) const;
  /// Throws likewise, and for an unknown name. `others` are further names to suggest then, and `name` is none of them.
  Metric find(std::string_view name, std::string_view what, std::span<const std::string> others = {}) const;

 private:
  /// The parameter that hides it, or null.
  const std::string* hider_of(Metric metric) const;

  std::vector<std::string> parameters_;
  bool counts_in_money_ = false;
  bool allows_negative_ = false;
  std::vector<std::vector<std::string>> labels_;
};

/// Whether a parameter of this name would clash with the metric's column, or with one that `--pool` makes of it.
bool names_a_column_of(std::string_view name, const MetricInfo& metric);

/// The same for any column of any result. A parameter of a strategy in our language hides a metric of the account
/// instead.
bool is_column_name(std::string_view name, bool counts_account_metrics);

}  // namespace backsweep
