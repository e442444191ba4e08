#include "report/html/chart/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "backend/reference/portfolio.h"
#include "backend/reference/simulator.h"
#include "backsweep/error.h"
#include "core/count.h"
#include "engine/setup/refusals.h"
#include "report/html/chart/levels.h"

namespace backsweep::html {
namespace {

// The reference sums each window afresh, and keeps the past of whatever a window reads. A step is a window's term.
constexpr double kMostReplaySteps = 2e10;
constexpr double kMostKeptValues = 2e8;
constexpr double kStepsOfABar = 400;
constexpr double kStepsOfAnOperation = 10;

constexpr std::array kLevelLines{
    std::tuple{"stop", "stop", &Levels::stop}, std::tuple{"target", "target", &Levels::target},
    std::tuple{"entry order", "entry", &Levels::entry_above}, std::tuple{"entry order", "entry", &Levels::entry_below}};

// Infinite if it would need too much memory.
double steps_of(const Program& program, std::span<const double> parameters, double bars) {
  Constants constants(program);
  constants.bind(parameters);
  double steps = kStepsOfAnOperation * static_cast<double>(program.exprs.size());
  std::set<ExprId> kept;
  for (const ExprId id : program.decisions()) kept.insert(id);
  for (ExprId id = 0; id < std::ssize(program.exprs); ++id) {
    const Op op = program.exprs[id].op;
    if (!looks_back(op)) continue;
    kept.insert(program.exprs[id].args[0]);
    if (op != Op::kLag && op != Op::kEma && op != Op::kRma) steps += std::min<double>(constants.length(id), bars);
  }
  if (bars * static_cast<double>(kept.size()) > kMostKeptValues) return HUGE_VAL;
  return bars * (kStepsOfABar + (program.reads_account() ? 2 : 1) * steps);
}

class Replay {
 public:
  Replay(const History& history, const std::vector<SymbolBars>& symbol_bars, const std::vector<LastBars>& candles,
         const language::Drawing& drawing, std::vector<ChartLine>& lines)
      : history_(history), symbol_bars_(symbol_bars), candles_(candles), drawing_(drawing), lines_(lines) {
    for (const language::ReadyPlot& plot : drawing.lines) {
      if (!plot.alone) watched_.push_back(plot.in_trading);
    }
    for (const auto& [title, style, level] : kLevelLines)
      lines.push_back(blank_line(title, std::string(language::kPricePane), style, candles));
  }

  bool is_needed() const { return !watched_.empty() || has_levels(drawing_.trading); }

  /// Returns false, and draws nothing, unless it makes the history's trades.
  bool run(const History::ChosenSpan& span) {
    const Setup& setup = *history_.setup;
    Job job{drawing_.trading, setup.market(), setup.options().trading, Precision::kF64, Route::kSignals, setup.joint()};
    if (span.cash) job.rules.cash = span.cash;
    if (job.joint == nullptr) {
      reference::Signals signals(job, span.parameters, {}, nullptr, watched_);
      return run(job, span, signals, [&](std::size_t /*symbol*/) -> const reference::Signals& { return signals; });
    }
    reference::JointSignals signals(job, span.parameters, {}, watched_);
    return run(job, span, signals, [&](std::size_t symbol) -> const reference::Signals& { return signals[symbol]; });
  }

 private:
  struct Found {
    int symbol;
    std::size_t candle;
    Levels levels;
  };

  template <typename AllSignals, typename SignalsOf>
  bool run(const Job& job, const History::ChosenSpan& span, AllSignals& signals, const SignalsOf& signals_of) {
    std::vector<Ending> before(symbol_bars_.size());
    std::vector<Found> found;
    const auto observe = [&](int symbol, int bar, const Ending& ending) {
      const LastBars& own = candles_[symbol];
      if (const auto candle = std::ranges::lower_bound(own, bar); candle != own.end() && *candle == bar) {
        found.push_back({symbol, static_cast<std::size_t>(candle - own.begin()),
                         levels_in_bar(history_.setup->job_of(symbol), bar, before[symbol], fills_in(symbol, bar))});
      }
      before[symbol] = ending;
    };
    if (!are_the_same(reference::simulate(job, signals, span.window, observe).trades, span.window)) return false;
    for (const auto& [symbol, candle, levels] : found) {
      for (std::size_t kind = 0; kind < kLevelLines.size(); ++kind)
        lines_[drawing_.lines.size() + kind].values[symbol][candle] = levels.*std::get<2>(kLevelLines.at(kind));
    }
    for (std::size_t symbol = 0; symbol < symbol_bars_.size(); ++symbol) fill_plots(symbol, signals_of(symbol), span);
    return true;
  }

  void fill_plots(std::size_t symbol, const reference::Signals& signals, const History::ChosenSpan& span) {
    const int last = symbol_bars_[symbol].bar_at(span.window.end - history_.window.begin - 1);
    for (auto line = lines_.begin(); const language::ReadyPlot& plot : drawing_.lines) {
      std::vector<double>& values = (line++)->values[symbol];
      if (plot.alone) continue;
      const int first = signals.first_bar(plot.in_trading);
      fill_line(
          values, symbol_bars_[symbol], candles_[symbol], span.window, shift_of(plot, span.parameters),
          [&](int bar) { return bar >= first && bar <= last ? signals.at(plot.in_trading, bar).value : std::nan(""); });
    }
  }

  std::vector<FilledOrder> fills_in(int symbol, int bar) const {
    const SymbolBars& own_bars = symbol_bars_[symbol];
    const int time = (own_bars.listing != nullptr ? own_bars.listing->time_of(bar) : bar) - own_bars.first_time;
    std::vector<FilledOrder> own;
    std::ranges::copy_if(std::ranges::equal_range(history_.fills, time, {}, &FilledOrder::bar), std::back_inserter(own),
                         [&](const FilledOrder& fill) { return fill.symbol == symbol; });
    return own;
  }

  bool are_the_same(const std::vector<Trade>& again, const Window& span) const {
    const auto print = [](const Trade& trade, int start) {
      return trade_fingerprint(trade.side, start + trade.entry_bar, start + trade.exit_bar, trade.symbol);
    };
    const int start = history_.window.begin;
    std::uint64_t difference = 0;
    for (const Trade& trade : again) difference += print(trade, 0);
    for (const Trade& trade : history_.trades) {
      if (start + trade.entry_bar >= span.begin && start + trade.entry_bar < span.end)
        difference -= print(trade, start);
    }
    return difference == 0;
  }

  const History& history_;
  const std::vector<SymbolBars>& symbol_bars_;
  const std::vector<LastBars>& candles_;
  const language::Drawing& drawing_;
  std::vector<ChartLine>& lines_;
  std::vector<ExprId> watched_;
};

}  // namespace

void replay(const History& history, const std::vector<SymbolBars>& symbol_bars, const std::vector<LastBars>& candles,
            language::Drawing& drawing, std::vector<ChartLine>& lines) {
  Replay again(history, symbol_bars, candles, drawing, lines);
  if (!again.is_needed()) return;
  double bars = 0, steps = 0;
  for (const SymbolBars& own_bars : symbol_bars) bars += own_bars.bars->size();
  std::map<std::string, std::size_t> left_out;  // Spans, by the reason.
  for (const History::ChosenSpan& span : std::views::reverse(history.spans)) {
    try {
      refuse_missing_data(*history.setup, drawing.trading);
      steps += steps_of(drawing.trading, span.parameters, bars);
      if (steps > kMostReplaySteps) {
        ++left_out["following them through this many bars would take too long"];
      } else if (!again.run(span)) {
        ++left_out["the reference back end, which follows them, made other trades"];
      }
    } catch (const InputError& error) {
      const std::string_view why = error.what();
      ++left_out[std::string(why.substr(0, why.find('\n')))];
    }
  }
  for (const auto& [why, spans] : left_out) {
    const std::string where = history.spans.size() > 1 ? " in " + count_of(spans, "fold") : "";
    drawing.notes.push_back(
        fmt::format("Stops, targets and any plots that read the account are left out{}: {}.", where, why));
  }
}

}  // namespace backsweep::html
