#pragma once

#include <utility>
#include <vector>

#include "backend/cpu/columns/tile_runner.h"
#include "backend/cpu/portfolio/panels.h"

namespace backsweep::cpu {

/// One symbol's plan for one stage, as it is run.
struct SymbolWork : plan::SymbolPlan {
  explicit SymbolWork(plan::SymbolPlan planned);

  /// Whether they differ only in their series. Most symbols' do, unless they read candles.
  bool is_like(const SymbolWork& other) const;

  std::vector<int> backs;  ///< By output: how many bars earlier its column is read.
};

/// Runs some symbols whose work is alike, a stretch after another, between the panels that they read and write.
class SymbolColumns {
 public:
  /// Others may share the workspace, if none runs before all are made.
  SymbolColumns(SymbolWork work, int symbol, Panels& panels, const Kernels& kernels, Workspace& workspace);
  SymbolColumns(const SymbolColumns&) = delete;
  SymbolColumns& operator=(const SymbolColumns&) = delete;
  ~SymbolColumns() = default;

  const SymbolWork& work() const { return work_; }
  /// One whose work is like that.
  void add_symbol(const SymbolWork& work, int symbol) { symbols_.push_back({symbol, work.plan.series}); }

  /// About what one for this plan takes, and then each of its symbols.
  static std::pair<std::size_t, std::size_t> bytes_for(const plan::Plan& plan);

  /// It computes whole words of bars, so to reach a time it reads and writes the panels up to this later one.
  int overshoot(int end_time) const;
  void advance(int end_time);

 private:
  struct Symbol {
    int number;
    std::vector<std::span<const double>> series;
    TileRunner::Bookmark bookmark;
  };

  const Listing& listing_of(int symbol) const { return panels_.plan().joint().symbols()[symbol]; }
  /// Those bars' runs. Of the decisions, a run's `time` is a row.
  void find_runs(int first, int end, bool of_decisions, std::vector<BarRun>& runs) const;
  void feed(const BoundNode& bound, const Tile& tile);
  void write(int output, const trading::Store& store, std::span<const BarRun> runs);

  SymbolWork work_;  // With the series and length of the symbol that is being run.
  int symbol_;       // That one.
  std::vector<Symbol> symbols_;
  Panels& panels_;
  Schedule schedule_;
  TileRunner runner_;
};

}  // namespace backsweep::cpu
