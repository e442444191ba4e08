#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "backend/reference/carried_scale.h"
#include "backend/reference/formulas.h"
#include "language/constants.h"
#include "language/program.h"
#include "market/timeline.h"

namespace backsweep::reference {

/// By AccountValue. The prices are NaN when nothing is held.
using AccountValues = std::array<double, static_cast<std::size_t>(AccountValue::kOpenPositions) + 1>;

/// Gives a pine::Reading, of the trade with that number if it takes one.
using PineAccount = std::function<double(int reading, double trade)>;

/// An expression at each of a symbol's bars.
struct Known {
  int first_bar = 0;
  std::vector<Scaled> values;
};
/// What a symbol of a portfolio is told: the expressions that are joint.
using Given = std::map<ExprId, Known>;

/// Computes expressions for one combination, a bar at a time. It is handed each bar's data as it goes, so it cannot
/// look ahead. A timeframe is another Evaluator, over candles that this one merges from its own bars so far.
class Evaluator {
 public:
  static constexpr int kNever = std::numeric_limits<int>::max();

  /// Throws InputError for a window, lag or timeframe that these constants make invalid.
  Evaluator(const Program& program, const Constants& constants, const Timeline& bars, std::span<const ExprId> roots,
            const Given* given = nullptr);

  /// The series that `step` reads, apart from the clock.
  const std::vector<SeriesId>& series() const { return series_; }
  void set_account(const AccountValues& account) { account_ = account; }
  /// Without one, every reading is 0.
  void set_account(PineAccount account) { pine_account_ = std::move(account); }
  /// Computes the next bar, or the last one again, as for a candle that has grown. `data` is by SeriesId.
  void step(int bar, std::span<const double> data);

  /// The bar at which an expression became defined, or kNever so far.
  int first_bar(ExprId id) const { return nodes_[id].first_bar; }
  /// A root's value at each bar, meaningful from its first bar to the last one stepped.
  std::span<const Scaled> history(ExprId root) const { return nodes_[root].history; }

 private:
  struct Node {
    int first_bar = kNever;
    int length = 0;                 // Of a window or lag.
    int timeframe = 0;              // Index into `timeframes_`.
    std::span<const double> clock;  // Of a clock series.
    const Known* given = nullptr;
    std::vector<Scaled> history;  // Kept only for roots and for what windows and lags read.
    std::vector<ExprId> members;  // Of a numeric prev in a cycle: members_under.
    // Of a window or prev: the scale that it takes over from earlier bars, as the bar before left it and as this one
    // does.
    double old_cover = 0;
    double new_cover = 0;
    std::vector<Scaled> kept;  // Of a kKept: all that it has taken,
    int kept_at = -1;          // and the bar of the latest.
  };

  struct Timeframe {
    const Candles* candles = nullptr;
    bool is_live = false;
    std::unique_ptr<Evaluator> evaluator;
    std::vector<double> earlier;  // By SeriesId: the current candle without the current bar,
    std::vector<double> current;  // and with it.

    int visible_candle(int bar) const { return (is_live ? candles->containing() : candles->last_closed())[bar]; }
  };

  void prepare(ExprId id);
  void add_series(SeriesId id);
  void add_timeframe(ExprId id);
  void grow_candle(Timeframe& timeframe, std::span<const double> data) const;

  bool is_ready(ExprId id, std::span<const double> data) const;
  Scaled compute(ExprId id, std::span<const double> data);
  Scaled read_series(ExprId id, std::span<const double> data) const;
  Scaled read_account(ExprId id) const;
  void keep(ExprId id);
  Scaled recall(ExprId id) const;
  void run_loop(const Loop& loop, std::span<const double> data);
  double look_back(ExprId id) const;
  double window_scale(ExprId id);
  double prev_cover(ExprId id) const;
  Operand operand(ExprId id) const;

  const Program& program_;
  const Constants& constants_;
  const Timeline& bars_;
  std::vector<ExprId> order_;    // What the roots need, operands first.
  std::vector<ExprId> covered_;  // The windows and prevs among them.
  std::vector<SeriesId> series_;
  std::vector<Timeframe> timeframes_;
  CarriedScale carried_scale_;
  AccountValues account_{};
  PineAccount pine_account_;
  int bar_ = -1;
  // By ExprId.
  std::vector<Node> nodes_;
  std::vector<Scaled> now_;
  std::vector<Scaled> before_;
};

}  // namespace backsweep::reference
