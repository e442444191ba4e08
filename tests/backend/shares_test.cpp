// Batches that are shared among several queues or GPUs.

#include <gmock/gmock.h>

#include <atomic>

#include "backend/every_backend.h"
#include "backend/several_gpus.h"
#include "backsweep/error.h"
#include "support/difference.h"
#include "support/random_bars.h"

namespace backsweep::test {
namespace {

using testing::ElementsAre;

Scenario shared_scenario(const std::string& strategy, int bars = 600) {
  Random random(3);
  return Scenario({.strategy = strategy, .bars = random_bars(random, random_times(random, {0, kHour, bars}))});
}

void expect_same_bits(const BatchResult& got, const BatchResult& want) {
  ASSERT_EQ(got.outcomes.size(), want.outcomes.size());
  for (std::size_t run = 0; run < want.outcomes.size(); ++run)
    ASSERT_EQ(difference(got.outcomes[run], want.outcomes[run], Match::kExact), "") << "run " << run;
  EXPECT_EQ(difference(got.blocks, want.blocks, Match::kExact), "");
}

/// Plays GPUs with the CPU back end, and counts what each is given.
class SeveralGpus : public testing::Test {
 protected:
  class Played final : public Backend {
   public:
    Played(std::string model, std::size_t& rows) : model_(std::move(model)), rows_(rows) {}

    std::string description() const override { return model_; }
    BatchResult run(const Job& job, const Batch& batch, const Progress& progress) override {
      rows_ += batch.rows;
      // A long window only stands for much work.
      const Window whole{0, job.market.bars().size()};
      Batch cut = batch;
      if (batch.windows.front().end > whole.end) cut.windows = {&whole, 1};
      BatchResult result = cpu_->run(job, cut, progress);
      if (model_ == "failing") throw BackendError("it failed");
      return result;
    }
    Trace trace(const Job& job, std::span<const double> parameters, const Window& window) override {
      return cpu_->trace(job, parameters, window);
    }
    std::vector<double> evaluate(const Job& job, std::span<const double> parameters) override {
      return cpu_->evaluate(job, parameters);
    }

   private:
    std::string model_;
    std::size_t& rows_;
    std::unique_ptr<Backend> cpu_ = make_cpu_backend(1);
  };

  std::unique_ptr<Backend> of_models(const std::vector<std::string>& models, Joining joining = Joining::kAtOnce) {
    rows_.assign(models.size(), 0);
    std::vector<std::function<Gpu()>> openers;
    openers.reserve(models.size());
    for (std::size_t number = 0; number < models.size(); ++number) {
      openers.emplace_back([this, number, model = models[number]] {
        if (model == "missing") throw BackendError("it is missing");
        return Gpu{.backend = std::make_unique<Played>(model, rows_[number]),
                   .measure = [model] { return device::Rates{model == "fast" ? 3.0 : 1.0}; }};
      });
    }
    return joined(openers.front()(), {openers.begin() + 1, openers.end()}, joining).backend;
  }

  const std::vector<std::size_t>& rows() const { return rows_; }
  const Scenario& scenario() const { return scenario_; }

 private:
  std::vector<std::size_t> rows_;
  Scenario scenario_ =
      shared_scenario("param stop = 1..4\nparam n = 2..26\nlong = close > sma(close, n)\nstop_loss_pct = stop\n");
};

TEST_F(SeveralGpus, ShareRowsByTheirSpeedAndGiveOneGpusResult) {
  const std::vector<Window> windows{{0, 600}, {100, 400}};
  Batch batch = scenario().batch();
  batch.windows = windows;
  batch.day_blocks = 3;
  const std::unique_ptr<Backend> backend = of_models({"slow", "fast", "slow"});
  std::atomic<double> done = 0;
  const BatchResult got = backend->run(scenario().job(), batch, [&](double more) { done += more; });
  expect_same_bits(got, make_cpu_backend()->run(scenario().job(), batch, kNoProgress));
  EXPECT_THAT(rows(), ElementsAre(20, 60, 20));
  EXPECT_NEAR(done, 100, 1e-6);
  EXPECT_EQ(backend->description(), "slow with 2 more GPUs");
}

TEST_F(SeveralGpus, TakeFewerRowsThanThereAreOfThem) {
  for (const std::size_t count : {0, 1, 2}) {
    const Batch batch = scenario().batch().slice(7, count);
    expect_same_bits(of_models({"slow", "fast", "slow"})->run(scenario().job(), batch, kNoProgress),
                     make_cpu_backend()->run(scenario().job(), batch, kNoProgress));
  }
}

TEST_F(SeveralGpus, PassOnAFailureOfAny) {
  EXPECT_THROW(of_models({"slow", "missing"}), BackendError);
  EXPECT_THROW(of_models({"slow", "failing"})->run(scenario().job(), scenario().batch(), kNoProgress), BackendError);
  const Progress cancel = [](double /*rows*/) { throw Cancelled(); };
  EXPECT_THROW(of_models({"slow", "slow"})->run(scenario().job(), scenario().batch(), cancel), Cancelled);
}

TEST_F(SeveralGpus, JoinOnceTheWorkPaysAndLeaveOutThoseThatFail) {
  const std::unique_ptr<Backend> backend = of_models({"slow", "missing", "failing", "slow"}, Joining::kOnceItPays);
  const BatchResult want = make_cpu_backend()->run(scenario().job(), scenario().batch(), kNoProgress);
  const std::vector<Window> windows{{0, 600'000'000}};
  Batch batch = scenario().batch();
  batch.windows = windows;
  const std::vector<std::vector<std::size_t>> rows_so_far{
      {100, 0, 0, 0}, {200, 0, 50, 0}, {300, 0, 50, 0}, {350, 0, 50, 50}};
  for (const std::vector<std::size_t>& expected : rows_so_far) {
    std::atomic<double> done = 0;
    expect_same_bits(backend->run(scenario().job(), batch, [&](double more) { done += more; }), want);
    EXPECT_EQ(rows(), expected);
    EXPECT_NEAR(done, 100, 1e-6);
  }
  EXPECT_EQ(backend->description(), "slow with 1 more GPU");
}

TEST_P(EveryBackend, GivesALargeBatchTheBitsOfItsSlices) {
  if (is_reference() || runs_one_symbol()) GTEST_SKIP() << "it is slow, and has tests of its own";
  // The exit comes first, so that rows which share their work are no neighbours.
  const std::string grid = "param exit = 0.1..20 step 0.1\nparam n = 2..101\nrising = close > sma(close, n)\n";
  for (const char* rules :
       {"long = rising\nstop_loss_pct = exit\n",
        "when rising and position == 0: buy()\nwhen position > 0: sell(stop = entry_price * (1 - exit / 100))\n"}) {
    const Scenario scenario = shared_scenario(grid + rules, 150);
    const BatchResult all = backend().run(scenario.job(), scenario.batch(), kNoProgress);
    for (std::size_t first = 0; first < scenario.batch().rows; first += 4990) {
      const BatchResult few = backend().run(scenario.job(), scenario.batch().slice(first, 40), kNoProgress);
      expect_same_bits({{all.outcomes.begin() + first, all.outcomes.begin() + first + 40}}, few);
    }
  }
}

}  // namespace
}  // namespace backsweep::test
