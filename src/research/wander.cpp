#include "research/wander.h"

#include <algorithm>
#include <cmath>

namespace backsweep::research {

std::vector<Wander> wander_of(const std::vector<Axis>& axes, const std::vector<Column>& chosen) {
  std::vector<Wander> all;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::vector<double>& axis = axes[i].values;
    std::vector<double> values = chosen[i].values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (axis.size() < 2 || values.empty()) continue;
    const auto place = [&](double value) {
      return std::count_if(axis.begin(), axis.end(), [&](double other) { return other < value; });
    };
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    Wander wander{axes[i].name, *lowest, *highest};
    for (std::size_t fold = 1; fold < values.size(); ++fold) {
      wander.changes += values[fold] != values[fold - 1] ? 1 : 0;
      wander.mean_move_pct += 100.0 * std::abs(place(values[fold]) - place(values[fold - 1])) / (axis.size() - 1);
    }
    wander.mean_move_pct = values.size() > 1 ? wander.mean_move_pct / (values.size() - 1) : std::nan("");
    if (!axes[i].labels.empty()) wander.lowest = wander.highest = wander.mean_move_pct = std::nan("");
    all.push_back(wander);
  }
  return all;
}

}  // namespace backsweep::research
