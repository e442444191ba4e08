#pragma once

#include <functional>
#include <map>
#include <utility>

#include "pine/values/facts.h"
#include "pine/values/values.h"

namespace backsweep::pine {

/// A value that the next bar, or the next turn of a loop, reads before the script has said what it is.
struct Carry {
  Site site = 0;
  Value value;
};

/// Gives values their past. `runs` tells the bars at which their block ran.
class History {
 public:
  History(Expressions& expressions, Values& values, Facts& facts) : e_(expressions), v_(values), facts_(facts) {}

  /// Starts as `first`, which for a kPrev must be a constant. `op` is kPrev or kLoopValue.
  Carry carry(Site site, Op op, const Value& first, ExprId loop = kNoExpr);
  void hand_on(const Carry& carry, const Value& next, ExprId runs);
  /// After the last turn of its loop.
  Value result(const Carry& carry);
  /// Whether `runs` has held at an earlier bar.
  ExprId has_run(ExprId runs);

  struct Lagged {
    Value value;
    ExprId fails;  ///< The offset is negative, or reaches past what is kept.
  };
  /// Counts only the bars at which it ran.
  Lagged lag(Site site, const Value& x, const Value& offset, ExprId runs);
  /// x as its block last left it, which is what `[]` counts back through.
  Value repeated(const Value& x, ExprId runs);
  /// One of the operations from kSum to kMeanDeviation.
  Lagged window(Site site, Op op, const Value& x, const Value& length, ExprId runs);
  /// The same for any window, as a plain column; nothing if it cannot be one.
  std::optional<Value> column(Site site, Op op, const Value& x, const Value& length, ExprId runs);
  /// `fixnan`.
  Value held(const Value& x, ExprId runs);

 private:
  /// x at the latest bar before this one at which `runs` held.
  ExprId before(ExprId x, ExprId runs);
  ExprId kept(ExprId x, ExprId bars, ExprId runs);
  ExprId recall(ExprId kept, ExprId back);
  /// A constant that the whole number stays below, or else the limit.
  ExprId bound(ExprId whole);
  ExprId watched(Site site, Op op, ExprId x, ExprId length);
  /// Where `starts` holds: what `next` makes of `first` and each number from 0 up to n - 1, in turn.
  std::vector<ExprId> fold(ExprId starts, ExprId n, const std::vector<ExprId>& first,
                           const std::function<std::vector<ExprId>(std::span<const ExprId>, ExprId)>& next);
  ExprId summed(Op op, ExprId kept, ExprId n, ExprId starts);
  Value extreme(Op op, const Value& x, ExprId n, ExprId bars, ExprId runs, ExprId starts);

  Expressions& e_;
  Values& v_;
  Facts& facts_;
  std::map<std::pair<ExprId, ExprId>, ExprId> befores_;
};

}  // namespace backsweep::pine
