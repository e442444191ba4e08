#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backsweep/results.h"
#include "engine/setup/warnings.h"
#include "engine/verify/verifier.h"

namespace backsweep {

/// Sees every row that is run in one window, kept or not: counts them, checks them and notes what to warn of.
class RowReview {
 public:
  /// What it notes of some consecutive rows.
  struct Tally {
    std::uint64_t count = 0;
    Notices notices;
    Findings findings;
    std::optional<std::vector<double>> failed_row;  ///< The first, which a warning takes as its example.

    void add(std::span<const double> parameters, const Outcome& outcome, const Window& window) {
      ++count;
      notices += outcome.notices;
      findings += {outcome.first_decision >= window.end ? 1U : 0U, outcome.first_decision > window.begin,
                   outcome[Metric::kTrades] > 0};
      if (outcome.notices.script_errors > 0 && !failed_row) failed_row.emplace(parameters.begin(), parameters.end());
    }
  };

  /// `scope.wanted` may be 0.
  RowReview(const Setup& setup, Backend& backend, const Verifier::Scope& scope, const Monitor& monitor);

  /// If not, `add` has no use for a rank.
  bool verifies() const { return verifier_.has_value(); }

  std::uint64_t count() const { return tally_.count; }

  /// `rank` is that of a row which could be the best.
  void add(std::span<const double> parameters, const Outcome& outcome, std::optional<std::uint64_t> rank) {
    tally_.add(parameters, outcome, window_);
    if (verifier_) verifier_->add(parameters, outcome, rank);
  }
  /// Stands for adding those rows, unless it verifies.
  void add(const Tally& later);

  void carry(CheckpointRecord& record);
  /// Completes a result that has its columns and `matched`. Throws VerifyError.
  SweepResult finish(SweepResult result);

 private:
  const Setup& setup_;
  Backend& backend_;
  Window window_;
  std::optional<Verifier> verifier_;
  Tally tally_;
};

/// Runs one row, and checks it as `--verify` and f32 check a sweep's. The result has no columns. `cash`
/// replaces the setup's.
SweepResult check_row(const Setup& setup, Backend& backend, std::span<const double> parameters, const Window& window,
                      const Needs& needs, bool verify, const Monitor& monitor, std::optional<double> cash = {});

}  // namespace backsweep
