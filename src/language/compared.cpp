#include "language/compared.h"

#include <algorithm>
#include <array>
#include <set>

#include "language/bounds.h"
#include "language/order.h"
#include "language/reachable.h"

namespace backsweep::language {
namespace {

// More would hide the prices, or leave each pane too little room.
constexpr std::size_t kMostCompared = 12;
constexpr std::size_t kMostComparedPanes = 3;

bool is_comparison(Op op) { return op == Op::kGreater || op == Op::kEqual; }

// The operands of each comparison that the decisions are made of, in the order of writing. An amount or a level counts
// for the conditions that choose it.
std::vector<std::array<ExprId, 2>> comparisons_under(const Graph& graph, std::span<const ExprId> decisions,
                                                     const Spellings& spellings) {
  const std::set<ExprId> seen = reachable_from(decisions, [&](ExprId id) {
    const Expr& expr = graph[id];
    // Under a timeframe a series has other values than it would be drawn with.
    const bool leads_on = expr.is_condition ? !is_comparison(expr.op) && !is_timeframe(expr.op) && expr.op != Op::kOf
                                            : is_bar_by_bar(expr.op) && !spellings.of(id).empty();
    return operands_if(leads_on, expr);
  });
  std::vector<std::array<ExprId, 2>> pairs;
  for (const ExprId id : seen) {
    const Expr& expr = graph[id];
    if (!is_comparison(expr.op) || expr.loop != kNoExpr) continue;
    pairs.push_back({std::min(expr.args[0], expr.args[1]), std::max(expr.args[0], expr.args[1])});
  }
  return pairs;
}

ExprId without_lags(const Graph& graph, ExprId id) {
  while (graph[id].op == Op::kLag) id = graph[id].args[0];
  return id;
}

bool is_series_in(const Graph& graph, ExprId id, SeriesId first, SeriesId last) {
  const Expr& expr = graph[without_lags(graph, id)];
  return expr.op == Op::kSeries && expr.index >= first && expr.index <= last;
}

bool reads_an_account(const Graph& graph, ExprId root) {
  const auto edges = find_edges(graph, {&root, 1});
  const auto is_read = [&](ExprId id) { return id != kNoExpr && graph[id].op == Op::kAccount; };
  return is_read(root) ||
         std::ranges::any_of(edges, [&](const auto& operands) { return std::ranges::any_of(operands, is_read); });
}

class Panes {
 public:
  Panes(const Graph& graph, const Spellings& spellings) : graph_(graph), spellings_(spellings) {}

  void add(ExprId a, ExprId b) {
    if (plots_.size() >= kMostCompared || !(is_drawn(a) || is_drawn(b))) return;
    if (!is_drawn(a) || (is_drawn(b) && find(a) == nullptr && find(b) != nullptr)) std::swap(a, b);
    const bool is_against_price = is_series_in(graph_, b, series::kOpen, series::kClose);
    if (find(a) == nullptr) {
      if (!is_against_price && ++panes_ > kMostComparedPanes) return;
      plots_.push_back({a, spellings_.of(a), spellings_.of(a), true});
    }
    const Plot first = *find(a);
    if (is_against_price) return move(first.pane, kPricePane);
    if (graph_[b].is_constant) {
      move(first.pane, first.pane);
      const auto is_it = [&](const Plot& plot) { return plot.value == b && plot.pane == first.pane; };
      if (first.pane != kPricePane && std::ranges::none_of(plots_, is_it))
        plots_.push_back({b, spellings_.of(b), first.pane});
    } else if (is_drawn(b) && find(b) == nullptr) {
      plots_.push_back({b, spellings_.of(b), first.pane, first.may_join_prices});
    }
  }

  std::vector<Plot> take() && { return std::move(plots_); }

 private:
  // The candles show the prices and the volume already.
  bool is_drawn(ExprId id) const {
    return !graph_[id].is_constant && !is_series_in(graph_, id, series::kOpen, series::kClose) &&
           !is_series_in(graph_, id, series::kHour, series::kFirstExtra - 1) && !spellings_.of(id).empty() &&
           !reads_an_account(graph_, id);
  }

  const Plot* find(ExprId id) const {
    const auto found = std::ranges::find(plots_, id, &Plot::value);
    return found == plots_.end() ? nullptr : &*found;
  }

  // Moving a pane also settles where it belongs.
  void move(const std::string& pane, std::string_view to) {
    for (Plot& plot : plots_) {
      if (plot.pane != pane) continue;
      plot.pane = to;
      plot.may_join_prices = false;
    }
  }

  const Graph& graph_;
  const Spellings& spellings_;
  std::vector<Plot> plots_;
  std::size_t panes_ = 0;
};

}  // namespace

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : text.substr(0, kMaxNameBytes)) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return line;
}

void Spellings::add(ExprId id, Kind kind, std::string_view text) {
  const auto [entry, is_new] = texts_.try_emplace(id);
  if (is_new || kind > entry->second.first) entry->second = {kind, on_one_line(text)};
}

std::string Spellings::of(ExprId id) const { return texts_.contains(id) ? texts_.at(id).second : std::string(); }

std::vector<Plot> compared_series(const Graph& graph, std::span<const ExprId> decisions, const Spellings& spellings) {
  constexpr std::size_t kMostLookedAt = 200;
  std::vector<std::array<ExprId, 2>> pairs = comparisons_under(graph, decisions, spellings);
  pairs.resize(std::min(pairs.size(), kMostLookedAt));
  // A series beside its own past, as in a crossing or a slope, is drawn once.
  for (auto& pair : pairs) {
    for (ExprId& id : pair) {
      const auto has_it_now = [&](const auto& other) { return std::ranges::count(other, without_lags(graph, id)) > 0; };
      if (std::ranges::any_of(pairs, has_it_now)) id = without_lags(graph, id);
    }
  }
  Panes panes(graph, spellings);
  for (const auto& [a, b] : pairs) panes.add(a, b);
  return std::move(panes).take();
}

}  // namespace backsweep::language
