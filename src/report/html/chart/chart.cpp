#include "report/html/chart/chart.h"

#include <algorithm>

#include "core/count.h"
#include "report/html/chart/fills.h"
#include "report/html/chart/lines.h"
#include "report/html/packed.h"

namespace backsweep::html {
namespace {

constexpr std::size_t kLeastBytesOfACandle = 12;
constexpr std::size_t kLeastRoom = 64;
constexpr int kLineDigits = 7;
constexpr int kVolumeDigits = 5;

int first_bar_of(const SymbolBars& own_bars, const LastBars& candles, std::size_t place) {
  return place == 0 ? own_bars.begin : candles[place - 1] + 1;
}

class ChartWriter {
 public:
  ChartWriter(const History& history, const std::vector<std::size_t>& listed, const Clock& clock, std::size_t room)
      : history_(history),
        listed_(listed),
        clock_(clock),
        choice_(history, symbol_bars_, listed),
        finest_(choice_.choose(room)),
        lines_(history.setup ? chart_lines(history, symbol_bars_, finest_) : ChartLines()) {}

  /// How many candles the chart has when it is given the most room.
  std::size_t candles() const {
    return std::transform_reduce(finest_.begin(), finest_.end(), std::size_t{0}, std::plus(), std::ranges::size);
  }

  Json write(std::size_t room) {
    const std::vector<LastBars> candles = choice_.choose(room);
    const bool has_all_fills = history_.fills.size() + 2 * history_.trades.size() <= room / 4;
    Json symbols = Json::array();
    std::vector<int> places(symbol_bars_.size(), -1);
    for (std::size_t symbol = 0; symbol < symbol_bars_.size(); ++symbol) {
      if (candles[symbol].empty()) continue;
      places[symbol] = static_cast<int>(symbols.size());
      Json own = prices_json(symbol_bars_[symbol], candles[symbol]);
      own["name"] = name(history_.symbols.empty() ? "" : history_.symbols[symbol]);
      own["lines"] =
          array(lines_.lines, [&](const ChartLine& line) { return line_json(line, symbol, candles[symbol]); });
      own["fills"] =
          fills_json(history_, fills_[symbol], symbol_bars_[symbol], has_all_fills ? nullptr : &candles[symbol]);
      symbols.push_back(std::move(own));
    }
    const auto bars_of = [&](std::int32_t Trade::* time) {
      return packed(listed_, kWholeDigits, [&](std::size_t row) {
        const Trade& trade = history_.trades[row];
        return symbol_bars_[trade.symbol].bar_at(trade.*time) - symbol_bars_[trade.symbol].begin;
      });
    };
    const auto place_of = [&](std::size_t row) { return places[history_.trades[row].symbol]; };
    const auto line_of = [](const ChartLine& line) {
      return object({{"title", name(line.title)},
                     {"pane", name(line.pane)},
                     {"style", text(line.style)},
                     {"colour", text(line.colour)}});
    };
    const auto open_json = [&](const std::pair<int, OpenPosition>& held) {
      const auto& [symbol, own] = held;
      return object({{"symbol", places[symbol]},
                     {"side", text(name_of(own.side))},
                     {"entryBar", symbol_bars_[symbol].bar_at(own.entry_bar) - symbol_bars_[symbol].begin},
                     {"entryPrice", rounded(own.entry_price, kPriceDigits)},
                     {"lastPrice", rounded(own.last_price, kPriceDigits)}});
    };
    std::vector<std::pair<int, OpenPosition>> open = history_.open;
    std::erase_if(open, [&](const auto& held) { return places[held.first] < 0; });
    return object({{"symbols", std::move(symbols)},
                   {"lines", array(lines_.lines, line_of)},
                   {"isGuessed", lines_.is_guessed},
                   {"trades", object({{"symbol", packed(listed_, kWholeDigits, place_of)},
                                      {"entryBar", bars_of(&Trade::entry_bar)},
                                      {"exitBar", bars_of(&Trade::exit_bar)}})},
                   {"open", array(open, open_json)},
                   {"notes", sentences(notes_of(candles, has_all_fills))}});
  }

 private:
  Json prices_json(const SymbolBars& own_bars, const LastBars& candles) const {
    const std::vector<std::size_t> all = positions(candles.size());
    const auto merged = [&](SeriesId id, int digits, auto merge) {
      const std::span<const double> values = own_bars.bars != nullptr ? own_bars.bars->values(id)
                                             : id != series::kVolume  ? history_.closes
                                                                      : std::span<const double>();
      return packed(all, digits, [&](std::size_t place) {
        const int first = first_bar_of(own_bars, candles, place);
        return values.empty() ? std::nan("") : merge(values.subspan(first, candles[place] + 1 - first));
      });
    };
    const auto time_of = [&](std::size_t place) {
      const int bar = first_bar_of(own_bars, candles, place);
      if (own_bars.bars == nullptr) return clock_(history_.time[bar]);
      return own_bars.bars->dates().empty() ? clock_(own_bars.bars->time()[bar])
                                            : milliseconds(own_bars.bars->dates()[bar]);
    };
    const auto length_of = [&](std::size_t place) {
      return candles[place] + 1 - first_bar_of(own_bars, candles, place);
    };
    return object({{"bars", packed(all, kWholeDigits, length_of)},
                   {"time", packed(all, kWholeDigits, time_of)},
                   {"open", merged(series::kOpen, kPriceDigits, [](auto bars) { return bars.front(); })},
                   {"high", merged(series::kHigh, kPriceDigits, std::ranges::max)},
                   {"low", merged(series::kLow, kPriceDigits, std::ranges::min)},
                   {"close", merged(series::kClose, kPriceDigits, [](auto bars) { return bars.back(); })},
                   {"volume", merged(series::kVolume, kVolumeDigits,
                                     [](auto bars) { return std::accumulate(bars.begin(), bars.end(), 0.0); })}});
  }

  Json line_json(const ChartLine& line, std::size_t symbol, const LastBars& candles) const {
    auto known = finest_[symbol].begin();
    return packed(positions(candles.size()), line.is_of_one_bar() ? kPriceDigits : kLineDigits, [&](std::size_t place) {
      while (*known < candles[place]) ++known;
      const bool is_merged = first_bar_of(symbol_bars_[symbol], candles, place) < candles[place];
      return is_merged && line.is_of_one_bar() ? std::nan("") : line.values[symbol][known - finest_[symbol].begin()];
    });
  }

  Notes notes_of(const std::vector<LastBars>& candles, bool has_all_fills) const {
    std::size_t bars = 0, real = 0, with_bars = 0, charted = 0;
    for (std::size_t symbol = 0; symbol < symbol_bars_.size(); ++symbol) {
      const SymbolBars& own_bars = symbol_bars_[symbol];
      bars += own_bars.end - own_bars.begin;
      with_bars += own_bars.end > own_bars.begin ? 1 : 0;
      charted += candles[symbol].empty() ? 0 : 1;
      for (std::size_t place = 0; place < candles[symbol].size(); ++place)
        real += first_bar_of(own_bars, candles[symbol], place) == candles[symbol][place] ? 1 : 0;
    }
    const auto whole_trades = std::ranges::count_if(history_.trades, [&](const Trade& trade) {
      const SymbolBars& own_bars = symbol_bars_[trade.symbol];
      return are_real(own_bars, candles[trade.symbol], own_bars.bar_at(trade.entry_bar),
                      own_bars.bar_at(trade.exit_bar));
    });
    Notes notes = lines_.notes;
    if (real < bars) {
      notes.push_back(fmt::format(
          "Thinned: {} of {} are kept as they are, with every bar of {} of {}: the latest, the best and the worst. The "
          "rest are merged into longer candles{}. A shorter period keeps more.",
          with_commas(real), count_of(bars, "bar"), with_commas(whole_trades),
          count_of(history_.trades.size(), "trade"), has_all_fills ? "" : ", whose fills are left out"));
    }
    if (charted < with_bars) {
      notes.push_back(fmt::format("Thinned: {} of {} have a chart, those whose trades moved the most money.",
                                  with_commas(charted), count_of(with_bars, "symbol")));
    }
    return notes;
  }

  const History& history_;
  const std::vector<std::size_t>& listed_;
  const Clock& clock_;
  const std::vector<SymbolBars> symbol_bars_ = symbol_bars_of(history_);
  const std::vector<std::vector<MarkedFill>> fills_ = marked_fills(history_, symbol_bars_.size());
  CandleChoice choice_;
  const std::vector<LastBars> finest_;  // Those at which the lines are known.
  const ChartLines lines_;
};

}  // namespace

Json chart_json(const History& history, const std::vector<std::size_t>& listed, const Clock& clock, std::size_t bytes) {
  if (history.time.empty() || (!history.setup && !history.symbols.empty())) return Json();
  std::size_t room = std::max(kLeastRoom, bytes / kLeastBytesOfACandle);
  ChartWriter writer(history, listed, clock, room);
  while (true) {
    Json chart = writer.write(room);
    const auto share = static_cast<double>(bytes) / static_cast<double>(inert_text(chart).size());
    if (share >= 1 || room == kLeastRoom) return chart;
    room = std::max(kLeastRoom,
                    static_cast<std::size_t>(0.98 * share * static_cast<double>(std::min(room, writer.candles()))));
  }
}

}  // namespace backsweep::html
