#pragma once

#include <functional>

#include "backend/cuda/columns/layout.h"
#include "backend/cuda/device.h"
#include "backend/shares.h"

namespace backsweep::cuda {

/// Some rows, planned and laid out.
struct Part {
  explicit Part(plan::Plan&& rows) : plan(std::move(rows)), layout(plan) {}

  plan::Plan plan;
  Layout layout;
};

/// Plans as many of the rows as keep the plan small.
Part plan_part(const Job& job, const Batch& batch, RowNumbers rows, bool for_account);

/// Cuts a batch into parts that fit the card. Several queues take them, each with a thread of the host that plans its
/// rows and gathers their results while the card runs those of the others.
class Parts {
 public:
  /// What a part takes from its arena.
  using Room = std::function<std::size_t(const Part& part)>;
  using Run = std::function<void(Part& part, RowNumbers rows, Queue& queue)>;

  Parts(const Job& job, const Batch& batch, bool for_account, int threads);

  /// Then whatever the parts share must be on the card before `run`.
  bool has_several_queues() const { return queues_ > 1; }
  /// On the GPU that is open. `run_part` finds its queue's arena empty.
  void run(Memory& memory, const Room& room, const Run& run_part, const Progress& progress) const;

 private:
  const Job& job_;
  const Batch& batch_;
  bool for_account_;
  std::size_t queues_;
  std::size_t most_rows_;  // Of a part.
};

}  // namespace backsweep::cuda
