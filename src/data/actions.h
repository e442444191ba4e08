#pragma once

#include <optional>
#include <string>

#include "data/tables/rows.h"

// Dividends and splits. A table may list them beside prices that are adjusted for them already, as yfinance's does, so
// they are applied only where the prices show their jumps.
namespace backsweep::data {

/// The log of the odds that prices jump at one kind of action, over one symbol or many.
class JumpOdds {
 public:
  void add(double of_symbol);
  double sum() const { return sum_; }
  /// Whether one of the symbols shows the jumps. It goes with the rest, unless some plainly differ. Nothing if in
  /// doubt.
  std::optional<bool> verdict(double of_symbol) const;

 private:
  double sum_ = 0;
  double least_ = 0;
  double most_ = 0;
};

struct ActionEvidence {
  JumpOdds splits;
  JumpOdds dividends;
};

bool has_action_columns(const Rows& rows);

/// Of one symbol's sound rows, which are in order. Throws InputError for values that are no dividends or splits.
ActionEvidence weigh_actions(const Rows& rows, const ReadLog& log);

/// Gives the rows an adjusted close, unless their prices are adjusted already. `all` is the evidence of every symbol
/// that was read with this one. Throws InputError if in doubt.
void derive_adjusted_close(Rows& rows, const ActionEvidence& all, const std::string& source, ReadLog& log);

}  // namespace backsweep::data
