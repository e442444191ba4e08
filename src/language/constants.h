#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/time.h"
#include "language/program.h"

namespace backsweep {

/// The values of a program's constant expressions for one combination of parameters.
class Constants {
 public:
  explicit Constants(const Program& program);

  /// Moves to another combination, redoing only what depends on a changed parameter. Allocates nothing.
  /// Returns a bit for each parameter that changed; all ones the first time.
  std::uint64_t bind(std::span<const double> parameters);

  double parameter(int index) const { return parameters_[index]; }
  /// A condition is 1 or 0.
  double value(ExprId id) const { return values_[id]; }
  double scale(ExprId id) const { return scales_[id]; }
  bool meets_requirements() const;

  /// The rounded window or lag of `user`, such as a kSma or a kLag; at most kLongestWindow.
  /// Throws InputError, naming the parameter values, for a window of zero or less or a negative lag.
  int length(ExprId user) const;
  /// The timeframe of a kHtf or kHtfLive. Throws likewise unless it is above zero.
  Time frame(ExprId user) const;
  /// Whether an exit (kMaxBars to kTrailingStop, or a moving level) is defined and not switched off by a factor of 0.
  /// Throws likewise for a negative constant or factor.
  bool is_on(Output exit) const;
  /// Throws likewise for an order whose constant amount is negative, or whose share is above 1, and for a
  /// portfolio's negative limit.
  void check_amounts() const;

  static constexpr int kLongestWindow = folding::kLongestWindow;

 private:
  void evaluate(ExprId id);
  int factor_sign(ExprId id) const;
  bool is_zero(ExprId id) const;
  /// " when n = 3, k = 2": the parameters that `id` depends on.
  std::string circumstances(ExprId id) const;
  [[noreturn]] void fail_length(ExprId user, std::string_view rule) const;

  const Program* program_;
  std::vector<ExprId> constant_ids_;  ///< Those that depend on a parameter.
  std::vector<ExprId> factor_ids_;    ///< The exits, and what `is_on` follows from them; operands first.
  std::vector<std::int8_t> signs_;    ///< Of the constant factor of each of those.
  std::vector<double> parameters_;
  std::vector<double> values_;
  std::vector<double> scales_;
  bool is_bound_ = false;
};

}  // namespace backsweep
