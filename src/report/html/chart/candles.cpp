#include "report/html/chart/candles.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace backsweep::html {
namespace {

constexpr int kBarsBeforeTrade = 40;
constexpr int kBarsAfterTrade = 20;
// Of a longer trade, only the two ends are wanted before the other trades.
constexpr int kLongTrade = 4000;
constexpr int kLatestBars = 400;
constexpr std::size_t kFewestOverviewCandles = 32;
constexpr std::size_t kMostOverviewCandles = 8000;

// The latest, the best and the worst in turn.
std::vector<std::size_t> by_interest(const History& history, const std::vector<std::size_t>& listed) {
  std::vector<std::size_t> by_gain = listed, order;
  std::erase_if(by_gain, [&](std::size_t row) { return std::isnan(history.gain_of(history.trades[row])); });
  std::ranges::stable_sort(by_gain, {}, [&](std::size_t row) { return history.gain_of(history.trades[row]); });
  for (std::size_t turn = 0; turn < listed.size(); ++turn) {
    order.push_back(listed[listed.size() - 1 - turn]);
    if (turn < by_gain.size() / 2) order.insert(order.end(), {by_gain[by_gain.size() - 1 - turn], by_gain[turn]});
  }
  return order;
}

}  // namespace

bool are_real(const SymbolBars& own_bars, const LastBars& candles, int first, int last) {
  const int before = std::max(first - 1, own_bars.begin);
  return std::ranges::upper_bound(candles, last) - std::ranges::lower_bound(candles, before) == last + 1 - before;
}

CandleChoice::CandleChoice(const History& history, const std::vector<SymbolBars>& symbol_bars,
                           const std::vector<std::size_t>& listed)
    : symbol_bars_(symbol_bars), symbols_(symbol_bars.size()) {
  std::vector<double> moved(symbol_bars.size());
  for (const Trade& trade : history.trades)
    moved[trade.symbol] += std::isnan(trade.profit) ? 0 : std::abs(trade.profit);
  for (const auto& [symbol, position] : history.open) moved[symbol] += std::abs(position.profit);
  std::iota(symbols_.begin(), symbols_.end(), 0);
  std::erase_if(symbols_, [&](int symbol) { return symbol_bars[symbol].begin == symbol_bars[symbol].end; });
  std::ranges::stable_sort(symbols_, std::greater(), [&](int symbol) { return moved[symbol]; });

  const auto want_latest = [&](const int turn) {
    for (const int symbol : symbols_) {
      const SymbolBars& own_bars = symbol_bars[symbol];
      const int end = own_bars.end - turn * kLatestBars;
      if (end > own_bars.begin) wanted_.push_back({symbol, std::max(own_bars.begin, end - kLatestBars), end});
    }
  };
  if (symbol_bars.size() == 1) want_latest(0);
  for (const auto& [symbol, position] : history.open)
    want_trade(symbol, position.entry_bar, static_cast<int>(history.time.size()) - 1);
  for (const std::size_t row : by_interest(history, listed))
    want_trade(history.trades[row].symbol, history.trades[row].entry_bar, history.trades[row].exit_bar);
  for (int turn = 0; turn <= std::ssize(history.time) / kLatestBars; ++turn) want_latest(turn);
}

void CandleChoice::want_trade(int symbol, int entry_time, int exit_time) {
  const SymbolBars& own_bars = symbol_bars_[symbol];
  const int begin = std::max(own_bars.begin, own_bars.bar_at(entry_time) - kBarsBeforeTrade);
  const int end = std::min(own_bars.end, own_bars.bar_at(exit_time) + 1 + kBarsAfterTrade);
  if (end - begin <= kLongTrade) return wanted_.push_back({symbol, begin, end});
  wanted_.insert(wanted_.end(), {{symbol, begin, begin + kLatestBars}, {symbol, end - kLatestBars, end}});
}

std::vector<LastBars> CandleChoice::choose(std::size_t room) {
  // The overview of each symbol has at most half of the room. Its candles' lengths are powers of two, so that their
  // ends are among those of any shorter ones.
  const std::size_t charted = std::clamp<std::size_t>(room / (2 * kFewestOverviewCandles), 1, symbols_.size());
  const std::size_t overview = std::clamp(room / (2 * symbols_.size()), kFewestOverviewCandles, kMostOverviewCandles);
  std::vector<std::vector<bool>> is_last(symbol_bars_.size());
  std::size_t count = 0;
  const auto mark = [&](int symbol, int bar) {
    auto&& flag = is_last[symbol][bar - symbol_bars_[symbol].begin];
    count += flag ? 0 : 1;
    flag = true;
  };
  for (const int symbol : std::span(symbols_).first(charted)) {
    const SymbolBars& own_bars = symbol_bars_[symbol];
    is_last[symbol].resize(own_bars.end - own_bars.begin);
    const auto length = static_cast<int>(std::bit_ceil(1 + (is_last[symbol].size() - 1) / overview));
    for (int bar = own_bars.end - 1; bar >= own_bars.begin; bar -= length) mark(symbol, bar);
  }
  std::size_t taken = 0;
  for (; taken < wanted_.size() && count < room; ++taken) {
    const auto [symbol, begin, end] = wanted_[taken];
    if (is_last[symbol].empty()) continue;
    for (int bar = std::max(begin - 1, symbol_bars_[symbol].begin); bar < end; ++bar) mark(symbol, bar);
  }
  wanted_.resize(taken);
  std::vector<LastBars> all(symbol_bars_.size());
  for (std::size_t symbol = 0; symbol < all.size(); ++symbol) {
    for (std::size_t place = 0; place < is_last[symbol].size(); ++place) {
      if (is_last[symbol][place]) all[symbol].push_back(symbol_bars_[symbol].begin + static_cast<int>(place));
    }
  }
  return all;
}

}  // namespace backsweep::html
