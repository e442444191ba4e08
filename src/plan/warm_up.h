#pragma once

#include <memory>
#include <span>

#include "language/program.h"
#include "market/joint_market.h"

namespace backsweep {

/// Works out when combinations can first decide, without computing any series.
class WarmUp {
 public:
  WarmUp(const Program& program, const Market& market, const JointMarket* joint = nullptr);
  ~WarmUp();

  /// The first bar at which every output is defined; the number of bars if none is. In a portfolio, the first time at
  /// which that holds for some symbol.
  /// Throws InputError for a window, lag or timeframe that these values make invalid.
  int first_decision(std::span<const double> parameters);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace backsweep
