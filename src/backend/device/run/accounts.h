#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "backend/device/probe.h"
#include "backend/fast_backend.h"

namespace backsweep::device {

/// Runs a batch's accounts on a device, in parts that fit it. A row that is in doubt is noted, and has no results.
class DeviceAccounts final : public AccountRunner {
 public:
  /// A large batch adds to the device's `queues`, so that several threads plan its rows and read their results.
  DeviceAccounts(std::deque<Calculator>& queues, const Rates& rates, int threads);

  const std::vector<std::uint32_t>& rows_in_doubt() const { return rows_in_doubt_; }

  /// As Backend::evaluate. It counts as row 0.
  std::vector<double> evaluate(const Job& job, std::span<const double> parameters);

 private:
  /// What one thread is given.
  struct Share;

  void run_accounts(const Job& job, const Batch& batch, const trading::account::Runs& runs, const Progress& progress,
                    const RunEnded& run_ended) override;
  void run_share(const Share& share, const Progress& progress, const RunEnded& run_ended);

  std::deque<Calculator>& queues_;
  const Rates& rates_;
  int threads_;
  std::mutex mutex_;
  std::vector<std::uint32_t> rows_in_doubt_;
};

}  // namespace backsweep::device
