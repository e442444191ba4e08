#pragma once

#include <vector>

#include "support/random.h"
#include "support/scenario.h"

namespace backsweep::test {

/// A random market, strategy and options.
Recipe random_recipe(Random& random);
/// The same with order statements or a reading of the account, and any of the options of money.
Recipe random_account_recipe(Random& random);
/// The same for several symbols, with holes, late starts and early ends. `bars` is only their pattern.
Recipe random_portfolio_recipe(Random& random);
/// The same with only what the quick routes of a portfolio know.
Recipe random_quick_portfolio_recipe(Random& random);

using DrawRecipe = Recipe (*)(Random&);
inline constexpr std::array kRecipeKinds{random_recipe, random_account_recipe};

/// All the bars, then two random stretches of them.
std::vector<Window> random_windows(Random& random, int bars);

/// From 1 to `count`, unless the environment has BACKSWEEP_SEEDS=first..last.
std::vector<int> seeds(int count);

}  // namespace backsweep::test
