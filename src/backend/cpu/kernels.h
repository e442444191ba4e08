#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/cpu/columns/linear_filters.h"
#include "backend/cpu/step/code.h"
#include "plan/plan.h"
#include "trading/mask_words.h"
#include "trading/totals.h"

namespace backsweep::cpu {

using trading::MaskView;

/// The most doubles in a vector of any instruction set.
inline constexpr int kMaxLanes = 8;

/// Thousands of nodes and runs pass through the cache in every tile, so each asks for a later one's memory.
template <class T>
BACKSWEEP_INLINE void prefetch(std::span<const T> items, std::size_t index, std::size_t bytes = sizeof(T)) {
  if (index >= items.size()) return;
#pragma GCC unroll 8
  for (std::size_t byte = 0; byte < bytes; byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&items[index]) + byte);
}

inline constexpr int kHalfBars = trading::kWordBars / 2;

struct BoundNode;

/// A column's tile in floats, for comparisons; see columns/float_copies-inl.h.
struct FloatCopy {
  float* values = nullptr;
  float* highs = nullptr;  ///< By half a word, like `lows`. Both may be read a vector past their end.
  float* lows = nullptr;
  float* largest = nullptr;              ///< Magnitude; not finite if any value is not.
  const BoundNode* estimated = nullptr;  ///< The average that it is an estimate of, until that column is computed.
};

/// Of a tile's running totals, from which averages are estimated.
struct TotalsSummary {
  double centre = 0;   ///< The totals are of the values less this, which keeps them small.
  double largest = 0;  ///< Of the values' magnitudes.
  double error = 0;    ///< The most by which the difference of two totals can be off.
};

/// One node with its memory. Pointers into the node's own timeline point at the tile's first bar, with the history
/// that the node needs before it. Those into another timeline point at its `first_candle`.
struct BoundNode {
  const plan::Node* node = nullptr;
  std::array<const double*, 4> in{};
  std::array<MaskView, 3> masks{};
  double* out = nullptr;
  std::array<std::uint64_t*, 2> planes{};
  /// The second column of some kPartials, which their windows read: weighted sums, or running totals for estimates.
  double* second = nullptr;
  TotalsSummary* totals_summary = nullptr;  ///< Used only where that column holds running totals.
  /// Of a comparison's operands, where they have one. The first is an estimated average's own.
  std::array<FloatCopy*, 4> float_copies{};
  std::array<bool, 2> is_threshold{};  ///< Of a comparison's: a constant, of which only the first word is there.
  int history = 0;                     ///< How many bars before the tile the node's users read.
  const plan::CandleMap* map = nullptr;
  const int* first_candle = nullptr;
};

/// The bars that a node computes: `count` is whole words, and may reach past the timeline's `length`.
struct Tile {
  int begin = 0;
  int count = 0;
  int length = 0;
  double* scratch = nullptr;  ///< Room for twice the longest window.
  Precision precision = Precision::kF64;
};

/// Trades run a section of bars at a time.
inline constexpr int kSectionWords = 32;
inline constexpr int kSectionBars = kSectionWords * 64;

/// The words of long, short, exit_long and exit_short. Kernels may read a vector past them.
using Conditions = std::array<MaskView, 4>;

/// The bars on which a side becomes wanted or an exit condition becomes true. On no others can a position that follows
/// from the signals alone change.
struct alignas(64) Edges {
  /// Wanted long and short, then any two exits. Like `bars`, filled only as far as it is used.
  std::array<std::array<std::uint64_t, kSectionWords>, 4> words;
  std::array<std::uint64_t, kSectionWords> bars;
};

/// For a short position, none and a long one: the bars on which the conditions would change it. Each ends with two
/// words that are all set.
struct alignas(64) Events {
  std::array<std::array<std::uint64_t, kSectionWords + kMaxLanes>, 3> words;
  std::array<std::uint64_t, kSectionWords> wants_long;
  std::array<std::uint64_t, 3> busy_words;  ///< A bit for each word that is not 0.
};

/// A position with a trailing stop, at `best * factor + offset`, in its side's signed prices.
struct Trail {
  double best;
  double factor;
  double offset;
  double stop;
  double target;
};

/// How many bars before and after their own the scans for a level may read.
inline constexpr int kScanMargin = 8;

/// A column's running totals over one tile; see columns/linear_filters.h. Each lane of a vector has its own stretch of
/// the tile, and totals that reach `history` bars before it, around a centre of its own.
struct Totals {
  using ByLane = std::array<double, kMaxLanes>;

  int levels = 0;
  int history = 0;
  double* memory = nullptr;  ///< `level_size` doubles for each level.
  std::size_t level_size = 0;

  // Of the current tile.
  ByLane centre{};
  std::array<ByLane, kMostLevel + 1> largest{};  ///< Magnitudes by level; not finite if any total is not.
  double largest_anchor = 0;
};

/// A comparison whose gap is a filter.
struct GapTest {
  LinearFilter gap;
  /// The filter's own rounding is at most these times the largest totals.
  std::array<double, kMostLevel + 1> rounding{};
};

/// Whole words of a tile, by bar, outside which a gap test is sure. None if `begin` is not less than `end`.
struct UnsureBars {
  int begin = 0;
  int end = 0;
};

class QuickRuns;
struct QuickGroup;

/// The vector code of one instruction set.
struct Kernels {
  int lanes;  ///< Doubles in a vector.
  /// Any kind that keeps no state of its own.
  void (*compute)(const BoundNode& bound, const Tile& tile);
  /// `registers` has kRegisterSize doubles for each of the code's.
  void (*run_steps)(StepLanes& lanes, const Tile& tile, double* registers);
  void (*copy_to_floats)(const double* column, FloatCopy& out, int count);
  /// `bound` is a kGapTest, whose operands are the source and the anchor.
  void (*find_totals)(const BoundNode& bound, const Tile& tile, Totals& totals);
  /// Writes the planes from the gap's sign.
  UnsureBars (*test_gap)(const GapTest& test, const Totals& totals, const BoundNode& bound, int count);
  /// From bar `begin`, in the first word, up to `end`. Returns a bit for each word that has any.
  std::uint64_t (*find_edges)(const Conditions& conditions, bool has_exits, int begin, int end, Edges& edges);
  void (*find_events)(const Conditions& conditions, int bars, Events& events);
  /// The highest, and the negated lowest, of at least one bar.
  std::array<double, 2> (*extremes)(const double* highs, const double* lows, int count);
  /// Fills one side of an BarExtremes, whose levels are `stride` apart, from the prices times `sign`.
  void (*find_bests)(const double* prices, double sign, int count, double* levels, std::ptrdiff_t stride);
  /// The first bar that touches either level, or `count`. `own` and `others` are the two sides' best prices.
  int (*first_outside)(const double* own, const double* others, int count, double target, double stop);
  /// The same with a trailing stop. Leaves the best price before that bar in `trail`.
  int (*follow_trail)(const double* own, const double* others, int count, Trail& trail);
  /// Of one trade. The bar before must have ended a day, and a return be on record.
  void (*end_daily_bars)(const double* close, int count, const trading::EquityLine& line, trading::Curve& curve);
  std::unique_ptr<QuickRuns> (*start_rebalancing)(const QuickGroup& group);
  std::unique_ptr<QuickRuns> (*start_shared_trades)(const QuickGroup& group);
};

struct Target {
  std::string name;
  Kernels kernels;
};

/// The instruction sets that this build has and this machine runs, best first.
std::vector<Target> available_targets();

}  // namespace backsweep::cpu
