#include "data/actions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "backsweep/error.h"
#include "core/dates.h"
#include "core/spelling.h"
#include "data/reading_error.h"
#include "data/text.h"

namespace backsweep::data {
namespace {

constexpr std::string_view kDividendHeaders =
    "dividend dividends div exdividend divcash dividendamount cashdividend dividendcash";
constexpr std::string_view kSplitHeaders =
    "split splits stocksplit stocksplits splitratio splitfactor splitcoefficient";

// Odds of a thousand to one settle a question. One symbol among thousands needs far more to contradict the rest.
constexpr double kSure = 7, kBeyondChance = 15;

const ColumnReading* find_action_column(const Rows& rows, std::string_view headers) {
  const auto found = std::ranges::find_if(rows.columns, [&](const ColumnReading& column) {
    return is_among(join(header_words(column.header), ""), headers);
  });
  return found == rows.columns.end() ? nullptr : &*found;
}

// Empty where there is no such column, or it is all blank.
std::span<const double> action_values(const Rows& rows, std::string_view headers, const ReadLog& log) {
  const ColumnReading* reading = find_action_column(rows, headers);
  if (reading == nullptr) return {};
  if (reading->note == "text") {
    throw InputError(log.name(rows.place.front().file),
                     spell("`--adjusted` needs numbers in the column {}, which holds text", quote(reading->header)),
                     "write a dividend as money for each share, and a split as new shares for each old one");
  }
  const auto found = std::ranges::find(rows.extra, reading->name, &Column::name);
  return found == rows.extra.end() ? std::span<const double>() : found->values;
}

struct Action {
  std::size_t row;
  double dividend;
  double split;
  double odds = 0;
};

// The log of the move from the close before. In a bar of a week or more, the ex-date need not be the first day.
double jump_into(const Rows& rows, std::size_t row) {
  const Role after = rows.time[row] - rows.time[row - 1] > 6 * kDay ? kClose : kOpen;
  return std::log(rows.values[after][row] / rows.values[kClose][row - 1]);
}

// The size of an ordinary jump from one date to the next, around that row.
double usual_jump(const Rows& rows, std::span<const std::size_t> ordinary, std::size_t row) {
  constexpr std::ptrdiff_t kEachSide = 20;
  constexpr double kLeast = 0.001, kUnknown = 0.005;
  const std::ptrdiff_t at = std::ranges::lower_bound(ordinary, row) - ordinary.begin();
  const std::ptrdiff_t from = std::max<std::ptrdiff_t>(at - kEachSide, 0),
                       to = std::min(at + kEachSide, std::ssize(ordinary));
  double sum = 0;
  for (std::ptrdiff_t each = from; each < to; ++each) sum += std::abs(jump_into(rows, ordinary[each]));
  return from == to ? kUnknown : std::max(sum / static_cast<double>(to - from), kLeast);
}

// By Student's t with four degrees of freedom, so that news on one ex-date cannot outweigh the others.
double odds_of_jump(double miss_if_traded, double miss_if_adjusted, double usual) {
  const auto surprise = [&](double miss) { return 2.5 * std::log1p(miss * miss / (4 * usual * usual)); };
  return surprise(miss_if_adjusted) - surprise(miss_if_traded);
}

bool has_possible_dividend(const Rows& rows, const Action& action) {
  return action.dividend >= 0 && action.dividend * action.split < rows.values[kClose][action.row - 1];
}

double weigh(const Rows& rows, const Action& action, double usual, const ReadLog& log) {
  // A spin-off can be worth more than the adjusted close before it.
  if (!has_possible_dividend(rows, action)) return 0;
  const double jump = jump_into(rows, action.row), before = rows.values[kClose][action.row - 1];
  const double drop = -std::log1p(-action.dividend * action.split / before);
  if (action.split == 1) {
    // Prices drop by less than the whole dividend, so adjusted ones rise a little.
    const auto miss = [&](double least, double most) { return jump - std::clamp(jump, least * drop, most * drop); };
    return odds_of_jump(miss(-1, -0.6), miss(0, 0.4), usual);
  }
  const double expected = -std::log(action.split) - drop;
  if (action.split < 0 || std::min(std::abs(jump), std::abs(jump - expected)) > std::max(std::abs(expected) / 2, 0.2)) {
    throw InputError(log.where(rows.place[action.row]),
                     fmt::format("the split is {}, but the price goes from {} to {:.6g}", action.split, before,
                                 before * std::exp(jump)),
                     spell("correct it, as `--adjusted` takes a split as new shares for each old one, on its ex-date"));
  }
  return odds_of_jump(jump - expected, jump, usual);
}

std::vector<Action> find_actions(const Rows& rows, const ReadLog& log) {
  const std::span<const double> dividends = action_values(rows, kDividendHeaders, log);
  const std::span<const double> splits = action_values(rows, kSplitHeaders, log);
  const auto date_at = [&](std::size_t row) {
    return date_of(rows.time[row] + (rows.utc_offset.empty() ? 0 : rows.utc_offset[row]));
  };
  std::vector<Action> actions;
  std::vector<std::size_t> ordinary;
  std::size_t repeats = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const double dividend = dividends.empty() || std::isnan(dividends[row]) ? 0 : dividends[row];
    const double split = splits.empty() || std::isnan(splits[row]) || splits[row] == 0 ? 1 : splits[row];
    if (dividend == 0 && split == 1) {
      if (date_at(row) != date_at(row - 1)) ordinary.push_back(row);
      continue;
    }
    const bool follows =
        !actions.empty() && actions.back().row + 1 == row && rows.time[row] - rows.time[row - 1] < 6 * kDay;
    repeats = follows && actions.back().dividend == dividend && actions.back().split == split ? repeats + 1 : 0;
    if (repeats == 3) {
      throw InputError(log.where(rows.place[row]), "the same dividend or split stands on row after row",
                       spell("`--adjusted` needs each on its ex-date alone, or an adjusted close"));
    }
    actions.push_back({row, dividend, split});
  }
  for (Action& action : actions) action.odds = weigh(rows, action, usual_jump(rows, ordinary, action.row), log);
  return actions;
}

ActionEvidence evidence_of(std::span<const Action> actions) {
  double splits = 0, dividends = 0;
  for (const Action& action : actions) (action.split != 1 ? splits : dividends) += action.odds;
  ActionEvidence evidence;
  evidence.splits.add(splits);
  evidence.dividends.add(dividends);
  return evidence;
}

[[noreturn]] void refuse_in_doubt(const std::string& source, std::string_view kind) {
  throw NeedsReadOption(
      source,
      spell(
          "the prices do not show whether they are adjusted for the {} already, so `--adjusted` cannot tell what to do",
          kind),
      spell("if they are, as yfinance's are by default, leave it out; if not, export an adjusted close too"));
}

// Drops the splits whose jumps the prices lack.
void keep_shown_splits(std::vector<Action>& actions, bool are_shown, const Rows& rows, const std::string& source,
                       ReadLog& log) {
  FaultyRows unseen;
  for (Action& action : actions) {
    if (action.split == 1) continue;
    if (!are_shown && action.odds > kSure) refuse_in_doubt(source, "splits");
    const bool is_missing = are_shown && action.odds < -kSure;
    if (is_missing) {
      unseen.add(rows.place[action.row], [&] {
        return fmt::format("the price does not jump at the split of {}, though it does at others", action.split);
      });
    }
    if (is_missing || !are_shown) action.split = 1;
  }
  log.bad(unseen, "leaves such splits out");
}

}  // namespace

void JumpOdds::add(double of_symbol) {
  sum_ += of_symbol;
  least_ = std::min(least_, of_symbol);
  most_ = std::max(most_, of_symbol);
}

std::optional<bool> JumpOdds::verdict(double of_symbol) const {
  const bool do_some_differ = (sum_ > 0 ? -least_ : most_) > kBeyondChance;
  const double odds = do_some_differ ? of_symbol : sum_;
  return std::abs(odds) < kSure ? std::nullopt : std::optional(odds > 0);
}

bool has_action_columns(const Rows& rows) {
  return find_action_column(rows, kDividendHeaders) != nullptr || find_action_column(rows, kSplitHeaders) != nullptr;
}

ActionEvidence weigh_actions(const Rows& rows, const ReadLog& log) { return evidence_of(find_actions(rows, log)); }

void derive_adjusted_close(Rows& rows, const ActionEvidence& all, const std::string& source, ReadLog& log) {
  std::vector<Action> actions = find_actions(rows, log);
  const ActionEvidence own = evidence_of(actions);
  const bool has_splits = std::ranges::any_of(actions, [](const Action& action) { return action.split != 1; });
  const bool has_dividends = std::ranges::any_of(actions, [](const Action& action) { return action.dividend != 0; });
  const std::optional<bool> shows_splits = all.splits.verdict(own.splits.sum());
  std::optional<bool> shows_dividends = all.dividends.verdict(own.dividends.sum());
  // Nobody adjusts for dividends but not for splits, so prices that show a split are as traded.
  if (shows_splits == true) shows_dividends = own.dividends.sum() > -kBeyondChance ? shows_splits : std::nullopt;
  for (const Action& action : actions) {
    if (shows_dividends == false || has_possible_dividend(rows, action)) continue;
    throw InputError(
        log.where(rows.place[action.row]),
        fmt::format("the dividend {} is not between 0 and the close before, {}", action.dividend,
                    rows.values[kClose][action.row - 1]),
        spell("correct it, as `--adjusted` takes a dividend as money for each share, in the prices' unit"));
  }
  if (has_splits && !shows_splits) refuse_in_doubt(source, "splits");
  if (has_dividends && !shows_dividends) refuse_in_doubt(source, "dividends");
  keep_shown_splits(actions, shows_splits == true, rows, source, log);
  if (!actions.empty() && !(has_splits && shows_splits == true) && !(has_dividends && shows_dividends == true)) {
    log.warn(
        spell("{}: the prices do not jump at the dividends and splits, so they are adjusted already, and "
              "`--adjusted` leaves them as they are",
              source));
    return;
  }

  const std::vector<double>& close = rows.values[kClose];
  std::vector<double>& adjusted = rows.values[kAdjustedClose];
  adjusted.resize(rows.size());
  double factor = 1;
  for (std::size_t row = rows.size(); row-- > 0;) {
    adjusted[row] = close[row] * factor;
    if (actions.empty() || actions.back().row != row) continue;
    // The dividend is reinvested at the close of its ex-date.
    factor *= close[row] / (close[row] + actions.back().dividend) / actions.back().split;
    actions.pop_back();
  }
  log.note("adjusted close worked out from dividends and splits");
}

}  // namespace backsweep::data
