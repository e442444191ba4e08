#include "backend/cpu/portfolio/formulas.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>

namespace backsweep::cpu {
namespace {

/// Calls `visit(word, bit, number)` for the flags of `count` cells, from the cell `first` of a row on.
template <class Visit>
void for_each_flag(const Panel& panel, int row, unsigned first, unsigned count, unsigned symbols, Visit visit) {
  row += static_cast<int>(first / symbols);
  for (unsigned number = 0, symbol = first % symbols; number < count; symbol = 0, ++row) {
    std::uint64_t* word = panel.words(row) + symbol;
    for (const unsigned end = std::min(count, number + symbols - symbol); number < end; ++number)
      visit(*word++, row % 64, number);
  }
}

}  // namespace

Formulas::Formulas(Panels& panels, int stage, const Kernels& kernels) : panels_(panels), kernels_(kernels) {
  // Neighbours often share their arithmetic, as `x` and `x > 0` do.
  constexpr std::size_t kSourcesOfAPart = 4;
  std::vector<int> due;
  for (int number = 0; const plan::Source& source : panels.plan().sources()) {
    if (source.kind == plan::Source::Kind::kFormula && source.stage == stage) due.push_back(number);
    ++number;
  }
  for (std::size_t first = 0; first < due.size(); first += kSourcesOfAPart) {
    parts_.emplace_back(
        panels.plan().plan_formulas(std::span(due).subspan(first, std::min(kSourcesOfAPart, due.size() - first))));
  }
}

void Formulas::advance(int end_time) {
  const int first = end_row_;
  end_row_ = std::max(first, panels_.times().counts_before()[end_time]);
  tbb::enumerable_thread_specific<Workspace> workspaces;
  tbb::parallel_for_each(parts_, [&](const Part& part) {
    for (const plan::PanelId id : part.formulas.panels) panels_[id].reach(end_row_);
    if (first < end_row_) run(part, first, end_row_, workspaces.local());
  });
}

void Formulas::run(const Part& part, int first_row, int end_row, Workspace& workspace) {
  const plan::PortfolioPlan& whole = panels_.plan();
  const plan::Plan& plan = part.formulas.plan;
  const auto symbols = static_cast<int>(whole.joint().symbols().size());
  const int cells = (end_row - first_row) * symbols;
  const auto feed = [&](const BoundNode& bound, const Tile& tile) {
    const plan::PanelId id = plan::PanelId::of(bound.node->index);
    const Panel& panel = panels_[id];
    const int count = std::min(tile.count, cells - tile.begin);
    std::fill(bound.out + count, bound.out + tile.count, 0);
    if (!whole.program().exprs[whole.sources()[id.source].expr].is_condition)
      return void(std::copy_n(panel.numbers(first_row) + tile.begin, count, bound.out));
    for_each_flag(panel, first_row, tile.begin, count, symbols, [&](std::uint64_t word, int bit, unsigned cell) {
      bound.out[cell] = static_cast<double>(word >> bit & 1);
    });
  };
  const auto write = [&](int first, int count, const trading::Store& store, int end) {
    for (int output = first; output < first + count; ++output) {
      const Panel& panel = panels_[part.formulas.panels[output]];
      const plan::Row& own = plan.rows[output];
      const bool is_mask = own.columns[0] == plan::kNoNode;
      const StepLanes::Operand from =
          operand_in(store, is_mask ? own.signals[0] : plan::Mask(own.columns[0]), plan, part.schedule);
      if (!is_mask) {
        std::copy_n(from.column, end - store.origin, panel.numbers(first_row) + store.origin);
        continue;
      }
      for_each_flag(panel, first_row, store.origin, end - store.origin, symbols,
                    [from](std::uint64_t& word, int bit, unsigned cell) {
                      const std::uint64_t flag = (from.words[cell / 64] ^ from.flip) >> cell % 64 & 1;
                      word = (word & ~(std::uint64_t{1} << bit)) | flag << bit;
                    });
    }
  };
  TileRunner(plan, part.schedule, kernels_, workspace, feed).run(0, cells, write, [](double) {});
}

}  // namespace backsweep::cpu
