#pragma once

#include <array>
#include <vector>

#include "backend/cpu/kernels.h"
#include "trading/tape.h"
#include "trading/terms.h"

namespace backsweep::cpu {

/// For a short position, none and a long one. A table is quicker to read than a side is to convert.
struct BySide {
  std::array<double, 3> sign{-1, 0, 1};
  std::array<double, 3> slipped;  ///< An entry's fill, over the price.
};

/// The tape of a job, in the host's memory.
class HostTape {
 public:
  HostTape(const Job& job, std::span<const Window> windows, const Kernels& kernels);
  HostTape(const HostTape&) = delete;
  HostTape& operator=(const HostTape&) = delete;

  const trading::Terms& terms() const { return terms_; }
  const trading::Tape& tape() const { return tape_; }
  const BySide& by_side() const { return by_side_; }
  const Kernels& kernels() const { return kernels_; }
  const Day* day_with(int bar) const { return &days_[tape_.day_of(bar)]; }

 private:
  trading::Terms terms_;
  const Kernels& kernels_;
  std::vector<Day> days_;  // After the last comes one that never ends.
  trading::Tape tape_;
  BySide by_side_;
};

}  // namespace backsweep::cpu
