#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "trading/account/pine/script.h"

namespace backsweep::trading::account::emulator {

/// A number for each of some rows, which start as 0. A few are variables, among which a step chooses; many lie in
/// memory, where their steps do not grow with their count. One that is always the same takes neither.
class Cells {
 public:
  struct Use {
    bool is_used = true;
    std::optional<Number> fixed;
  };

  /// `memory` is given where they are to lie there.
  Cells(std::vector<Use> rows, Recording* memory);

  Number operator[](Number row) const;
  void set(Number row, Number value);
  /// Each row takes the next one's value, from that one on. Only for variables.
  void shift_down(Number first);

 private:
  std::vector<Use> rows_;
  std::optional<Number> fixed_;  // For every row that is used.
  std::vector<std::optional<Variable<double>>> variables_;
  std::optional<double> first_item_;
};

/// Orders or exits, in rows that certain calls write.
class Sheet {
 public:
  using OfCall = std::function<Number(const Command& call)>;

  Sheet(const Rows& rows, Recording& recording);

  bool is_in_memory() const { return memory_ != nullptr; }
  /// Cells that `write` fills. If `may_change`, something else may too.
  Cells& stated(OfCall value, bool may_change = false);
  /// Cells that only their owner sets. They stay 0 in the rows where no call passes the test.
  Cells& kept(const std::function<bool(const Command& call)>& is_needed);
  void write(int row, const Command& call);
  void for_each(const std::function<void(Number row)>& visit) const;
  /// The same by a loop, which records `visit` once.
  void loop(const std::function<void(Number row)>& visit) const;
  /// Whether some row passes the test, or else `anyway` holds. Only inside a block.
  Flag any(const std::function<Flag(Number row)>& test, Flag anyway) const;

 private:
  const Rows& rows_;
  Recording* memory_;
  std::deque<Cells> cells_;
  std::vector<std::pair<Cells*, OfCall>> stated_;
};

/// Runs `visit` for each whole number from 0 up to `count`. Only inside a block.
void count_to(Number count, const std::function<void(Number)>& visit);

}  // namespace backsweep::trading::account::emulator
