#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/cpu/aligned_memory.h"
#include "backend/cpu/columns/schedule.h"
#include "backend/cpu/kernels.h"
#include "trading/single/signals.h"

namespace backsweep::cpu {

/// Where a step program finds a column or a mask of the current tile.
StepLanes::Operand operand_in(const trading::Store& store, plan::Mask operand, const plan::Plan& plan,
                              const Schedule& schedule);

/// One thread's memory for columns. It outlives a plan, so that its pages are touched once.
struct Workspace {
  std::vector<AlignedMemory> tiles;  ///< By timeline.
  AlignedMemory kept_columns;
};

/// Computes a plan's nodes on one thread, with time as the outer loop.
class TileRunner {
 public:
  /// Called when some consecutive rows' signals are ready for the bars from `store.origin` up to `end`.
  using RowsReady = std::function<void(int first_row, int count, const trading::Store& store, int end)>;
  /// Called after each tile with the share of all the work that it was.
  using TileDone = std::function<void(double share)>;

  /// Computes a kGapTest or kFed node.
  using OtherNodes = std::function<void(const BoundNode& bound, const Tile& tile)>;

  /// A bar, and all that the nodes carry to it from those before.
  struct Bookmark {
    int bar = 0;
    std::vector<std::byte> carried;
  };

  TileRunner(const plan::Plan& plan, const Schedule& schedule, const Kernels& kernels, Workspace& workspace,
             OtherNodes other_nodes = {});
  TileRunner(const TileRunner&) = delete;
  TileRunner& operator=(const TileRunner&) = delete;
  ~TileRunner();

  /// Before any run. Other runners that were made by then may use the workspace between calls of `advance`.
  void keep_columns_apart() { place_kept_columns(own_kept_columns_); }
  /// Goes on from where it stopped, up to a multiple of 64 or the last bar.
  void advance(int end, const RowsReady& rows_ready);
  /// The same from a bookmark, which it moves. So a plan with no candles can take turns on several sets of series.
  void advance(Bookmark& bookmark, int end, const RowsReady& rows_ready);

  /// Runs the bars from `first`, a multiple of 64 at which the plan's series start, up to `end`.
  void run(int first, int end, const RowsReady& rows_ready, const TileDone& tile_done);
  /// Of the plan's `shown`, after a run.
  const double* shown() const { return kept_[plan_.shown]; }

 private:
  class StageRun;

  /// A timeline's kept columns hold its bars from `first` up to `end`, the next to be computed.
  struct Kept {
    int first = 0;
    int end = 0;
    std::vector<double*> columns;
  };

  std::size_t tile_memory(int timeline) const;
  void place_kept_columns(AlignedMemory& memory);
  void start(int first);
  void run_tile(int timeline, int end, const RowsReady& rows_ready);
  void drop_read_candles(int timeline);

  const plan::Plan& plan_;
  const Schedule& schedule_;
  const Kernels& kernels_;
  Workspace& workspace_;
  OtherNodes other_nodes_;
  std::vector<StepCodes> codes_;  // By program.
  std::vector<double*> kept_;     // By node.
  std::vector<Kept> timelines_;
  AlignedMemory own_kept_columns_;
  std::vector<std::unique_ptr<StageRun>> stages_;
};

}  // namespace backsweep::cpu
