#include "report/html/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/count.h"
#include "engine/setup/chosen_table.h"

namespace backsweep::html {
namespace {

void check_lengths(const History& history) {
  for (const std::span<const double> values : {history.closes, history.equity, history.held_equity}) {
    if (values.empty() || values.size() == history.time.size()) continue;
    throw InputError("",
                     fmt::format("the report was given {} for {}", count_of(values.size(), "value"),
                                 count_of(history.time.size(), "bar")),
                     "it needs one for each bar that was traded");
  }
}

// Nothing unless the setup has those very bars.
std::optional<Window> window_of(const Setup& setup, const History& history) {
  const Timeline& bars = setup.market().bars();
  const auto begin =
      static_cast<int>(std::ranges::lower_bound(bars.time(), history.time.front()) - bars.time().begin());
  const std::size_t count = history.time.size();
  if (begin + count > bars.time().size() || setup.symbol_names().size() != history.symbols.size()) return {};
  const bool are_same =
      std::ranges::equal(bars.time().subspan(begin, count), history.time) &&
      (history.closes.empty() || std::ranges::equal(bars.values(series::kClose).subspan(begin, count), history.closes));
  return are_same ? std::optional(Window{begin, begin + static_cast<int>(count)}) : std::nullopt;
}

}  // namespace

std::optional<PriceData> data_of(const ReportSubject& subject, std::string_view symbol) {
  if (const auto& all = subject.universe) {
    if (symbol.empty()) return *all;
    const std::optional<std::size_t> place = all->find(symbol);
    return place ? std::optional<PriceData>(all->symbols()[*place]) : std::nullopt;
  }
  for (const Bars& bars : subject.data) {
    if (subject.data.size() == 1 || bars.columns().source == symbol) return bars;
  }
  return {};
}

History::History(const ReportSubject& subject, const RunResult& run, std::span<const double> run_closes,
                 std::string_view symbol)
    : time(run.time),
      closes(run_closes),
      equity(run.equity),
      held_equity(run.buy_and_hold_equity),
      trades(run.trades),
      fills(run.fills),
      returns(run.returns),
      start_equity(run.start_equity),
      figures(run.figures),
      benchmark(run.benchmark),
      symbols(run.symbols),
      order_ids(run.order_ids),
      spans(1) {
  check_lengths(*this);
  if (run.standing.position) open.emplace_back(0, *run.standing.position);
  for (const Standing& own : run.standing.by_symbol) {
    if (own.position) open.emplace_back(std::ranges::lower_bound(symbols, own.symbol) - symbols.begin(), *own.position);
  }
  set_up(subject, symbol, run.row.parameters);
  if (setup) spans.front().window = window;
}

History::History(const ReportSubject& subject, const WalkForwardResult& result)
    : time(result.time),
      closes(result.close),
      equity(result.equity),
      held_equity(result.buy_and_hold_equity),
      trades(result.trades),
      fills(result.fills),
      returns(result.returns),
      start_equity(result.start_equity),
      figures(result.figures),
      benchmark(result.benchmark),
      symbols(result.symbols),
      order_ids(result.order_ids) {
  check_lengths(*this);
  std::vector<Column> choices = result.parameters;
  for (Column& column : choices) {
    std::erase_if(column.values, [](double value) { return std::isnan(value); });
  }
  spans.resize(std::ranges::count(result.folds, true, &Fold::has_choice));
  set_up(subject, "", choices);
  if (!setup) return;
  const Timeline& bars = setup->market().bars();
  const auto bar_at = [&](Time bound) { return std::clamp(bars.first_at(bound), window.begin, window.end); };
  for (auto span = spans.begin(); const Fold& fold : result.folds) {
    if (!fold.has_choice) continue;
    span->window = {bar_at(fold.test_from), bar_at(fold.test_to), true};
    const int before = span->window.begin - window.begin - 1;
    (span++)->cash = money_per_equity() * (before < 0 ? start_equity : equity[before]);
  }
  std::erase_if(spans, [](const ChosenSpan& span) { return span.cash == 0 || span.window.begin == span.window.end; });
}

double History::money_per_equity() const { return setup ? setup->options().trading.starting_cash() / start_equity : 1; }

void History::set_up(const ReportSubject& subject, std::string_view symbol, const std::vector<Column>& choices) {
  const std::optional<PriceData> data = data_of(subject, symbol);
  std::vector<ChosenSpan> all = std::exchange(spans, {});
  if (!data || time.empty() || equity.empty()) return;
  try {
    auto own = std::make_unique<Setup>(subject.strategy, *data, subject.options);
    if (!fit_table(*own, choices))
      own = std::make_unique<Setup>(subject.strategy, *data, options_for_table(*own, choices));
    const std::optional<std::vector<Column>> table = fit_table(*own, choices);
    const std::optional<Window> found = window_of(*own, *this);
    if (!table || !found) return;
    for (const Axis& axis : own->axes()) {
      const auto column = std::ranges::find(*table, axis.name, &Column::name);
      for (std::size_t row = 0; row < all.size(); ++row)
        all[row].parameters.push_back(column == table->end() ? axis.values.front() : column->values.at(row));
    }
    setup = std::move(own);
    window = *found;
    spans = std::move(all);
  } catch (const InputError&) {
    // A caller may describe its result by any strategy and data. The page then draws what the result itself holds.
    return;
  }
}

}  // namespace backsweep::html
