#include "cli/account_files.h"

#include "cli/inputs.h"
#include "report/portfolio.h"
#include "report/results.h"

namespace backsweep::cli {

AccountFiles::AccountFiles(const Arguments& arguments, Outputs& outputs)
    : arguments_(arguments),
      trades_(outputs.open_if_given("--trades")),
      fills_(outputs.open_if_given("--fills")),
      equity_(outputs.open_if_given("--equity")),
      holdings_(outputs.open_if_given("--holdings")),
      contributions_(outputs.open_if_given("--contributions")) {}

void AccountFiles::check_for(const Strategy& strategy) const {
  if ((!holdings_ && !contributions_) || strategy.is_portfolio()) return;
  throw InputError(holdings_ ? "--holdings" : "--contributions", strategy.name + " is no portfolio",
                   "use --fills or --trades, or add the line portfolio() to the strategy");
}

void AccountFiles::write(RunResult& result) const {
  if (fills_ && result.figures == TradeFigures::kPercent) result.figures = TradeFigures::kBoth;
  if (trades_) write_table(trades_table(result), format_of_file(arguments_.text("--trades")), trades_);
  if (fills_) write_table(fills_table(result), format_of_file(arguments_.text("--fills")), fills_);
  if (equity_) write_table(equity_table(result), format_of_file(arguments_.text("--equity")), equity_);
  if (holdings_) write_table(holdings_table(result), format_of_file(arguments_.text("--holdings")), holdings_);
  if (contributions_)
    write_table(contributions_table(result), format_of_file(arguments_.text("--contributions")), contributions_);
}

}  // namespace backsweep::cli
