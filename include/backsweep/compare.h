#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backsweep/options.h"
#include "backsweep/trade_list.h"

namespace backsweep {

enum class Agreement : std::uint8_t {
  kSame,
  kOtherSize,
  kOtherPrice,  ///< Both fills are on the same bars.
  kOtherExit,   ///< Only the entries are.
  kOtherEntry,  ///< Only the exits are.
  kOtherBars,   ///< Neither is, but the entries are a few bars apart.
  kOnlyListed,
  kOnlyOurs,
};

/// A listed trade beside the most like of ours. Their times are in UTC, and ours has no number.
struct TradePair {
  Agreement agreement = Agreement::kSame;
  std::optional<ListedTrade> listed, ours;

  const ListedTrade& either() const { return listed ? *listed : ours.value(); }
};

/// A run's trades against a list, over the span that both cover.
struct Comparison {
  /// TradingView converts currencies at rates that no price file has, so sizes match within this share.
  static constexpr double kSizeTolerance = 0.002;

  std::string source;
  /// Of the list's times, such as "UTC+8" or "America/New_York". Empty for bars of a day or more, which go by date.
  std::string zone;
  bool is_zone_given = false;
  Time from = 0, to = 0;  ///< The first and the last bar of that span.
  std::size_t listed = 0, ours = 0;
  std::size_t matched = 0;          ///< In side, both bars, both prices and size.
  std::vector<TradePair> pairs;     ///< Every trade of the span, by the time of its entry.
  std::vector<std::string> causes;  ///< Of the differences, the likeliest first.
  std::vector<std::string> notes;   ///< Such as what lies outside the span.

  /// Null if there is none.
  const TradePair* first_difference() const;
};

/// Runs one combination, which `options.params` must leave, and compares its trades with the list's. Where they differ
/// it tries other starts and rules, to name the cause. Throws InputError, also if the list lies outside the bars.
Comparison compare(const Strategy& strategy, const PriceData& data, const TradeList& list, const Options& options = {},
                   const Monitor& monitor = {});

}  // namespace backsweep
