#include "report/html/chart/lines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "backsweep/error.h"
#include "core/count.h"
#include "engine/setup/pine_script.h"
#include "engine/setup/refusals.h"
#include "language/constants.h"
#include "pine/plots.h"
#include "report/html/chart/panes.h"
#include "report/html/chart/replay.h"

namespace backsweep::html {
namespace {

// Each fold of a walk-forward has lines of its own, and each of those is worked out over all the bars.
constexpr double kMostPlottedValues = 5e8;

language::Drawing drawing_of(const Setup& setup) {
  const Strategy& strategy = setup.strategy();
  try {
    if (!setup.program().pine) {
      language::Drawing drawing;
      setup.with_compile_options(setup.options().delay, [&](const CompileOptions& known) {
        drawing = language::compile_drawing({strategy.name, strategy.text}, known);
      });
      return drawing;
    }
    pine::Plots plots;
    Options options = setup.options();
    compile_pine(strategy, {}, setup.universe().symbols().front(), setup.market(), options, &plots);
    return std::move(plots.drawing);
  } catch (const InputError& error) {
    const std::string_view why = error.what();
    return {.trading = setup.program(),
            .notes = {fmt::format("The plots are left out: {}", why.substr(0, why.find('\n')))}};
  }
}

// Throws InputError if the data or the parameters do not suit the plot.
void work_out(const language::ReadyPlot& plot, const Program& program, const History& history,
              std::span<const History::ChosenSpan> spans, const std::vector<SymbolBars>& symbol_bars,
              const std::vector<LastBars>& candles, ChartLine& line) {
  const Setup& setup = *history.setup;
  refuse_missing_data(setup, program);
  const Job job{program, setup.market(), setup.options().trading, Precision::kF64, Route::kSignals, setup.joint()};
  const std::unique_ptr<Backend> backend = make_cpu_backend(setup.options().threads);
  for (const History::ChosenSpan& span : spans) {
    const std::vector<double> values = backend->evaluate(job, span.parameters);
    const int shift = shift_of(plot, span.parameters);
    for (std::size_t symbol = 0, first = 0; symbol < symbol_bars.size(); first += symbol_bars[symbol++].bars->size()) {
      fill_line(line.values[symbol], symbol_bars[symbol], candles[symbol], span.window, shift,
                [&](int bar) { return values[first + bar]; });
    }
  }
}

bool is_blank(const ChartLine& line) {
  const auto is_known = [](double value) { return std::isfinite(value); };
  return std::ranges::none_of(line.values, [&](const auto& own) { return std::ranges::any_of(own, is_known); });
}

}  // namespace

ChartLine blank_line(std::string title, std::string pane, std::string_view style,
                     const std::vector<LastBars>& candles) {
  ChartLine line{std::move(title), std::move(pane), style};
  for (const LastBars& own : candles) line.values.emplace_back(own.size(), std::nan(""));
  return line;
}

int shift_of(const language::ReadyPlot& plot, std::span<const double> parameters) {
  if (!plot.shift) return 0;
  Constants constants(*plot.shift);
  constants.bind(parameters);
  const double shift = constants.value(plot.shift->shown);
  return std::isnan(shift) ? 0 : static_cast<int>(std::clamp(shift, -1e9, 1e9));
}

ChartLines chart_lines(const History& history, const std::vector<SymbolBars>& symbol_bars,
                       const std::vector<LastBars>& candles) {
  constexpr std::array<std::string_view, 6> kStyles{"line", "steps", "bars", "dots", "marks", "marks above"};
  language::Drawing drawing = drawing_of(*history.setup);
  double values = 1;
  for (const SymbolBars& own_bars : symbol_bars)
    values += static_cast<double>(drawing.lines.size()) * own_bars.bars->size();
  const auto most_spans = static_cast<std::size_t>(std::max(1.0, kMostPlottedValues / values));
  const auto spans = std::span(history.spans).last(std::min(most_spans, history.spans.size()));
  if (spans.size() < history.spans.size()) {
    drawing.notes.push_back(fmt::format("Thinned: the plots are drawn in the last {} of {}.", with_commas(spans.size()),
                                        count_of(history.spans.size(), "fold")));
  }

  std::vector<ChartLine> lines;
  std::vector<std::string> blank;
  for (const language::ReadyPlot& ready : drawing.lines) {
    const language::Plot& plot = ready.plot;
    ChartLine& line =
        lines.emplace_back(blank_line(plot.title, plot.pane, kStyles.at(static_cast<int>(plot.style)), candles));
    line.may_join_prices = plot.may_join_prices;
    line.colour = plot.colour;
    if (!ready.alone) continue;
    try {
      work_out(ready, *ready.alone, history, spans, symbol_bars, candles, line);
      if (is_blank(line) && !drawing.is_guessed) blank.push_back(plot.title);
    } catch (const InputError& error) {
      drawing.leave_out(plot, error.what());
    }
  }
  if (!blank.empty())
    drawing.notes.push_back(fmt::format("With no value at any bar, and so not drawn: {}.", fmt::join(blank, "; ")));
  replay(history, symbol_bars, candles, drawing, lines);
  std::erase_if(lines, is_blank);
  join_prices(symbol_bars, candles, lines);
  return {std::move(lines), drawing.is_guessed, std::move(drawing.notes)};
}

}  // namespace backsweep::html
