// Sweeps a crossover of two averages, and prints the best rows. Usage: best_crossover [PRICE_FILE]

#include <backsweep/backsweep.h>

#include <iostream>

namespace {

constexpr const char* kCrossover = R"(
param fast = 5..50 step 5
param slow = 60..300 step 20

long  = ema(close, fast) > ema(close, slow)
short = not long
)";

void print_best(const char* path) {
  const backsweep::Reading data = backsweep::read_bars(path);
  const backsweep::SweepResult best = backsweep::sweep(backsweep::Strategy{kCrossover}, data.bars,
                                                       {.trading = {.fee_pct = 0.045}}, {.sort = "sharpe", .top = 3});

  std::cout << "The best of " << best.combinations << " combinations, on " << best.backend << ":\n";
  for (std::size_t row = 0; row < best.rows(); ++row) {
    for (const char* name : {"fast", "slow", "trades", "sharpe"}) {
      std::cout << "  " << name << '=' << best.column(name)[row];
    }
    std::cout << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    print_best(argc > 1 ? argv[1] : "demo");
  } catch (const backsweep::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
