#pragma once

#include <vector>

#include "backend/cpu/portfolio/panel.h"
#include "plan/portfolio/decision_times.h"
#include "plan/portfolio/plan.h"

namespace backsweep::cpu {

/// A plan's panels, and how their rows follow from times.
class Panels {
 public:
  Panels(const plan::PortfolioPlan& plan, const plan::DecisionTimes& times) : plan_(plan), times_(times) {
    for (const plan::Source& source : plan.sources()) {
      const bool is_order = source.kind == plan::Source::Kind::kOrder;
      const Panel::Content content = is_order                                         ? Panel::Content::kOrder
                                     : plan.program().exprs[source.expr].is_condition ? Panel::Content::kFlags
                                                                                      : Panel::Content::kNumbers;
      panels_.insert(panels_.end(), 2, Panel(content, plan.joint().symbols().size()));
    }
  }

  const plan::PortfolioPlan& plan() const { return plan_; }
  const plan::DecisionTimes& times() const { return times_; }
  Panel& operator[](plan::PanelId id) { return panels_[id.number()]; }
  const Panel& operator[](plan::PanelId id) const { return panels_[id.number()]; }

  bool has_every_time(int source) const { return plan_.sources()[source].is_at_every_time || times_.are_all(); }
  int rows_before(int source, int time) const { return has_every_time(source) ? time : times_.counts_before()[time]; }
  int time_of(int source, int row) const { return has_every_time(source) ? row : times_.times()[row]; }

  /// Visits those that something reads.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int number = 0; const plan::Source& source : plan_.sources()) {
      if (source.needs_value) visit(plan::PanelId{number, false});
      if (source.needs_scale) visit(plan::PanelId{number, true});
      ++number;
    }
  }

 private:
  const plan::PortfolioPlan& plan_;
  const plan::DecisionTimes& times_;
  std::vector<Panel> panels_;
};

}  // namespace backsweep::cpu
