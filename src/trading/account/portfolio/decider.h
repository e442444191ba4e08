#pragma once

#include <optional>
#include <vector>

#include "trading/account/portfolio/admission.h"
#include "trading/account/portfolio/waiting_orders.h"
#include "trading/account/prices.h"

namespace backsweep::trading::account {

/// What each symbol of a portfolio keeps from time to time. Its variables must be a symbol's own.
struct SymbolState {
  SymbolState(const Job& job, Purse& purse, Score& score, Log& log)
      : account(job, purse, score, log), placer(job, account) {}

  Account account;
  Placer placer;
  std::optional<WaitingOrders> waiting;
  std::optional<Variable<bool>> has_orders;
  std::optional<Variable<bool>> is_active;  ///< It is held or has orders.
};

/// Step 4 of a portfolio's time: the symbols decide, and their entries are admitted.
class Decider {
 public:
  /// Whether the current symbol, which has this bar, is closed here whatever it would decide.
  using Ends = std::function<Flag(const Bar&)>;

  /// Gives the symbols their `waiting`.
  Decider(const Job& job, const PriceReader& prices, plan::recorded::Recording& recording, const Purse& purse,
          SymbolState& symbol, Score& score, Ends ends);

  /// Whether `decide` must run even at a time at which no symbol may.
  bool runs_at_every_time() const { return is_every_bar_read_; }
  void decide(Flag may_decide);
  void write_counts(Log& log) const { admission_.write_counts(log); }

 private:
  struct Decided {
    Placement placement;
    FixedExits exits;
    Admission::Limits limits;
    Flag is_ready;
  };

  plan::StepId for_symbol(const plan::Step& step, const Bar& bar);
  Decided read(const Bar& bar);
  void decide_held(Flag may_decide);
  void count_claim(const Bar& bar);
  void decide_flat(const Bar& bar, Flag may_decide);
  void admit_held(const Bar& bar);

  const Job& job_;
  const PortfolioStatement& portfolio_;
  const PriceReader& prices_;
  plan::recorded::Recording& recording_;
  SymbolState& symbol_;
  Score& score_;
  Ends ends_;
  bool is_every_bar_read_;
  /// Whether the entries of a symbol that is held can lack a slot or room.
  bool admits_held_;
  int first_bars_input_ = 0;
  int order_input_ = 0;
  Admission admission_;
  Variable<double> held_to_admit_;
  // By symbol. The first two hold what the decisions carry, by slot.
  std::vector<Variable<double>> carried_numbers_;
  std::vector<Variable<bool>> carried_flags_;
  std::optional<Variable<bool>> awaits_admission_;
  std::optional<KeptNumber> max_positions_, max_size_;
};

}  // namespace backsweep::trading::account
