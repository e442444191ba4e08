#pragma once

#include "backsweep/results.h"
#include "cli/outputs.h"

namespace backsweep::cli {

/// The files of --trades, --fills and --equity, which `run` and `walk-forward` write alike, and those of a portfolio.
class AccountFiles {
 public:
  explicit AccountFiles(Outputs& outputs);

  /// Throws InputError if a file is asked for that only a portfolio has.
  void check_for(const Strategy& strategy) const;
  bool is_empty() const { return !trades_ && !fills_ && !equity_; }
  /// Whoever asks for fills is also shown each trade's units and profit, so this may change the result's `figures`.
  void write(RunResult& result) const;

 private:
  TableSink trades_, fills_, equity_, holdings_, contributions_;
};

}  // namespace backsweep::cli
