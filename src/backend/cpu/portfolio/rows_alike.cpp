#include "backend/cpu/portfolio/rows_alike.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace backsweep::cpu {

std::vector<std::vector<int>> rows_alike(const plan::PortfolioPlan& plan,
                                         const std::function<std::vector<double>(int)>& key_of) {
  std::map<std::tuple<int, int, std::vector<double>>, std::vector<int>> by_key;
  for (int number = 0; const plan::PortfolioRow& row : plan.rows()) {
    by_key[{row.program, row.order, key_of(number)}].push_back(number);
    ++number;
  }
  std::vector<std::vector<int>> all;
  for (auto& [key, rows] : by_key) {
    // Where the inputs change, the other parameters turn back rather than start again.
    bool is_reversed = false;
    for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
      end = std::find_if(first, rows.end(),
                         [&](int row) { return plan.rows()[row].warm_up != plan.rows()[*first].warm_up; });
      if (std::exchange(is_reversed, !is_reversed)) std::reverse(first, end);
    }
    all.push_back(std::move(rows));
  }
  return all;
}

}  // namespace backsweep::cpu
