#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "backend/cpu/aligned_memory.h"
#include "backend/cpu/trades/host_tape.h"

namespace backsweep::cpu {

/// The extremes of any run of bars in one section, found by four reads and no branch. Prices are signed as a side's
/// levels are, so each side's best is the highest, and its worst is the other side's best, negated.
class BarExtremes {
 public:
  static constexpr int kLevels = 6;
  /// For each side and level, the best of the 4^level bars from each bar. The margins let a scan read past the ends,
  /// and an odd number of cache lines keeps the levels from sharing cache sets.
  static constexpr std::ptrdiff_t kLevelSize = kSectionBars + 3 * kScanMargin;
  static constexpr std::ptrdiff_t kSideSize = kLevels * kLevelSize;

  /// `memory` has room for both sides.
  void fill(const Kernels& kernels, const double* highs, const double* lows, const Window& section, double* memory);

  /// A side's best price at each bar from this one.
  BACKSWEEP_INLINE const double* from(Side side, int bar) const {
    return sides_ + (side == Side::kShort ? kSideSize : 0) + (bar - first_);
  }

  /// Of at least one bar, from `begin` up to `end`.
  BACKSWEEP_INLINE double best(Side side, int begin, int end) const {
    const auto count = static_cast<std::size_t>(end - begin);
    const int level = trading::highest_bit(count) >> 1;
    const std::size_t width = std::size_t{1} << 2 * level, last = count - width;
    const double* const bests = from(side, begin) + level * kLevelSize;
    return trading::greater(trading::greater(bests[0], bests[trading::lesser(width, last)]),
                            trading::greater(bests[trading::lesser(2 * width, last)], bests[last]));
  }
  BACKSWEEP_INLINE double worst(Side side, int begin, int end) const { return -best(opposite(side), begin, end); }

  /// As `best` and `worst`, of the 64 bars from one.
  BACKSWEEP_INLINE double best_of_word(Side side, int bar) const { return from(side, bar)[3 * kLevelSize]; }
  BACKSWEEP_INLINE double worst_of_word(Side side, int bar) const { return -best_of_word(opposite(side), bar); }

 private:
  static_assert(kSectionBars < 1 << 2 * kLevels);

  const double* sides_ = nullptr;
  int first_ = 0;
};

/// One thread's view of the section of bars that its runs are in. Its tables are filled when a run first needs them.
class TapeSection {
 public:
  /// `memory` backs the tables.
  TapeSection(const HostTape& host, AlignedMemory& memory);

  /// Calls `visit(begin, end)` for the part of those bars in each section, after moving there.
  template <class Visit>
  void for_each_part(int begin, int end, Visit visit) {
    while (begin < end) {
      if (begin < bars_.begin || begin >= bars_.end) move_to(begin);
      const int until = std::min(end, bars_.end);
      visit(std::exchange(begin, until), until);
    }
  }

  const HostTape& host() const { return host_; }
  /// The highest high and the lowest low of all its bars.
  double highest() const { return range_[0]; }
  double lowest() const { return -range_[1]; }

  BACKSWEEP_INLINE BarExtremes prices() {
    if (!has_prices_) [[unlikely]]
      fill_prices();
    return prices_;
  }
  BACKSWEEP_INLINE BarExtremes closes() {
    if (!has_closes_) [[unlikely]]
      fill_closes();
    return closes_;
  }

 private:
  void move_to(int bar);
  void fill_prices();
  void fill_closes();

  const HostTape& host_;
  double* memory_;
  Window bars_;
  std::array<double, 2> range_{};
  BarExtremes prices_, closes_;
  bool has_prices_ = false;
  bool has_closes_ = false;
};

}  // namespace backsweep::cpu
