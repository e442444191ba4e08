#pragma once

#include <functional>
#include <memory>

#include "engine/checkpoint/checkpoint.h"
#include "research/cluster/workers.h"

namespace backsweep::research {

/// What one study, walk-forward or cross-validation runs with: its setup, and any checkpoint and workers.
class Call {
 public:
  /// `cluster` may be null. `describe` adds to a checkpoint's fingerprint what the call has beyond a sweep of that
  /// data. Throws InputError.
  Call(Cluster* cluster, const Strategy& strategy, const PriceData& data, const Options& options, Starts starts,
       const Selection& selection, const std::function<void(Fingerprint&)>& describe)
      : setup_(strategy, data, options, starts),
        checkpoint_(Checkpoint::open(setup_, selection,
                                     [&](Fingerprint& fingerprint) {
                                       fingerprint.add_data(setup_);
                                       describe(fingerprint);
                                     })),
        workers_(cluster != nullptr ? std::make_unique<Workers>(*cluster, starts) : nullptr) {}

  const Setup& setup() const { return setup_; }
  /// Either may be null.
  Checkpoint* checkpoint() const { return checkpoint_.get(); }
  Workers* workers() const { return workers_.get(); }

  /// Tells a result what the checkpoint held, and which back end the workers used.
  template <typename Result>
  void report(Result& result) const {
    if (checkpoint_) checkpoint_->report(result);
    if (workers_) workers_->name_backend(result.backend);
  }

 private:
  Setup setup_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace backsweep::research
