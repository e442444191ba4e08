#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "research/cluster/cluster.h"
#include "research/cluster/task.h"

namespace backsweep::research {

/// Cuts the sweeps of one call into a cluster's tasks, and takes their answers in order.
class Workers {
 public:
  /// `starts` is that of the call's setup.
  Workers(Cluster& cluster, Starts starts) : cluster_(cluster), starts_(starts) {}

  std::size_t threads() const { return cluster_.threads(); }

  /// Runs a batch on the real market, whose job that is, and hands on each slice in turn. The meter counts a row once
  /// for each window.
  void run(const Job& job, const Batch& batch, Meter& meter,
           const std::function<void(const Batch& slice, BatchResult result)>& take);

  /// The markets after this one, but before `end`, are started too, since they are likely to be asked for next.
  /// `waiting` is called often, and stops the wait by throwing.
  Reached run(MarketTask market, std::uint64_t end, const std::function<void()>& waiting);

  /// Replaces a result's back end by the workers', if any has answered.
  void name_backend(std::string& backend) const;

 private:
  TaskAnswer next_answer(const std::function<void()>& waiting);

  Cluster& cluster_;
  Starts starts_;
  std::uint64_t next_market_ = 0;  ///< The first that is not started.
  double cost_share_ = 1;          ///< The markets that are started pay this share of the costs.
  std::string backend_;
};

}  // namespace backsweep::research
