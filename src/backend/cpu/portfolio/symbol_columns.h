#pragma once

#include <optional>
#include <vector>

#include "backend/cpu/columns/tile_runner.h"
#include "backend/cpu/portfolio/panels.h"

namespace backsweep::cpu {

/// Runs one symbol's plan for one stage, a stretch after another, between the panels that it reads and writes.
class SymbolColumns {
 public:
  /// Others may share the workspace, if none runs before all are made.
  SymbolColumns(plan::SymbolPlan plan, int symbol, Panels& panels, const Kernels& kernels, Workspace& workspace);
  SymbolColumns(const SymbolColumns&) = delete;
  SymbolColumns& operator=(const SymbolColumns&) = delete;
  ~SymbolColumns() = default;

  /// About what one for this plan takes.
  static std::size_t bytes_for(const plan::Plan& plan);

  /// It computes whole words of bars, so to reach a time it reads and writes the panels up to this later one.
  int overshoot(int end_time) const;
  void advance(int end_time);

 private:
  int end_bar(int end_time) const { return std::min(round_up(listing_.bars_before(end_time), 64), listing_.size()); }
  /// Those bars' runs. Of the decisions, a run's `time` is a row.
  void find_runs(int first, int end, bool of_decisions, std::vector<BarRun>& runs) const;
  void feed(const BoundNode& bound, const Tile& tile);
  void write(int output, const trading::Store& store, std::span<const BarRun> runs);

  plan::SymbolPlan plan_;
  std::vector<int> backs_;  // By output: how many bars earlier its column is read.
  int symbol_;
  Panels& panels_;
  const Listing& listing_;
  Schedule schedule_;
  TileRunner runner_;
};

}  // namespace backsweep::cpu
