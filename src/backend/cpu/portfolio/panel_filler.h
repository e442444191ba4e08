#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "backend/cpu/portfolio/cross_sections.h"
#include "backend/cpu/portfolio/formulas.h"
#include "backend/cpu/portfolio/large_block.h"
#include "backend/cpu/portfolio/symbol_columns.h"

namespace backsweep::cpu {

/// Calls `visit(first, end)` on every thread, for strips of symbols that no two share a line of the cache in.
void for_each_strip(int symbols, const std::function<void(int first, int end)>& visit);

/// Fills a plan's panels for one stretch of time after another, on every thread, so that memory does not grow with the
/// times.
class PanelFiller {
 public:
  /// Plans every symbol, and so finishes the plan.
  PanelFiller(plan::PortfolioPlan& plan, const plan::DecisionTimes& times, const Kernels& kernels);
  PanelFiller(const PanelFiller&) = delete;
  PanelFiller& operator=(const PanelFiller&) = delete;
  ~PanelFiller();

  /// What the symbols' plans and so many times of the panels would take, judged by a few symbols.
  static std::size_t bytes_for(plan::PortfolioPlan& plan, const plan::DecisionTimes& times, int stretch);
  std::size_t bytes_per_time() const;

  /// Before the first stretch.
  void reserve(int stretch);
  /// The panels then begin where the last stretch ended.
  void advance(int end_time);
  Panels& panels() { return panels_; }
  const Panels& panels() const { return panels_; }

 private:
  struct Strip {
    Workspace workspace;
    std::vector<std::deque<SymbolColumns>> by_stage;
  };

  void advance_stage(int stage, int end_time);

  std::optional<LargeBlock> memory_;
  Panels panels_;
  int symbols_;
  std::vector<Strip> strips_;
  std::optional<CrossSections> cross_sections_;
  std::deque<Formulas> formulas_;  // By stage.
  int end_time_ = 0;
};

}  // namespace backsweep::cpu
