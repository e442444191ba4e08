#include "cli/account_files.h"

#include "report/portfolio.h"
#include "report/results.h"

namespace backsweep::cli {

AccountFiles::AccountFiles(Outputs& outputs)
    : trades_(outputs.open_table_if_given("--trades")),
      fills_(outputs.open_table_if_given("--fills")),
      equity_(outputs.open_table_if_given("--equity")),
      holdings_(outputs.open_table_if_given("--holdings")),
      contributions_(outputs.open_table_if_given("--contributions")) {}

void AccountFiles::check_for(const Strategy& strategy) const {
  if ((!holdings_ && !contributions_) || strategy.is_portfolio()) return;
  throw InputError(holdings_ ? "--holdings" : "--contributions", strategy.name + " is no portfolio",
                   "use --fills or --trades, or add the line portfolio() to the strategy");
}

void AccountFiles::write(RunResult& result) const {
  if (fills_ && result.figures == TradeFigures::kPercent) result.figures = TradeFigures::kBoth;
  if (trades_) trades_(trades_table(result));
  if (fills_) fills_(fills_table(result));
  if (equity_) equity_(equity_table(result));
  if (holdings_) holdings_(holdings_table(result));
  if (contributions_) contributions_(contributions_table(result));
}

}  // namespace backsweep::cli
