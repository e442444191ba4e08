#include "research/verdict.h"

#include <fmt/format.h>

#include <cmath>

#include "backsweep/study.h"
#include "core/count.h"
#include "core/probability.h"
#include "core/spelling.h"

namespace backsweep::research {
namespace {

// With fewer, even a result that beats them all has too high a chance of luck.
constexpr std::size_t kLeastTellingMarkets = 19;
constexpr double kFarBeyondLuck = 0.001;

bool has_profit(const Evidence& evidence, const Circumstances& known) {
  return evidence.sharpe > 0 && known.own.return_pct > 0;
}

bool is_real(const Evidence& evidence, const Circumstances& known) {
  return has_profit(evidence, known) && evidence.luck_probability <= Evidence::kLevel;
}

std::string opening(const Evidence& evidence, const Circumstances& known) {
  const std::size_t markets = evidence.permutation.sharpes.size();
  if (!has_profit(evidence, known)) return "No edge, as it makes no profit";
  if (known.alpha.only_holds) return "No edge, as it does little but hold the market";
  if (known.needs_shuffles) return spell("No verdict without `--permutations auto`, as too few days show its losses");
  if (std::isnan(evidence.luck_probability) || (markets > 0 && markets < kLeastTellingMarkets))
    return fmt::format("No verdict, which takes at least {} shuffled markets", kLeastTellingMarkets);
  return is_real(evidence, known) ? "Probably real" : "Not distinguishable from luck";
}

std::string against_shuffles(const PermutationTest& test, std::string_view procedure) {
  if (test.sharpes.empty()) return "";
  return fmt::format(" The same {} did as well on {} of {}, with the same drift.", procedure,
                     test.as_good == 0 ? "none" : with_commas(test.as_good),
                     count_of(test.sharpes.size(), "shuffled market"));
}

std::string against_luck(const Evidence& evidence, const Circumstances& known, std::string_view counting) {
  if (!has_profit(evidence, known) || known.alpha.only_holds) return " It has no gain of its own to set against luck.";
  if (std::isnan(evidence.luck_probability)) return "";
  const PermutationTest& test = evidence.permutation;
  const char* lead = test.sharpes.empty() ? "It"
                     : known.luck_of_alpha <= test.p_value
                         ? "So it"
                         : "Its daily gains beyond the market's are weaker evidence, and by those it";
  return fmt::format(" {} {} luck: {}the chance of doing as well with no edge is {}, and {} is allowed.", lead,
                     is_real(evidence, known) ? "beats" : "does not beat", counting,
                     in_percent(evidence.luck_probability), in_percent(Evidence::kLevel));
}

std::string against_holding(const Evidence& evidence, const Circumstances& known) {
  const StressTest& held = known.held;
  if (std::isnan(held.sharpe)) return "";
  const std::string name = held.name == kBuyAndHold    ? held.name
                           : held.name == kEqualWeight ? "an equal weight of the symbols"
                                                       : "holding " + held.name;
  const bool is_mixed =
      has_profit(evidence, known) && evidence.beats_holding != (known.own.return_pct > held.return_pct);
  return fmt::format(" It {} {}, which has a Sharpe of {:.2f}{}.", evidence.beats_holding ? "beats" : "does not beat",
                     name, held.sharpe,
                     is_mixed
                         ? fmt::format(", though it earns {}: {:.1f}% against {:.1f}%",
                                       evidence.beats_holding ? "less" : "more", known.own.return_pct, held.return_pct)
                         : "");
}

std::string too_good(const Evidence& evidence) {
  if (!evidence.is_too_good) return "";
  return " A Sharpe this high is too good to be true: look for a column that sees the future, stale prices, or fills "
         "and costs that you would not get.";
}

std::string weaknesses(const Audit& audit) {
  const std::vector<StressTest>& tests = audit.stress_tests;
  const StressTest &swept = tests[0], &late = tests[1], &costly = tests[tests.size() - 2];
  std::string text;
  if (audit.overfitting_probability > 0.5) {
    text += fmt::format(
        " Picking the best row does not help: in {} of the splits of the days, the winner of one half is no better "
        "than the median in the other.",
        in_percent(audit.overfitting_probability));
  }
  if (swept.return_pct <= 0) return text;
  if (late.return_pct <= 0) text += " One bar of delay takes all its profit, which hints at a leak or a fragile edge.";
  if (costly.return_pct <= 0) text += " Doubled costs take all its profit.";
  return text;
}

std::vector<std::string> caveats_of(const Audit& audit, const Circumstances& known) {
  std::vector<std::string> caveats{
      spell("It assumed {}{}. Other strategies, grids and symbols that you tried count too: give their number "
            "with `--prior-trials`.",
            count_of(audit.trials, "trial"),
            audit.prior_trials > 0 ? ", " + with_commas(audit.prior_trials) + " of them earlier" : ""),
      "It cannot know whether the future will resemble these " + count_of(audit.days, "day") + ".",
      "It cannot know whether the data looks ahead, or was chosen because the symbol did well.",
      known.has_costs ? "It cannot know whether your orders would fill at these prices and costs."
                      : "No fee or slippage was given, so it cannot know whether the profit survives them.",
  };
  if (const double share = audit.evidence.permutation.cost_share; share < 1) {
    caveats.push_back(fmt::format(
        "The rows trade {:.1f} times as often on shuffled markets, so costs there were cut to match.", 1 / share));
  }
  // Bonferroni's bound holds however alike the trials are.
  if (audit.evidence.permutation.p_value > Evidence::kLevel && known.alpha.p_value * audit.trials < kFarBeyondLuck) {
    caveats.insert(caveats.begin(),
                   "Its gain is too steady for luck, yet shuffled markets give it too. It may come from what a shuffle "
                   "keeps, such as the moves inside a bar or the drift of the nights. A walk-forward can judge that.");
  }
  if (known.are_rows_idler && audit.trials > 1) {
    caveats.emplace_back(
        "The rows trade much less on shuffled markets, which are thus too easy to beat. So its daily gains were also "
        "weighed against the number of independent trials.");
  }
  if (known.without_interest && known.without_interest->return_pct > 0) {
    caveats.insert(caveats.begin(),
                   spell("Its Sharpe counts interest: without `--interest-pct` the row has a Sharpe of {:.2f}.",
                         known.without_interest->sharpe));
  }
  return caveats;
}

}  // namespace

StressTest stress_test(const std::string& name, const Outcome& outcome) {
  return {name, outcome[Metric::kReturnPct], outcome[Metric::kSharpe], outcome[Metric::kMaxDrawdownPct],
          outcome[Metric::kTrades]};
}

void set_verdict(Audit& audit, const Circumstances& known) {
  const Evidence& evidence = audit.evidence;
  const std::string trials = count_of(audit.trials, "trial");
  audit.caveats = caveats_of(audit, known);
  if (std::isnan(audit.sharpe)) {
    audit.verdict =
        fmt::format("No edge: the best row of {} has no Sharpe ratio, since its daily returns never vary.", trials);
  } else if (known.without_interest && known.own.return_pct > 0 && known.without_interest->return_pct <= 0) {
    audit.verdict =
        spell("No edge: the best row makes no profit but from interest. Audit the grid without `--interest-pct`.");
  } else {
    audit.is_real = is_real(evidence, known);
    audit.verdict =
        fmt::format("{}: the best row of {} has a Sharpe of {:.2f}.", opening(evidence, known), trials, audit.sharpe) +
        against_shuffles(evidence.permutation, "search") +
        against_luck(evidence, known, audit.prior_trials > 0 ? "with the earlier trials, " : "") +
        against_holding(evidence, known) + too_good(evidence) + weaknesses(audit);
  }
}

void set_verdict(WalkForwardResult& result, std::size_t days, const Circumstances& known) {
  const Evidence& evidence = result.evidence;
  if (days < kLeastAuditDays) {
    result.verdict = fmt::format("No verdict, which takes at least {} days out of sample: the test windows have {}.",
                                 kLeastAuditDays, days);
  } else if (std::isnan(evidence.sharpe) || known.own.trades == 0) {
    result.verdict = "No edge: the chosen rows make no trade out of sample.";
  } else if (known.profit_of_trades && known.own.return_pct > 0 && *known.profit_of_trades <= 0) {
    result.verdict = "No edge: the chosen rows make no profit out of sample but from interest.";
  } else {
    result.is_real = is_real(evidence, known);
    result.verdict =
        fmt::format("{}: the out-of-sample Sharpe is {:.2f}.", opening(evidence, known), evidence.sharpe) +
        against_shuffles(evidence.permutation, "walk-forward") +
        against_luck(evidence, known, evidence.permutation.sharpes.empty() ? "allowing for the market's drift, " : "") +
        against_holding(evidence, known) + (known.profit_of_trades ? " Its Sharpe counts interest." : "") +
        too_good(evidence);
  }
}

}  // namespace backsweep::research
