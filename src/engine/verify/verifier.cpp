#include "engine/verify/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/reference/agreement.h"
#include "backsweep/error.h"
#include "backsweep/results.h"
#include "core/spelling.h"
#include "engine/setup/names.h"

namespace backsweep {
namespace {

bool same_trade(const Trade& tested, const Trade& reference) {
  return tested.symbol == reference.symbol && tested.side == reference.side &&
         tested.entry_bar == reference.entry_bar && tested.exit_bar == reference.exit_bar &&
         tested.reason == reference.reason && reference::agree(tested.pnl_pct, reference.pnl_pct);
}

std::string describe_trade(const std::vector<Trade>& trades, std::size_t number, const Setup& setup) {
  if (number == trades.size()) return "no such trade";
  const Trade& trade = trades[number];
  const std::span<const Time> time = setup.market().bars().time();
  const std::string symbol = setup.joint() != nullptr ? " " + setup.universe().symbols()[trade.symbol].name : "";
  return fmt::format("{}{} from {} at {} to {} at {} ({}), pnl_pct {}", name_of(trade.side), symbol,
                     format_time(time[trade.entry_bar]), trade.entry_price, format_time(time[trade.exit_bar]),
                     trade.exit_price, name_of(trade.reason), trade.pnl_pct);
}

Verifier::Scope drawn_scope(Verifier::Scope scope, Precision precision) {
  const std::uint64_t least = precision == Precision::kF32 ? kParityRows : 0;
  scope.wanted = std::min(std::max(scope.wanted, least), scope.combinations);
  return scope;
}

}  // namespace

Verifier::Verifier(const Setup& setup, Backend& tested, const Scope& scope, const Monitor& monitor)
    : setup_(setup),
      tested_(tested),
      f64_job_(with_precision(with_cash(setup.job(), scope.cash), Precision::kF64)),
      scope_(drawn_scope(scope, setup.options().precision)),
      meter_(monitor, Stage::kVerifying, scope_.wanted),
      reference_(scope.wanted > 0 ? make_reference_backend(setup.options().threads) : nullptr),
      next_draw_(draw(0)) {
  if (setup.options().precision == Precision::kF32) parity_.emplace(tested, f64_job_, scope.window, setup.axes());
}

std::uint64_t Verifier::draw(std::uint64_t stretch) const {
  const std::uint64_t length = scope_.combinations / scope_.wanted, longer = scope_.combinations % scope_.wanted;
  // A fixed place in each stretch could fall in step with the last parameter, and test only one of its values.
  const std::uint64_t scattered = (stretch + 1) * 0x9e3779b97f4a7c15U >> 24;
  return stretch * length + std::min(stretch, longer) + scattered % (length + (stretch < longer ? 1 : 0));
}

void Verifier::add(std::span<const double> parameters, const Outcome& outcome, std::optional<std::uint64_t> rank) {
  const bool is_drawn = seen_++ == next_draw_;
  if (is_drawn) {
    if (held_outcomes_.size() == kBatchRows) rerun_held(kBatchRows);
    hold(parameters, outcome);
    next_draw_ = draw(++drawn_);
  }
  if (rank && (!best_ || *rank < best_->rank)) {
    best_ = Best{*rank, is_drawn, {parameters.begin(), parameters.end()}, outcome};
  }
}

void Verifier::finish(SweepResult& result) {
  if (best_ && !best_->is_drawn) {
    // A search can end short of its budget, and so of its last draw.
    if (drawn_ < scope_.wanted) {
      ++drawn_;
    } else {
      held_outcomes_.pop_back();
      held_parameters_.resize(held_parameters_.size() - best_->parameters.size());
    }
    hold(best_->parameters, best_->outcome);
  }
  rerun_held(held_outcomes_.size());
  result.verified = reference_ ? drawn_ : 0;
  if (!parity_) return;
  parity_->require_pass();
  result.parity = parity_->report();
}

void Verifier::carry(CheckpointRecord& record) {
  // The last draw waits, since the best row may yet take its place.
  if (!record.is_reading()) rerun_held(held_outcomes_.size() - (drawn_ == scope_.wanted ? 1 : 0));
  bool has_best = best_.has_value();
  Best best = best_.value_or(Best());
  record.carry(seen_, drawn_, next_draw_, held_parameters_, held_outcomes_);
  record.carry(has_best, best.rank, best.is_drawn, best.parameters, best.outcome);
  const std::size_t width = setup_.axes().size(), held = held_outcomes_.size();
  if (held != (drawn_ == scope_.wanted ? 1 : 0) || held_parameters_.size() != held * width ||
      (has_best && best.parameters.size() != width)) {
    refuse_contents();
  }
  if (has_best) best_ = std::move(best);
  if (parity_) parity_->carry(record);
  if (record.is_reading()) meter_.skip(drawn_ - held - meter_.done());
}

void Verifier::hold(std::span<const double> parameters, const Outcome& outcome) {
  held_parameters_.insert(held_parameters_.end(), parameters.begin(), parameters.end());
  held_outcomes_.push_back(outcome);
}

void Verifier::rerun_held(std::size_t rows) {
  if (rows == 0) return;
  const Batch batch = scope_.needs.batch(held_outcomes_.size(), held_parameters_, {&scope_.window, 1}).slice(0, rows);
  meter_.add(0);
  if (parity_) replace_held_by_f64(batch);
  if (reference_) {
    const BatchResult rerun = reference_->run(f64_job_, batch, [&](double more) { meter_.add(more); });
    for (std::size_t row = 0; row < batch.rows; ++row) {
      check(batch.row(row), held_outcomes_[row], rerun.outcomes[row]);
    }
  }
  held_parameters_.erase(held_parameters_.begin(), held_parameters_.begin() + batch.parameters.size());
  held_outcomes_.erase(held_outcomes_.begin(), held_outcomes_.begin() + rows);
}

void Verifier::replace_held_by_f64(const Batch& batch) {
  const BatchResult rerun = tested_.run(f64_job_, batch, [&](double rows) { meter_.add(reference_ ? 0 : rows); });
  for (std::size_t row = 0; row < batch.rows; ++row) {
    parity_->add(batch.row(row), held_outcomes_[row], rerun.outcomes[row]);
    held_outcomes_[row] = rerun.outcomes[row];
    meter_.add(0);
  }
}

void Verifier::check(std::span<const double> parameters, const Outcome& tested, const Outcome& expected) {
  if (reference::outcome_difference(tested, expected, scope_.needs.curve).empty()) return;
  const Trace trace = reference_->trace(f64_job_, parameters, scope_.window);
  const std::string difference = reference::outcome_difference(tested, expected, scope_.needs.curve,
                                                               reference::curve_rounding(trace, scope_.window));
  if (difference.empty()) return;

  const std::vector<Trade> ours = tested_.trace(f64_job_, parameters, scope_.window).trades;
  const std::vector<Trade>& theirs = trace.trades;
  const std::size_t same =
      std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end(), same_trade).first - ours.begin();
  std::string trades = "Run alone, the row makes the same trades on both.";
  if (same < std::max(ours.size(), theirs.size())) {
    trades = fmt::format("Trade {} is the first to differ:\n  tested:    {}\n  reference: {}", same + 1,
                         describe_trade(ours, same, setup_), describe_trade(theirs, same, setup_));
  }
  throw VerifyError(spell(
      "`--verify`: {} differs from the reference in the row {}: {}.\n{}\nThis is a fault in backsweep. Please report "
      "it, and use `--backend reference` meanwhile.",
      tested_.description(), parameters.empty() ? "of this strategy" : describe_combination(setup_.axes(), parameters),
      difference, trades));
}

}  // namespace backsweep
