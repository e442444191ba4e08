#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <random>

#include "backsweep/sweep.h"
#include "engine/run/sweeper.h"

namespace backsweep {

/// Six-hour bars from 1970-01-01.
inline Bars wandering_bars(int count = 400) {
  std::mt19937 random(7);
  BarColumns bars{.source = "walk"};
  double price = 100;
  for (int bar = 0; bar < count; ++bar) {
    bars.time.push_back(bar * 6 * kHour);
    bars.open.push_back(price);
    price *= 1 + (static_cast<int>(random() % 201) - 100) / 1e4;
    bars.close.push_back(price);
    bars.high.push_back(std::max(bars.open.back(), price) * 1.002);
    bars.low.push_back(std::min(bars.open.back(), price) * 0.998);
  }
  return Bars(bars);
}

inline const Strategy kCross{
    "param fast = 2..9\nparam slow = 5, 20, 40\nrequire fast < slow\n"
    "long = sma(close, fast) > sma(close, slow)\nshort = sma(close, fast) < sma(close, slow)\n",
    "cross"};
inline constexpr std::size_t kCrossRows = 19;

/// Its cheap parameter comes first. Some rows never warm up, and some exits are counted in the notices.
inline const Strategy kStopFirst{
    "param stop = 0.1, 1, 5\nparam fast = 2..9\nparam slow = 5, 20, 40, 500\nrequire fast < slow\n"
    "long = sma(close, fast) > sma(close, slow)\nstop_loss_pct = stop\ntake_profit_pct = 0.1\n",
    "stop-first"};

inline std::vector<std::uint64_t> bits_of_row(const SweepResult& result, std::size_t row) {
  std::vector<std::uint64_t> bits;
  for (const auto* columns : {&result.parameters, &result.metrics}) {
    for (const Column& column : *columns) bits.push_back(std::bit_cast<std::uint64_t>(column.values.at(row)));
  }
  return bits;
}

inline void expect_same(const SweepResult& found, const SweepResult& wanted) {
  ASSERT_EQ(found.index, wanted.index);
  for (std::size_t row = 0; row < wanted.rows(); ++row) ASSERT_EQ(bits_of_row(found, row), bits_of_row(wanted, row));
  const auto rest = [](const SweepResult& result) {
    return std::tuple(result.combinations, result.matched, result.verified, result.period, result.common_start,
                      result.notices, result.warnings, result.part.has_value());
  };
  EXPECT_EQ(rest(found), rest(wanted));
}

template <typename Failure = InputError>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Failure>(testing::HasSubstr(part));
}

/// The reference back end, with hooks to watch it, spoil its answers or replace them.
class RiggedBackend : public Backend {
 public:
  std::function<void(const Batch&)> on_batch = [](const Batch&) {};
  std::function<void(std::span<const double>, Outcome&)> on_outcome = [](std::span<const double>, Outcome&) {};
  std::function<void(Trace&)> on_trace = [](Trace&) {};
  bool computes = true;

  std::string description() const override { return "rigged"; }
  BatchResult run(const Job& job, const Batch& batch, const Progress& progress) override {
    on_batch(batch);
    BatchResult result =
        computes ? real_->run(job, batch, progress) : BatchResult{UnfilledVector<Outcome>(batch.rows, Outcome())};
    for (std::size_t row = 0; row < batch.rows; ++row) on_outcome(batch.row(row), result.outcomes[row]);
    return result;
  }
  Trace trace(const Job& job, std::span<const double> parameters, const Window& window) override {
    Trace trace = real_->trace(job, parameters, window);
    on_outcome(parameters, trace.outcome);
    on_trace(trace);
    return trace;
  }
  std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
    return real_->evaluate(job, parameters);
  }

 private:
  std::unique_ptr<Backend> real_ = make_reference_backend(1);
};

/// A sweep on a RiggedBackend.
struct Rig {
  explicit Rig(const Strategy& strategy = kCross, const Options& options = {})
      : setup(strategy, wandering_bars(), options), backend(new RiggedBackend), sweeper(setup, Owner(backend)) {}

  SweepResult sweep(const Selection& selection = {}) { return sweeper.sweep_grid(selection, {}); }

  using Owner = std::unique_ptr<Backend>;
  Setup setup;
  RiggedBackend* backend;
  Sweeper sweeper;
};

}  // namespace backsweep
