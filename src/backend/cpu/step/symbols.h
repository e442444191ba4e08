#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "plan/step/program.h"

namespace backsweep::cpu {

/// Where a program that walks symbols finds things at one time. Machine code reads it too, as words.
struct SymbolPlace {
  /// Moves this decision's flag to the top of its word. A vector shifts by 128 bits' worth.
  std::int64_t flag_shift = 0, flag_shift_high = 0;
  std::int64_t symbols = 0;
  std::int64_t set_words = 0;
  // The first symbol's item in a table, in an input of numbers or an order, and in an input of flags.
  std::int64_t table_item = 0, input_item = 0, flag_item = 0;
  std::int64_t to_next_time = 0;  ///< From an item of a table.
  double* variables = nullptr;    ///< By symbol, then slot, then lane.
  std::uint64_t* sets = nullptr;  ///< A bit for each symbol that is in the set of any lane.
};

/// A stretch of a portfolio's times, with whose first the tables and inputs begin.
struct SymbolStretch {
  void move_to(int time) {
    const int decision = decisions_before[time], first = decisions_before[first_time];
    place.flag_shift = 63 - decision % 64;
    const int in_block = (time - first_time) % plan::kTimesOfABlock;
    place.table_item = (time - first_time - in_block) * place.symbols + in_block;
    place.to_next_time = in_block + 1 < plan::kTimesOfABlock ? 1 : place.symbols * plan::kTimesOfABlock - in_block;
    place.input_item = (decision - first) * place.symbols;
    place.flag_item = (decision / 64 - first / 64) * place.symbols;
  }

  SymbolPlace place;
  int first_time = 0;
  int end_time = 0;
  std::span<const std::int32_t> decisions_before;
};

/// The interpreter's place in a walk.
class SymbolWalk {
 public:
  explicit SymbolWalk(const SymbolPlace& place) : place_(place) {}

  const SymbolPlace& place() const { return place_; }
  std::int64_t symbol() const { return symbol_; }

  void begin_set(int set) {
    order_ = nullptr;
    words_ = place_.sets + set * place_.set_words;
    position_ = -1;
    left_ = 0;
  }
  void begin_order(const void* input) {
    order_ = static_cast<const std::uint16_t*>(input) + place_.input_item;
    position_ = -1;
  }

  /// False after the last symbol.
  bool step() {
    if (order_ != nullptr) {
      if (++position_ >= place_.symbols) return false;
      symbol_ = order_[position_];
      return symbol_ != plan::kEndOfOrder;
    }
    while (left_ == 0) {
      if (++position_ == place_.set_words) return false;
      left_ = words_[position_];
    }
    symbol_ = position_ * 64 + std::countr_zero(left_);
    left_ &= left_ - 1;
    return true;
  }

  void mark(int set, bool is_in_set) const {
    std::uint64_t& word = place_.sets[set * place_.set_words + symbol_ / 64];
    const std::uint64_t bit = std::uint64_t{1} << symbol_ % 64;
    word = is_in_set ? word | bit : word & ~bit;
  }

 private:
  const SymbolPlace& place_;
  const std::uint16_t* order_ = nullptr;
  const std::uint64_t* words_ = nullptr;
  std::int64_t position_ = 0;
  std::uint64_t left_ = 0;
  std::int64_t symbol_ = 0;
};

}  // namespace backsweep::cpu
