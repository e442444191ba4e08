#include <fmt/format.h>

#include <cmath>

#include "core/count.h"
#include "core/spelling.h"
#include "research/audit.h"

namespace backsweep::research {
namespace {

constexpr double kConfidence = 0.95;

// Where every row shares an edge, the best is as likely below the median as above, yet seldom loses.
bool fails_on_other_days(const Audit& audit) {
  return audit.overfitting_probability > 0.5 && audit.loss_probability > 1 - kConfidence;
}

std::string judgement(const Audit& audit) {
  const std::string trials = count_of(audit.trials, "trial");
  if (std::isnan(audit.sharpe)) {
    return fmt::format("No edge: the best row of {} has no Sharpe ratio, since its daily returns never vary.", trials);
  }
  std::string opening = audit.is_real ? "Probably real" : "Not distinguishable from luck";
  if (audit.sharpe <= 0 || audit.stress_tests.front().return_pct <= 0) opening = "No edge, as it makes no profit";
  // Rounded down, so that a row which falls short never reads as reaching the bar.
  return fmt::format(
      "{}: the best row has a Sharpe of {:.2f}, where the best of {} would reach about {:.2f} by luck alone. The "
      "chance that it truly beats luck is {}%, and {}% is asked for.",
      opening, audit.sharpe, trials, audit.luck_sharpe, std::min(std::floor(100 * audit.deflated_sharpe), 99.0),
      100 * kConfidence);
}

std::string weaknesses(const Audit& audit) {
  const std::vector<StressTest>& tests = audit.stress_tests;
  const StressTest &swept = tests[0], &late = tests[1], &costly = tests[tests.size() - 2], &held = tests.back();
  std::string text;
  if (audit.overfitting_probability > 0.5) {
    text += fmt::format(
        " Picking the best row does not help: in {:.0f}% of the splits of the days, the winner of one "
        "half is no better than the median in the other.",
        100 * audit.overfitting_probability);
  }
  if (swept.return_pct <= 0) return text;
  if (late.name == kLateTest && late.return_pct <= 0)
    text += " One bar of delay takes all its profit, which hints at a leak or a fragile edge.";
  if (costly.return_pct <= 0) text += " Doubled costs take all its profit.";
  if (held.sharpe >= swept.sharpe) {
    text += fmt::format(" {} does as well, with a Sharpe of {:.2f}.",
                        held.name == "buy and hold" ? "Buy-and-hold" : "The " + held.name, held.sharpe);
  }
  return text;
}

}  // namespace

void pronounce(Audit& audit, bool has_costs, const std::optional<StressTest>& without_interest) {
  audit.is_real =
      audit.deflated_sharpe >= kConfidence && audit.stress_tests.front().return_pct > 0 && !fails_on_other_days(audit);
  audit.verdict = judgement(audit) + (std::isnan(audit.sharpe) ? "" : weaknesses(audit));
  audit.caveats = {
      spell("It assumed {}{}. Other strategies, grids and symbols that you tried count too: give their number "
            "with `--prior-trials`.",
            count_of(audit.trials, "trial"),
            audit.prior_trials > 0 ? ", " + with_commas(audit.prior_trials) + " of them earlier" : ""),
      "It cannot know whether the future will resemble these " + count_of(audit.days, "day") + ".",
      "It cannot know whether the data looks ahead, or was chosen because the symbol did well.",
      has_costs ? "It cannot know whether your orders would fill at these prices and costs."
                : "No fee or slippage was given, so it cannot know whether the profit survives them.",
  };
  if (audit.stress_tests[1].name != kLateTest)
    audit.caveats.emplace_back("It cannot run a Pine script one bar late, which would show a fragile edge.");
  if (!without_interest || audit.stress_tests.front().return_pct <= 0) return;
  // Interest comes with no risk, and gives a row that only holds cash a Sharpe that no luck could reach.
  if (without_interest->return_pct <= 0) {
    audit.is_real = false;
    audit.verdict =
        spell("No edge: the best row makes no profit but from interest. Audit the grid without `--interest-pct`.");
  } else {
    audit.caveats.insert(audit.caveats.begin(),
                         spell("It took interest for skill: without `--interest-pct` the row has a Sharpe of {:.2f}.",
                               without_interest->sharpe));
  }
}

}  // namespace backsweep::research
