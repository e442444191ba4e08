#include "market/scales.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

#include "core/tie.h"

namespace backsweep {
namespace {

TEST(Scales, AreSteadyUntilTheQuickestFarFall) {
  const double blank = std::nan("");
  EXPECT_EQ(count_steady_bars(std::vector{blank, 1.0, 100.0, 13.0}), kAlwaysSteady);
  EXPECT_EQ(count_steady_bars(std::vector{100.0, 50.0, 20.0, 12.0}), 2);
  EXPECT_EQ(count_steady_bars(std::vector{100.0, 50.0, 20.0, 12.0, blank, 1.0}), 1);
  EXPECT_EQ(count_steady_bars(std::vector{1.0, 0.0}), 0);
}

TEST(Scales, AreAsSteadyAsEveryPairOfBarsShows) {
  std::set<int> answers;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const double step = std::array{0.05, 0.2, 0.5, 3.0}[seed % 4], drift = (static_cast<int>(seed % 3) - 1) * 0.02;
    std::vector<double> scales(random() % 500);
    for (double logarithm = 0; double& scale : scales) {
      logarithm += drift + step * (static_cast<double>(random() % 2001) / 1000 - 1);
      scale = seed % 5 == 0 && random() % 4 > 0 ? std::nan("") : random() % 3000 == 0 ? 0 : std::exp(logarithm);
    }
    int want = kAlwaysSteady;
    for (int bar = 0; bar < std::ssize(scales); ++bar) {
      for (int earlier = 0; earlier < bar; ++earlier) {
        if (scales[earlier] > kSteadyFall * scales[bar]) want = std::min(want, bar - earlier - 1);
      }
    }
    ASSERT_EQ(count_steady_bars(scales), want) << "seed " << seed;
    answers.insert(want);
  }
  EXPECT_GT(std::distance(answers.lower_bound(64), answers.end()), 5) << "some falls should span whole blocks";
  EXPECT_TRUE(answers.contains(0) && answers.contains(kAlwaysSteady));
}

}  // namespace
}  // namespace backsweep
