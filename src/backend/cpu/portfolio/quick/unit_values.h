#pragma once

#include <span>
#include <utility>
#include <vector>

#include "backend/cpu/portfolio/quick/symbols.h"
#include "plan/portfolio/decision_times.h"

namespace backsweep::cpu {

/// What a unit of each symbol is worth at some consecutive times, whether or not it has bars there.
class UnitValues {
 public:
  /// How many times past the last may be read among the closes.
  static constexpr int kSlack = 12;

  /// From one time on.
  struct Closes {
    /// Its latest close, and then those of the times that follow.
    const double* of(std::size_t symbol) const { return first + symbol * stride; }

    const double* first;
    std::size_t stride;
  };

  UnitValues(std::span<const QuickSymbol> symbols, const plan::DecisionTimes& decisions)
      : symbols_(symbols), decisions_(decisions), finders_(symbols.size()) {}

  /// To later times, on every thread.
  void move_to(int first, int end);

  Closes closes(int time) const { return {&closes_[time - first_], stride_}; }
  // These are by symbol.
  /// 0 for a symbol with no bar.
  const double* opens(int time) const { return &opens_[row(time)]; }
  /// At a time of decisions: the units that 1 buys at the close, or 0 for a symbol that does not decide.
  const double* per_money(int time) const { return &per_money_[row(time)]; }
  const double* adjustments(int time) const { return &adjustments_[is_adjusted_ ? row(time) : 0]; }
  /// The times among these at which a symbol's data ends, in order, and the symbols.
  std::span<const std::pair<int, int>> delistings() const { return delistings_; }

 private:
  std::size_t row(int time) const { return (time - first_) * symbols_.size(); }
  void fill(std::size_t symbol, int end);

  std::span<const QuickSymbol> symbols_;
  const plan::DecisionTimes& decisions_;
  std::vector<BarFinder> finders_;
  bool is_adjusted_ = false;
  int first_ = 0;
  std::size_t stride_ = 0;
  std::vector<double> closes_, opens_, per_money_, adjustments_;
  std::vector<std::pair<int, int>> delistings_;
};

}  // namespace backsweep::cpu
