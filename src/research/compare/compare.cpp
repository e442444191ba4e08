#include "backsweep/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/spelling.h"
#include "engine/setup/meter.h"
#include "research/compare/causes.h"
#include "research/compare/guesses.h"
#include "research/compare/matching.h"

namespace backsweep {
namespace research {
namespace {

constexpr std::size_t kMostRemedies = 3;
constexpr double kTellingProfits = 0.8;

Symbol from_time(const Symbol& symbol, Time first) {
  BarColumns bars = symbol.bars.columns();
  const auto count = std::ranges::lower_bound(bars.time, first) - bars.time.begin();
  const auto cut = [&](auto&... columns) {
    (columns.erase(columns.begin(), columns.begin() + std::min(count, std::ssize(columns))), ...);
  };
  cut(bars.time, bars.open, bars.high, bars.low, bars.close, bars.volume, bars.end, bars.utc_offset, bars.adjustment);
  for (Column& column : bars.extra) cut(column.values);
  return {symbol.name, Bars(std::move(bars))};
}

// A trade on the right bars counts as nearer than a missing one, so that one remedy can lead to the next.
std::size_t distance_of(const Comparison& found) {
  std::size_t distance = 0;
  for (const TradePair& pair : found.pairs) distance += std::min<std::size_t>(static_cast<int>(pair.agreement), 3);
  return distance;
}

std::ptrdiff_t like_trades(const Comparison& found) {
  return std::ranges::count_if(found.pairs,
                               [](const TradePair& pair) { return pair.agreement <= Agreement::kOtherSize; });
}

struct Attempt {
  Trial trial;
  Comparison found;
  std::vector<Guess> guesses;  ///< What to try next.
};

class Investigator {
 public:
  Investigator(const Setup& setup, const TradeList& list, const Monitor& monitor)
      : setup_(setup), list_(list), meter_(monitor, Stage::kVerifying, kMostRemedies) {}

  /// Names the causes that a run confirms: with their remedies, at least half of the differences go.
  std::vector<std::string> confirmed_causes(const Options& options, const Comparison& first) {
    Attempt best{{options}, first, guesses_for(first, setup_, list_)};
    std::vector<std::string> causes, remedies;
    for (; causes.size() < kMostRemedies && best.found.first_difference() != nullptr; meter_.add(1)) {
      std::optional<Attempt> next;
      const Guess* taken = nullptr;
      for (const Guess& guess : best.guesses) {
        if (std::ranges::count(causes, guess.cause) > 0 || (next && distance_of(next->found) == 0)) continue;
        std::optional<Attempt> tried = attempt(best.trial, guess);
        // Any change moves a few trades by chance, so a guess must remove a tenth of the distance.
        const std::size_t to_beat = next ? distance_of(next->found) : distance_of(best.found) * 9 / 10 + 1;
        if (!tried || distance_of(tried->found) >= to_beat || tried->found.listed < first.listed * 9 / 10) continue;
        next = std::move(tried);
        taken = &guess;
      }
      if (!next) break;
      causes.push_back(taken->cause);
      remedies.push_back(taken->remedy);
      best = std::move(*next);
    }
    const auto differences = [](const Comparison& found) { return found.pairs.size() - found.matched; };
    if (causes.empty() || 2 * differences(best.found) > differences(first)) return {};
    const Comparison& last = best.found;
    const std::string outcome = differences(last) == 0
                                    ? fmt::format("all {} match", count_of(last.listed, "trade"))
                                    : fmt::format("{} of {} match, and {} still differ", with_commas(last.matched),
                                                  count_of(last.listed, "trade"), with_commas(differences(last)));
    causes.back() += fmt::format(" With {}, {}.", fmt::join(remedies, " and "), outcome);
    return causes;
  }

  /// For like trades whose profits differ. It names an option only if a run with it gives nearly all of them.
  std::string profit_note(const Options& options, const Comparison& first) {
    std::string remedy;
    double best_share = kTellingProfits;
    for (const Guess& guess : guesses_for_profits(first, setup_.options().trading)) {
      const std::optional<Attempt> tried = best_share < 1 ? attempt({options}, guess) : std::nullopt;
      if (!tried || 10 * like_trades(tried->found) < 9 * like_trades(first)) continue;
      if (const double share = share_of_like_profits(tried->found); share > best_share) {
        best_share = share;
        remedy = guess.remedy;
      }
    }
    return "The profits of like trades differ. " +
           (remedy.empty() ? "No one commission or point value gives the list's, which may be in another currency."
                           : fmt::format("With {}, they agree.", remedy));
  }

 private:
  std::optional<Attempt> attempt(Trial trial, const Guess& guess) {
    meter_.add(0);
    try {
      guess.apply(trial);
      const Symbol& whole = setup_.universe().symbols().front();
      const Setup setup(setup_.strategy(), trial.first_bar ? from_time(whole, *trial.first_bar) : whole, trial.options);
      Attempt tried{trial, match_trades(setup, list_)};
      tried.guesses = guesses_for(tried.found, setup, list_);
      return tried;
    } catch (const InputError&) {
      return std::nullopt;  // A guess that does not suit these bars or options is simply wrong.
    }
  }

  const Setup& setup_;
  const TradeList& list_;
  Meter meter_;
};

}  // namespace
}  // namespace research

const TradePair* Comparison::first_difference() const {
  const auto found =
      std::ranges::find_if(pairs, [](const TradePair& pair) { return pair.agreement != Agreement::kSame; });
  return found != pairs.end() ? &*found : nullptr;
}

Comparison compare(const Strategy& strategy, const PriceData& data, const TradeList& list, const Options& options,
                   const Monitor& monitor) {
  if (strategy.is_portfolio())
    throw InputError(mention("--compare"), "a list of trades is of one symbol, and this is a portfolio",
                     "leave it out");
  if (std::ranges::none_of(list.trades, [](const ListedTrade& trade) { return trade.exit.has_value(); })) {
    throw InputError(list.source, list.trades.empty() ? "the list has no trades" : "the list has only open trades",
                     "give one with a closed trade");
  }
  const Setup setup(strategy, data, options);
  Comparison found = research::match_trades(setup, list);
  if (found.first_difference() != nullptr) {
    found.causes = research::Investigator(setup, list, monitor).confirmed_causes(options, found);
    if (found.causes.empty()) found.causes = research::likely_causes(found, setup, list);
  }
  if (!research::guesses_for_profits(found, setup.options().trading).empty())
    found.notes.push_back(research::Investigator(setup, list, monitor).profit_note(options, found));
  return found;
}

}  // namespace backsweep
