#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "pine/chart.h"
#include "pine/syntax/tree.h"
#include "pine/values/history.h"

namespace backsweep::pine {

/// All that one translation builds its values with.
class Toolkit {
 public:
  Toolkit(language::Graph& graph, Facts& known, const Chart& data, const Script& script, int bars_late)
      : facts(known), chart(data), version(script.version), delay(bars_late), expressions(graph, script.top->place) {
    for (const std::string& id : facts.order_ids()) values.text(id);
  }

  /// The warning names the present place. Given an expression, it holds only if an order depends on that.
  void warn(std::string_view message, ExprId about = kNoExpr) {
    warnings_.push_back({expressions.place, std::string(message), about});
  }
  /// To be called wherever the script counts ticks.
  void count_ticks() {
    if (!chart.doubt_of_tick.empty()) warn(chart.doubt_of_tick);
  }
  /// Each message once.
  std::vector<std::string> warnings_of(std::span<const ExprId> roots) const {
    const std::vector<ExprId> used = expressions.sources(roots);
    std::set<std::string> said;
    std::vector<std::string> texts;
    for (const auto& [place, message, about] : warnings_) {
      if ((about == kNoExpr || std::ranges::binary_search(used, about)) && said.insert(message).second)
        texts.push_back(place.label(message));
    }
    return texts;
  }

  Facts& facts;
  const Chart& chart;
  int version;
  int delay;  ///< As in a Request.
  Expressions expressions;
  Values values{expressions};
  History history{expressions, values, facts};
  /// Hears the value of each of the script's own expressions, if a page asks for its plots.
  std::function<void(const Node&, const Value&, bool is_in_function)> listener;

 private:
  struct Warning {
    language::TextPlace place;
    std::string message;
    ExprId about;
  };

  std::vector<Warning> warnings_;
};

/// The conditions under which the present statement runs.
struct Guard {
  ExprId runs = kNoExpr;
  ExprId by_inputs = kNoExpr;  ///< Those that are constant in a row.
  /// Those that change from bar to bar, and so decide which bars a history holds. A loop's turns add none.
  ExprId by_bars = kNoExpr;
};

}  // namespace backsweep::pine
